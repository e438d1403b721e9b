"""A bound on the test error of a network trained on a dependent, drifting series (Chapter 16).

This is Corollary B, the book's repair of DNH's Lemma 7; it has not been peer reviewed.
"""

import dataclasses
import math
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from mixnets import _checks as checks
from mixnets._checks import Array
from mixnets.bounds import ramp
from mixnets.bounds.coefficients import Coefficient
from mixnets.bounds.spectral import layer_norms, log_complexity, read_network
from mixnets.bounds.terms import default_spacing, grid_weight, spectral_term
from mixnets.bounds.uniform import ItemisedBound, uniform_bound

if TYPE_CHECKING:
    from mixnets.networks.torch_reader import Network


def _detail(default: float) -> Any:
    """A field that a printed bound leaves out."""
    return dataclasses.field(default=default, repr=False, compare=False)


@dataclasses.dataclass(frozen=True)
class MarginBound(ItemisedBound):
    """A bound on a classifier's test error, with the `margin` γ at which it was evaluated.

    The `terms` are `ramp_loss`, `complexity`, `mixing`, `drift` and `concentration`. The last
    includes the price of every choice made after seeing the data.

    Attributes
    ----------
    B, norm, W
        What went into the complexity term. B² is Σ‖Xᵢ‖², and W is the longest side of a matrix.
        `norm` is T, from the norms as rounded up to the grid, or else the path norm C times the
        activation's slope. `spectral_term` and `path_norm_term` take them.
    level
        The k of the grid point 2^(k/4) that γ is, or for the path-norm bound that C/γ is.
    log_delta
        ln of the share of δ that went into `concentration_term`. It includes `grid_weight(level)`.
    """

    margin: float
    B: float = _detail(math.nan)
    norm: float = _detail(math.nan)
    W: int = _detail(0)
    level: int = _detail(0)
    log_delta: float = _detail(math.nan)


def margin_bound(
    model: Any,
    X: ArrayLike,
    y: ArrayLike,
    *,
    margin: float,
    phi: Coefficient,
    mu: Coefficient,
    delta: float,
    spacing: int | None = None,
) -> MarginBound:
    """With probability at least 1 − `delta`, the model's error under the target law is ≤ `.total`.

    The weights and the margin may depend on the data in any way. The architecture, and any scaling
    or other preparation of X, must be fixed beforehand; to keep the best of m such choices, divide
    `delta` by m. For most networks the bound is vacuous; `path_norm_bound` is far smaller where it
    applies.

    Parameters
    ----------
    model
        A `torch.nn.Sequential`, nested or not, with one output for each of two or more classes.
        It may hold `Linear` layers without bias, dropout, and torch's Lipschitz activations with
        σ(0) = 0 (ReLU, LeakyReLU, Tanh, ELU, GELU, SiLU and others). Anything else is refused by
        name, as are hooks. The bound is for its evaluation mode; the model is not changed.
    X : (n, d), y : (n,)
        The whole training series in time order, with labels from 0. n is at most 10⁹.
    margin
        γ. It is rounded down to the grid 2^(k/4), for the ramp loss too; `.margin` is the result.
        The norms are rounded up to the same grid, and a union bound pays for every grid point.
    phi, mu
        φ(k) of the labelled pairs, and the total variation distance μᵢ from the law of the i-th
        pair to the target law, or upper bounds on them. See `evaluate_coefficient`. They are
        assumptions about the source: `delta` does not cover values estimated from the series.
    spacing
        By default `default_spacing(phi, n)`, which costs nothing. A spacing of your own
        multiplies δ by 1/(a(a + 1)), so you may try as many as you like and keep the best.

    Notes
    -----
    The theorem is about the function that the weights define, which is computed here in float64.
    The model is also run on X in its own precision, and each point counts with the worse of its two
    margins. If more than 2% of the predictions differ, as after underflow in half precision, the
    model is refused. Rounding at points that have not been seen is not covered.

    Examples
    --------
    >>> import torch
    >>> model = torch.nn.Sequential(torch.nn.Linear(1, 2, bias=False))
    >>> model[0].weight.data = torch.tensor([[-0.5], [0.5]])
    >>> y = np.arange(1000) % 2
    >>> bound = margin_bound(model, 2 * y - 1, y, margin=1, delta=0.05,
    ...                      phi=lambda k: 0.5**k, mu=lambda i: 0 * i)
    >>> bound.terms["ramp_loss"], bound.spacing, bound.vacuous
    (0.0, 4, True)
    """
    margin = checks.real("margin", margin, above=0)
    network = read_network(model)
    margins, B = margins_and_length(network, X, y)
    n, W = len(margins), network.width
    a, log_delta = spacing_and_log_delta(spacing, phi, n, delta)

    level = math.floor(4 * math.log2(margin) + 1e-9)  # a margin on the grid stays there
    margin = 2 ** (level / 4)
    with np.errstate(divide="ignore", over="ignore"):
        levels = np.ceil(4 * np.log2(layer_norms(network)))
        T = np.exp(log_complexity(network, *2 ** (levels / 4)))
    T = checks.real("the spectral complexity of model", T)
    log_delta += sum(map(log_weight, [level, *levels.flat]))
    complexity = spectral_term(n=n, spacing=a, B=B, T=T, W=W, margin=margin)
    terms = ramp_terms(margins, margin, complexity, a, phi, mu, log_delta)
    return MarginBound(terms, a, margin, B, T, W, level, log_delta)


def margins_and_length(network: "Network", X: ArrayLike, y: ArrayLike) -> tuple[Array, float]:
    """The worse of each point's margins, in float64 and as the model runs, and B = √Σ‖Xᵢ‖².

    B costs no δ: Theorem A uses the Rademacher complexity of the points that were seen.
    """
    if network.outputs < 2:
        raise ValueError("model must have one output per class; give a binary classifier two")
    X, y = checks.labelled_points(X, y, network.inputs, network.outputs)
    worse = np.empty(len(X))
    for rows, exact, own in network.scores(X):
        worse[rows] = np.minimum(ramp.margins(exact, y[rows]), ramp.margins(own, y[rows]))
    return worse, checks.real("the length of X", scipy.linalg.norm(X.ravel()))


def spacing_and_log_delta(
    spacing: int | None, phi: Coefficient, n: int, delta: float
) -> tuple[int, float]:
    """The spacing, given or by default, and ln of the share of δ that is left after choosing it."""
    delta = checks.real("delta", delta, above=0, below=1)
    if spacing is None:  # it takes a δ of its own: Theorem A fails with probability at most δ/2
        return default_spacing(phi, n), math.log(delta)
    a = checks.integer("spacing", spacing, most=n)
    return a, math.log(delta / (a * (a + 1)))


def log_weight(level: float) -> float:
    """ln of a grid point's share of δ. The shares sum to 3/4; zero, at level −∞, has the rest."""
    return math.log(1 / 4 if math.isinf(level) else grid_weight(int(level)))


def ramp_terms(
    margins: Array,
    margin: float,
    complexity: float,
    a: int,
    phi: Coefficient,
    mu: Coefficient,
    log_delta: float,
) -> dict[str, float]:
    """Theorem A for the ramp loss, with `complexity` for 2R⁽ᵃ⁾."""
    n, loss = len(margins), ramp.ramp_loss(margins, margin).mean()
    terms = uniform_bound(
        n=n, empirical_loss=loss, rademacher=0, spacing=a, phi=phi, mu=mu, log_delta=log_delta
    ).terms
    return {"ramp_loss": terms.pop("empirical_loss"), **terms, "complexity": complexity}
