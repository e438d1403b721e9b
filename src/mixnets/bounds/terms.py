"""The parts of Theorem A and of its Corollaries B and C, as functions of numbers.

They show how a bound would move with the length of the series, the margin or the assumptions. They
are no guarantee by themselves: the bounds put them together, and pay for every choice.
"""

import math

from mixnets import _checks as checks
from mixnets.bounds.coefficients import Coefficient, evaluate_coefficient


def default_spacing(phi: Coefficient, n: int) -> int:
    """The first spacing a with φ(a) ≤ √(a/n), for a `phi` that never rises.

    It does not depend on the data, so the margin bounds use it at no cost in δ.

    >>> default_spacing(lambda k: 0.5**k, 1000), default_spacing(lambda k: 1 / k, 10**20)
    (4, 4641589)
    """
    n = checks.integer("n", n)

    def mixed(a: int) -> bool:
        return bool(evaluate_coefficient("phi", phi, a) <= math.sqrt(a / n))

    low, high = 0, 1
    while not mixed(high):  # it ends at n, since φ ≤ 1
        low, high = high, min(2 * high, n)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if mixed(middle) else (middle, high)
    return high


def grid_weight(level: int) -> float:
    """1/(2(|k| + 1)(|k| + 2)): the share of δ that goes to the grid point 2^(k/4), at `level` k.

    >>> grid_weight(0)
    0.25
    """
    k = abs(checks.integer("level", level, least=-int(checks.LARGEST)))
    return 1 / (2 * (k + 1) * (k + 2))


def concentration_term(
    *, n: int, mixing_factor: float, delta: float | None = None, log_delta: float | None = None
) -> float:
    """3‖Δₙ‖∞·√(ln(2/δ)/(2n)). Give δ, or else ln δ: a deep network's share of δ underflows.

    >>> round(concentration_term(n=200, mixing_factor=3, delta=2 / math.e**4), 12)
    0.9
    """
    n = checks.integer("n", n)
    factor = checks.real("mixing_factor", mixing_factor, least=1)
    if (delta is None) == (log_delta is None):
        raise TypeError("give exactly one of delta, the probability of failure, and log_delta")
    if delta is not None:
        log_delta = math.log(checks.real("delta", delta, above=0, below=1))
    log_term = math.log(2) - checks.real("log_delta", log_delta, below=0)
    return 3 * factor * math.sqrt(log_term / (2 * n))


def spectral_term(*, n: int, spacing: int, B: float, T: float, W: int, margin: float) -> float:
    """Corollary B's complexity term, 8/⌊n/a⌋^(3/2) + 72·√a·B·T·ln(2W)·ln⌈n/a⌉/(γn).

    B² is Σ‖Xᵢ‖², T the spectral complexity and W the longest side of a matrix.

    >>> round(spectral_term(n=10**12, spacing=4, B=10**6, T=10, W=16, margin=1), 3)
    0.131
    """
    n = checks.integer("n", n)
    a, W = checks.integer("spacing", spacing, most=n), checks.integer("W", W)
    B, T = checks.real("B", B, least=0), checks.real("T", T, least=0)
    margin = checks.real("margin", margin, above=0)
    logs = math.log(2 * W) * math.log(math.ceil(n / a))
    return 8 / math.pow(n // a, 3 / 2) + 72 * math.sqrt(a) * B * T * logs / (margin * n)


def path_norm_term(*, n: int, spacing: int, B: float, C: float, margin: float) -> float:
    """Corollary C's complexity term, 4·√a·B·C/(γn), where B² is Σ‖Xᵢ‖² and C the path norm.

    For an activation of slope p > 1, pass pC.

    >>> round(path_norm_term(n=10**4, spacing=4, B=100, C=1, margin=0.5), 12)
    0.16
    """
    n = checks.integer("n", n)
    a = checks.integer("spacing", spacing, most=n)
    B, C = checks.real("B", B, least=0), checks.real("C", C, least=0)
    return 4 * math.sqrt(a) * B * C / (checks.real("margin", margin, above=0) * n)
