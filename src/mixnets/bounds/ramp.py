"""The margin operator and the ramp loss of DNH §2 (Chapter 13). Labels run from 0."""

import numpy as np
from numpy.typing import ArrayLike

from mixnets import _checks as checks
from mixnets._checks import Array


def margins(scores: ArrayLike, y: ArrayLike) -> Array:
    """For each row of `scores`, `(n, classes)`, the score of its label less the best of the rest.

    >>> margins([[3, 1, 0], [3, 1, 0]], [0, 2])
    array([ 2., -3.])
    """
    rivals = checks.array("scores", scores, ndim=2).copy()
    if rivals.shape[1] < 2:
        raise ValueError(f"scores must have a column for each of 2+ classes, got {rivals.shape}")
    at = np.arange(len(rivals)), checks.labels(y, *rivals.shape)
    own, rivals[at] = rivals[at], -np.inf
    return own - rivals.max(axis=1)


def ramp_loss(margins: ArrayLike, margin: float) -> Array:
    """The loss of each of `margins`: 1 up to zero, 0 from `margin` on, and linear between.

    DNH write it ℓ_γ(−M), with γ for `margin`. Its mean is the empirical loss of their bounds.

    >>> ramp_loss([-1, 0, 0.5, 3], margin=2)
    array([1.  , 1.  , 0.75, 0.  ])
    """
    margin = checks.real("margin", margin, above=0)
    return 1 - np.clip(checks.array("margins", margins), 0, margin) / margin
