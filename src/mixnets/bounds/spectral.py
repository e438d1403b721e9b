"""DNH's spectral complexity, and their Lemma 7 as printed (Chapter 16).

A network applies matrices Aᵢ and pᵢ-Lipschitz activations in turn. With sᵢ the largest singular
value of Aᵢ, and bᵢ = ‖Aᵢᵀ‖₂,₁ the sum of the lengths of its rows, ::

    T = (∏ pᵢ·sᵢ) · (Σ (bᵢ/sᵢ)^(2/3))^(3/2).
"""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from mixnets import _checks as checks
from mixnets._checks import Array
from mixnets.bounds.terms import concentration_term, spectral_term
from mixnets.bounds.uniform import ItemisedBound

if TYPE_CHECKING:
    from mixnets.networks.torch_reader import Network


def spectral_complexity(model: Any, *, log: bool = False) -> float:
    """T of a bias-free `torch.nn.Sequential`, or with `log` its natural logarithm.

    T is 0 if a matrix is zero. A T outside the supported range is refused; its logarithm never is.
    `margin_bound` lists the layers that are accepted.

    >>> import torch
    >>> layer = torch.nn.Linear(2, 2, bias=False)
    >>> layer.weight.data = torch.tensor([[3.0, 4.0], [0.0, 1.0]])
    >>> round(spectral_complexity(torch.nn.Sequential(layer, torch.nn.ReLU())), 6)
    6.0
    """
    network = read_network(model)
    log_T = log_complexity(network, *layer_norms(network))
    if checks.flag("log", log):
        return log_T
    if math.log(checks.LARGEST) < abs(log_T) < math.inf:
        raise ValueError(f"model has complexity exp({log_T:.6g}), out of range; pass log=True")
    return math.exp(log_T)


def read_network(model: Any) -> "Network":
    """A torch model's matrices and activations."""
    checks.require_torch()
    from mixnets.networks.torch_reader import Network

    return Network(model)


def row_lengths(A: Array) -> Array:
    """The length of each row. Weight decay leaves rows whose squares would underflow."""
    return np.asarray(np.hypot.reduce(abs(A), axis=1))


def layer_norms(network: "Network") -> Array:
    """Two rows: the sᵢ and the bᵢ."""
    return np.array([(np.linalg.norm(A, 2), row_lengths(A).sum()) for A in network.matrices]).T


def log_complexity(network: "Network", s: Array, b: Array) -> float:
    """ln T. The logarithm serves networks of hundreds of layers, whose product leaves float64."""
    if not s.all():
        return -math.inf
    p = [activation.lipschitz for activation in network.activations]
    return float(np.log([*p, *s]).sum() + 3 / 2 * np.log(np.sum((b / s) ** (2 / 3))))


def unsound_lemma_7(
    *,
    n: int,
    ramp_loss: float,
    B: float,
    T: float,
    W: int,
    margin: float,
    mixing_factor: float,
    drift: float,
    delta: float,
) -> ItemisedBound:
    """The right side of DNH's Lemma 7 as printed. **It is not a guarantee** for dependent data.

    It takes numbers, not a model, because the series that refutes it has 10³⁰ points. B² bounds
    Σ‖Xᵢ‖², W is the longest side of a matrix, `mixing_factor` is ‖Δₙ‖∞ and `drift` is the mean of
    the μᵢ. For a bound that holds, use `margin_bound`.

    >>> bound = unsound_lemma_7(n=10**7, ramp_loss=0.02, B=10**3.5, T=1, W=2, margin=1,
    ...                         mixing_factor=1, drift=0, delta=0.05)
    >>> round(bound.total, 2)
    0.53
    """
    delta = checks.real("delta", delta)
    terms = {
        "ramp_loss": checks.real("ramp_loss", ramp_loss, least=0, most=1),
        "complexity": spectral_term(n=n, spacing=1, B=B, T=T, W=W, margin=margin),
        "drift": checks.real("drift", drift, least=0, most=1),
        "concentration": concentration_term(n=n, mixing_factor=mixing_factor, delta=delta),
    }
    return ItemisedBound(terms, spacing=1)
