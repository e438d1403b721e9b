"""Packings and covers of a finite set of functions, at every radius at once."""

import math
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from mixnets import _checks as checks
from mixnets._checks import Array, IntArray
from mixnets._progress import progress
from mixnets._results import Result


@dataclass(frozen=True, eq=False)
class GreedyPacking(Result):
    """The distinct rows in farthest-first order, and each one's distance to those before it.

    The first row has none before it, so its distance is infinite.
    """

    order: IntArray
    distances: Array

    def centres(self, delta: float) -> IntArray:
        """Rows more than delta apart, with every other row within delta of one of them.

        They are both a delta-packing and a delta-cover, so the delta-covering number of the
        rows lies between `len(centres(2 * delta))` and `len(centres(delta))`. They need not be
        the largest packing or the smallest cover.
        """
        return self.order[self.distances > checks.real("delta", delta, least=0)]


def greedy_packing(values: ArrayLike, *, p: float = math.inf) -> GreedyPacking:
    """Start from the first row, and keep adding the row farthest from all those chosen.

    Parameters
    ----------
    values : array of shape (functions, n)
        Each row holds one function's values at n inputs. The time grows like functions² · n.
    p : at least 1
        The distance of two rows is ``mean(abs(difference)**p)**(1/p)``; by default it is the
        largest difference.

    Examples
    --------
    >>> greedy_packing([[0.0], [0.1], [0.5], [1.0]]).centres(0.25)
    array([0, 3, 2])
    """
    rows = np.ascontiguousarray(checks.shaped("values", values, ("functions", "n")))
    if not (isinstance(p, float) and p == math.inf):
        p = checks.real("p", p, least=1)
    order, distances = [], []
    to_chosen = np.full(len(rows), math.inf)
    for _ in progress(rows, "packing"):
        if to_chosen[farthest := int(to_chosen.argmax())] == 0:
            break
        order.append(farthest)
        distances.append(to_chosen[farthest])
        np.minimum(to_chosen, _distances(rows, rows[farthest], p), out=to_chosen)
    return GreedyPacking(np.array(order, dtype=np.int64), np.array(distances))


def _distances(rows: Array, centre: Array, p: float) -> Array:
    largest = scipy.spatial.distance.cdist(centre[None], rows, "chebyshev")[0]
    if p == math.inf:
        return largest
    # Dividing by the largest difference keeps the powers within float64 for a large p.
    scaled = np.abs(rows - centre) / np.where(largest > 0, largest, 1)[:, None]
    return largest * np.mean(scaled**p, axis=1) ** (1 / p)
