"""One recurrent layer whose recurrent matrix holds a table of the target (Chapter 7)."""

import itertools
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from mixnets import _checks as checks
from mixnets._checks import Array
from mixnets._results import Result
from mixnets.approximation.construction import CLAIMED, MEASURED
from mixnets.approximation.target import Target
from mixnets.networks import RNN
from mixnets.networks.domain import Limit, restricted


@dataclass(frozen=True, eq=False)
class OneLayer(Result):
    """What `approximate_one_layer` returns.

    Attributes
    ----------
    network : RNN
        It refuses more than t tokens, or one outside [0, 1]. Only its output at step t counts.
    certificate : float
        K (√t / m)^gamma: the error proved over the whole cube, in exact arithmetic, plus any
        rounding that was forgiven in the target (see `Target.sampled_norm`).
    rests_on : str
        What the certificate takes on trust.
    """

    network: RNN
    certificate: float
    rests_on: str


def approximate_one_layer(target: Target, m: int) -> OneLayer:
    """One layer of width at most 5 (m + 1)^⌈t/2⌉ that follows a function of t scalar tokens.

    The target has `dim` t, one output and gamma <= 1. It is read on the grid of spacing 1/m. For
    even t the error is of order width^(-2 gamma / t), the rate of the deep network of Theorem 3.

    >>> mean = Target(lambda x: x.mean(axis=1), dim=2, gamma=1, K=2)
    >>> built = approximate_one_layer(mean, m=10)
    >>> built.network, round(built.certificate, 2)
    (RNN(d_x=1, d_y=1, width=33, depth=1), 0.28)
    >>> built.network([0.2, 0.6])[0, -1].round(2)
    array([0.4])
    """
    checks.instance("target", target, Target)
    if target.gamma > 1:
        raise ValueError(f"target must have gamma <= 1, got {target.gamma:g}; use approximate")
    m, t = checks.integer("m", m), checks.integer("target.dim", target.dim, most=32)
    checks.fits_in_memory("the table", 200 * t * (m + 1) ** t, "lower m or the target's dim")
    values = target(list(itertools.product(np.arange(m + 1) / m, repeat=t)))
    if values.shape[1] != 1:
        raise ValueError(f"target must have one output, got {values.shape[1]}")
    table, certificate = values.reshape((m + 1,) * t), target.K * (math.sqrt(t) / m) ** target.gamma
    if target._proved:
        return OneLayer(table_network(table), certificate, "the target's proved K")

    certificate += 2 * float(np.max(target._evidence.noise[(0,) * t]))  # in the table, and in f(x)
    rng = np.random.default_rng(0)
    x = rng.random((10_000, t))
    corners = (m * x).astype(np.int64) + rng.integers(0, 2, x.shape)
    if (miss := np.abs(target(x)[:, 0] - table[tuple(corners.T)]).max()) > certificate:
        raise ValueError(
            f"target moves by {miss:.3g} within a cell, where its K and gamma allow "
            f"{certificate:.3g}; raise K or lower gamma"
        )
    rests_on = CLAIMED + MEASURED if target._evidence.rounded else CLAIMED
    return OneLayer(table_network(table), certificate, rests_on)


def table_network(table: ArrayLike) -> RNN:
    """One layer that answers the t tokens (i/m, j/m, ...) with `table[i, j, ...]`, at step t.

    The table has t axes of m + 1 entries. Between grid points, the answer is a weighted mean of
    the entries at the corners of the cell.

    >>> table_network([[0, 1], [2, 3]])([1.0, 0.0])[0, -1]
    array([2.])
    """
    table = checks.array("table", table)
    if len(set(table.shape)) != 1 or len(table) < 2:
        raise ValueError(f"table must have equal axes of 2 or more entries, got {table.shape}")
    checks.fits_in_memory("the weights", 200 * table.size, "pass a smaller table")
    n, t, half = len(table), table.ndim, math.ceil(table.ndim / 2)
    # Divided by `scale`, no rise is more than a gate can pass.
    scale = checks.real("twice the table's largest entry", 2 * np.abs(table).max()) or 1.0

    # Group 0 holds relu(s_j). Group k serves step k, with relu(s_j - v) for each gate g(s_j, v).
    sizes = [n, *(n ** min(k, t + 1 - k) for k in range(1, t + 1))]
    neurons = sparse.eye_array(sum(sizes), format="csr")
    j, starts = np.arange(sum(sizes)) % n, np.cumsum(sizes)

    def gates(k: int) -> sparse.csr_array:
        group = np.arange(starts[k - 1], starts[k])
        return neurons[j[group]] - neurons[group]

    def on_each_run(matrix: Array, forms: sparse.csr_array) -> sparse.csr_array:
        runs = sparse.eye_array(forms.shape[0] // matrix.shape[1])
        return sparse.kron(runs, matrix, format="csr") @ forms

    # Each row of `parts`, of `z` and of an entry of `v` is a linear form in the state.
    minus_next = sparse.eye_array(n) - sparse.eye_array(n, k=1)
    v = [sparse.csr_array((2 * n, sum(sizes)))]
    parts = on_each_run(minus_next, gates(1))
    for k in range(2, half + 1):
        v.append(on_each_run(np.ones((n, 1)), parts))
        parts = on_each_run(minus_next, gates(k))
    # The transpose reverses the later tokens, so that the next to arrive varies fastest.
    columns = table.reshape(n**half, *table.shape[half:]).T.reshape(-1, n**half)
    z = sparse.csr_array(columns / scale) @ parts
    for k in range(half + 1, t + 1):
        v.append(on_each_run(minus_next.T, z))
        z = on_each_run(np.ones((1, n)), gates(k))

    B, c = np.full((len(j), 1), 2.0 * (n - 1)), 1.0 - 2 * j  # s_j = 2 (m x - j) + 1
    c[n : 2 * n] -= 1  # the first step splits v = 1
    network = RNN([[1]], [(-sparse.vstack(v, format="csr"), B, c)], scale * z)
    return restricted(network, Limit(0, 1, t))
