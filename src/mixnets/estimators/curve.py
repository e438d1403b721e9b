"""The landing page's experiment: one curve, learned from noisy values along a series."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mixnets import _checks as checks
from mixnets._checks import Array, Seed
from mixnets._results import Result
from mixnets.processes.blocking import independent_blocks
from mixnets.processes.sticky import RefreshChain

_KINKS = np.arange(-1, 16) / 16
_GRID = np.linspace(0, 1, 161)
_PENALTY = 1e-3
_RUNS = 100


@dataclass(frozen=True, eq=False)
class CurveFit(Result):
    """The first series `x` and its responses `y`; the `truth` and that series' fit on `grid`.

    `error` is the mean squared distance between the two over all the series, and `spread` is its
    standard error. `independent` is the same mean for independent uniform inputs.
    """

    x: Array
    y: Array
    grid: Array
    truth: Array
    fitted: Array
    error: float
    spread: float
    independent: float


def fit_curve(
    curve: Callable[[Array], ArrayLike],
    rho: float,
    n: int,
    *,
    noise: float = 0.3,
    seed: Seed = 0,
) -> CurveFit:
    """Fit a small network to noisy values of `curve`, on each of 100 series of length n.

    The network has 17 fixed ReLU neurons, and its readout is lightly penalized least squares. Its
    output is clipped to the size of the curve, rounded up. The series is a `RefreshChain` on 16
    cells, with stickiness `rho`.

    Examples
    --------
    >>> fit = fit_curve(lambda x: np.sin(6 * x), rho=0.99, n=400)
    >>> fit.error > 10 * fit.independent
    True
    """
    checks.function("curve", curve, of="an array of inputs")
    n, noise = checks.integer("n", n), checks.real("noise", noise, least=0)
    checks.fits_in_memory("the series", 8 * _RUNS * n, "lower n")
    rng = checks.generator("seed", seed)
    chain = RefreshChain(checks.real("rho", rho, least=0, most=1), cells=16)
    paths = independent_blocks(chain, m=_RUNS, N=n, seed=rng)
    truth = checks.shaped("curve(x)", curve(_GRID), _GRID.shape, "which is x's shape")
    level = np.ceil(np.abs(truth).max())

    def learn(inputs: Array) -> tuple[Array, Array, Array]:
        responses = rng.normal(np.array([curve(x) for x in inputs]), noise)
        readouts = [_readout(x, y) for x, y in zip(inputs, responses, strict=True)]
        fits = (np.array(readouts) @ _hidden(_GRID).T).clip(-level, level)
        return responses[0], fits[0], np.mean((fits - truth) ** 2, axis=1)

    *_, baseline = learn(rng.random((_RUNS, n)))
    y, fitted, errors = learn(paths[..., 0])
    error, spread = float(errors.mean()), float(errors.std(ddof=1) / _RUNS**0.5)
    return CurveFit(paths[0, :, 0], y, _GRID, truth, fitted, error, spread, float(baseline.mean()))


def _hidden(x: Array) -> Array:
    return np.maximum(x[:, None] - _KINKS, 0)


def _readout(x: Array, y: Array) -> Array:
    hidden = _hidden(x)
    gram = hidden.T @ hidden + _PENALTY * np.eye(len(_KINKS))
    return np.linalg.solve(gram, hidden.T @ y).astype(float)
