import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse

from mixnets.networks import RNN, compose, concatenate, linear_combination, pad

seeds = st.integers(0, 2**32)
size = st.integers(1, 4)
sizes = st.lists(size, min_size=2, max_size=4)
SUM = RNN([[1]], [([[1]], [[1]], [0])], [[1]])
TWO_IN = RNN([[1, 1]], SUM.layers, [[1]])
TWO_OUT = RNN([[1]], SUM.layers, [[1], [1]])


@settings(max_examples=20)
@given(seeds, size, sizes, size, st.integers(0, 3), st.integers(0, 3), st.booleans())
def test_padding(kit, seed, d_x, sizes, d_y, wider, deeper, is_sparse):
    rng = np.random.default_rng(seed)
    net, X = kit.rnn(rng, d_x, sizes, d_y, is_sparse), rng.normal(size=(5, 4, d_x))
    W, L = net.width + wider, net.depth + deeper
    padded = pad(net, W, L)
    assert [layer.B.shape for layer in padded.layers] == [(W, W)] * L
    assert {sparse.issparse(M) for M in kit.matrices(padded)} == {is_sparse}
    assert_allclose(kit.torch_rnn(padded, X), net(X), atol=1e-12)
    assert (pad(net).width, pad(net).depth) == (net.width, net.depth)


@settings(max_examples=20)
@given(seeds, size, sizes, st.integers(1, 9), sizes, size, st.booleans())
def test_composition(kit, seed, d_x, first, middle, second, d_y, is_sparse):
    rng = np.random.default_rng(seed)
    inner = kit.rnn(rng, d_x, first, middle, is_sparse)
    outer = kit.rnn(rng, middle, second, d_y, is_sparse)
    net, X = compose(outer, inner), rng.normal(size=(5, 4, d_x))
    assert net.width <= max(inner.width, outer.width)
    assert net.depth == inner.depth + outer.depth
    assert {sparse.issparse(M) for M in kit.matrices(net)} == {is_sparse}
    assert_allclose(kit.torch_rnn(net, X), outer(inner(X)), atol=1e-10)


@settings(max_examples=20)
@given(seeds, size, st.lists(st.tuples(sizes, size, st.booleans()), min_size=1, max_size=3))
def test_concatenation(kit, seed, d_x, shapes):
    rng = np.random.default_rng(seed)
    nets = [kit.rnn(rng, d_x, *shape) for shape in shapes]
    net, X = concatenate(nets), rng.normal(size=(5, 4, d_x))
    assert net.width <= sum(part.width for part in nets)
    assert net.depth == max(part.depth for part in nets)
    assert {sparse.issparse(M) for M in kit.matrices(net)} == {any(shape[2] for shape in shapes)}
    assert_allclose(kit.torch_rnn(net, X), np.dstack([part(X) for part in nets]), atol=1e-12)


@settings(max_examples=20)
@given(seeds, size, size, st.lists(sizes, min_size=1, max_size=3), st.booleans())
def test_linear_combination(kit, seed, d_x, d_y, shapes, is_sparse):
    rng = np.random.default_rng(seed)
    nets = [kit.rnn(rng, d_x, shape, d_y, is_sparse) for shape in shapes]
    factors, X = rng.normal(size=len(nets)), rng.normal(size=(5, 4, d_x))
    net = linear_combination(factors, iter(nets))
    assert net.width <= sum(part.width for part in nets)
    assert net.depth == max(part.depth for part in nets)
    assert {sparse.issparse(M) for M in kit.matrices(net)} == {is_sparse}
    expected = np.tensordot(factors, [part(X) for part in nets], 1)
    assert_allclose(kit.torch_rnn(net, X), expected, atol=1e-12)


def test_networks_too_wide_to_be_dense_can_be_combined():
    wide = pad(SUM, width=10**5)
    net = compose(linear_combination([2, -1], [wide, pad(SUM, depth=3)]), wide)
    assert_allclose(net([1, 1, 1]).ravel(), [1, 3, 6])


def test_a_joint_that_would_fill_memory_is_refused():
    column = np.ones((10**5, 1))
    net = RNN([[1]], [(None, column, column[:, 0])], column.T)
    with pytest.raises(ValueError, match="memory limit"):
        compose(net, net)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (pad, (pad(SUM, 2), 1), "width must be at least 2"),
        (pad, (SUM, 1, 0), "depth must be at least 1"),
        (pad, (SUM, 1.5), "width must be a whole number"),
        (pad, (SUM, 10**12), "memory limit"),
        (pad, (SUM, 1, 10**40), "memory limit"),
        (pad, ("net",), "net must be an RNN"),
        (compose, (TWO_IN, SUM), "outer reads tokens of size 2"),
        (compose, (SUM, None), "inner must be an RNN"),
        (concatenate, ([],), "at least one"),
        (concatenate, (SUM,), "nets must be a list"),
        (concatenate, ([SUM, 1],), r"nets\[1\] must be an RNN"),
        (concatenate, ([SUM, TWO_IN],), "share one d_x"),
        (linear_combination, ([1, 1], [SUM, TWO_OUT]), "share one d_y"),
        (linear_combination, ([1], [SUM, SUM]), r"coefficients must have shape \(2,\)"),
        (linear_combination, ([np.nan], [SUM]), r"coefficients\[0\] is nan"),
    ],
)
def test_refusals(function, arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        function(*arguments)
