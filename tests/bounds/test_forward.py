"""The forward interval against its formula, and on series whose conditional means are known."""

import math

import numpy as np
import pytest

from mixnets.bounds.forward import forward_interval, scaled_forward_interval
from mixnets.processes import RefreshChain


@pytest.mark.parametrize(
    ("horizon", "ends"), [(1, (0.014369, 0.025631)), (6, (0.004585, 0.035415))]
)
def test_reference_values(horizon, ends):
    interval = forward_interval(np.arange(10_000) % 50 == 0, horizon=horizon, delta=0.05)
    assert (interval.lower[-1], interval.upper[-1]) == pytest.approx(ends, abs=5e-7)


@pytest.mark.parametrize("horizon", [1, 2, 5, 400])
@pytest.mark.parametrize("compare", [False, True])
def test_every_time_matches_the_theorem_written_out(horizon, compare):
    losses, baseline = np.random.default_rng(0).random((2, 300))
    x = losses - baseline if compare else losses
    interval = forward_interval(
        losses, horizon=horizon, delta=0.1, baseline=baseline if compare else None
    )
    V = 0
    for t in range(1, 301):
        V += (x[t - 1] - (0 if compare or t <= horizon else x[: t - horizon].mean())) ** 2
        radius = min(
            (
                horizon * math.log(20 * min(horizon, math.e) * j * (j + 1))
                - (math.log(1 - s) + s) * V
            )
            / (s * t)
            for j, s in ((j, 1 / (1 + 2 ** (j - 2))) for j in range(1, 30))
        )
        ends = np.clip(x[:t].mean() + np.array([-radius, radius]), -1 if compare else 0, 1)
        assert (interval.lower[t - 1], interval.upper[t - 1]) == pytest.approx(ends)


def test_later_losses_change_no_earlier_interval():
    losses = np.random.default_rng(0).random(5000) ** 3
    whole, start = (forward_interval(x, horizon=3, delta=0.05) for x in (losses, losses[:700]))
    assert np.array_equal(whole.upper[:700], start.upper)


def ever_misses(losses, expected, **settings):
    interval = forward_interval(losses, **settings)
    target = np.cumsum(expected) / np.arange(1, len(losses) + 1)
    return np.any((target < interval.lower) | (target > interval.upper))


def test_self_exciting_blocks_need_the_horizon():
    """Each block of six repeats one toss, whose chance is set by the block before."""
    rng = np.random.default_rng(0)
    tosses, chances = np.zeros((2, 300, 400))
    for block in range(400):
        chances[:, block] = 0.2 + 0.5 * tosses[:, block - 1]
        tosses[:, block] = rng.random(300) < chances[:, block]
    runs = list(zip(tosses.repeat(6, axis=1), chances.repeat(6, axis=1), strict=True))
    assert np.mean([ever_misses(*run, horizon=6, delta=0.1) for run in runs]) <= 0.1
    assert np.mean([ever_misses(*run, horizon=1, delta=0.1) for run in runs]) > 0.3


def test_it_covers_its_own_target_and_not_the_long_run_mean():
    chain, rng = RefreshChain(0.995, cells=2), np.random.default_rng(0)
    own, long_run = [], []
    for _ in range(200):
        states = chain.states(5001, seed=rng)
        expected = 0.995 * states[:-1] + 0.005 / 2
        own.append(ever_misses(states[1:], expected, horizon=1, delta=0.05))
        interval = forward_interval(states[1:], horizon=1, delta=0.05)
        long_run.append(not interval.lower[-1] <= 0.5 <= interval.upper[-1])
    assert np.mean(own) <= 0.05 < 0.5 < np.mean(long_run)


@pytest.mark.parametrize("horizon", [1, 4])
def test_scaled_scores_match_the_corollary_written_out(horizon):
    rng = np.random.default_rng(0)
    limits = np.r_[0, 0, np.exp(np.arange(400) / 100) * rng.random(400)]
    x = limits * rng.uniform(-0.3, 1, 402)
    interval = scaled_forward_interval(x, limits=limits, horizon=horizon, delta=0.1)
    for t in range(3, 403, 21):
        b, ratios, radii = limits[2], x[2:t] / limits[2:t], []
        for j in range(1, 30):
            stake, u = 1 / (1 + 2 ** (j - 2)), math.log(20 * min(horizon, math.e) * j * (j + 1))
            if (bets := stake * limits[2:t] / b).max() < 1:
                variation = (-np.log(1 - bets) - bets) @ ratios**2
                radii.append(b * (horizon * u + variation) / (stake * t))
        most = limits[:t].mean()
        ends = np.clip(x[:t].mean() + np.array([-1, 1]) * min(radii), -most, most)
        assert (interval.lower[t - 1], interval.upper[t - 1]) == pytest.approx(ends)


def test_limits_must_be_known_in_advance():
    """A fair bet that rarely loses much, at a size that grows with each win."""
    misses = []
    for wins in np.random.default_rng(0).random((100, 200)) < 0.99:
        size = 1 + np.r_[0, wins[:-1].cumsum()] / 100
        scores = size * np.where(wins, 1, -99)
        both = [
            scaled_forward_interval(scores, limits=limits, horizon=1, delta=0.1)
            for limits in (99 * size, np.abs(scores))
        ]
        misses.append([np.any((ends.lower > 0) | (ends.upper < 0)) for ends in both])
    known, peeked = np.mean(misses, axis=0)
    assert known <= 0.1 < 0.5 < peeked


def test_a_notebook_shows_only_the_last_interval():
    shown = forward_interval(np.zeros(10_000), horizon=1, delta=0.05)._repr_html_()
    assert "10,000" in shown
    assert len(shown) < 500


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"losses": [0.5, 2]}, r"losses\[1\] = 2"),
        ({"losses": [0.5, np.nan]}, r"losses\[1\] is nan"),
        ({"baseline": [0.5, -1]}, r"baseline\[1\] = -1"),
        ({"baseline": [0.5]}, r"baseline must have shape \(2,\), a loss for each"),
        ({"horizon": 0}, "horizon must be at least 1"),
        ({"delta": 0}, "delta must be greater than 0"),
    ],
)
def test_refusals(change, message):
    with pytest.raises(ValueError, match=message):
        forward_interval(**{"losses": [0.5, 0.5], "horizon": 1, "delta": 0.05} | change)
