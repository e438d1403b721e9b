"""Series whose law drifts towards the uniform law Π at an algebraic rate (Chapter 13).

Both begin with Z₀ drawn from a law Q on the cells, and give Zᵢ the law εᵢ·Q + (1 − εᵢ)·Π, where
εᵢ = min(1, (i/delay)^−exponent). So μ(i) = εᵢ·TV(Q, Π). They differ in what they remember.
"""

import numpy as np
from numpy.typing import ArrayLike

from mixnets import _checks as checks
from mixnets._checks import Array, IntArray
from mixnets.processes.base import CellProcess, Process


class _Drifting(Process):
    stationary = False
    _arrays = 7

    def __init__(
        self, start: ArrayLike, *, exponent: float = 0.5, delay: int = 1, d: int = 1
    ) -> None:
        law = checks.array("start", start, ndim=1)
        if len(law) < 2:
            raise ValueError(f"start must hold two or more probabilities, got {law}")
        self.cells = len(law)
        self.exponent = checks.real("exponent", exponent, least=0.001, most=2)
        self.delay = checks.integer("delay", delay, most=10**9)
        super().__init__(d=d)
        self.start = checks.probabilities("start", law)
        self.long_run = np.full(self.cells, 1 / self.cells)
        self.start.flags.writeable = self.long_run.flags.writeable = False

    def marginal(self, i: ArrayLike) -> Array:
        """The law of the cell at time i ≥ 0, along a new last axis."""
        times = checks.integers("i", i, least=0)
        size = 8 * times.size * (3 * self.cells + 3)  # two parts and their sum, and the shares
        checks.fits_in_memory("the marginals", size, "ask for fewer times")
        share = self._share(times)[..., None]
        return share * self.start + (1 - share) * self.long_run

    def _share(self, i: IntArray) -> Array:
        """εᵢ, the share of Q in the law of Zᵢ."""
        return (self.delay / np.maximum(i, self.delay)) ** self.exponent

    def _mu(self, i: IntArray) -> Array:
        return self._share(i) * np.abs(self.start - self.long_run).sum() / 2

    def _fresh_cells(self, share: Array, count: int, rng: np.random.Generator) -> IntArray:
        """Independent cells, from Q with probability `share` and otherwise from Π."""
        cells = rng.integers(self.cells, size=(count, len(share)))
        early = rng.random(cells.shape) < share
        cells[early] = rng.choice(self.cells, size=early.sum(), p=self.start)
        return cells


class DriftingChain(_Drifting, CellProcess):
    """Keep the cell with probability `stickiness`; otherwise redraw it from a law that drifts.

    Every coefficient is exact. With ρ the stickiness, β(k) = ρᵏ·(1 − 1/cells), and φ(k) is ρᵏ times
    one minus the smallest positive probability that a cell ever has.

    Parameters
    ----------
    stickiness
        At most (delay/(delay + 1))^exponent: a stickier chain cannot leave Q fast enough.
    start : (cells,)
        Q, the law of the cell at time 0.
    exponent, delay
        From time `delay` on, μ(i) is proportional to i^−exponent. The exponent lies in [0.001, 2],
        and the delay is at most 10⁹. `marginal(i)` gives the law of the cell at time i.

    Examples
    --------
    >>> chain = DriftingChain(0.5, start=[0.75, 0.25])
    >>> chain.mu([1, 4, 100]), chain.phi([1, 2])
    (array([0.25 , 0.125, 0.025]), array([0.375 , 0.1875]))
    """

    def __init__(
        self,
        stickiness: float,
        start: ArrayLike,
        *,
        exponent: float = 0.5,
        delay: int = 1,
        d: int = 1,
    ) -> None:
        self.stickiness = checks.real("stickiness", stickiness, least=0, below=1)
        super().__init__(start, exponent=exponent, delay=delay, d=d)
        stickiest = (self.delay / (self.delay + 1)) ** self.exponent
        if self.stickiness > stickiest * (1 + 1e-15):
            raise ValueError(
                f"stickiness must be at most (delay/(delay + 1))^exponent = {stickiest:.6g}, "
                f"got {self.stickiness}; raise delay or lower exponent"
            )

    def _beta(self, k: IntArray) -> Array:
        return self.stickiness**k * (1 - 1 / self.cells)

    def _phi(self, k: IntArray) -> Array:
        # A cell is at its rarest under Q or, if Q misses it, when it first becomes possible.
        laws = self.marginal([0, self.delay + 1])
        return self.stickiness**k * (1 - laws[laws > 0].min())

    def _states(self, count: int, n: int, rng: np.random.Generator) -> IntArray:
        time, rho = np.arange(n), self.stickiness
        redraw_share = (self._share(time + 1) - rho * self._share(time)) / (1 - rho)
        fresh = self._fresh_cells(redraw_share, count, rng)  # Z₁ has law Q, redrawn or not
        last_redraw = np.maximum.accumulate(time * (rng.random((count, n)) >= rho), axis=1)
        return np.take_along_axis(fresh, last_redraw, axis=1)


class Echo(_Drifting):
    """Zᵢ is an exact copy of Z₀ with probability 1/(i + 1)², and is otherwise a fresh draw.

    Exactly, β(k) = φ(k) = 1/(k + 1): the chance of a copy at time k or later. `start`, `exponent`
    and `delay` set the drift as for `DriftingChain`; a uniform `start` gives μ = 0. With the
    default exponent, both hypotheses of DNH Theorem 2 hold with nothing to spare.

    >>> echo = Echo(start=[1, 0])
    >>> echo.phi([1, 3]), echo.mu([1, 100])
    (array([0.5 , 0.25]), array([0.5 , 0.05]))
    """

    def _beta(self, k: IntArray) -> Array:
        return 1 / (k + 1.0)

    _phi = _beta

    def _first_coordinate(self, count: int, n: int, rng: np.random.Generator) -> Array:
        time = np.arange(1, n + 1)
        copy = 1 / (time + 1.0) ** 2
        share = np.append(1, (self._share(time) - copy) / (1 - copy))  # the first column is Z₀
        points = (self._fresh_cells(share, count, rng) + rng.random((count, n + 1))) / self.cells
        return np.where(rng.random((count, n)) < copy, points[:, :1], points[:, 1:])
