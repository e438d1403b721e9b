"""The block families of JWY A.8, and what it costs to treat blocks as independent (Chapter 10)."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from mixnets import _checks as checks
from mixnets._checks import Array, Seed
from mixnets._results import Result
from mixnets.processes.base import Process, independent_paths
from mixnets.processes.sticky import RefreshChain


@dataclass(frozen=True, eq=False)
class Blocks(Result):
    """A series cut into blocks of N points. The arrays are read-only.

    Attributes
    ----------
    sliding : (n − N + 1, N, d)
        Every window: JWY's 𝒮.
    consecutive : (n // N, N, d)
        Windows laid end to end: JWY's ℬ.
    separated : (l, n // (N·l), N, d)
        Entry a − 1 keeps every l-th consecutive block, from the a-th on: JWY's ℬ⁽ᵃ⁾.
    gap
        The lag from the end of one separated block to the start of the next, (l − 1)·N + 1.
    """

    sliding: Array
    consecutive: Array
    separated: Array
    gap: int


@dataclass(frozen=True)
class BlockingDistance(Result):
    """How far m separated blocks are from m independent ones, in total variation.

    A function bounded by K changes its mean by at most 2K times any of the three distances.

    Attributes
    ----------
    gap
        The lag between neighbouring blocks, (l − 1)·N + 1.
    exact
        The true distance.
    lemma_13, proposition_14
        JWY's bounds, (m − 1)·β(gap) and m·β(gap). Above 1 they say nothing.
    """

    gap: int
    exact: float
    lemma_13: float
    proposition_14: float


def split_blocks(x: ArrayLike, *, N: int, l: int = 1) -> Blocks:
    """Cut a series, `(n, d)` or flat, into sliding, consecutive and l-separated blocks.

    It must hold at least N·l points.

    >>> split_blocks(range(1, 14), N=2, l=3).separated[0, :, :, 0]
    array([[1., 2.],
           [7., 8.]])
    """
    series = checks.series("x", x)
    N, l = checks.integer("N", N), checks.integer("l", l)
    if len(series) < N * l:
        raise ValueError(f"x must hold at least N·l = {N * l} points, got {len(series)}")
    sliding = sliding_window_view(series.copy(), N, axis=0).swapaxes(1, 2)
    consecutive = sliding[::N]
    m = len(consecutive) // l
    separated = consecutive[: m * l].reshape(m, l, N, -1).swapaxes(0, 1)
    return Blocks(sliding, consecutive, separated, gap=(l - 1) * N + 1)


def independent_blocks(process: Process, *, m: int, N: int, seed: Seed = None) -> Array:
    """m independent blocks, each with the law of N consecutive points: `(m, N, d)`.

    The process must be stationary.

    >>> independent_blocks(RefreshChain(0.9), m=100, N=3, seed=0).shape
    (100, 3, 1)
    """
    checks.instance("process", process, Process)
    if not process.stationary:
        raise ValueError("process must be stationary, or its blocks have no common law")
    m, N = checks.integer("m", m), checks.integer("N", N)
    checks.fits_in_memory("the blocks", m * N * process._bytes_per_point(), "lower m, N or d")
    return independent_paths(process, m, N, seed)


def blocking_distance(process: RefreshChain, *, m: int, N: int, l: int) -> BlockingDistance:
    """The exact distance of a refresh chain's m separated blocks from independence, and its bounds.

    All that tells the two laws apart is how many blocks begin in the cell where the previous one
    ended. That count is binomial under both, with chances 1/cells + β(gap) and 1/cells.
    `m` may be up to 10¹².

    >>> result = blocking_distance(RefreshChain(0.9, cells=4), m=32, N=2, l=16)
    >>> round(result.exact, 3), round(result.lemma_13, 3)
    (0.144, 0.887)
    """
    if not isinstance(process, RefreshChain):
        raise TypeError(
            f"process must be a RefreshChain, got {type(process).__name__}; "
            "for another process only the bound (m - 1) * process.beta(gap) is known"
        )
    m = checks.integer("m", m, most=10**12)
    gap = (checks.integer("l", l) - 1) * checks.integer("N", N) + 1
    beta = process.beta(checks.integer("the gap (l - 1)·N + 1", gap, most=2**53 - 1))
    exact = _binomial_distance(m - 1, 1 / process.cells, beta)
    return BlockingDistance(gap, exact, lemma_13=(m - 1) * beta, proposition_14=m * beta)


def _binomial_distance(trials: int, p: float, shift: float) -> float:
    """TV between Bin(trials, p + shift) and Bin(trials, p), accurate however small the shift."""
    from scipy.stats import binom  # slow to import

    if trials <= 1 or shift == 0:
        return trials * shift
    if shift >= 1 - p:
        return 1 - p**trials
    # The shifted law is the likelier one exactly at the counts above `crossing`.
    gain, loss = math.log1p(shift / p), -math.log1p(-shift / (1 - p))
    crossing = min(math.floor(trials * loss / (gain + loss)), trials - 1)
    distance = binom.sf(crossing, trials, p + shift) - binom.sf(crossing, trials, p)
    if distance < 1e-3:  # the difference cancels, so integrate the tail's derivative instead
        nodes, weights = np.polynomial.legendre.leggauss(8)
        slopes = trials * binom.pmf(crossing, trials - 1, p + shift * (nodes + 1) / 2)
        distance = shift * (slopes @ weights) / 2
    return float(distance)
