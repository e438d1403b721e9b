"""A finite class in which least squares, its risk and the oracle are all exact (Chapter 11)."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from mixnets import _checks as checks
from mixnets._checks import Array
from mixnets.processes.base import Process
from mixnets.processes.blocking import independent_blocks

Truth = Callable[[Array, Array], ArrayLike]
_PARTS = 8  # of [0, 1], in which `RefreshChain` and `Renewal` sit by default
_DRAWS = 100_000


class PiecewiseConstant:
    """The functions on the unit square that take one of the `levels` on each of `cells` squares.

    `cells` is a square number up to 10,000. There are 4√cells + 1 evenly spaced levels in [−1, 1],
    and `log_size` is the logarithm of the number of functions.

    A window is a pair of inputs (u, v), and `truth(u, v)` takes arrays and lies in [−1, 1]. With
    probability `stay` both inputs are uniform in the same eighth of [0, 1]; otherwise they are
    independent and uniform. Risks under that law come from Gaussian quadrature, which is exact
    for a truth of degree at most two in each input. In place of `stay` you may give any stationary
    process with values in [0, 1]. Risks are then averages over 100,000 of its pairs, with a fixed
    seed.

    Examples
    --------
    >>> model = PiecewiseConstant(4)
    >>> model.fit([[0.1, 0.2], [0.3, 0.1], [0.9, 0.9]], [0.2, 0.4, -1]).tolist()
    [0.25, 0.0, 0.0, -1.0]
    >>> round(48 * model.oracle_error(lambda u, v: u, stay=0), 9)
    1.0
    """

    def __init__(self, cells: int) -> None:
        self.cells = checks.integer("cells", cells, most=10_000)
        self._side = side = math.isqrt(self.cells)
        if side**2 != self.cells:
            raise ValueError(
                f"cells must be a square, such as {side**2} or {(side + 1) ** 2}, got {cells}"
            )
        self.levels = np.linspace(-1, 1, 4 * side + 1)
        self.log_size = self.cells * math.log(len(self.levels))

    def __repr__(self) -> str:
        return f"PiecewiseConstant({self.cells})"

    def fit(self, windows: ArrayLike, y: ArrayLike) -> Array:
        """The least squares level of each cell, from windows `(n, 2)`. An empty cell gets 0."""
        pairs = _windows(windows).reshape(-1, 2)
        y = checks.responses(y, len(pairs), "pair in windows")
        mass, total, _ = self._moments(pairs, y, 1)
        means = np.divide(total, mass, out=np.zeros(self.cells), where=mass > 0)
        return self.levels[np.abs(means[:, None] - self.levels).argmin(axis=1)]

    def excess_risk(self, values: ArrayLike, truth: Truth, stay: float | Process) -> float:
        """The mean squared distance from `truth` of the function with one value for each cell."""
        heights = checks.shaped("values", values, (self.cells,), "one for each cell")
        return float(_squared_errors(self._true_moments(truth, stay), heights[:, None]).sum())

    def oracle_error(self, truth: Truth, stay: float | Process) -> float:
        """The least excess risk in the class: Theorem 11's A."""
        return float(self.true_errors(truth, stay).min(axis=1).sum())

    def true_errors(self, truth: Truth, stay: float | Process) -> Array:
        """What each cell adds to the excess risk at each level: `(cells, levels)`."""
        return _squared_errors(self._true_moments(truth, stay), self.levels)

    def observed_errors(self, truth: Truth, windows: ArrayLike) -> Array:
        """The same on each list of windows in `(..., n, 2)`: `(..., cells, levels)`."""
        pairs = _windows(windows)
        moments = self._moments(pairs, _evaluate(truth, pairs), 1 / pairs.shape[-2])
        return _squared_errors(moments, self.levels)

    def _true_moments(self, truth: Truth, stay: float | Process) -> Array:
        if isinstance(stay, Process):
            if stay.d != 1:
                raise ValueError(f"stay must be a process of one number a step, got d = {stay.d}")
            pairs = _windows(independent_blocks(stay, m=_DRAWS, N=2, seed=0)[..., 0])
            return self._moments(pairs, _evaluate(truth, pairs), 1 / _DRAWS)
        stay = checks.real("stay", stay, least=0, most=1)
        # No piece of the grid crosses the edge of a cell or of a part.
        pieces = math.lcm(self._side, _PARTS)
        pieces *= math.ceil(32 / pieces)
        nodes, weights = np.polynomial.legendre.leggauss(3)
        x = (np.arange(pieces)[:, None] + (nodes + 1) / 2).ravel() / pieces
        weights, part = np.tile(weights / (2 * pieces), pieces), np.floor(_PARTS * x)
        density = 1 - stay + _PARTS * stay * np.equal.outer(part, part)
        pairs = np.stack(np.meshgrid(x, x, indexing="ij"), axis=-1).reshape(-1, 2)
        mass = (np.outer(weights, weights) * density).ravel()
        return self._moments(pairs, _evaluate(truth, pairs), mass)

    def _moments(self, pairs: Array, y: Array, weight: Array | float) -> Array:
        """The weighted sums of 1, y and y² over each cell, for each list: `(3, ..., cells)`."""
        place = np.minimum(self._side * pairs, self._side - 1).astype(np.int64)
        lists = pairs.shape[:-2]
        offsets = self.cells * np.arange(math.prod(lists)).reshape(*lists, 1)
        bins = (offsets + self._side * place[..., 0] + place[..., 1]).ravel()
        size = self.cells * math.prod(lists)
        sums = [np.bincount(bins, (weight * y**p).ravel(), size) for p in range(3)]
        return np.reshape(sums, (3, *lists, self.cells))


def _squared_errors(moments: Array, levels: Array) -> Array:
    mass, first, second = moments[..., None]
    return np.maximum(mass * levels**2 - 2 * first * levels + second, 0)  # rounding may dip below


def _windows(windows: ArrayLike) -> Array:
    pairs = checks.array("windows", windows)
    if pairs.ndim < 2 or pairs.shape[-1] != 2 or pairs.size == 0:
        raise ValueError(f"windows must be non-empty, of shape (..., n, 2), got {pairs.shape}")
    checks.each("windows", pairs, (pairs >= 0) & (pairs <= 1), "lie in the unit square", "rescale")
    return pairs


def _evaluate(truth: Truth, pairs: Array) -> Array:
    checks.function("truth", truth, of="two arrays, u and v")
    values = checks.array("truth(u, v)", truth(pairs[..., 0], pairs[..., 1]))
    if values.shape not in ((), pairs.shape[:-1]):
        raise ValueError(f"truth(u, v) must have u's shape, {pairs.shape[:-1]}, got {values.shape}")
    checks.each("truth(u, v)", values, abs(values) <= 1, "lie in [−1, 1]", "scale it down")
    return np.broadcast_to(values, pairs.shape[:-1])
