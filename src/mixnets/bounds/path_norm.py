"""A margin bound for one hidden layer that does not grow with the width (Chapter 16).

This is Corollary C, the book's own result; it has not been peer reviewed. For two classes, the
second score less the first is f(x) = Σ vⱼ·σ(uⱼ·x), whose path norm is C = Σ |vⱼ|·‖uⱼ‖. The proof
moves ‖uⱼ‖ through σ, so σ must be positively homogeneous: ReLU, leaky ReLU, or none at all.
"""

import math
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from mixnets import _checks as checks
from mixnets.bounds.coefficients import Coefficient
from mixnets.bounds.margin import (
    MarginBound,
    log_weight,
    margins_and_length,
    ramp_terms,
    spacing_and_log_delta,
)
from mixnets.bounds.ramp import ramp_loss
from mixnets.bounds.spectral import read_network, row_lengths
from mixnets.bounds.terms import concentration_term, path_norm_term
from mixnets.bounds.uniform import mixing_factor

if TYPE_CHECKING:
    from mixnets.networks.torch_reader import Network


def path_complexity(model: Any) -> float:
    """The path norm C of a model that `path_norm_bound` accepts.

    >>> from torch import nn, tensor
    >>> model = nn.Sequential(nn.Linear(2, 1, bias=False), nn.ReLU(), nn.Linear(1, 2, bias=False))
    >>> model[0].weight.data, model[2].weight.data = tensor([[3.0, 4.0]]), tensor([[-1.0], [1.0]])
    >>> round(path_complexity(model), 12)
    10.0
    """
    return _path_norm(read_network(model))


def path_norm_bound(
    model: Any,
    X: ArrayLike,
    y: ArrayLike,
    *,
    phi: Coefficient,
    mu: Coefficient,
    delta: float,
    spacing: int | None = None,
) -> MarginBound:
    """With probability at least 1 − `delta`, the model's error under the target law is ≤ `.total`.

    `model` is two `Linear` layers without bias, with ReLU or LeakyReLU between them and two
    outputs. Its width, like its weights, may depend on the data; its activation, and any scaling of
    X, may not. The other arguments are those of `margin_bound`. The margin is the best one that
    puts C/γ on the grid 2^(k/4), among those that could give a bound below 1, and the choice is
    paid for.

    >>> from torch import nn, tensor
    >>> model = nn.Sequential(nn.Linear(1, 1, bias=False), nn.ReLU(), nn.Linear(1, 2, bias=False))
    >>> model[0].weight.data, model[2].weight.data = tensor([[1.0]]), tensor([[0.0], [1.0]])
    >>> bound = path_norm_bound(model, [1] * 10**4, [1] * 10**4, delta=0.05,
    ...                         phi=lambda k: 0 * k, mu=lambda i: 0 * i)
    >>> bound.margin, round(bound.terms["complexity"], 6), round(bound.total, 3)
    (1.0, 0.04, 0.088)
    """
    network = read_network(model)
    C, p = _path_norm(network), math.prod(each.lipschitz for each in network.activations)
    margins, B = margins_and_length(network, X, y)
    n = len(margins)
    a, log_delta = spacing_and_log_delta(spacing, phi, n, delta)
    Delta = mixing_factor(phi, n)

    def complexity(margin: float) -> float:
        return path_norm_term(n=n, spacing=a, B=B, C=p * C, margin=margin)

    def varying_terms(level: int) -> float:
        margin, log_share = C / 2 ** (level / 4), log_delta + log_weight(level)
        concentration = concentration_term(n=n, mixing_factor=Delta, log_delta=log_share)
        return float(ramp_loss(margins, margin).mean()) + complexity(margin) + concentration

    if B * C == 0:  # every margin is zero, so every ramp loss is 1
        level, margin, log_delta = 0, 1.0, log_delta + log_weight(-math.inf)
    else:
        # Above C/γ = n/(pB) the complexity term exceeds 1. Below 1/(pB), the ramp loss is at least
        # 1 − t for t = p·(C/γ)·B/√n < 1/√n, and the concentration term alone exceeds t.
        lowest, highest = -4 * math.log2(p * B), 4 * math.log2(n / (p * B))
        level = min(range(math.floor(lowest), math.ceil(highest) + 1), key=varying_terms)
        margin, log_delta = C / 2 ** (level / 4), log_delta + log_weight(level)
    terms = ramp_terms(margins, margin, complexity(margin), a, phi, mu, log_delta)
    return MarginBound(terms, a, margin, B, p * C, network.width, level, log_delta)


def _path_norm(network: "Network") -> float:
    if len(network.matrices) != 2 or network.outputs != 2:
        raise ValueError(
            f"model must have two Linear layers and two outputs, got {len(network.matrices)} and "
            f"{network.outputs}; margin_bound takes any depth, and one output per class"
        )
    hidden, output = network.matrices
    for activation in network.activations:
        outside = activation is network.steps[0] or activation is network.steps[-1]
        if outside or not activation.homogeneous:
            raise ValueError(
                f"{activation.name} is not allowed: the path-norm bound needs ReLU or LeakyReLU, "
                "between the two Linear layers only; margin_bound takes more"
            )
    return checks.real("the path norm of model", abs(output[1] - output[0]) @ row_lengths(hidden))
