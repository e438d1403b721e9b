"""A certificate for a random model, from the data that trained it (Chapter 22)."""

import math

from mixnets import _checks as checks
from mixnets.bounds._certificates import mean_drift, mixing_price
from mixnets.bounds.coefficients import Coefficient
from mixnets.bounds.holdout import kl_inverse
from mixnets.bounds.uniform import ItemisedBound


def pac_bayes_bound(
    loss: float,
    kl: float,
    *,
    m: int,
    draws: int | None,
    spacing: int,
    mu: Coefficient,
    delta: float,
    phi: Coefficient | None = None,
    beta: Coefficient | None = None,
) -> ItemisedBound:
    """A bound on the mean loss of a model drawn from Q, with probability at least 1 − `delta`.

    With L the mean loss of Q on the m examples, a the spacing and k = m/a, it is::

        kl_inverse(L, (KL + ln(√k/δ))/(k − √k)) + φ(a) + μ̄         given phi
        kl_inverse(L, (KL + ln(2√k/δ))/(k − √k)) + 2β(a)/δ + μ̄     given beta

    Its terms are "empirical_loss", "monte_carlo", "complexity", "dependence" and "drift". It bounds
    the loss of the random model, not that of Q's centre.

    Parameters
    ----------
    loss
        The average loss, in [0, 1], over `draws` independent pairs: fresh weights from Q, and one
        of the m examples chosen uniformly.
    kl
        The relative entropy KL(Q‖P), in nats. The prior P must see no data, or only examples at
        least `spacing` steps before the first of the m.
    m
        The number of consecutive examples, at most 10⁸. Q may be trained on them.
    draws
        The number of pairs. Their error is bounded with a fifth of `delta`, which leaves four
        fifths for δ above. None says that `loss` is L exactly.
    spacing
        The spacing a, less than m and fixed before the examples are seen. To choose it afterwards,
        pass ``delta / (spacing * (spacing + 1))``.
    mu, delta, phi, beta
        As in `holdout_bound`. Time 1 is the first of the m examples.

    Examples
    --------
    >>> bound = pac_bayes_bound(0.02, 10, m=10_000, draws=100_000, spacing=10,
    ...                         mu=lambda t: 0, delta=0.05, phi=lambda k: 0.5**k)
    >>> round(bound.total, 4)
    0.0608
    """
    loss = checks.real("loss", loss, least=0, most=1)
    kl = checks.real("kl", kl, least=0)
    m = checks.integer("m", m, least=2, most=10**8)  # μ is evaluated at every example
    spacing = checks.integer("spacing", spacing)
    delta = checks.real("delta", delta, above=0, below=1)
    if spacing >= m:
        raise ValueError(f"spacing must be less than m = {m}, got {spacing}")

    exact_loss = loss
    if draws is not None:
        exact_loss = kl_inverse(loss, math.log(5 / delta) / checks.integer("draws", draws))
        delta *= 4 / 5
    dependence, events = mixing_price(phi, beta, delta)
    k = m / spacing
    budget = (kl + math.log(events * math.sqrt(k) / delta)) / (k - math.sqrt(k))
    terms = {
        "empirical_loss": loss,
        "monte_carlo": exact_loss - loss,
        "complexity": kl_inverse(exact_loss, budget) - exact_loss,
        "dependence": float(dependence(spacing)),
        "drift": mean_drift(mu, m),
    }
    return ItemisedBound(terms, spacing)
