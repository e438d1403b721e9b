"""Measured excess risk against the length of the series, for any learner (Chapters 12 and 25)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from mixnets import _checks as checks
from mixnets._checks import Array, IntArray, Seed
from mixnets._results import Result
from mixnets.estimators.sweeps import sweep
from mixnets.processes.base import Process
from mixnets.processes.blocking import independent_blocks


@dataclass(frozen=True, eq=False)
class LearningCurve(Result):
    """The mean excess `risk` at each of the `lengths`, and the `slope` of log risk on log length.

    `standard_error` and `slope_error` measure the scatter between repeats, and nothing else.
    """

    lengths: IntArray
    risk: Array
    standard_error: Array
    slope: float
    slope_error: float


def learning_curve(
    process: Process,
    target: Callable[[Array], ArrayLike],
    fit: Callable[..., Any],
    lengths: ArrayLike,
    *,
    N: int = 1,
    noise: float = 0.1,
    repeats: int = 8,
    fresh: int = 1000,
    stacked: bool = False,
    seed: Seed = None,
    n_jobs: int | None = None,
) -> LearningCurve:
    """Learn `target` from series of each length, and measure the squared error on new windows.

    Parameters
    ----------
    process, N
        A stationary process, read in windows `X` of shape `(batch, N, d)`.
    target, noise
        The responses are `target(X)`, one number a window, plus Gaussian noise of this size.
    fit
        `fit(X, y, seed=generator)` returns a function of windows, or a model with `predict`.
    lengths, repeats, fresh
        Each length gets `repeats` series, and each fit is tested on `fresh` independent windows.
    stacked
        If true, `fit` gets all the repeats at once and returns a list, as `fit_replicates` does.
    seed, n_jobs
        As for `sweep`. With one integer seed, different learners see the same series.

    Examples
    --------
    The mean of n responses has the risk noise²/n:

    >>> from mixnets.processes import Independent
    >>> def mean(X, y, seed):
    ...     return lambda X: np.full(len(X), y.mean())
    >>> curve = learning_curve(
    ...     Independent(), lambda X: 0 * X[:, 0, 0], mean, [10, 1000], repeats=50, seed=0, n_jobs=1
    ... )
    >>> round(curve.slope)
    -1
    """
    checks.instance("process", process, Process)
    checks.function("target", target, of="windows (batch, N, d)")
    checks.function("fit", fit, of="X, y and a seed")
    N, noise = checks.integer("N", N), checks.real("noise", noise, least=0)
    repeats, fresh = checks.integer("repeats", repeats, least=2), checks.integer("fresh", fresh)
    lengths, stacked = checks.integers("lengths", lengths), checks.flag("stacked", stacked)
    if lengths.ndim != 1 or len(set(lengths.tolist())) < 2 or lengths.min() < N:
        raise ValueError(f"lengths must list two different lengths from N = {N} up, got {lengths}")
    size = 8 * repeats * (int(lengths.max()) + fresh) * N * process.d
    checks.fits_in_memory("the windows", size, "lower lengths, fresh, N or repeats")

    def risks(n: int, seed: np.random.Generator) -> list[float]:
        tests = [independent_blocks(process, m=fresh, N=N, seed=seed) for _ in range(repeats)]
        series = np.array([process.sample(n, seed=seed) for _ in range(repeats)])
        X = sliding_window_view(series, N, axis=1).swapaxes(2, 3).copy()
        y = seed.normal([_outputs("target", target, windows) for windows in X], noise)
        pairs = zip(X, y, strict=True)
        models = fit(X, y, seed=seed) if stacked else [fit(*pair, seed=seed) for pair in pairs]
        return [_risk(model, target, test) for model, test in zip(models, tests, strict=True)]

    table = np.array(sweep(risks, [{"n": n} for n in lengths.tolist()], seed=seed, n_jobs=n_jobs))
    risk, error = table.mean(axis=1), table.std(axis=1, ddof=1) / np.sqrt(repeats)
    if not risk.all():
        raise ValueError("fit makes no error at all, so its curve has no slope; raise noise")
    centred = np.log(lengths) - np.log(lengths).mean()
    weights = centred / (centred @ centred)  # the least squares slope is linear in log risk
    slope, slope_error = weights @ np.log(risk), np.linalg.norm(weights * error / risk)
    return LearningCurve(lengths, risk, error, float(slope), float(slope_error))


def _risk(model: Any, target: Callable[[Array], ArrayLike], X: Array) -> float:
    predictions = _outputs("the result of fit", getattr(model, "predict", model), X)
    return float(np.mean((predictions - _outputs("target", target, X)) ** 2))


def _outputs(name: str, function: Any, X: Array) -> Array:
    checks.function(name, function, of="windows (batch, N, d)")
    return checks.responses(function(X), len(X), "window", name)
