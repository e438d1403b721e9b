"""An interval for a forecaster's average expected loss that assumes no mixing (Chapter 21)."""

import dataclasses
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mixnets import _checks as checks
from mixnets._checks import Array
from mixnets._results import Result
from mixnets.bounds._certificates import unit_losses


@dataclasses.dataclass(frozen=True, eq=False)
class ForwardInterval(Result):
    """The running `mean` of the losses or their differences, between `lower` and `upper`.

    Entry t − 1 of each array rests on the first t losses. A notebook shows the last entries.
    """

    mean: Array
    lower: Array
    upper: Array

    def _rows(self) -> Iterator[tuple[str, Any]]:
        yield "steps", len(self.mean)
        for name, values in super()._rows():
            yield f"last {name}", values[-1]


def forward_interval(
    losses: ArrayLike, *, horizon: int, delta: float, baseline: ArrayLike | None = None
) -> ForwardInterval:
    """Intervals for the average loss that was to be expected, valid at all times at once.

    Let mₜ be the mean of loss t given all that was known `horizon` steps before. With probability
    at least 1 − `delta`, the average of m₁, …, mₜ lies in interval t for every t. The series may be
    anything, and the forecaster may be retrained as it goes.

    Parameters
    ----------
    losses
        One loss in [0, 1] for each consecutive step. Loss t must be known at time t.
    horizon
        How many steps ahead each forecast was made.
    delta
        The probability that any interval misses. Each end takes half.
    baseline
        A rival's losses at the same steps. The intervals are then for `losses` minus `baseline`,
        so an `upper` below 0 favours the forecaster.

    Returns
    -------
    ForwardInterval
        Its ends are cut to [0, 1], or to [−1, 1] with a baseline.

    Notes
    -----
    The claim concerns the situations that arose. It says nothing about the future, another season
    or a long-run mean; for that, `holdout_bound` needs a mixing assumption.

    A step whose outcome is missing keeps its row. Scoring it 0 gives an interval for the loss times
    the indicator of being scored. For a claim about every step, take `upper` from a call that
    scores it 1 (and the baseline 0), and `lower` from a call that does the reverse.

    Examples
    --------
    >>> interval = forward_interval(np.arange(10_000) % 50 == 0, horizon=1, delta=0.05)
    >>> print(f"{interval.lower[-1]:.4f} to {interval.upper[-1]:.4f}")
    0.0144 to 0.0256
    """
    scores = unit_losses("losses", losses)
    horizon = checks.integer("horizon", horizon)
    delta = checks.real("delta", delta, above=0, below=1)
    if baseline is not None:
        scores = scores - unit_losses("baseline", baseline, len(scores))

    steps = np.arange(1.0, len(scores) + 1)
    mean = scores.cumsum() / steps
    guesses = np.zeros(len(scores))  # each within 1 of its score, and known `horizon` steps early
    if baseline is None:
        guesses[horizon:] = mean[:-horizon]
    radius = _deviation((scores - guesses) ** 2, 1.0, horizon, delta) / steps
    least = 0 if baseline is None else -1
    return ForwardInterval(mean, np.maximum(mean - radius, least), np.minimum(mean + radius, 1))


def scaled_forward_interval(
    scores: ArrayLike, *, limits: ArrayLike, horizon: int, delta: float
) -> ForwardInterval:
    """`forward_interval` for scores of any size, given `limits` on their absolute values.

    Each limit must be known `horizon` steps before its score. Two forecasts' absolute errors, for
    instance, differ by no more than the forecasts do, so their difference needs no clip.

    Examples
    --------
    >>> rival_minus_own = np.tile([30, 30, -10], 1000)
    >>> ends = scaled_forward_interval(rival_minus_own, limits=[30] * 3000, horizon=1, delta=0.05)
    >>> print(f"{ends.lower[-1]:.1f} to {ends.upper[-1]:.1f}")
    14.8 to 18.6
    """
    scores, limits = checks.array("scores", scores, ndim=1), checks.array("limits", limits, ndim=1)
    horizon = checks.integer("horizon", horizon)
    delta = checks.real("delta", delta, above=0, below=1)
    if not 0 < len(scores) == len(limits) or (np.abs(scores) > limits).any():
        raise ValueError("limits must hold one number for each of the scores, at least its size")
    steps = np.arange(1.0, len(scores) + 1)
    mean, most = scores.cumsum() / steps, limits.cumsum() / steps
    unit = limits[np.argmax(limits > 0)] or 1
    squares = (scores / np.where(limits > 0, limits, 1)) ** 2
    radius = unit * _deviation(squares, limits / unit, horizon, delta) / steps
    return ForwardInterval(mean, np.maximum(mean - radius, -most), np.minimum(mean + radius, most))


def _deviation(squares: Array, sizes: Array | float, horizon: int, delta: float) -> Array:
    """How far each running sum may stray from its expectation. `sizes` multiply the stakes."""
    surprise = math.log(2 * min(horizon, math.e)) - math.log(delta)
    best = np.full(len(squares), math.inf)
    for j in range(1, 1000):  # smaller stakes are past float64
        stake = 1 / (1 + 2.0 ** (j - 2))
        fixed = horizon * (surprise + math.log(j * (j + 1)))
        if fixed / stake >= best[-1]:  # the left side grows with j, and `best` with time
            break
        bets = np.where(stake * sizes < 1, stake * sizes, np.nan)  # a whole fortune ends a stake
        np.fmin(best, (fixed + np.cumsum((-np.log1p(-bets) - bets) * squares)) / stake, out=best)
    return best
