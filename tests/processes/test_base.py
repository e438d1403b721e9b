import pickle
import tracemalloc
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import kstest

from mixnets import _checks
from mixnets.processes import (
    DriftingChain,
    Echo,
    GaussianAR,
    Independent,
    LabelledArcs,
    MarkovChain,
    Process,
    RefreshChain,
    Renewal,
    independent_blocks,
)

CHAINS = [
    partial(RefreshChain, 0.8),
    partial(Renewal, 0.5),
    partial(MarkovChain, [[0.6, 0.3, 0.1], [0.1, 0.6, 0.3], [0.3, 0.1, 0.6]]),
]
every_process = pytest.mark.parametrize("make", [Independent, partial(GaussianAR, -0.9), *CHAINS])


@every_process
def test_coefficients_keep_the_shape_of_their_argument(make):
    process, lags = make(), np.array([[5, 1, 5], [2**53 - 1, 2, 40]])
    for coefficient in (process.beta, process.phi, process.mu):
        assert type(coefficient(3)) is float
        assert_allclose(coefficient(lags), [[coefficient(k) for k in row] for row in lags])
        assert coefficient([]).shape == (0,)


@every_process
def test_coefficients_are_ordered_and_never_rise(make):
    lags = np.unique(np.geomspace(1, 9e15, 300).astype(int)[:, None] + np.arange(20))
    beta, phi = make().beta(lags), make().phi(lags)
    assert (np.diff(beta) <= 0).all()
    assert ((beta >= 0) & (beta <= phi * (1 + 1e-12) + 1e-300) & (phi <= 1)).all()


@every_process
def test_samples_repeat_under_a_seed_and_after_pickling(make):
    process = make(d=3)
    x = process.sample(50, seed=1)
    assert x.shape == (50, 3)
    assert_array_equal(x, pickle.loads(pickle.dumps(process)).sample(50, seed=1))
    assert (x != process.sample(50, seed=2)).all()
    assert process.sample(1).shape == (1, 3)


@every_process
def test_every_coordinate_is_uniform_at_every_time(make):
    blocks = independent_blocks(make(d=2), m=4000, N=4, seed=0)
    assert kstest(blocks.reshape(4000, 8), "uniform").pvalue.min() > 1e-4


@pytest.mark.parametrize("make", CHAINS)
def test_states_are_the_cells_of_the_sample(make):
    process = make(d=2)
    cells = np.floor(process.sample(500, seed=3)[:, 0] * process.cells)
    assert_array_equal(cells, process.states(500, seed=3))


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda: Independent().beta(0), "k"),
        (lambda: Independent().phi([1, 2.5]), r"k must be a whole number, got k\[1\]"),
        (lambda: Independent().beta(2**53), "k"),
        (lambda: Independent().mu(-1), "i"),
        (lambda: Independent().sample(0), "n"),
        (lambda: Independent().sample(10**12), "the sample"),
        (lambda: Independent().sample(5, seed=-1), "seed"),
        (lambda: Independent(d=0), "d"),
        (lambda: RefreshChain(1.1), "stickiness"),
        (lambda: RefreshChain("high"), "stickiness"),
        (lambda: RefreshChain(0.5, cells=1), "cells"),
        (lambda: RefreshChain(0.5).states(10**12), "the states"),
        (lambda: GaussianAR(1), "correlation"),
        (lambda: Renewal(0), "exponent"),
        (lambda: Renewal(1, scale=np.inf), "scale"),
    ],
)
def test_bad_input_is_refused_by_name(call, name):
    with pytest.raises((ValueError, TypeError), match=f"^{name} "):
        call()


@pytest.mark.parametrize(
    "process",
    [
        *(Independent(), Independent(d=5), GaussianAR(0.5), RefreshChain(0), Renewal(16)),
        *(CHAINS[2](), DriftingChain(0.5, [0.75, 0.25], delay=10**6), Echo([1, 0], delay=10**6)),
    ],
    ids=repr,
)
def test_the_memory_limit_counts_a_samplers_peak(process, monkeypatch):
    monkeypatch.setattr("mixnets.processes.markov._CHUNK", 256)
    calls = [process.sample, getattr(process, "states", process.sample)]
    if process.stationary:
        calls.append(lambda n: independent_blocks(process, m=n, N=1))
    if process.d == 1:
        calls += [LabelledArcs(process).sample, LabelledArcs(process).sample_target]
    if hasattr(process, "marginal"):
        calls.append(lambda n: process.marginal(np.arange(n)))
    for call in calls:
        call(2)  # imports are not part of the peak
        tracemalloc.start()
        call(40_000)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        with monkeypatch.context() as patch:
            patch.setattr(_checks, "MEMORY_LIMIT", 0.9 * peak)
            with pytest.raises(ValueError, match="memory limit"):
                call(40_000)


class Repeat(Process):
    """One uniform draw for ever, written with the documented methods alone."""

    def sample(self, n, *, seed=None):
        return np.full((n, 1), np.random.default_rng(seed).random())

    def phi(self, k):
        return np.ones(np.shape(k))

    beta = phi


def test_a_readers_process_gives_independent_blocks_and_a_task():
    blocks = independent_blocks(Repeat(), m=500, N=3, seed=0)
    assert_array_equal(blocks, blocks[:, :1].repeat(3, axis=1))
    assert kstest(blocks[:, 0, 0], "uniform").pvalue > 1e-4
    assert_array_equal(blocks, independent_blocks(Repeat(), m=500, N=3, seed=0))
    task = LabelledArcs(Repeat())
    assert len(set(task.sample(50, seed=0)[1])) == 1
    assert task.sample_target(500, seed=0)[1].mean() == pytest.approx(0.5, abs=0.1)
    assert (task.phi(7), task.mu(7)) == (1, 0)


def test_a_subclass_of_a_chain_is_sampled_by_its_own_method():
    class Halved(RefreshChain):
        def sample(self, n, *, seed=None):
            return super().sample(n, seed=seed) / 2

    assert 0.45 < independent_blocks(Halved(0.5), m=100, N=2, seed=0).max() <= 0.5


def test_a_subclass_may_define_the_batched_methods():
    class Batched(Process):
        def _first_coordinate(self, count, n, rng):
            return rng.random((count, n))

        def _beta(self, k):
            return 0.0 * k

        _phi = _beta

    ours, theirs = (
        independent_blocks(kind(d=2), m=4, N=3, seed=0) for kind in (Independent, Batched)
    )
    assert_array_equal(ours, theirs)
    assert Batched().phi(3) == 0


@pytest.mark.parametrize("method", ["sample", "beta", "phi", "mu"])
def test_a_missing_method_is_named_and_drift_is_never_assumed_zero(method):
    class Unfinished(Process):
        stationary = False

    with pytest.raises(NotImplementedError, match=rf"Unfinished .*must define {method}\("):
        getattr(Unfinished(), method)(1)


@pytest.mark.parametrize(
    ("points", "message"),
    [([0.5], "shape"), (np.zeros((2, 2)), "shape"), ([0, 1.5], "unit cube"), ([0, np.nan], "nan")],
)
def test_a_readers_bad_sample_is_refused(points, message):
    class Faulty(Repeat):
        def sample(self, n, *, seed=None):
            return points

    with pytest.raises(ValueError, match=rf"^Faulty.sample\(2\).*{message}"):
        independent_blocks(Faulty(), m=3, N=2)
    with pytest.raises(ValueError, match=message):
        LabelledArcs(Faulty()).sample(2)
