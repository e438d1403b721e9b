"""JWY's estimator (7), fitted to many data sets at once (Chapters 9 and 12)."""

import math
import warnings
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mixnets import _checks as checks
from mixnets._checks import Array, Seed
from mixnets._results import Result
from mixnets.networks.rnn import RNN

if TYPE_CHECKING:
    from mixnets.estimators.stack import Weights

_RESTARTS = 4
_FARTHEST = 1e12  # in standard units; past it a squared gradient overflows single precision


@dataclass(frozen=True)
class Fit(Result):
    """A trained network on windows of N steps, and its truncation level K.

    `loss` is the mean squared error of `predict` on the training pairs. `restarts` counts the
    trainings that were repeated because the network died or diverged. If K came from the data,
    `predict` warns when it clips much, as `RNNRegressor` describes.
    """

    network: RNN
    N: int
    K: float
    loss: float
    restarts: int = 0
    # If K came from the data: the largest output in training (or K), and the range of y.
    _seen: tuple[float, float] | None = field(default=None, repr=False)

    def predict(self, X: ArrayLike) -> Array:
        """The network's last output on windows `(batch, N, d_x)`, clipped to [−K, K]."""
        return self._clip(self._outputs(X))

    def _outputs(self, X: ArrayLike) -> Array:
        X = checks.sequences("X", X, self.network.d_x)
        if X.shape[1] != self.N:
            raise ValueError(
                f"X must hold windows of {self.N} steps, as in training, got {X.shape}"
            )
        return self.network(X)[:, -1, 0]

    def _clip(self, outputs: Array) -> Array:
        if self._seen is not None and _clips_much(outputs, *self._seen):
            warnings.warn(
                f"{np.count_nonzero(np.abs(outputs) > self.K)} of {len(outputs)} prediction(s) "
                f"clipped to ±{self.K:.6g}, the largest |y| in training, though the network says "
                f"up to {outputs[np.abs(outputs).argmax()]:.6g}; set K yourself, or forecast "
                "changes if the series has a trend",
                RuntimeWarning,
                stacklevel=3,
            )
        return outputs.clip(-self.K, self.K)


def fit_replicates(
    X: ArrayLike,
    y: ArrayLike,
    *,
    width: int = 16,
    depth: int = 2,
    K: float | None = None,
    starts: int = 1,
    steps: int | None = None,
    batch_size: int = 64,
    learning_rate: float | None = None,
    seed: Seed = None,
) -> list[Fit]:
    """One `Fit` for each data set in `X (replicates, n, N, d_x)` and `y (replicates, n)`.

    The networks train side by side and share nothing. `RNNRegressor` describes the settings. Here
    `starts` is 1 by default, as the data sets already fill the processor.

    >>> X = np.random.default_rng(0).random((3, 200, 2, 1))
    >>> fits = fit_replicates(X, X[:, :, 0, 0] - X[:, :, 1, 0], width=8, K=1, seed=0)
    >>> [fit.loss < 1e-3 for fit in fits]
    [True, True, True]
    """
    X = checks.squarable("X", checks.shaped("X", X, ("replicates", "n", "N", "d_x")))
    replicates, n, N, d_x = X.shape
    y = checks.squarable("y", checks.shaped("y", y, (replicates, n), "one per window"))
    width = checks.integer("width", width, least=2)
    depth, starts = checks.integer("depth", depth, most=1000), checks.integer("starts", starts)
    batch_size = checks.integer("batch_size", batch_size)
    steps = 500 + round(35 * math.sqrt(n)) if steps is None else steps
    steps = checks.integer("steps", steps, most=10**9)
    weights_size = 20 * (2 * depth * (width + 1) + d_x)
    states_size = 4 * N * (depth + 4) * min(n, max(batch_size, 256))
    checks.fits_in_memory(
        "training",
        replicates * starts * (width * (weights_size + states_size) + 16 * n),
        "lower width, depth, starts or batch_size, or fit fewer replicates at a time",
    )
    if learning_rate is None:  # one step moves every weight, so more weights need smaller steps
        learning_rate = 0.02 * min(1, 24 / width) * min(1, math.sqrt(4 / N), math.sqrt(2 / depth))
    rate = checks.real("learning_rate", learning_rate, above=0, most=1e6)
    levels = np.abs(y).max(axis=1) if K is None else np.full(len(y), checks.real("K", K, above=0))
    rng = checks.generator("seed", seed)

    inputs = _Units.of(X.reshape(replicates, -1, d_x))
    outputs = _Units.of(y.clip(-levels[:, None], levels[:, None])[..., None])
    standard_X = inputs.standardise(X.reshape(replicates, -1, d_x)).reshape(X.shape)
    standard_y = outputs.standardise(y[..., None])[..., 0]
    limits = outputs.standardise(levels[:, None, None] * [[-1], [1]])[..., 0].clip(-1e30, 1e30)
    if np.abs(standard_y).max() > _FARTHEST:
        raise ValueError(f"y reaches {np.abs(y).max():g}, too far beyond K to train on; raise K")

    checks.require_torch()
    from mixnets.estimators.descent import descend  # torch loads slowly

    # Until a network does better, each replicate's fit is the best constant.
    fits = [_constant(X[i], y[i], float(levels[i]), width, depth) for i in range(replicates)]
    pending = np.flatnonzero(outputs.scale[:, 0] * inputs.scale.any(axis=1))
    for restarts in range(_RESTARTS + 1):
        if len(pending) == 0:
            break
        weights = descend(
            *(data[pending] for data in (standard_X, standard_y, limits)),
            starts=starts, width=width, depth=depth, steps=steps, batch_size=batch_size,
            learning_rate=rate / 2**restarts, rng=rng,
        )  # fmt: skip
        failed = np.ones(len(pending), dtype=bool)
        for slot, i in enumerate(pending.tolist()):
            constant = fits[i] = replace(fits[i], restarts=restarts)
            tried = [
                _working_fit(weights, row, inputs.row(i), outputs.row(i), X[i], y[i], constant)
                for row in range(slot * starts, (slot + 1) * starts)
            ]
            if working := [fit for fit in tried if fit]:
                best = min(working, key=lambda fit: fit.loss)
                fits[i], failed[slot] = best if K is None else replace(best, _seen=None), False
        pending = pending[failed]
    if missed := sum(_has_signal(standard_X[i], standard_y[i]) for i in pending):
        warnings.warn(
            f"{missed} of {replicates} network(s) died or diverged in all {_RESTARTS + 1} attempts "
            "and predict a constant; raise width, or lower depth or learning_rate",
            RuntimeWarning,
            stacklevel=2,
        )
    return fits


def _working_fit(
    weights: "Weights", row: int, inputs: "_Units", outputs: "_Units", X: Array, y: Array, flat: Fit
) -> Fit | None:
    """One network of the stack, unless it has died or does clearly worse than the constant fit."""
    try:
        with np.errstate(over="ignore", invalid="ignore"):
            network = _unfold(weights, row, inputs, outputs)
        raw = network(X)[:, -1, 0]
    except ValueError:  # a weight or a state has overflowed
        return None
    predictions = raw.clip(-flat.K, flat.K)
    loss, spread = float(np.mean((predictions - y) ** 2)), outputs.scale[0]
    if np.ptp(predictions) <= 1e-6 * spread or loss > flat.loss + 0.1 * spread**2:
        return None
    seen = float(max(flat.K, np.abs(raw).max())), float(np.ptp(y))
    return replace(flat, network=network, loss=loss, _seen=seen)


def _clips_much(outputs: Array, reach: float, y_range: float) -> bool:
    """Whether outputs pass those of training by more than fresh data of the same law would.

    Passing K is no sign of that: where y sits at K, training leaves an output free to overshoot.
    """
    excess = np.maximum(np.abs(outputs) - reach, 0)
    return bool(excess.any() and (excess.max() > y_range / 10 or excess.mean() > y_range / 100))


class _Units(NamedTuple):
    """The mean and standard deviation of each column. A constant column has scale 0."""

    centre: Array
    scale: Array

    @classmethod
    def of(cls, values: Array) -> "_Units":
        """From `(replicates, rows, columns)`."""
        spread = values.std(axis=1)
        # A spread at the level of rounding error could not be folded back into the weights.
        return cls(values.mean(axis=1), spread * (spread > 1e-13 * np.abs(values).max(axis=1)))

    @property
    def gain(self) -> Array:
        return np.divide(1, self.scale, out=np.zeros_like(self.scale), where=self.scale > 0)

    def standardise(self, values: Array) -> Array:
        return values * self.gain[:, None] - (self.centre * self.gain)[:, None]

    def row(self, i: int) -> "_Units":
        return _Units(self.centre[i], self.scale[i])


def _unfold(weights: "Weights", slot: int, inputs: _Units, outputs: _Units) -> RNN:
    """One network of the stack in form (1), with the changes of units folded into its weights."""
    As = [A[slot].double().numpy() for A in weights.A]
    Bs = [B[slot].double().numpy() for B in weights.B]
    layers = [(A, B[:, :-1], B[:, -1]) for A, B in zip(As, Bs, strict=True)]
    A, B, c = layers[0]
    P = B * inputs.gain
    layers[0] = (A, np.eye(len(c)), c - P @ inputs.centre)
    layers[-1][2][-1] = 1  # form (1) has no output bias, so the spare neuron supplies it
    Q = weights.Q[slot].double().numpy() * outputs.scale
    return RNN(P, layers, np.column_stack([Q[:, :-2], Q[:, -1] + outputs.centre]))


def _constant(X: Array, y: Array, K: float, width: int, depth: int) -> Fit:
    value, zeros = np.clip(y[0] + np.mean(y - y[0]), -K, K), np.zeros((width, width))
    layers = [(zeros, zeros, np.ones(width))] * depth
    network = RNN(np.zeros((width, X.shape[2])), layers, value * np.eye(1, width))
    return Fit(network, N=X.shape[1], K=K, loss=float(np.mean((y - value) ** 2)))


def _has_signal(X: Array, y: Array) -> bool:
    """Whether y is correlated, beyond chance, with an input or with y at the nearest window.

    A constant is the right answer to pure noise, and a failure only when this is true.
    """
    from scipy.spatial import KDTree

    points, y = X.reshape(len(X), -1)[:2000], y[:2000] - y[:2000].mean()
    pairs = KDTree(points).query(points, k=2)[1]
    nearest = np.where(pairs[:, 0] == np.arange(len(y)), pairs[:, 1], pairs[:, 0])
    products = np.column_stack([points, y[nearest]]) * y[:, None]
    return bool(np.any(np.abs(products.sum(axis=0)) > 5 * np.linalg.norm(products, axis=0)))
