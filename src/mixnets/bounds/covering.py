"""Bounds on the natural logarithm of a covering number. Chapter 8 proves them.

The upper bounds are for the outputs at step t0 of all scalar RNNs of width W and depth L,
truncated to [-K, K]. They use the largest difference on any n inputs or, with `_lp` in the name,
the L^p distance on the unit cube. The lower bounds hold in every L^p, for any class that comes
within delta of each function in the unit Hölder ball of smoothness gamma on [0, 1]^d.

The `jwy_` functions are the paper's lemmas, whose constant the caller chooses. The `explicit_`
ones are ours, and have no unspecified constant. A bound too large for float64 is refused.
"""

import math

from mixnets import _checks as checks


@checks.refusing_overflow
def trivial_log_covering(*, delta: float, n: int, K: float) -> float:
    """n ln⌈K/delta⌉, which bounds every class of functions into [-K, K] on n inputs.

    >>> round(trivial_log_covering(delta=0.5, n=10, K=1) / math.log(2))
    10
    """
    delta, K = _radius(delta), checks.real("K", K, above=0)
    return _length(n) * math.log(max(1, math.ceil(K / delta)))


@checks.refusing_overflow
def explicit_log_covering(
    *, delta: float, n: int, W: int, L: int, t0: int, d_x: int, K: float
) -> float:
    """An upper bound on any n inputs, from counting the sign patterns of the neurons.

    The networks have width W, depth L and any real weights. They read tokens of `d_x` entries, and
    their output at step `t0`, counted from 1, is truncated to [-K, K]. From the radius `delta` = K
    on, the bound is 0. On a small sample `trivial_log_covering` may be smaller; both always hold.

    >>> round(explicit_log_covering(delta=1e-6, n=10**6, W=4, L=1, t0=2, d_x=1, K=1))
    2527
    """
    delta, n, K = _radius(delta), _length(n), checks.real("K", K, above=0)
    W, L, t0 = _shape(W, L, t0)
    P, S = _parameters(W, L, d_x), L + t0
    if delta >= K:
        return 0.0
    M1, M2 = max(P, n * W * min(L, t0)), max(P, n * math.ceil(K / delta))
    # In Chapter 12 the whole number M2 reaches 10⁶⁰⁰, so its logarithm is taken by itself.
    readout = math.log(4 * math.e * (S + 1) / P) + math.log(M2)
    return P * ((S - 1) * math.log(4 * math.e * S * (M1 / P)) + readout)


@checks.refusing_overflow
def explicit_log_covering_lp(
    *, delta: float, p: float, W: int, L: int, t0: int, d_x: int, K: float
) -> float:
    """An upper bound in L^p, from `explicit_log_covering` on a random sample.

    The exponent p is finite and at least 1; the other arguments are as there.

    >>> round(explicit_log_covering_lp(delta=0.01, p=1, W=4, L=1, t0=2, d_x=1, K=1))
    5792
    """
    delta, p, K = _radius(delta), checks.real("p", p, least=1), checks.real("K", K, above=0)
    W, L, t0 = _shape(W, L, t0)
    P, S = _parameters(W, L, d_x), L + t0
    if delta >= K:
        return 0.0
    return 2 * P * S * (math.log(160 * P * S * (S + 1)) + (p + 1) * math.log(2 * K / delta))


@checks.refusing_overflow
def explicit_log_covering_lower(*, delta: float, d: int, gamma: float) -> float:
    """Lemma 5 with a proved constant: m^d / 8, for a grid of m^d bumps of either sign.

    `delta` is both the accuracy with which the class approximates and the radius of its cover, and
    d is the number of inputs: d_x · t0 for an RNN. The bound is 0 where no bump is tall enough.

    >>> explicit_log_covering_lower(delta=1e-4, d=1, gamma=1)
    10.5
    """
    delta, d, gamma = _radius(delta), checks.integer("d", d), checks.real("gamma", gamma, above=0)
    s = math.ceil(gamma)  # the bump is ∏ sin(π xᵢ)^s
    area = math.gamma((s + 1) / 2) / (math.sqrt(math.pi) * math.gamma(s / 2 + 1))
    holder_norm = 3 * math.sqrt(d) * math.comb(s + d - 1, d) * (s * math.pi) ** gamma
    m = math.floor((area**d / (8 * holder_norm * delta)) ** (1 / gamma))
    return math.pow(m, d) / 8


@checks.refusing_overflow
def jwy_log_covering(
    *, delta: float, n: int, W: int, L: int, t0: int, K: float, constant: float
) -> float:
    """Lemma 4(i), corrected: constant · t0⁴ W² L² ln(2 t0 W L) ln(2 K n / delta).

    The paper leaves the constant unspecified. It must grow with d_x, and 90 d_x is enough.
    The factors 2 are not in the paper; without them the bound can vanish. It needs
    0 < delta < 1 ≤ K.
    """
    delta, K = _radius(delta, below=1), checks.real("K", K, least=1)
    return _lemma_4_factor(W, L, t0, constant) * (math.log(2 * K / delta) + math.log(_length(n)))


@checks.refusing_overflow
def jwy_log_covering_lp(
    *, delta: float, p: float, W: int, L: int, t0: int, K: float, constant: float
) -> float:
    """Lemma 4(ii), corrected: constant · p t0⁴ W² L² ln(2 t0 W L) ln(2 K / delta).

    The paper leaves the constant unspecified; 65 d_x ln(600 d_x) is enough. It needs
    0 < delta < 1 ≤ K and p ≥ 1.
    """
    delta, p, K = (
        _radius(delta, below=1),
        checks.real("p", p, least=1),
        checks.real("K", K, least=1),
    )
    return _lemma_4_factor(W, L, t0, constant) * p * math.log(2 * K / delta)


@checks.refusing_overflow
def jwy_log_covering_lower(*, delta: float, d: int, gamma: float, constant: float) -> float:
    """Lemma 5: constant · delta^(-d/gamma).

    The paper leaves the constant unspecified. Whatever it is, the bound holds only for small
    delta; `explicit_log_covering_lower` holds for all. A delta of 1 or more is refused.
    """
    delta, d = _radius(delta, below=1), checks.integer("d", d)
    gamma = checks.real("gamma", gamma, above=0)
    return checks.real("constant", constant, above=0) * math.pow(delta, -d / gamma)


def _lemma_4_factor(W: int, L: int, t0: int, constant: float) -> float:
    W, L, t0 = _shape(W, L, t0)
    constant = checks.real("constant", constant, above=0)
    return constant * t0**4 * W**2 * L**2 * math.log(2 * t0 * W * L)


def _parameters(W: int, L: int, d_x: int) -> int:
    return W * (checks.integer("d_x", d_x) + 1) + L * (2 * W**2 + W)


def _shape(W: int, L: int, t0: int) -> tuple[int, int, int]:
    return checks.integer("W", W), checks.integer("L", L), checks.integer("t0", t0)


def _radius(delta: float, below: float = math.inf) -> float:
    return checks.real("delta", delta, above=0, below=below, wide=True)


def _length(n: int) -> int:
    return checks.integer("n", n, wide=True)
