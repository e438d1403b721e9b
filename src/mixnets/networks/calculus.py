"""The four operations of JWY Proposition 1, taught in the chapter *Recurrent networks*.

Each returns a new network, which refuses whatever input its parts refuse. Sparse weights stay
sparse, and a new matrix that is large and mostly zeros is sparse too.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from mixnets import _checks as checks
from mixnets.networks import matrices
from mixnets.networks.domain import restricted
from mixnets.networks.matrices import beside, diagonal, has_sparse, nonzeros, resized, stored
from mixnets.networks.rnn import RNN, Layer


def pad(net: RNN, width: int | None = None, depth: int | None = None) -> RNN:
    """The same function with exactly `depth` layers of exactly `width` neurons (Proposition 1(i)).

    Both default to the network's own.

    >>> pad(RNN([[1]], [([[1]], [[1]], [0])], [[1]]), width=3, depth=2)
    RNN(d_x=1, d_y=1, width=3, depth=2)
    """
    checks.instance("net", net, RNN)
    W = net.width if width is None else checks.integer("width", width, least=net.width)
    L = net.depth if depth is None else checks.integer("depth", depth, least=net.depth)
    keep_sparse = has_sparse(net)
    matrices.layers_fit_in_memory(L, W, nonzeros(net), keep_sparse, "lower width or depth")
    layers = [
        Layer(
            None if A is None else stored(resized(A, W, W), keep_sparse),
            stored(resized(B, W, W), keep_sparse),
            np.pad(c, (0, W - len(c))),
        )
        for A, B, c in _deepened(net, L)
    ]
    P, Q = resized(net.P, W, net.d_x), resized(net.Q, net.d_y, W)
    return restricted(RNN(stored(P, keep_sparse), layers, stored(Q, keep_sparse)), *net.domain)


def compose(outer: RNN, inner: RNN) -> RNN:
    """The network X ↦ outer(inner(X)) (Proposition 1(ii)).

    Depths add; the width is at most the larger.

    >>> total = RNN([[1]], [([[1]], [[1]], [0])], [[1]])
    >>> compose(total, total)([1, 1, 1])[0, :, 0]
    array([1., 3., 6.])
    """
    checks.instance("outer", outer, RNN)
    checks.instance("inner", inner, RNN)
    if outer.d_x != inner.d_y:
        raise ValueError(f"outer reads tokens of size {outer.d_x}, but inner writes {inner.d_y}")
    first, *rest = outer.layers
    left, right = sparse.csr_array(first.B) @ sparse.csr_array(outer.P), sparse.csr_array(inner.Q)
    products = (left != 0).sum(axis=0).astype(float) @ (right != 0).sum(axis=1)
    entries = min(products, left.shape[0] * right.shape[1])
    checks.fits_in_memory("the layer that joins them", 24 * entries, "call outer(inner(X)) instead")
    joint = first._replace(B=stored(left @ right, has_sparse(outer, inner)))
    limits = (limit.behind(inner.unrestricted(), what="inner outputs") for limit in outer.domain)
    return restricted(RNN(inner.P, [*inner.layers, joint, *rest], outer.Q), *inner.domain, *limits)


def concatenate(nets: Iterable[RNN]) -> RNN:
    """The network whose output tokens stack those of `nets` (Proposition 1(iii)).

    The width is at most the sum of theirs, and the depth is the largest of theirs.

    >>> total = RNN([[1]], [([[1]], [[1]], [0])], [[1]])
    >>> concatenate([total, compose(total, total)])([1, 1, 1])[0, -1]
    array([3., 6.])
    """
    nets = _sharing_input(nets)
    keep_sparse = has_sparse(*nets)
    width, depth = sum(net.width for net in nets), max(net.depth for net in nets)
    entries = sum(map(nonzeros, nets))
    matrices.layers_fit_in_memory(depth, width, entries, keep_sparse, "pass fewer nets")
    layers = []
    for level in zip(*(_deepened(net, depth) for net in nets), strict=True):
        A = None
        if any(layer.A is not None for layer in level):
            blocks = (sparse.csr_array((len(c), len(c))) if A is None else A for A, _, c in level)
            A = stored(diagonal(*blocks), keep_sparse)
        B = stored(diagonal(*(layer.B for layer in level)), keep_sparse)
        layers.append(Layer(A, B, np.concatenate([layer.c for layer in level])))
    P, Q = beside(*(net.P.T for net in nets)).T, diagonal(*(net.Q for net in nets))
    limits = (limit for net in nets for limit in net.domain)
    return restricted(RNN(stored(P, keep_sparse), layers, stored(Q, keep_sparse)), *limits)


def linear_combination(coefficients: ArrayLike, nets: Iterable[RNN]) -> RNN:
    """The sum of each network times its coefficient (Proposition 1(iv)).

    Sizes are as in `concatenate`.

    >>> total = RNN([[1]], [([[1]], [[1]], [0])], [[1]])
    >>> linear_combination([2, -1], [total, compose(total, total)])([1, 1, 1])[0, :, 0]
    array([1., 1., 0.])
    """
    nets = _sharing_input(nets)
    factors = checks.shaped("coefficients", coefficients, (len(nets),), "one for each of nets")
    if len({net.d_y for net in nets}) > 1:
        raise ValueError(f"nets must share one d_y, got {[net.d_y for net in nets]}")
    stacked = concatenate(nets)
    Q = beside(*(factor * net.Q for factor, net in zip(factors, nets, strict=True)))
    checks.array("coefficients times the weights of nets", Q.data)
    return restricted(RNN(stacked.P, stacked.layers, stored(Q, has_sparse(*nets))), *stacked.domain)


def _deepened(net: RNN, depth: int) -> list[Layer]:
    # States are non-negative, so the ReLU lets an identity matrix copy them.
    size = len(net.layers[-1].c)
    copy = Layer(None, sparse.eye_array(size, format="csr"), np.zeros(size))
    return [*net.layers, *[copy] * (depth - net.depth)]


def _sharing_input(nets: Iterable[RNN]) -> list[RNN]:
    listed = list(nets) if isinstance(nets, Iterable) else []
    if not listed:
        raise ValueError(f"nets must be a list of at least one RNN, got {nets!r}")
    for index, net in enumerate(listed):
        checks.instance(f"nets[{index}]", net, RNN)
    if len({net.d_x for net in listed}) > 1:
        raise ValueError(f"nets must share one d_x, got {[net.d_x for net in listed]}")
    return listed
