"""Uniform bounds for a drifting, φ-mixing series: Theorem A, and DNH's Theorem 1 as printed.

With probability at least 1 − δ, every f in a fixed class of functions into [0, 1] has ::

    E_Π f ≤ (1/n)·Σ f(Zᵢ) + 2R⁽ᵃ⁾ + 3φ(a) + (1/n)·Σ μᵢ + 3‖Δₙ‖∞·√(ln(2/δ)/(2n)),

where R⁽ᵃ⁾ is the interleaved Rademacher complexity at spacing a. This is Theorem A, the book's own
result and not peer reviewed; Chapter 15 proves it. DNH's Theorem 1 has a = 1 and lacks 3φ(a), and
Chapter 14 shows that it is false.
"""

import dataclasses
import math
from collections.abc import Mapping

import numpy as np

from mixnets import _checks as checks
from mixnets._results import Result
from mixnets.bounds._certificates import mean_drift
from mixnets.bounds.coefficients import Coefficient, evaluate_coefficient
from mixnets.bounds.terms import concentration_term

_MOST_TERMS = 10**9  # the coefficients are summed term by term, which takes seconds at this length
_FIRST_CHUNK, _LONGEST_CHUNK = 2**14, 2**17


@dataclasses.dataclass(frozen=True)
class ItemisedBound(Result):
    """A bound on an expected loss in [0, 1], as named `terms`, at the interleaving `spacing`.

    `total` is their sum. `vacuous` says that it is at least 1, which no such loss can exceed.

    >>> bound = ItemisedBound({"empirical_loss": 0.25, "complexity": 0.5}, spacing=1)
    >>> bound.total, bound.vacuous
    (0.75, False)
    """

    terms: dict[str, float]
    total: float = dataclasses.field(init=False)
    vacuous: bool = dataclasses.field(init=False)
    spacing: int  # last, so that a printed table does not show it among the terms

    def __post_init__(self) -> None:
        checks.instance("terms", self.terms, Mapping)
        terms = dict(self.terms)
        for name, value in terms.items():
            if value != math.inf:  # which is a true bound, and a vacuous one
                terms[name] = checks.real(f"terms[{name!r}]", value, least=0, wide=True)
        object.__setattr__(self, "terms", terms)
        object.__setattr__(self, "spacing", checks.integer("spacing", self.spacing))
        object.__setattr__(self, "total", sum(terms.values()))
        object.__setattr__(self, "vacuous", self.total >= 1)


def mixing_factor(phi: Coefficient, n: int) -> float:
    """‖Δₙ‖∞ = 1 + 2(φ(1) + … + φ(n)), the factor by which dependence widens a deviation.

    `phi` gives φ, or an upper bound on it, in [0, 1]; see `evaluate_coefficient`. `n` may be up to
    10⁹, and memory does not grow with it. The true φ never rises, so the sum stops once `phi` has
    fallen to zero and stayed there for thousands of lags. A `phi` that comes back is summed to n.

    >>> mixing_factor(lambda k: 0.5**k, 3)
    2.75
    """
    n = checks.integer("n", n, most=_MOST_TERMS)
    total, done, revives = 0.0, 0, False
    while done < n:
        size = min(max(done, _FIRST_CHUNK), _LONGEST_CHUNK, n - done)
        values = evaluate_coefficient("phi", phi, np.arange(done + 1.0, done + size + 1))
        done += size
        total += float(values.sum())
        revives = revives or bool(values[values.argmin() :].any() and values.min() == 0)
        if not revives and not values[size // 2 :].any():
            break
    return 1 + 2 * total


def uniform_bound(
    *,
    n: int,
    empirical_loss: float,
    rademacher: float,
    spacing: int,
    phi: Coefficient,
    mu: Coefficient,
    delta: float | None = None,
    log_delta: float | None = None,
) -> ItemisedBound:
    """Theorem A's bound on the expected loss under the target law Π.

    The class and the spacing must be fixed before the data are seen. To choose among several
    afterwards, give each a share of δ; the weights 1/(a(a+1)) serve for the spacing a. The terms
    are `empirical_loss`, `complexity`, `mixing`, `drift` and `concentration`.

    Parameters
    ----------
    n, spacing
        The length of the series, up to 10⁹, and the spacing a, between 1 and n.
    empirical_loss
        The mean loss on the series, in [0, 1]. With 0, the total bounds the gap.
    rademacher
        The loss class's interleaved Rademacher complexity *at this spacing*, not doubled.
    phi, mu
        φ(k), and the total variation distance μᵢ from the law of Zᵢ to Π. Each has values in
        [0, 1], and is read by `evaluate_coefficient`.
    delta, log_delta
        The probability of failure δ, or else ln δ where δ would underflow.

    Notes
    -----
    Upper bounds may stand in for `rademacher`, `phi` and `mu`. Estimates may not: δ does not cover
    the error of a Monte Carlo complexity, or of coefficients fitted to the series.

    Examples
    --------
    >>> bound = uniform_bound(n=10**5, empirical_loss=0.1, rademacher=0.02, spacing=10,
    ...                       phi=lambda k: 0.5**k, mu=lambda i: 0.5**i, delta=0.05)
    >>> round(bound.total, 3), bound.vacuous
    (0.182, False)
    """
    n = checks.integer("n", n, most=_MOST_TERMS)
    spacing = checks.integer("spacing", spacing, most=n)
    width = concentration_term(n=n, mixing_factor=1, delta=delta, log_delta=log_delta)
    terms = {
        "empirical_loss": checks.real("empirical_loss", empirical_loss, least=0, most=1),
        "complexity": 2 * checks.real("rademacher", rademacher, least=0),
        "mixing": 3 * float(evaluate_coefficient("phi", phi, spacing)),
        "drift": mean_drift(mu, n),
        "concentration": mixing_factor(phi, n) * width,
    }
    return ItemisedBound(terms, spacing)


def unsound_theorem_1(
    *,
    n: int,
    empirical_loss: float,
    rademacher: float,
    phi: Coefficient,
    mu: Coefficient,
    delta: float,
) -> ItemisedBound:
    """The right side of DNH's Theorem 1 as printed. **It is not a guarantee** for dependent data.

    It is here to be compared with the truth. The arguments are those of `uniform_bound`, with the
    plain Rademacher complexity, and the terms are the same but for `mixing`, which is missing.
    """
    repaired = uniform_bound(
        n=n,
        empirical_loss=empirical_loss,
        rademacher=rademacher,
        spacing=1,
        phi=phi,
        mu=mu,
        delta=checks.real("delta", delta),
    )
    return ItemisedBound({k: v for k, v in repaired.terms.items() if k != "mixing"}, spacing=1)
