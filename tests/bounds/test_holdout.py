"""The hold-out bound against its formula, exact probabilities, and series built to break it."""

import bisect
import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from mixnets.bounds.holdout import holdout_bound, kl_inverse, window_coefficient
from mixnets.processes import GaussianAR, MarkovChain, RefreshChain, Renewal

LOSSES = np.arange(10_000) % 50 == 0


def zero(k):
    return 0


def halving(k):
    return 0.5**k


def root_of_kl(q, c):
    return optimize.brentq(
        lambda p: stats.entropy([q, 1 - q], [p, 1 - p]) - c, q + 1e-15, 1 - 1e-15, xtol=1e-15
    )


def test_kl_inverse_matches_a_root_finder():
    q, c = np.random.default_rng(0).random((2, 40)) * [[0.9], [1]]
    assert kl_inverse(q, c) == pytest.approx(list(map(root_of_kl, q, c)), rel=1e-11)


def test_kl_inverse_at_the_edges():
    assert kl_inverse(0.1, 0.05) == pytest.approx(0.220079, abs=5e-7)
    assert kl_inverse(0, 0.3) == pytest.approx(1 - math.exp(-0.3))
    assert kl_inverse(1e-300, 0.3) == pytest.approx(1 - math.exp(-0.3))
    assert kl_inverse(0.5, 1e-20) - 0.5 == pytest.approx(math.sqrt(1e-20 / 2), rel=1e-4)
    assert (kl_inverse(0.3, 0), kl_inverse(1, 0.3), kl_inverse(0.3, 1e308)) == (0.3, 1, 1)
    assert kl_inverse([[0.1], [0.2]], [0.1, 0.2, 0.3]).shape == (2, 3)


@pytest.mark.parametrize(
    ("kind", "total", "spacing"), [("phi", 0.03379, 10), ("beta", 0.040103, 14)]
)
def test_reference_values(kind, total, spacing):
    bound = holdout_bound(LOSSES, gap=50, mu=zero, delta=0.05, **{kind: halving})
    assert (bound.total, bound.spacing) == (pytest.approx(total, abs=5e-7), spacing)
    assert list(bound.terms) == ["empirical_loss", "concentration", "dependence", "drift"]


@pytest.mark.parametrize("gap", [1, 3, 40, 300])
@pytest.mark.parametrize("phi", [halving, lambda k: 1 / k, lambda k: 1.0 * (k < 37)])
def test_the_spacing_is_the_best_within_the_gap(gap, phi):
    bound = holdout_bound(LOSSES, gap=gap, mu=lambda t: 1 / t, delta=0.1, phi=phi)
    spacings = np.arange(1, gap + 1)
    totals = kl_inverse(0.02, spacings * math.log(10) / 10_000) + phi(spacings)
    drift = sum(1 / t for t in range(1, 10_001)) / 10_000
    assert bound.total == pytest.approx(totals.min() + drift)
    assert bound.spacing == totals.argmin() + 1


def test_under_beta_the_losses_do_not_choose_the_spacing():
    def spacings(kind):
        settings = {"gap": 100, "mu": zero, "delta": 0.05, kind: lambda k: 0.8**k}
        return {holdout_bound(np.full(2000, loss), **settings).spacing for loss in (0, 0.02, 0.5)}

    assert len(spacings("beta")) == 1 < len(spacings("phi"))


def test_an_enormous_gap_changes_nothing():
    bound = holdout_bound(pd.Series(LOSSES), gap=10**30, mu=zero, delta=0.05, phi=halving)
    assert bound.spacing == 10


def fewest_safe_errors(m, risk, **settings):
    """The least count of errors among m at which the bound reaches `risk`."""

    def total(errors):
        return holdout_bound(np.arange(m) < errors, **settings).total

    return bisect.bisect_left(range(m + 1), risk, key=total)


def test_repeated_coins_make_the_bound_sharp():
    coins, repeats, delta = 20, 50, 0.05
    bound = holdout_bound(
        np.zeros(coins * repeats), gap=repeats, mu=zero, delta=delta, phi=lambda k: k < repeats
    )
    assert stats.binom.pmf(0, coins, bound.total) == pytest.approx(delta)


def repeated_draws(rng):
    losses = np.repeat(rng.random((400, 100)) < 0.1, 50, axis=1)
    return losses, 0.1, {"phi": lambda k: k < 50}


def sticky(rng):
    chain = RefreshChain(0.95, cells=10)
    return [chain.states(5000, seed=rng) == 0 for _ in range(400)], 0.1, {"phi": chain.phi}


def rare_bad_state(rng):
    chain = RefreshChain(0.995, cells=50)
    return [chain.states(5000, seed=rng) == 0 for _ in range(400)], 0.02, {"phi": chain.phi}


def drifting(rng):
    chance = np.linspace(0.05, 0.1, 5000)
    return rng.random((400, 5000)) < chance, 0.1, {"phi": zero, "mu": lambda t: 0.1 - chance[t - 1]}


def autoregression(rng):
    process = GaussianAR(0.95)
    losses = [process.sample(5000, seed=rng)[:, 0] < 0.1 for _ in range(400)]
    return losses, 0.1, {"beta": process.beta}


def renewal(rng):
    process = Renewal(3, scale=30, cells=10)
    return [process.states(5000, seed=rng) == 0 for _ in range(400)], 0.1, {"beta": process.beta}


@pytest.mark.parametrize(
    "series", [repeated_draws, sticky, rare_bad_state, drifting, autoregression, renewal]
)
def test_violation_rates(series):
    losses, risk, assumptions = series(np.random.default_rng(0))
    errors, delta = np.sum(losses, axis=1), 0.1
    honest = {"gap": 1000, "mu": zero, "delta": delta} | assumptions
    naive = {"gap": 1, "mu": zero, "delta": delta, "phi": zero}
    assert not holdout_bound(losses[0], **honest).vacuous
    assert np.mean(errors < fewest_safe_errors(5000, risk, **honest)) <= delta
    assert np.mean(errors < fewest_safe_errors(5000, risk, **naive)) > 2 * delta


@pytest.mark.parametrize(("N", "horizon"), [(1, 0), (1, 1), (2, 0), (2, 2), (3, 1)])
def test_window_coefficient_against_every_path_of_a_chain(N, horizon):
    Q, start = np.array([[0.9, 0.1], [0.3, 0.7]]), np.array([0.75, 0.25])
    beta = window_coefficient(MarkovChain(Q).beta, N=N, horizon=horizon)
    span = N + horizon
    for lag in range(1, span + 3):
        joint = np.zeros((2,) * (2 * N + 2))
        for path in itertools.product([0, 1], repeat=lag + span):
            first, second = ((*path[t : t + N], path[t + span - 1]) for t in (0, lag))
            joint[first + second] += start[path[0]] * Q[path[:-1], path[1:]].prod()
        joint = joint.reshape(2 ** (N + 1), -1)
        distance = np.abs(joint - np.outer(joint.sum(axis=1), joint.sum(axis=0))).sum() / 2
        assert beta(lag) == (pytest.approx(distance) if lag >= span else 1)


def test_window_coefficient_keeps_shapes():
    phi = window_coefficient(halving, N=2, horizon=1)
    assert phi([[1, 2], [3, 4]]).tolist() == [[1, 1], [0.5, 0.25]]
    assert isinstance(phi(3), float)
    with pytest.raises(ValueError, match="k must be at least 1"):
        phi(0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"losses": [0.5, 1.5]}, r"losses\[1\] = 1.5; fix a clip"),
        ({"losses": [-0.1]}, r"losses must lie in \[0, 1\]"),
        ({"losses": [0.5, np.nan]}, r"losses\[1\] is nan"),
        ({"losses": []}, "losses must have shape .* got an empty array"),
        ({"losses": [[0.5]]}, r"losses must have shape \(steps,\)"),
        ({"beta": halving}, "exactly one of phi and beta, got both"),
        ({"phi": None}, "exactly one of phi and beta, got neither"),
        ({"gap": 0}, "gap must be at least 1"),
        ({"delta": 1}, "delta must be less than 1"),
        ({"mu": lambda t: 1.5}, r"mu\(1\) must be finite and lie in"),
    ],
)
def test_refusals(change, message):
    valid = {"losses": [0.5], "gap": 5, "mu": zero, "delta": 0.05, "phi": halving}
    with pytest.raises(ValueError, match=message):
        holdout_bound(**valid | change)


@pytest.mark.parametrize(
    ("q", "c", "message"),
    [(1.5, 1, "q must lie"), (0.5, -1, "c must be"), ([0, 1], [1, 2, 3], "must broadcast")],
)
def test_kl_inverse_refusals(q, c, message):
    with pytest.raises(ValueError, match=message):
        kl_inverse(q, c)
