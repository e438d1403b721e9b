"""A feedforward classifier of the kind that DNH study: ReLU layers and no biases (Chapter 13)."""

import itertools
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from mixnets import _checks as checks
from mixnets._checks import Seed
from mixnets._progress import progress

if TYPE_CHECKING:
    import torch


def train_classifier(
    X: ArrayLike,
    y: ArrayLike,
    *,
    hidden: Sequence[int] = (32,),
    classes: int | None = None,
    weight_decay: float = 0.0,
    steps: int = 1000,
    batch_size: int = 256,
    learning_rate: float = 0.02,
    seed: Seed = None,
) -> "torch.nn.Sequential":
    """Minimize the hinge loss max(0, 1 − margin) with Adam, and return a float64 model.

    Training sees X divided by the root mean square length of its rows. That factor is then folded
    into the first layer, so the model takes X as it is, and the settings suit any units.

    Parameters
    ----------
    X : (n, d), y : (n,)
        Points, and labels from 0.
    hidden
        The widths of the hidden layers. With none, the classifier is linear.
    classes
        The number of outputs. By default, one more than the largest label, and at least 2.
    weight_decay
        Norm control: this multiple of half the sum of all squared weights joins the loss. With one
        hidden layer and two classes, it amounts to a penalty on the path norm.
    steps, batch_size, learning_rate
        Batches are drawn with replacement, and the rate falls linearly to zero. There are at most
        10⁹ steps, and the rate, like `weight_decay`, is at most 10⁶.

    Examples
    --------
    >>> import torch
    >>> X, y = [[1, 0], [0, 1], [-1, 0], [0, -1]], [0, 1, 0, 1]
    >>> model = train_classifier(X, y, steps=50, seed=0)
    >>> model(torch.tensor(X, dtype=torch.float64)).argmax(dim=1).tolist()
    [0, 1, 0, 1]
    """
    checks.require_torch()
    import torch

    classes = None if classes is None else checks.integer("classes", classes, least=2)
    X, y = checks.labelled_points(X, y, classes=classes)
    widths = checks.integers("hidden", hidden)
    if widths.ndim > 1:
        raise ValueError(f"hidden must be a list of widths, got shape {widths.shape}")
    sizes = [X.shape[1], *widths.ravel().tolist(), classes or max(2, int(y.max()) + 1)]
    weight_decay = checks.real("weight_decay", weight_decay, least=0, most=1e6)
    steps = checks.integer("steps", steps, most=10**9)
    batch_size = checks.integer("batch_size", batch_size)
    learning_rate = checks.real("learning_rate", learning_rate, above=0, most=1e6)
    rng = checks.generator("seed", seed)
    checks.fits_in_memory(
        "training",
        32 * (sum(m * n for m, n in itertools.pairwise(sizes)) + batch_size * sum(sizes)),
        "lower hidden or batch_size, and number the classes in y from 0",
    )
    scale = float(np.linalg.norm(checks.squarable("X", X))) / math.sqrt(len(X)) or 1.0

    with torch.inference_mode(False), torch.enable_grad():
        model = _initial_model(sizes, rng)
        optimiser = torch.optim.Adam(model.parameters(), weight_decay=weight_decay)
        for step in progress(range(steps), "training"):
            batch = rng.integers(len(X), size=batch_size)
            scores, labels = (
                model(torch.from_numpy(X[batch] / scale)),
                torch.from_numpy(y[batch, None]),
            )
            margins = scores.gather(1, labels)[:, 0] - scores.scatter(1, labels, -math.inf).amax(1)
            torch.relu(1 - margins).mean().backward()
            optimiser.param_groups[0]["lr"] = learning_rate * (1 - step / steps)
            optimiser.step()
            optimiser.zero_grad()
        next(model.parameters()).data /= scale
    if not all(weight.isfinite().all() for weight in model.parameters()):
        raise ValueError(f"training diverged; lower learning_rate from {learning_rate}")
    return model.eval()


def _initial_model(sizes: list[int], rng: np.random.Generator) -> "torch.nn.Sequential":
    from torch import from_numpy, nn

    layers: list[nn.Module] = []
    for inputs, outputs in itertools.pairwise(sizes):
        # The meta device skips torch's own initialization, which would use the global seed.
        layer = nn.Linear(inputs, outputs, bias=False, device="meta")
        layer.weight = nn.Parameter(from_numpy(rng.normal(0, inputs**-0.5, (outputs, inputs))))
        layers += [layer, nn.ReLU()]
    return nn.Sequential(*layers[:-1])
