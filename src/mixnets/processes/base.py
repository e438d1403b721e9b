"""The shape that every process shares.

Total variation (TV) is half the ℓ¹ distance. The past ends at a time t ≥ 0 and the future begins
at t + k. Then β(k) is the mean, and φ(k) the largest, TV distance between the law of the future
given the past and its law given nothing, at the worst t. μ(i) is the TV distance from the law of
Zᵢ to the long-run law.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mixnets import _checks as checks
from mixnets._checks import Array, IntArray, Seed
from mixnets._progress import progress


class Process:
    """A time series in the unit cube [0, 1]^d, with its coefficients β, φ and μ.

    In the package's processes the first coordinate carries all the memory. The others are fresh
    uniform draws, so the coefficients do not depend on `d`, and every window has a density. The
    three chains and `Renewal` also have `states(n, seed=)`, the cells that `sample` visits.

    A coefficient of an integer is a float, and of an integer array an array of the same shape.
    Small values keep their relative accuracy down to 1e-300; below that they may round to zero.

    **A process of your own** is a subclass that defines `sample`, `beta` and `phi`. If it is not
    stationary, it also sets `stationary = False` and defines `mu`. If a coefficient is only an
    upper bound, it says so in `exact`. The coefficients are your claim: nothing here checks them.

    Attributes
    ----------
    d
        The dimension of a point.
    stationary
        Whether the law of the series is unchanged by a shift of time.

    Examples
    --------
    A moving maximum of independent draws. Past and future share no draw once the lag reaches the
    span, and until then 1 is an upper bound.

    >>> class MovingMaximum(Process):
    ...     exact = {"beta": False, "phi": False, "mu": True}
    ...
    ...     def __init__(self, span):
    ...         self.span = span
    ...
    ...     def sample(self, n, *, seed=None):
    ...         draws = np.random.default_rng(seed).random((n + self.span - 1, 1))
    ...         return np.max([draws[j : j + n] for j in range(self.span)], axis=0)
    ...
    ...     def phi(self, k):
    ...         return 1.0 * (np.asarray(k) < self.span)
    ...
    ...     beta = phi
    >>> from mixnets.processes import LabelledArcs, independent_blocks
    >>> independent_blocks(MovingMaximum(3), m=100, N=4, seed=0).shape
    (100, 4, 1)
    >>> task = LabelledArcs(MovingMaximum(3))
    >>> task.phi([1, 2, 3]), task.mu(1)
    (array([1., 1., 0.]), 0.0)
    """

    d = 1
    stationary = True
    _upper_bounds: tuple[str, ...] = ()
    _arrays = 2  # the most arrays, each as long as a path, that `_first_coordinate` holds at once

    def __init__(self, *, d: int = 1) -> None:
        self.d = checks.integer("d", d)

    @property
    def exact(self) -> dict[str, bool]:
        """Maps "beta", "phi" and "mu" to True if exact, and to False if an upper bound."""
        return {name: name not in self._upper_bounds for name in ("beta", "phi", "mu")}

    def beta(self, k: ArrayLike) -> Any:
        """The β-mixing coefficient at lag k ≥ 1 (JWY Definition 5)."""
        return _evaluate(self._beta, checks.integers("k", k))

    def phi(self, k: ArrayLike) -> Any:
        """The φ-mixing coefficient at lag k ≥ 1 (DNH Definition 1)."""
        return _evaluate(self._phi, checks.integers("k", k))

    def mu(self, i: ArrayLike) -> Any:
        """The TV distance from the law of Zᵢ, i ≥ 0, to the long-run law."""
        return _evaluate(self._mu, checks.integers("i", i, least=0))

    def sample(self, n: int, *, seed: Seed = None) -> Array:
        """One path Z₁, …, Zₙ, of shape `(n, d)`. `seed` may be an integer or a NumPy generator."""
        n = checks.integer("n", n)
        checks.fits_in_memory("the sample", n * self._bytes_per_point(), "lower n or d")
        return self._paths(1, n, seed)[0]

    def _bytes_per_point(self) -> int:
        """The peak of sampling. Joining the coordinates holds each of them twice."""
        return 8 * max(self._arrays, 2 * self.d)

    def _paths(self, count: int, n: int, seed: Seed) -> Array:
        """Independent paths, `(count, n, d)`. The caller checks that they fit in memory."""
        rng = checks.generator("seed", seed)
        first = self._first_coordinate(count, n, rng)
        return np.concatenate([first[..., None], rng.random((count, n, self.d - 1))], axis=-1)

    # The package's processes define these four, and leave the checks to the methods above.

    def _first_coordinate(self, count: int, n: int, rng: np.random.Generator) -> Array:
        """The coordinate with the memory, for independent paths: `(count, n)`."""
        raise NotImplementedError(f"{type(self).__name__} must define sample(n, *, seed=None)")

    def _beta(self, k: IntArray) -> Array:
        """β at a flat, non-empty array of valid lags."""
        raise NotImplementedError(f"{type(self).__name__} must define beta(k)")

    def _phi(self, k: IntArray) -> Array:
        """φ at a flat, non-empty array of valid lags."""
        raise NotImplementedError(f"{type(self).__name__} must define phi(k)")

    def _mu(self, i: IntArray) -> Array:
        if not self.stationary:
            name = type(self).__name__
            raise NotImplementedError(f"{name} is not stationary, so it must define mu(i)")
        return np.zeros(len(i))

    def __repr__(self) -> str:
        settings = ", ".join(
            f"{name}={value!r}"
            for name, value in vars(self).items()
            if not name.startswith("_") and np.isscalar(value)
        )
        return f"{type(self).__name__}({settings})"


class CellProcess(Process, ABC):
    """A process on `cells` states. State s emits (s + U)/cells, with U a fresh uniform draw.

    The point reveals the state, and U is independent of everything else, so the points have the
    same coefficients as the states.
    """

    cells: int

    def states(self, n: int, *, seed: Seed = None) -> IntArray:
        """The states at times 1, …, n: those of `sample` under the same seed."""
        n = checks.integer("n", n)
        checks.fits_in_memory("the states", 8 * n * self._arrays, "lower n")
        return self._states(1, n, checks.generator("seed", seed))[0]

    def _first_coordinate(self, count: int, n: int, rng: np.random.Generator) -> Array:
        return (self._states(count, n, rng) + rng.random((count, n))) / self.cells

    @abstractmethod
    def _states(self, count: int, n: int, rng: np.random.Generator) -> IntArray:
        """The states of independent paths: `(count, n)`."""


class Independent(Process):
    """Independent uniform points. Every coefficient is exactly zero.

    >>> Independent(d=3).sample(5, seed=0).shape
    (5, 3)
    """

    def _first_coordinate(self, count: int, n: int, rng: np.random.Generator) -> Array:
        return rng.random((count, n))

    def _beta(self, k: IntArray) -> Array:
        return np.zeros(len(k))

    _phi = _beta


def independent_paths(process: Process, count: int, n: int, seed: Seed) -> Array:
    """`(count, n, d)`: all at once, or one at a time where a subclass has its own `sample`."""
    if type(process).sample is Process.sample:
        return process._paths(count, n, seed)
    rng, paths = checks.generator("seed", seed), np.empty((count, n, process.d))
    name = f"{type(process).__name__}.sample({n})"
    for path in progress(paths, "paths"):
        points = checks.series(name, process.sample(n, seed=rng))
        checks.shaped(name, points, path.shape, "which is (n, d)")
        remedy = "an increasing map into [0, 1] changes no coefficient"
        checks.each(name, points, (points >= 0) & (points <= 1), "lie in the unit cube", remedy)
        path[:] = points
    return paths


def _evaluate(coefficient: Callable[[IntArray], Array], lags: IntArray) -> float | Array:
    if lags.size == 0:
        return np.zeros(lags.shape)
    with np.errstate(under="ignore"):
        values = coefficient(lags.ravel())
    return values.reshape(lags.shape) if lags.ndim else float(values[0])
