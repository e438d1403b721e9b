"""How far to trust the mean of a dependent series (Chapter 24). These are estimates, not bounds."""

import math

import numpy as np
from numpy.typing import ArrayLike

from mixnets import _checks as checks
from mixnets._checks import Array
from mixnets._missing_codes import declared_real, refuse_codes


def effective_sample_size(values: ArrayLike, *, real: ArrayLike = ()) -> float:
    """The number of i.i.d. points whose mean would be as precise as that of this series.

    It is n/τ, with τ = 1 + 2Σₖρ(k) summed for as long as the autocorrelations ρ stand out from
    noise. For an AR(1) it estimates n(1 − ρ)/(1 + ρ), up to a cap of about n·log₁₀n that only a
    strongly alternating series meets. Subtract any trend and cycle first, or they count as memory.
    A result under about 50 is likely too high, since a short series hides its slowest swings.
    A likely code for a missing value, such as −999, is refused unless it is listed in `real`.

    >>> runs = np.repeat(np.random.default_rng(0).normal(size=5000), 4)
    >>> round(effective_sample_size(runs), -3)
    5000.0
    """
    real, values = declared_real(real, values), _series(values)
    refuse_codes("values", values, real)
    if np.ptp(values) == 0:
        raise ValueError("values are all equal, so they have no autocorrelation to estimate")
    return len(values) / correlation_time(values)[0]


def long_run_variance(values: ArrayLike, lags: int | None = None) -> float:
    """Newey and West's estimate of n times the variance of the series' mean.

    It is c(0) + 2Σₖ(1 − k/(lags + 1))·c(k), over the autocovariances c up to `lags`. The default
    is the usual 4(n/100)^(2/9), which is too few for a long memory.

    >>> long_run_variance([0, 0, 2, 2], lags=1)
    1.25
    """
    values = _series(values)
    n = len(values)
    usual = int(4 * (n / 100) ** (2 / 9))
    lags = usual if lags is None else checks.integer("lags", lags, least=0, most=n - 1)
    c = _autocovariances(values)[: lags + 1]
    return max(float(2 * c @ (1 - np.arange(lags + 1) / (lags + 1)) - c[0]), 0.0)


def correlation_time(values: Array) -> tuple[float, float]:
    """τ = Σₖρ(k) over lags of both signs, and the reach of the memory, Σₖ|k|ρ(k)/τ.

    The sums stop at the first pair of neighbouring lags whose total is not positive.
    """
    c, n = _autocovariances(values), len(values)
    pairs = c[: n - n % 2].reshape(-1, 2).sum(axis=1)
    lags = np.arange(1, 2 * np.logical_and.accumulate(pairs > 0).sum())
    rho = c[lags] / c[0]
    # Noise can take the sum for an alternating series to zero, or below.
    tau = max(1 + 2 * float(rho.sum()), 1 / math.log10(n + 10))
    return tau, 2 * float(lags @ rho) / tau


def _autocovariances(values: Array) -> Array:
    n = len(values)
    return np.fft.irfft(np.abs(np.fft.rfft(values - values.mean(), 2 * n)) ** 2)[:n] / n


def _series(values: ArrayLike) -> Array:
    series = checks.series("values", checks.squarable("values", values))
    if len(series) < 2 or series.shape[1] > 1:
        raise ValueError(f"values must be one series of two or more steps, got {series.shape}")
    return series[:, 0]
