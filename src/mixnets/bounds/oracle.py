"""JWY Theorem 11: the oracle inequality for least squares on a β-mixing series.

With A the approximation error and H the log covering number, the expected excess risk is at most

    c1·A + (c2·l + c3)·H/n + (c4·√(ln n) + c5)/n + c6·(n/l)·β((l−1)N+1)

for every whole number l with 4Nl ≤ n. Chapter 11 of the book proves it, and also that the last term
may be replaced by 12K²·β((l−1)N+1).
"""

import dataclasses
import math
from typing import Any, Literal

from mixnets import _checks as checks
from mixnets._results import Result
from mixnets.bounds._certificates import LONGEST_LAG, best_spacing
from mixnets.bounds.coefficients import Coefficient, evaluate_coefficient


@dataclasses.dataclass(frozen=True)
class OracleBound(Result):
    """The four terms of Theorem 11, each with its constant, and their sum at the spacing `l`.

    `vacuous` says that `total` is at least 4K², which no truncated estimator's risk can exceed.
    """

    approximation: float
    generalization: float
    remainder: float
    dependence: float
    total: float
    l: int
    vacuous: bool


@checks.refusing_overflow
def oracle_bound(
    *,
    n: int,
    N: int,
    l: int | None = None,
    K: float,
    sigma: float,
    approximation_error: float,
    log_covering: float,
    beta: Coefficient,
    dependence: Literal["printed", "swap"] = "printed",
) -> OracleBound:
    """Theorem 11's bound on the expected excess risk of truncated least squares over a class.

    The inputs must be stationary, and the noise independent across time and of all the inputs.

    Parameters
    ----------
    n, N
        The length of the series and of a window.
    l
        The spacing, in blocks of N steps, with 4Nl ≤ n. None picks the best among those whose lag
        (l−1)N+1 is below 2⁵³. For non-increasing `beta` it gives the minimum to one part in 10⁹.
        For any other `beta` the bound still holds, but may not be the best.
    K
        The truncation level: at least 1, and a bound on the absolute value of the true function.
    sigma
        The sub-Gaussian parameter of the noise.
    approximation_error
        The least *squared* L² distance from the true function to the truncated class.
    log_covering
        The natural logarithm of the truncated class's covering number at radius 1/n, in the
        maximum distance over the worst n windows.
    beta
        The mixing coefficient as a function of the lag, read by `evaluate_coefficient`.
    dependence
        "printed" is the paper's term. "swap" is 12K²·β((l−1)N+1), which is never larger. That
        corollary of the swap lemma is the book's own result, not peer reviewed.

    Notes
    -----
    Upper bounds may stand in for `approximation_error`, `log_covering` and `beta`. The theorem is
    about the exact minimizer, so it does not cover a network trained by gradient descent. Nor does
    it cover forecasting a series from its own past, where the noise is part of later inputs.

    Examples
    --------
    >>> bound = oracle_bound(n=10**6, N=2, K=1, sigma=0.3, approximation_error=0.001,
    ...                      log_covering=math.log(256), beta=lambda k: 0.8**k)
    >>> bound.l, round(bound.total, 3), bound.vacuous
    (41, 0.079, False)

    Slow mixing is where the two dependence terms differ most.

    >>> slow = dict(n=10**6, N=2, K=1, sigma=0.3, approximation_error=0.001,
    ...             log_covering=math.log(256), beta=lambda k: 1 / k)
    >>> [round(oracle_bound(**slow, dependence=form).total, 2) for form in ("printed", "swap")]
    [1.94, 0.18]
    """
    n = checks.integer("n", n, wide=True)
    N = checks.integer("N", N)
    K = checks.real("K", K, least=1)
    sigma = checks.real("sigma", sigma, least=0)
    approximation_error = checks.real("approximation_error", approximation_error, least=0)
    log_covering = checks.real("log_covering", log_covering, least=0, wide=True)
    checks.choice("dependence", dependence, "printed", "swap")
    if n < 4 * N:
        raise ValueError(
            f"Theorem 11 needs n ≥ 4Nl, so n must be at least 4N = {4 * N}, got {n}; "
            "raise n or lower N"
        )
    if l is not None and (l := checks.integer("l", l, wide=True)) > n // (4 * N):
        raise ValueError(f"Theorem 11 needs n ≥ 4Nl, so l must be at most {n // (4 * N)}, got {l}")

    c1 = 24.0 * N
    c2 = 64 * K**2 * N
    c3 = 192 * sigma**2 * N
    c4 = 96 * K * sigma * N
    c5 = 32 * K + 384 * sigma**2 * N + 144 * sigma * N
    c6 = 8 * K**2 / N

    def covering(l: Any) -> Any:
        return c2 * l * (log_covering / n)

    def mixing(l: Any) -> Any:
        b = evaluate_coefficient("beta", beta, (l - 1) * N + 1, most=math.inf)
        return 12 * K**2 * b if dependence == "swap" else c6 * b * (float(n) / l)

    if l is None:
        l = best_spacing(covering, mixing, min(n // (4 * N), (LONGEST_LAG - 1) // N + 1))
    remainder = (c4 * math.sqrt(math.log(n)) + c5) / n
    generalization = covering(l) + c3 * log_covering / n
    terms = c1 * approximation_error, generalization, remainder, float(mixing(l))
    return OracleBound(*terms, total=sum(terms), l=l, vacuous=sum(terms) >= 4 * K**2)
