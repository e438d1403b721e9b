"""Any finite Markov chain.

With νₜ the law of Zₜ, let dₜ(x) be the TV distance between row x of Qᵏ and νₜQᵏ. Chapter 1 proves
that β(k) = supₜ Σₓ νₜ(x)·dₜ(x), and that φ(k) = supₜ of the largest dₜ(x) with νₜ(x) > 0.
"""

from bisect import bisect_right
from collections.abc import Callable

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from mixnets import _checks as checks
from mixnets._checks import Array, IntArray
from mixnets._progress import progress
from mixnets.processes._powers import LAG_BITS, Powers, classes
from mixnets.processes.base import CellProcess

_MOST_STEPS = 4096  # how long νₜ is followed before an upper bound replaces the supremum
_SETTLED = 1e-12  # the relative distance at which νₜ counts as having reached its limit
_CHUNK = 2**18  # matrix entries, or draws, held at a time


class MarkovChain(CellProcess):
    """A finite Markov chain, stationary or not, periodic or not, reducible or not.

    Parameters
    ----------
    transition : (cells, cells)
        Row x is the law of the next state, given state x. It must sum to 1 within 1e-6. The memory
        limit allows 2,250 states.
    start : (cells,), optional
        The law of Z₀. A sample begins one step later. The default is the stationary law, which
        must then be unique.

    Attributes
    ----------
    long_run : (cells,)
        The limit of the average law of Z₁, …, Zₙ. It is stationary, and `mu` is measured from it.

    Notes
    -----
    β and φ are exact whenever the law of Zₜ settles, on a limit or a cycle, within 4,096 steps. A
    stationary chain always does. Otherwise both are replaced by an upper bound, the largest TV
    distance between two reachable rows of Qᵏ, and `exact` says so. μ is always exact.
    Each lag is searched over all those steps, so a slow chain with a start can take many seconds
    over a thousand lags, and shows its progress.

    Examples
    --------
    >>> flip = [[0.9, 0.1], [0.1, 0.9]]
    >>> MarkovChain(flip).phi([1, 2])
    array([0.4 , 0.32])
    >>> MarkovChain(flip, start=[1, 0]).phi([1, 2])
    array([0.72 , 0.576])
    """

    _arrays = 3

    def __init__(
        self, transition: ArrayLike, start: ArrayLike | None = None, *, d: int = 1
    ) -> None:
        Q = checks.array("transition", transition, ndim=2)
        if Q.size == 0 or Q.shape[0] != Q.shape[1]:
            raise ValueError(f"transition must be a non-empty square matrix, got shape {Q.shape}")
        checks.fits_in_memory("the powers of transition", 8 * LAG_BITS * Q.size, "merge states")
        self.cells = len(Q)
        super().__init__(d=d)
        self.transition = Q = checks.probabilities("transition", Q)
        if start is not None:
            start = checks.shaped("start", start, (self.cells,), "a probability for each state")
        law = _seed_of_stationary_law(Q) if start is None else checks.probabilities("start", start)

        # States that the chain never visits must not count towards φ.
        sources = np.flatnonzero(law)
        edges = scipy.sparse.csr_array(Q > 0)
        steps = scipy.sparse.csgraph.dijkstra(
            edges, indices=sources, unweighted=True, min_only=True
        )
        visited = np.isfinite(steps)
        Q, law = Q[np.ix_(visited, visited)], law[visited]
        self._powers = powers = Powers(Q)
        limit = powers.cycle_average(law @ powers.destiny) @ powers.phase_laws
        self.stationary = start is None or np.allclose(law, limit, rtol=1e-14, atol=0)
        if self.stationary:
            law = limit
            self._laws, self._supports = limit[None], np.ones((1, len(Q)), dtype=bool)
        elif orbit := _orbit(Q, law, powers):
            self._laws, self._supports = orbit
        else:
            self._laws, self._supports = np.eye(len(Q)), np.ones(Q.shape, dtype=bool)
            self._upper_bounds = ("beta", "phi")
        self._start, self._limit = law, limit
        self.start, self.long_run = np.zeros(self.cells), np.zeros(self.cells)
        self.start[visited], self.long_run[visited] = law, limit
        for attribute in (self.transition, self.start, self.long_run):
            attribute.flags.writeable = False

    def _beta(self, k: IntArray) -> Array:
        return self._phi(k) if self._upper_bounds else self._supremum(k, mean=True)

    def _phi(self, k: IntArray) -> Array:
        rounding = 1e-11 if self._upper_bounds else 0
        return np.minimum(self._supremum(k, mean=False) * (1 + rounding), 1)

    def _mu(self, i: IntArray) -> Array:
        if self.stationary:
            return np.zeros(len(i))
        powers, excess = self._powers, self._start - self._limit
        weights = self._start @ powers.destiny
        imbalance = weights - powers.cycle_average(weights)
        imbalance[np.abs(imbalance) < 1e-15 * weights] = 0

        def distance(times: IntArray) -> Array:
            gap = imbalance @ powers.phase_laws[powers.phase_after(times)]
            gap += excess @ powers.fading(times)
            gap[times == 0] = excess
            return np.abs(gap).sum(axis=1) / 2

        return self._tabulate(distance, i, "μ")

    def _supremum(self, k: IntArray, *, mean: bool) -> Array:
        def worst(lags: IntArray) -> Array:
            fading = self._powers.fading(lags)
            if len(self._powers.phase_laws) > 1:
                return self._worst_time([fading, self._powers.lasting(lags)], mean)
            if self.stationary:
                return self._worst_time([fading], mean)
            shapes, index, sizes = _distinct_shapes(fading)
            return self._worst_time([shapes], mean)[index] * sizes

        return self._tabulate(worst, k, "β" if mean else "φ")

    def _worst_time(self, parts: list[Array], mean: bool) -> Array:
        """The supremum over t of the mean or largest dₜ(x), for each Qᵏ given as a sum of parts."""
        worst, step = np.zeros(len(parts[0])), max(1, _CHUNK // parts[0].size)
        for t in progress(range(0, len(self._laws), step), "times"):
            laws, supports = self._laws[t : t + step], self._supports[t : t + step]
            # The axes are lag, time, row and column. Measuring from the likeliest row lets equal
            # rows cancel exactly, part by part.
            centred = [part[:, None] - part[:, laws.argmax(axis=1), None] for part in parts]
            gap = np.add.reduce([rows - laws[:, None] @ rows for rows in centred])
            distances = np.abs(gap).sum(axis=3) / 2
            at_time = (distances * laws).sum(axis=2) if mean else (distances * supports).max(axis=2)
            worst = np.maximum(worst, at_time.max(axis=1))
        return worst

    def _tabulate(self, function: Callable[[IntArray], Array], lags: IntArray, name: str) -> Array:
        """A non-increasing function of the lag, evaluated once for each lag that can differ."""
        horizon, period = self._powers.horizon, self._powers.period
        if horizon + period < 2**LAG_BITS:
            lags = np.where(lags < horizon, lags, horizon + (lags - horizon) % period)
        distinct, index = np.unique(lags, return_inverse=True)
        step = max(1, _CHUNK // len(self._start) ** 2)
        starts = progress(range(0, len(distinct), step), name)
        chunks = [function(distinct[at : at + step]) for at in starts]
        return np.minimum.accumulate(np.minimum(np.concatenate(chunks), 1))[index]

    def _states(self, count: int, n: int, rng: np.random.Generator) -> IntArray:
        # A uniform draw picks the next state from a row's running totals. The last row is Z₁'s.
        totals = np.vstack([self.transition, self.start @ self.transition]).cumsum(axis=1)
        rows, state = [row.data for row in totals / totals[:, -1:]], -1
        states = np.empty(count * n, dtype=np.int64)
        for first in progress(range(0, count * n, _CHUNK), "sampling"):
            draws = enumerate(rng.random(min(_CHUNK, count * n - first)).data, start=first)
            path = [state := bisect_right(rows[state if t % n else -1], u) for t, u in draws]
            states[first : first + _CHUNK] = path
        return states.reshape(count, n)


def _orbit(Q: Array, law: Array, powers: Powers) -> tuple[Array, NDArray[np.bool_]] | None:
    """Every νₜ and its support, until both only repeat themselves. None if that takes too long.

    The support is followed apart from the law: φ counts a state however small its probability.
    """
    fading, edges = powers.fading(np.array([1]))[0], Q > 0
    remainder = law - law @ powers.lasting(np.array([0]))[0]
    laws, supports, peak = [law], [law > 0], law
    seen_since_settling: set[tuple[bytes, int]] = set()
    for t in progress(range(1, _MOST_STEPS), "laws of the chain"):
        law, remainder = law @ Q, remainder @ fading
        laws.append(law)
        supports.append(supports[-1] @ edges)
        peak = np.maximum(peak, law)
        if (np.abs(remainder) > _SETTLED * peak).any():
            seen_since_settling.clear()
        elif (key := (supports[-1].tobytes(), t % powers.period)) in seen_since_settling:
            return np.array(laws), np.array(supports)
        else:
            seen_since_settling.add(key)
    return None


def _distinct_shapes(matrices: Array) -> tuple[Array, IntArray, Array]:
    """Write each matrix as ±size·shapes[index], to about twelve digits.

    Once the slowest mode is all that is left, powers differ only by a factor, and one search over
    time serves them all.
    """
    flat = matrices.reshape(len(matrices), -1)
    sizes = np.abs(flat).max(axis=1)
    sizes[sizes < 1e-305] = 0
    leading = np.take_along_axis(flat, (np.abs(flat) >= sizes[:, None] / 3).argmax(1)[:, None], 1)
    shapes = flat * np.sign(leading) / np.where(sizes > 0, sizes, np.inf)[:, None] + 0.0
    keys = np.ascontiguousarray((shapes.view(np.int64) + 2**13) >> 14)  # 38 bits of each mantissa
    rows = keys.view(np.dtype((np.void, keys[0].nbytes))).ravel()
    _, first, index = np.unique(rows, return_index=True, return_inverse=True)
    return shapes[first].reshape(-1, *matrices.shape[1:]), index, sizes


def _seed_of_stationary_law(Q: Array) -> Array:
    """A point mass whose long-run law is the chain's one stationary law."""
    closed = classes(Q)
    if len(closed) > 1:
        raise ValueError(
            f"transition has {len(closed)} closed classes of states, so no unique stationary law; "
            "give start, the law of the state at time 0"
        )
    return (np.arange(len(Q)) == closed[0][0][0]).astype(np.float64)
