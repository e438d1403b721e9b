"""What one series shows of its own dependence (Chapter 17). These are diagnostics, never bounds."""

import dataclasses
import math

import numpy as np
import scipy
from numpy.typing import ArrayLike

from mixnets import _checks as checks
from mixnets._checks import Array, IntArray, Seed
from mixnets._missing_codes import declared_real, refuse_codes, series_with_gaps
from mixnets._progress import progress
from mixnets._results import Result
from mixnets.bounds.coefficients import Coefficient, evaluate_coefficient
from mixnets.estimators.averages import correlation_time


@dataclasses.dataclass(frozen=True, eq=False)
class BetaEstimate(Result):
    """A histogram estimate of β. It is neither an upper nor a lower bound on the true β.

    Attributes
    ----------
    lags, estimate
        The lags, and the estimate at each.
    noise_floor, noise_peak
        The mean and the largest estimate on shuffled copies of the series, which have its values
        and its gaps but no memory. Dependent data are noisier than that.
    pairs
        The number of complete pairs of blocks behind each estimate.
    block, cells
        The steps in a block, and the number of values that a block was seen to take.
    """

    lags: IntArray
    estimate: Array
    noise_floor: Array
    noise_peak: Array
    pairs: IntArray
    block: int = dataclasses.field(default=1, repr=False)
    cells: int = dataclasses.field(default=4, repr=False)

    def alarm_level(self, assumed: Coefficient, *, false_alarms: float = 0.05) -> Array:
        """At each lag, the level above which the estimate speaks against an assumed φ or β.

        A stationary series that meets the assumption passes it, at some lag, on about a share
        `false_alarms` of paths or fewer. That is an approximation, and silence confirms nothing.

        The level is the assumption plus an allowance for noise. For m independent pairs the noise
        is at most ½√(χ²/m), with Pearson's χ². The assumed memory leaves about m/Δ of them, where
        Δ = 1 + 2 Σₖ assumed(k).

        >>> from mixnets.processes import RefreshChain
        >>> chain = RefreshChain(0.9, cells=4)
        >>> result = histogram_beta(chain.states(5000, seed=0), [1, 10], seed=0)
        >>> (result.estimate > result.alarm_level(chain.phi)).tolist()
        [False, False]
        >>> (result.estimate > result.alarm_level(lambda k: 0.5**k)).tolist()
        [True, True]
        """
        false_alarms = checks.real("false_alarms", false_alarms, above=0, below=1)
        memory = evaluate_coefficient("assumed", assumed, np.arange(1, self.pairs.max() + 1)).sum()
        factor = 1 + 2 * (memory + self.block - 1)  # neighbouring blocks overlap
        pearson = scipy.special.chdtri(max(self.cells - 1, 1) ** 2, false_alarms / len(self.lags))
        noise = np.sqrt(factor * pearson / self.pairs) / 2
        return np.asarray(evaluate_coefficient("assumed", assumed, self.lags) + noise)


@dataclasses.dataclass(frozen=True)
class BatchMean(Result):
    """A mean, its standard error, and the half-width of an approximate 95% interval around it."""

    value: float
    standard_error: float
    half_width: float


def histogram_beta(
    x: ArrayLike,
    lags: ArrayLike,
    *,
    bins: int = 4,
    block: int = 1,
    shuffles: int = 19,
    seed: Seed = None,
    real: ArrayLike = (),
) -> BetaEstimate:
    """Estimate β from the joint histogram of a past block and a future block, with its noise floor.

    The estimate is the total variation distance from that histogram to the product of its margins.
    Bins and short blocks hide dependence, while sampling noise, cycles and trends add to it. So it
    must not be passed to a bound as β, and it says still less about φ.

    Parameters
    ----------
    x : (n, d), or a flat series
        Equally spaced in time. A row with a NaN is a gap: keep it in place, so that lags stay true.
        No block includes a gap.
    lags
        One lag or several, from the end of the past block to the start of the future one.
    bins
        Each column is cut into this many bins, as equally filled as its ties allow. A column with
        no more distinct values than that gets a bin for each. From 2 to 10⁶.
    block
        The number of steps in a block. It has up to bins^(d·block) cells, so the floor rises fast.
    shuffles
        The number of shuffled copies. On independent data, an estimate exceeds `noise_peak` with
        probability at most 1/(shuffles + 1). Up to 10⁵.
    real
        Values, such as −999, that look like codes for a missing value but are readings.

    Examples
    --------
    >>> from mixnets.processes import RefreshChain
    >>> chain = RefreshChain(0.8, cells=4)
    >>> result = histogram_beta(chain.states(20_000, seed=0), [1, 5], seed=0)
    >>> result.estimate.round(1), chain.beta([1, 5]).round(1), result.noise_floor.round(2)
    (array([0.6, 0.2]), array([0.6, 0.2]), array([0.01, 0.01]))
    """
    series, present = series_with_gaps("x", x, real)
    lags = np.atleast_1d(checks.integers("lags", lags))
    checks.shaped("lags", lags, ("count",))
    bins = checks.integer("bins", bins, least=2, most=10**6)
    block = checks.integer("block", block, most=len(series))
    shuffles = checks.integer("shuffles", shuffles, most=10**5)
    rng = checks.generator("seed", seed)

    whole = np.asarray(np.lib.stride_tricks.sliding_window_view(present, block).all(axis=1))
    shifts = lags + block - 1
    pairs = np.array([np.count_nonzero(whole[:-shift] & whole[shift:]) for shift in shifts])
    if pairs.min() < 2:
        raise ValueError(
            f"x has {pairs.min()} complete pair(s) of blocks at lag {lags[pairs.argmin()]}; "
            "lower lags or block"
        )

    def blocks_of(observed: IntArray) -> IntArray:
        cells = np.zeros(len(series), dtype=np.int64)
        cells[present] = observed
        return _joint_cells([cells[i : i + len(whole)] for i in range(block)])

    def distances(observed: IntArray) -> list[float]:
        blocks = blocks_of(observed)
        kept = ((shift, whole[:-shift] & whole[shift:]) for shift in progress(shifts, "lags"))
        return [_from_independence(blocks[:-k][keep], blocks[k:][keep]) for k, keep in kept]

    observed = _joint_cells([_bin(column, bins) for column in series[present].T])
    copies = progress(range(shuffles), "histograms")
    noise = np.array([distances(rng.permutation(observed)) for _ in copies])
    estimate = np.array(distances(observed))
    taken = len(np.unique(blocks_of(observed)[whole]))
    return BetaEstimate(lags, estimate, noise.mean(0), noise.max(0), pairs, block, taken)


def batch_mean(values: ArrayLike, *, batches: int = 12, real: ArrayLike = ()) -> BatchMean:
    """The mean of a dependent series, with an error bar from the means of consecutive batches.

    The interval is Student's, which treats the batch means as independent. So `batches` is only
    the most that are used: each must be ten times as long as the memory that the series shows.
    A series too short for that gets fewer, down to two, and with them a wide interval. Drift, and
    memory too slow to show in the series, are not allowed for. `real` is as in `histogram_beta`.

    Examples
    --------
    >>> result = batch_mean([0, 0, 0, 2, 2, 2], batches=2)
    >>> result.value, result.standard_error, round(result.half_width, 1)
    (1.0, 1.0, 12.7)
    """
    real, values = declared_real(real, values), checks.squarable("values", values, ndim=1)
    refuse_codes("values", values, real)
    batches = checks.integer("batches", batches, least=2)
    if len(values) < batches:
        raise ValueError(f"values must hold at least batches = {batches} items, got {len(values)}")
    n, (tau, reach) = len(values), correlation_time(values)
    too_short = n < 10 * reach * batches
    used = max(int(n / (10 * reach)), 2) if too_short else batches
    parts = np.array_split(values, used)
    deviations = np.array([part.mean() for part in parts]) - values.mean()
    variance = np.average(deviations**2, weights=[len(part) for part in parts]) / (used - 1)
    if too_short:  # a few batch means can agree by luck
        variance = max(variance, values.var() * tau / n)
    error = math.sqrt(variance)
    quantile = float(scipy.special.stdtrit(used - 1, 0.975))
    return BatchMean(float(values.mean()), error, quantile * error)


def _bin(column: Array, bins: int) -> IntArray:
    """Tied values share the bin of their middle rank."""
    _, index, counts = np.unique(column, return_inverse=True, return_counts=True)
    if len(counts) <= bins:
        return index
    return (bins * (2 * counts.cumsum() - counts) // (2 * len(column)))[index]


def _joint_cells(parts: list[IntArray]) -> IntArray:
    """One label for each combination that occurs, so labels stay small however many could occur."""
    cells = parts[0]
    for part in parts[1:]:
        cells = np.unique(cells * (part.max() + 1) + part, return_inverse=True)[1]
    return cells


def _from_independence(past: IntArray, future: IntArray) -> float:
    """TV is the joint law's excess over the product, and only occupied cells can have one."""
    m, size = len(past), int(future.max()) + 1
    occupied, counts = np.unique(past * size + future, return_counts=True)
    expected = np.bincount(past)[occupied // size] * np.bincount(future)[occupied % size] / m
    return float(np.maximum(counts - expected, 0).sum() / m)
