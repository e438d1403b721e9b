import itertools

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from mixnets.processes import MarkovChain, independent_blocks

FLIP = [[0.9, 0.1], [0.1, 0.9]]
WALK = [[0.5, 0.5, 0], [0.25, 0.5, 0.25], [0, 0.5, 0.5]]


def from_paths(Q, start, t, k):
    """β and φ between Z₀…Zₜ and two later states, from the probability of every path."""
    Q, M = np.array(Q), len(Q)
    joint = np.zeros((M ** (t + 1), M**2))
    for number, path in enumerate(itertools.product(range(M), repeat=t + k + 2)):
        chance = start[path[0]] * np.prod(Q[path[:-1], path[1:]])
        joint[number // M ** (k + 1), number % M**2] += chance
    past = joint.sum(axis=1)
    distances = np.abs(joint[past > 0] / past[past > 0, None] - joint.sum(axis=0)).sum(axis=1) / 2
    return past[past > 0] @ distances, distances.max()


def from_formula(Q, start, k, times=1500):
    """The Markov formulas, by plain iteration over a long stretch of time."""
    power, law, support = np.linalg.matrix_power(Q, k), start, start > 0
    beta = phi = 0
    for _ in range(times):
        distances = np.abs(power - law @ power).sum(axis=1) / 2
        beta, phi = max(beta, law @ distances), max(phi, distances[support].max())
        law, support = law @ Q, support @ (Q > 0)
    return beta, phi


def one_step_at_a_time(chain, count, n, seed):
    """Paths by inverting the distribution function of each row in turn."""
    paths = np.empty((count, n), dtype=int)
    for path, draws in zip(paths, np.random.default_rng(seed).random((count, n)), strict=True):
        law = chain.start @ chain.transition
        for t, u in enumerate(draws):
            path[t] = (law.cumsum() <= u).sum()
            law = chain.transition[path[t]]
    return paths


@st.composite
def sparse_chains(draw):
    """Many zeros, so that periodic, reducible and transient structure is common."""
    M = draw(st.integers(1, 5))
    row = st.lists(st.sampled_from([0, 0, 0, 1, 3]), min_size=M, max_size=M).filter(any)
    rows = np.array(draw(st.lists(row, min_size=M + 1, max_size=M + 1)), dtype=float)
    rows /= rows.sum(axis=1, keepdims=True)
    return rows[1:], rows[0]


@pytest.mark.parametrize(
    ("Q", "start", "beta", "phi", "mu", "ratio"),
    [
        (FLIP, None, 0.4, 0.4, 0, 0.8),
        (FLIP, [1, 0], 0.4, 0.72, 0.4, 0.8),
        ([[0.9, 0.1], [0.3, 0.7]], None, 0.225, 0.45, 0, 0.6),
        (WALK, None, 1 / 8, 1 / 4, 0, 0.5),
        (WALK, [1, 0, 0], 9 / 64, 5 / 16, 1 / 4, 0.5),
    ],
)
def test_closed_forms_hold_far_below_rounding_noise(Q, start, beta, phi, mu, ratio):
    chain, lags = MarkovChain(Q, start), np.array([1, 2, 7, 100, 900])
    decay = ratio ** (lags - 1)
    assert all(chain.exact.values())
    assert_allclose(chain.beta(lags), beta * decay, rtol=1e-10)
    assert_allclose(chain.phi(lags), phi * decay, rtol=1e-10)
    assert_allclose(chain.mu(lags), mu * decay, rtol=1e-10)
    assert chain.beta(2**53 - 1) == 0


@pytest.mark.parametrize("k", [1, 2])
@pytest.mark.parametrize("start", [None, [1, 0, 0]])
def test_whole_paths_give_the_same_coefficients(start, k):
    chain = MarkovChain(WALK, start)
    beta, phi = np.max([from_paths(WALK, chain.start, t, k) for t in range(4)], axis=0)
    assert (chain.beta(k), chain.phi(k)) == pytest.approx((beta, phi))


@given(sparse_chains(), st.integers(1, 6))
def test_any_small_chain_matches_plain_iteration(drawn, k):
    Q, start = drawn
    chain = MarkovChain(Q, start)
    assert all(chain.exact.values())
    assert (chain.beta(k), chain.phi(k)) == pytest.approx(from_formula(Q, start, k), abs=1e-9)
    late = start @ np.linalg.matrix_power(Q, 2**16)
    average = np.mean([late @ np.linalg.matrix_power(Q, t) for t in range(60)], axis=0)
    for i in (0, k):
        law = start @ np.linalg.matrix_power(Q, i)
        assert chain.mu(i) == pytest.approx(np.abs(law - average).sum() / 2, abs=1e-9)


@pytest.mark.parametrize("leak", [0.1, 1e-6, 1e-13])
def test_nearly_reducible_chain_matches_high_precision(leak):
    Q = np.array([[3, 1, 0, 0], [2, 5, 7 * leak, 0], [0, 0, 1, 2], [leak, 0, 1, 1]])
    Q = Q / Q.sum(axis=1, keepdims=True)
    chain = MarkovChain(Q)
    with mpmath.workdps(150):
        exact = mpmath.matrix(Q.tolist())
        for x in range(4):
            exact[x, :] /= sum(exact[x, :])
        limit = (exact ** (2**70))[0, :]
        for k in (1, 37, int(1 / leak) + 3, int(200 / leak) + 1):
            power = exact**k
            distances = [sum(abs(v) for v in power[x, :] - limit) / 2 for x in range(4)]
            beta = sum(p * distance for p, distance in zip(limit, distances, strict=True))
            assert_allclose(chain.beta(k), float(beta), rtol=1e-10)
            assert_allclose(chain.phi(k), float(max(distances)), rtol=1e-10)


def test_a_very_rare_state_keeps_its_tiny_beta():
    p, q, lags = 1e-25, 0.01, np.array([1, 10, 1000])
    chain = MarkovChain([[1 - p, p], [q, 1 - q]])
    assert_allclose(chain.beta(lags), 2 * p / q * (1 - q) ** lags, rtol=1e-10)
    assert_allclose(chain.phi(lags), (1 - q) ** lags, rtol=1e-10)


def test_equal_rows_are_exactly_independent():
    assert MarkovChain([[0.1, 0.2, 0.7]] * 3, start=[0.5, 0.5, 0]).phi(1) == 0


def test_a_cycle_remembers_its_phase_only_if_the_phase_is_random():
    cycle, lags = np.roll(np.eye(3), 1, axis=1), [1, 2, 3, 2**53 - 1]
    assert_allclose(MarkovChain(cycle).beta(lags), 2 / 3)
    clock = MarkovChain(cycle, start=[1, 0, 0])
    assert not clock.phi(lags).any()
    assert_allclose(clock.mu(lags), 2 / 3)
    assert clock.states(4).tolist() == [1, 2, 0, 1]


def test_a_known_phase_leaves_no_floor_of_noise():
    chain = MarkovChain(np.kron([[0, 1], [1, 0]], FLIP), start=[0.5, 0.5, 0, 0])
    assert_allclose(chain.beta([1, 501]), 0.5 * 0.8 ** np.array([1, 501]), rtol=1e-10)


def test_a_reducible_chain_needs_a_start():
    with pytest.raises(ValueError, match="2 closed classes.*give start"):
        MarkovChain(np.eye(2))
    frozen = MarkovChain(np.eye(2), start=[0.25, 0.75])
    assert frozen.stationary
    assert (frozen.beta(10**15), frozen.phi(10**15), frozen.mu(5)) == (0.375, 0.75, 0)


def test_phi_counts_a_late_state_whose_probability_underflows():
    Q = np.zeros((6, 6))
    Q[:4, 4] = 1
    Q[[0, 1, 2, 3], [1, 2, 3, 5]] = 1e-100
    Q[4, 4] = Q[5, 5] = 1
    assert MarkovChain(Q, start=np.eye(6)[0]).phi(50) == 1
    assert MarkovChain(Q, start=np.eye(6)[4]).phi(1) == 0


def test_a_slow_start_is_declared_an_upper_bound():
    p, lags = 1e-9, np.array([1, 10**9, 10**11])
    chain = MarkovChain([[1 - p, p], [p, 1 - p]], start=[1, 0])
    decay = np.exp(lags * np.log1p(-2 * p))
    assert chain.exact == {"beta": False, "phi": False, "mu": True}
    assert (chain.phi(lags) >= (1 - p) * decay).all()
    assert_allclose(chain.beta(lags), decay, rtol=1e-9)
    assert_allclose(chain.mu(lags), decay / 2, rtol=1e-10)


def test_a_sample_begins_one_step_after_the_start_and_follows_the_rows():
    chain, rng = MarkovChain(WALK, start=[1, 0, 0]), np.random.default_rng(0)
    first = np.bincount([chain.states(1, seed=rng)[0] for _ in range(2000)], minlength=3)
    assert_allclose(first / 2000, WALK[0], atol=0.05)
    states = chain.states(100_000, seed=0)
    counts = np.bincount(3 * states[:-1] + states[1:]).reshape(3, 3)
    assert_allclose(counts / counts.sum(axis=1, keepdims=True), WALK, atol=0.015)
    assert counts[0, 2] == counts[2, 0] == 0


@given(sparse_chains(), st.integers(1, 200), st.integers(0, 99))
def test_a_path_inverts_each_rows_distribution_function(drawn, n, seed):
    chain = MarkovChain(*drawn)
    assert_array_equal(chain.states(n, seed=seed), one_step_at_a_time(chain, 1, n, seed)[0])


@pytest.mark.parametrize(("count", "n"), [(1, 50), (7, 91), (300, 5)])
def test_each_path_starts_afresh_and_no_chunk_of_draws_does(count, n, monkeypatch):
    monkeypatch.setattr("mixnets.processes.markov._CHUNK", 7)
    moves = np.random.default_rng(0).dirichlet(np.ones(33), size=33)
    chain = MarkovChain(0.3 * moves + 0.7 * np.roll(np.eye(33), 1, axis=1))
    points = independent_blocks(chain, m=count, N=n, seed=1)[..., 0]
    assert_array_equal(np.floor(33 * points), one_step_at_a_time(chain, count, n, seed=1))


def test_the_chain_keeps_its_own_copy():
    Q = np.array(FLIP)
    chain = MarkovChain(Q)
    Q[0] = [0, 1]
    assert_allclose(chain.transition, FLIP)


@pytest.mark.parametrize(
    ("Q", "start", "message"),
    [
        ([[0.5, 0.4], [0.5, 0.5]], None, "row 0 of transition must sum to 1"),
        ([[1.5, -0.5], [0.5, 0.5]], None, "transition must hold probabilities"),
        ([[0.5, 0.5]], None, "transition must be a non-empty square"),
        ([[np.nan]], None, r"transition\[0, 0\]"),
        (FLIP, 0, r"start must have shape \(2,\), a probability"),
        (FLIP, [0.5, 0.6], "start must sum to 1"),
    ],
)
def test_bad_chains_are_refused(Q, start, message):
    with pytest.raises(ValueError, match=message):
        MarkovChain(Q, start)
