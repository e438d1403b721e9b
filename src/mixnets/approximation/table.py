"""The table that the network stores: the target's derivatives at every cell centre, as bits."""

import numpy as np
from numpy.typing import ArrayLike

from mixnets import _checks as checks
from mixnets._checks import Array, IntArray

__all__ = ["centres", "encode", "pack"]

WORD_LIMIT = 52  # bits in a whole number that float64 still adds and subtracts exactly


def centres(n: int, d: int) -> Array:
    """The centres of the n^d cells of the unit cube. The last coordinate runs fastest."""
    n, d = checks.integer("n", n), checks.integer("d", d, most=63)
    checks.fits_in_memory("the cell centres", 16 * d * n**d, "lower n or d")
    return (np.indices((n,) * d).reshape(d, -1).T + 0.5) / n


def encode(values: ArrayLike, bits: int) -> IntArray:
    """Which of 2^bits equal bins of [-1, 1] holds each value. The bin's middle is within 2^-bits.

    `bits` is at most 52.

    >>> encode([-1, -0.1, 0.1, 1], bits=2)
    array([0, 1, 2, 3])
    """
    values, bits = checks.array("values", values), checks.integer("bits", bits, most=WORD_LIMIT)
    checks.each("values", values, abs(values) <= 1, "lie in [-1, 1]")
    return np.minimum(np.floor((values + 1) * 2.0 ** (bits - 1)), 2**bits - 1).astype(np.int64)


def pack(plane: ArrayLike, J: int, I: int) -> Array:
    """Pack up to (JI)^2 bits, one for each cell, into I-bit words indexed (row, column, page).

    I is at most 52.

    >>> pack([1, 0, 1, 1], J=2, I=2)[0, 0]
    array([1., 3.])
    """
    J, I = checks.integer("J", J), checks.integer("I", I, most=WORD_LIMIT)
    plane, room = checks.array("plane", plane, ndim=1), (J * I) ** 2
    checks.fits_in_memory("the plane", 8 * room, "lower J or I")
    if len(plane) > room or not ((plane == 0) | (plane == 1)).all():
        raise ValueError(f"plane must hold at most (JI)^2 = {room} bits, each 0 or 1")
    return np.pad(plane, (0, room - len(plane))).reshape(J, J, I, I) @ 2.0 ** np.arange(I)
