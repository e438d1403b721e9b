"""The oracle inequality for forecasting a series from its own past (Chapter 20)."""

import dataclasses
import math
from typing import Any

import numpy as np

from mixnets import _checks as checks
from mixnets._results import Result
from mixnets.bounds._certificates import best_spacing
from mixnets.bounds.coefficients import Coefficient, evaluate_coefficient


@dataclasses.dataclass(frozen=True)
class ForecastBound(Result):
    """A bound on an expected excess risk, as named `terms` and their `total`, at the `spacing`.

    `vacuous` says that `total` is at least 4K², which no truncated estimator's risk can exceed.
    """

    terms: dict[str, float]
    total: float
    vacuous: bool
    spacing: int


def forecast_oracle_bound(
    *,
    n: int,
    K: float,
    sigma: float,
    approximation_error: float,
    log_covering: float,
    beta: Coefficient,
) -> ForecastBound:
    """A bound on the expected excess risk of truncated least squares, without independent noise.

    With A the approximation error, H the log covering number and b = β(a), it is the least value,
    over spacings a ≤ n, of::

        2A + (25K² + 16σ²)·a·H/n + (14K + 4σ)/n + 8K·b·(K + 2σ·√(2·ln(2/b)))

    Its terms are "approximation", "generalization", "remainder" and "dependence". It concerns the
    exact minimizer, not a network trained by gradient descent.

    Parameters
    ----------
    n
        The number of pairs (window, outcome), which must be stationary.
    K
        The truncation level, and a bound on the absolute mean of the outcome given the window.
    sigma
        The sub-Gaussian parameter of the outcome's noise, given its window. If outcomes lie in an
        interval, half its length will do.
    approximation_error, log_covering
        As in `oracle_bound`. Upper bounds may stand in for them.
    beta
        The *pairs'* mixing coefficient, or an upper bound on it, as a function of the lag.
        `window_coefficient` makes it from that of the readings.

    Examples
    --------
    >>> bound = forecast_oracle_bound(n=10**6, K=1, sigma=1, approximation_error=0,
    ...                               log_covering=math.log(256), beta=lambda k: 0.8**k)
    >>> round(bound.total, 4), bound.spacing
    (0.0126, 51)
    """
    n, K = checks.integer("n", n), checks.real("K", K, above=0)
    sigma = checks.real("sigma", sigma, least=0)
    A = checks.real("approximation_error", approximation_error, least=0)
    H = checks.real("log_covering", log_covering, least=0)

    def generalization(a: Any) -> Any:
        return (25 * K**2 + 16 * sigma**2) * (H / n) * a

    def dependence(a: Any) -> Any:
        b = evaluate_coefficient("beta", beta, a)
        log_ratio = math.log(2) - np.log(np.where(b > 0, b, 1))  # at b = 0 the term is 0
        return 8 * K * b * (K + 2 * sigma * np.sqrt(2 * log_ratio))

    a = best_spacing(generalization, dependence, n)
    terms = {
        "approximation": 2 * A,
        "generalization": generalization(a),
        "remainder": (14 * K + 4 * sigma) / n,
        "dependence": float(dependence(a)),
    }
    total = sum(terms.values())
    return ForecastBound(terms, total, total >= 4 * K**2, a)
