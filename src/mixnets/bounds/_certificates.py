"""What the certificates share: checked losses, the price of mixing and drift, the best spacing."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from mixnets import _checks as checks
from mixnets._checks import Array, IntArray
from mixnets.bounds.coefficients import Coefficient, evaluate_coefficient

LONGEST_LAG = 2**53 - 1  # the search holds lags as exact floats
_CHUNK = 2**20
_TOLERANCE = 1e-9


def unit_losses(name: str, value: ArrayLike, steps: int | str = "steps") -> Array:
    """A non-empty flat array of losses in [0, 1]."""
    losses = checks.shaped(name, value, (steps,), "a loss for each step")
    remedy = "fix a clip before seeing the data, and pass np.minimum(np.abs(errors), clip) / clip"
    checks.each(name, losses, (losses >= 0) & (losses <= 1), "lie in [0, 1]", remedy)
    return losses


def mixing_price(
    phi: Coefficient | None, beta: Coefficient | None, delta: float
) -> tuple[Callable[[ArrayLike], Array], int]:
    """The dependence term at each spacing, and the number of events that share `delta`."""
    if phi is not None and beta is None:
        return lambda spacings: evaluate_coefficient("phi", phi, spacings), 1
    if beta is not None and phi is None:
        return lambda spacings: 2 * evaluate_coefficient("beta", beta, spacings) / delta, 2
    raise ValueError(
        f"pass exactly one of phi and beta, got {'neither' if phi is None else 'both'}; "
        "for independent examples pass phi=lambda k: 0"
    )


def mean_drift(mu: Coefficient, m: int) -> float:
    """The average of μ₁, …, μₘ."""
    chunks = (np.arange(first, min(first + _CHUNK, m + 1.0)) for first in range(1, m + 1, _CHUNK))
    return sum(float(evaluate_coefficient("mu", mu, times).sum()) for times in chunks) / m


def best_spacing(
    rising: Callable[[IntArray], Array], falling: Callable[[IntArray], Array], longest: int
) -> int:
    """The spacing in 1, …, `longest` with the least `rising + falling`, to one part in 10⁹.

    Between two spacings nothing beats `rising` at the first plus `falling` at the second.
    """

    def rows(spacings: IntArray) -> Array:
        return np.column_stack([spacings, rising(spacings), falling(spacings)])

    longest = min(longest, LONGEST_LAG)
    table = rows(np.ones(1, dtype=np.int64))
    while True:
        at, up, down = table.T
        best = (up + down).min() * (1 - _TOLERANCE)
        if at[-1] < longest and up[-1] < best:
            # Growing from below never asks for a coefficient at a lag far past the useful ones.
            tried = np.minimum(at[-1] * np.arange(2, 9), longest)
        else:
            promising = up[:-1] + down[1:] < best
            tried = np.linspace(at[:-1][promising], at[1:][promising], 9).round()
        new = np.setdiff1d(tried, at)
        if new.size == 0:
            return int(at[(up + down).argmin()])
        table = np.vstack([table, rows(new.astype(np.int64))])
        table = table[table[:, 0].argsort()]
