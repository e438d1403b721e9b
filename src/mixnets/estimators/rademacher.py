"""Empirical Rademacher complexity, plain (Chapter 2) and interleaved (Chapter 15).

A spacing a splits the sample into a subsequences, Iⱼ = {j, j+a, j+2a, …}. For fair signs θᵢ, ::

    R⁽ᵃ⁾ = (1/n)·Σⱼ E sup_f Σ_{i∈Iⱼ} θᵢ·f(Zᵢ).

With a = 1 this is DNH's Definition 2, divided by n. No absolute value is taken.
"""

import dataclasses
import math
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from mixnets import _checks as checks
from mixnets._checks import Array, IntArray, Seed
from mixnets._progress import progress
from mixnets._results import Result

Supremum = Callable[[Array, IntArray], ArrayLike]

_ALWAYS_EXACT = 12  # up to this length every pattern of signs is tried, whatever `draws` is
_MOST_DRAWS = 2**24
_CHUNK = 2**20  # signs, or signed sums, held at a time


@dataclasses.dataclass(frozen=True)
class RademacherEstimate(Result):
    """A Rademacher complexity. If `exact`, every pattern of signs was tried and the error is 0.

    `standard_error` is that of the Monte Carlo over signs. The sample is held fixed.
    """

    value: float
    standard_error: float
    exact: bool


def rademacher_complexity(
    values: ArrayLike, *, spacing: int = 1, draws: int = 1000, seed: Seed = None
) -> RademacherEstimate:
    """The empirical Rademacher complexity of a finite class.

    Parameters
    ----------
    values : (functions, n)
        One row for each function: its values on the sample, in time order.
    spacing
        The number of subsequences, between 1 and n.
    draws
        How many random patterns of signs to average, from 2 to 2²⁴. Every pattern is tried instead,
        and the result is exact, if no subsequence has over max(12, log₂ draws) points.

    Examples
    --------
    >>> rademacher_complexity([[1, 1, 0, 1], [0, 0, 1, 0]])
    RademacherEstimate(value=0.1875, standard_error=0.0, exact=True)
    >>> rademacher_complexity([[1, 1, 0, 1], [0, 0, 1, 0]], spacing=2).value
    0.25
    """
    table = checks.squarable("values", checks.shaped("values", values, ("functions", "n")))
    # A function added to every row changes no mean, so centring only removes Monte Carlo noise.
    table = table - (table.max(axis=0) + table.min(axis=0)) / 2

    def supremum(signs: Array, times: IntArray) -> Array:
        rows = max(1, _CHUNK // len(signs))
        best = np.full(len(signs), -np.inf)
        for at in progress(range(0, len(table), rows), "functions"):
            best = np.maximum(best, (signs @ table[at : at + rows, times].T).max(axis=1))
        return best

    n = table.shape[1]
    return rademacher_from_supremum(supremum, n, spacing=spacing, draws=draws, seed=seed)


def rademacher_from_supremum(
    supremum: Supremum, n: int, *, spacing: int = 1, draws: int = 1000, seed: Seed = None
) -> RademacherEstimate:
    """The empirical Rademacher complexity of a class whose supremum can be computed.

    `supremum(signs, times)` receives a `(batch, m)` array of ±1 and the positions, counted from 0,
    of m of the `n` points. For each row it returns sup_f Σₖ signs[k]·f(Z[times[k]]). The other
    arguments are those of `rademacher_complexity`.

    Examples
    --------
    The linear functions x ↦ w·x with ‖w‖ ≤ 1, on four orthonormal points:

    >>> X = np.eye(4)
    >>> def supremum(signs, times):
    ...     return np.linalg.norm(signs @ X[times], axis=1)
    >>> rademacher_from_supremum(supremum, 4).value
    0.5
    """
    checks.function("supremum", supremum, of="(signs, times)")
    n = checks.integer("n", n)
    checks.fits_in_memory("one pattern of signs", 16 * n, "lower n")
    spacing = checks.integer("spacing", spacing, most=n)
    draws = checks.integer("draws", draws, least=2, most=_MOST_DRAWS)
    rng = checks.generator("seed", seed)
    exact = -(-n // spacing) <= max(_ALWAYS_EXACT, math.log2(draws))

    value = variance = 0.0
    for first in progress(range(spacing), "subsequences"):
        times = np.arange(first, n, spacing)
        batches = _every_pattern(len(times)) if exact else _random_patterns(len(times), draws, rng)
        suprema = np.concatenate([_call(supremum, signs, times) for signs in batches])
        value += float(suprema.mean()) / n
        if not exact:  # the subsequences have independent signs, so their variances add
            variance += float(suprema.var(ddof=1)) / (draws * n**2)
    # The true value is never negative, though rounding or sampling can make the mean so.
    return RademacherEstimate(max(value, 0.0), math.sqrt(variance), exact)


def _every_pattern(length: int) -> Iterator[Array]:
    step = _CHUNK // length
    for first in progress(range(0, 2**length, step), "signs"):
        codes = np.arange(first, min(first + step, 2**length))
        yield 2.0 * ((codes[:, None] >> np.arange(length)) & 1) - 1


def _random_patterns(length: int, draws: int, rng: np.random.Generator) -> Iterator[Array]:
    step = max(1, _CHUNK // length)
    for first in progress(range(0, draws, step), "signs"):
        yield 2.0 * rng.integers(2, size=(min(step, draws - first), length), dtype=bool) - 1


def _call(supremum: Supremum, signs: Array, times: IntArray) -> Array:
    suprema = checks.squarable("supremum(...)", supremum(signs, times.copy()))
    return checks.shaped("supremum(...)", suprema, (len(signs),), "one for each row of signs")
