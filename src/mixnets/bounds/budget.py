"""The width, depth and error that Theorem 3 of Jiao, Wang and Yan allows."""

import math
from dataclasses import dataclass

import numpy as np

from mixnets import _checks as checks
from mixnets._checks import Array
from mixnets._results import Result


@dataclass(frozen=True)
class Budget(Result):
    """Theorem 3's printed formulas. They are a promise only when `admissible` is true.

    `errors[t - 1]` bounds the error at time step t. `admissible` asks for the theorem's
    I >= 4 gamma / d_x and J >= exp(2 gamma / d_x), and for the K >= 1 that its proof uses.
    """

    width: int
    depth: int
    errors: Array
    admissible: bool


def approximation_budget(
    *, J: int, I: int, gamma: float, K: float, N: int, d_x: int = 1, d_y: int = 1
) -> Budget:
    """Theorem 3 for N targets of smoothness `gamma` and Hölder norm at most `K`.

    The width and depth are exact integers.

    >>> budget = approximation_budget(J=8, I=8, gamma=1, K=1, N=1)
    >>> budget.width, budget.depth, budget.admissible
    (88128, 8262, True)
    """
    J, I, N = checks.integer("J", J), checks.integer("I", I), checks.integer("N", N)
    d_x, d_y = checks.integer("d_x", d_x), checks.integer("d_y", d_y)
    gamma, K = checks.real("gamma", gamma, above=0), checks.real("K", K, above=0)
    floor, d = math.floor(gamma), d_x * N
    if d * math.log(3) + (floor + 2) * math.log(d) > math.log(checks.LARGEST):
        raise ValueError("the theorem's width is past the supported sizes; lower d_x, N or gamma")
    order = (floor + 1) ** 2
    width = 153 * order * 3**d * d ** (floor + 2) * d_y * J * ceil_log2(8 * J)
    depth = 43 * order * I * ceil_log2(8 * I) + 6 * d
    constant = 24 * N * K**2 + 19 * order * K * d ** (floor + max(gamma, 1) / 2)
    errors = constant * float(J * I) ** (-2 * gamma / (d_x * np.arange(1, N + 1)))
    admissible = K >= 1 and 4 * gamma / d_x <= I and math.log(J) >= 2 * gamma / d_x
    return Budget(width, depth, errors, admissible)


def ceil_log2(value: int) -> int:
    """The ceiling of log2(value), without rounding error."""
    return (value - 1).bit_length()
