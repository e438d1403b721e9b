"""A certificate for any model, from its losses on a later stretch of the series (Chapter 21)."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from mixnets import _checks as checks
from mixnets._checks import Array
from mixnets.bounds._certificates import best_spacing, mean_drift, mixing_price, unit_losses
from mixnets.bounds.coefficients import Coefficient, evaluate_coefficient
from mixnets.bounds.uniform import ItemisedBound


def holdout_bound(
    losses: ArrayLike,
    *,
    gap: int,
    mu: Coefficient,
    delta: float,
    phi: Coefficient | None = None,
    beta: Coefficient | None = None,
) -> ItemisedBound:
    """A bound on a model's mean loss under the target law, with probability at least 1 − `delta`.

    With L the mean of the m `losses`, a spacing a ≤ `gap` and μ̄ the mean of μ₁, …, μₘ, it is::

        kl_inverse(L, a·ln(1/δ)/m) + φ(a) + μ̄        given phi
        kl_inverse(L, a·ln(2/δ)/m) + 2β(a)/δ + μ̄     given beta

    Its terms are "empirical_loss", "concentration", "dependence" and "drift". Under φ the spacing
    is the best for these losses, a choice that costs nothing. Under β it may not depend on them,
    and is the one that would be best for L = 0.1.

    Parameters
    ----------
    losses
        The losses, in [0, 1], of one fixed model on consecutive held-out examples.
    gap
        The steps from the last example that shaped the model to the first held-out one: 1 if they
        are neighbours.
    mu
        The examples' drift from the target law, as a function of the time. Time 1 is the first
        held-out example. For a stationary series pass ``lambda t: 0``.
    delta
        The probability, over training and held-out data together, that the bound may fail.
    phi, beta
        Exactly one: the *examples'* mixing coefficient, or an upper bound on it, as a function of
        the lag. If examples are windows of a series, see `window_coefficient`.

    Notes
    -----
    The held-out examples must choose nothing: not the model, its scaling or stopping time, the clip
    of the loss, the gap or m. To pick among s models by their bounds, pass ``delta / s``. The
    coefficients are assumptions, which no data can confirm; `forward_interval` needs none.

    Examples
    --------
    >>> losses = np.arange(10_000) % 50 == 0
    >>> bound = holdout_bound(losses, gap=50, mu=lambda t: 0, delta=0.05, phi=lambda k: 0.5**k)
    >>> round(bound.total, 4), bound.spacing
    (0.0338, 10)
    """
    losses = unit_losses("losses", losses)
    gap = checks.integer("gap", gap)
    delta = checks.real("delta", delta, above=0, below=1)
    dependence, events = mixing_price(phi, beta, delta)
    m, loss = len(losses), float(losses.mean())
    budget = math.log(events / delta) / m

    planned_loss = loss if beta is None else 0.1
    spacing = best_spacing(lambda a: kl_inverse(planned_loss, a * budget), dependence, gap)
    terms = {
        "empirical_loss": loss,
        "concentration": kl_inverse(loss, spacing * budget) - loss,
        "dependence": float(dependence(spacing)),
        "drift": mean_drift(mu, m),
    }
    return ItemisedBound(terms, spacing)


def kl_inverse(q: ArrayLike, c: ArrayLike) -> Any:
    """The largest p with q·ln(q/p) + (1−q)·ln((1−q)/(1−p)) ≤ c, for q in [0, 1] and c ≥ 0.

    It is the largest mean that an observed mean q leaves plausible. Arrays are broadcast, and two
    numbers give a number.

    >>> round(kl_inverse(0.1, 0.05), 6)
    0.220079
    """
    q, c = checks.array("q", q), checks.array("c", c, wide=True)
    checks.each("q", q, (q >= 0) & (q <= 1), "lie in [0, 1]")
    checks.each("c", c, c >= 0, "be at least 0")
    try:
        q, c = np.broadcast_arrays(q, c)
    except ValueError:
        raise ValueError(f"q and c must broadcast, got shapes {q.shape} and {c.shape}") from None

    low, high = q, np.where(c > 0, 1.0, q)
    with np.errstate(all="ignore"):
        for _ in range(64):
            p = (low + high) / 2
            kl = scipy.special.rel_entr(q, p) + scipy.special.xlog1py(1 - q, (p - q) / (1 - p))
            low, high = np.where(kl <= c, p, low), np.where(kl <= c, high, p)
    return high if high.ndim else float(high)


def window_coefficient(
    coefficient: Coefficient, *, N: int, horizon: int
) -> Callable[[ArrayLike], Any]:
    """From φ or β of a series of readings, a bound on that of its examples.

    An example is N consecutive readings and the one `horizon` steps after the last; `horizon` is 0
    for a label that belongs to the last reading. Examples k steps apart are only
    k − N − `horizon` + 1 readings apart, and where they overlap the bound is 1.

    This does not serve for the drift μ: that of single readings need not bound that of windows.

    >>> phi = window_coefficient(lambda k: 0.5**k, N=3, horizon=1)
    >>> phi([1, 2, 3, 4, 5])
    array([1.  , 1.  , 1.  , 0.5 , 0.25])
    """
    checks.function("coefficient", coefficient, of="the lag, such as chain.phi")
    N = checks.integer("N", N)
    overlap = N + checks.integer("horizon", horizon, least=0) - 1

    def of_examples(k: ArrayLike) -> Array | float:
        """The examples' coefficient at a lag, or at an array of lags."""
        lags = checks.integers("k", k) - float(overlap)
        values = np.ones(lags.shape)
        values[lags >= 1] = evaluate_coefficient("coefficient", coefficient, lags[lags >= 1])
        return values if values.ndim else float(values)

    return of_examples
