"""Run one random experiment at many settings, on several cores."""

import copy
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import joblib
import numpy as np
from joblib.parallel import get_active_backend
from threadpoolctl import threadpool_limits

from mixnets import _checks as checks
from mixnets._checks import Seed
from mixnets._progress import hidden, progress

_Outcome = TypeVar("_Outcome")
_Call = tuple[Mapping[str, Any], np.random.Generator]
_DEFAULT_WORKERS = 4  # each loads its own torch, at about 300 MB


def sweep(
    experiment: Callable[..., _Outcome],
    settings: Iterable[Mapping[str, Any]],
    *,
    seed: Seed = None,
    n_jobs: int | None = None,
) -> list[_Outcome]:
    """Call `experiment(**setting, seed=generator)` for each setting, and list the results in order.

    Each call gets a generator of its own and one thread, so the results depend neither on `n_jobs`,
    the number of workers, nor on where they run. One worker is a plain loop, which starts no thread
    or process. More use joblib's current back end: processes on this machine, unless the call
    stands inside, say, `with joblib.parallel_config(backend="dask")`.

    By default `n_jobs` is what `parallel_config` says, or the whole of a Dask cluster. Otherwise it
    is one a core, up to four; joblib's variable `LOKY_MAX_CPU_COUNT` caps the cores that count.

    >>> def mean_of_draws(n, seed):
    ...     return float(seed.random(n).mean())
    >>> [round(mean, 1) for mean in sweep(mean_of_draws, [{"n": 10**4}, {"n": 10**5}], n_jobs=1)]
    [0.5, 0.5]
    """
    checks.function("experiment", experiment, of="a setting and a seed")
    listed = list(settings) if isinstance(settings, Iterable) else None
    if listed is None or not all(isinstance(setting, Mapping) for setting in listed):
        raise TypeError("settings must be a list of dicts, such as [{'n': 100}, {'n': 1000}]")
    if any("seed" in setting for setting in listed):
        raise ValueError("settings must not hold 'seed': each call gets one, derived from seed")
    workers = _default_workers() if n_jobs is None else checks.integer("n_jobs", n_jobs)
    workers = min(workers, len(listed))
    calls = list(zip(listed, checks.generator("seed", seed).spawn(len(listed)), strict=True))
    with threadpool_limits(1):
        in_turn = (experiment(**setting, seed=generator) for setting, generator in calls)
        results = _in_parallel(experiment, calls, workers) if workers > 1 else in_turn
        return list(progress(results, "sweep", len(calls)))


def _default_workers() -> int:
    backend, configured = get_active_backend()
    if configured is None and backend.default_n_jobs == 1:  # a cluster's default is all of it
        return min(joblib.cpu_count(), _DEFAULT_WORKERS)
    return joblib.effective_n_jobs(configured or backend.default_n_jobs)


def _in_parallel(
    experiment: Callable[..., _Outcome], calls: list[_Call], workers: int
) -> Iterable[_Outcome]:
    backend, _ = get_active_backend()
    if backend.supports_inner_max_num_threads:  # this also binds a library that a call loads late
        backend = copy.copy(backend)
        backend.inner_max_num_threads = 1
    form = "generator" if backend.supports_return_generator else "list"
    parallel = joblib.Parallel(workers, backend, return_as=form)
    return parallel(joblib.delayed(_in_worker)(experiment, *call) for call in calls)


def _in_worker(
    experiment: Callable[..., _Outcome], setting: Mapping[str, Any], generator: np.random.Generator
) -> _Outcome:
    with threadpool_limits(1), hidden():
        return experiment(**setting, seed=generator)
