"""Truncated least squares over recurrent networks, as a scikit-learn estimator."""

import copy
import dataclasses
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from mixnets import _checks as checks
from mixnets._checks import Array
from mixnets.estimators.replicates import fit_replicates


class RNNRegressor(RegressorMixin, BaseEstimator):
    """JWY's estimator (7), trained by Adam: a good fit, but not the exact minimizer.

    `fit` and `predict` take windows `(batch, N, d_x)`, as `sliding_windows` makes them, or flat
    rows `(batch, N·d_x)`, oldest step first. Inputs and responses may have any units. `predict`
    refuses a data frame whose columns differ from those of `fit`.

    Training can stick in a local minimum, so several networks start from different weights, and
    the one with the least training loss is kept. If all end flat, or clearly worse than a constant,
    they start again at half the rate, up to four times. After that the best constant stands in,
    with a `RuntimeWarning` unless the responses look like pure noise.

    The depth may be up to 1,000, `steps` up to 10⁹ and `learning_rate` up to 10⁶.

    Parameters
    ----------
    width, depth
        W ≥ 2 and L. One neuron of the last layer is fixed at 1, and gives the output its bias.
    K
        Predictions are clipped to [−K, K]. The default is the largest |y| in the training data.
        That cannot follow a trend, so `predict` gives a `RuntimeWarning` when it clips much: when
        outputs pass the largest of training by 1% of the range of y on average, or one does by 10%.
        A K of your own clips silently.
    N
        The number of steps in a window. By default each column of flat input is a step. With N = 6,
        18 columns are 6 steps of 3 numbers, as `X.reshape(len(X), -1)` lays them out. That lets
        windows pass through a `Pipeline` whose other stages need flat input.
    starts
        The number of networks. They train side by side, so four cost far less than four times one.
    steps, batch_size
        The number and the size of the mini-batches. By default n windows get 500 + 35√n steps.
    learning_rate
        Adam's peak rate, on standardized data. The default is 0.02, and less for W > 24, L > 2
        or N > 4.
    random_state
        An integer, a NumPy generator (which is copied, not advanced), or None for fresh entropy.

    Attributes
    ----------
    network_ : RNN
        Takes the inputs in their own units. Its last output, clipped to ±`K_`, is the prediction.
    K_, loss_, restarts_
        The truncation level, the training mean squared error, and the number of restarts.

    Examples
    --------
    >>> from mixnets import sliding_windows
    >>> x = np.random.default_rng(0).random(500)
    >>> X, y = sliding_windows(x, np.abs(x - np.roll(x, 1)), N=2)
    >>> RNNRegressor(width=8, random_state=0).fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.99
    True
    """

    def __init__(
        self,
        width: int = 16,
        depth: int = 2,
        K: float | None = None,
        *,
        N: int | None = None,
        starts: int = 4,
        steps: int | None = None,
        batch_size: int = 64,
        learning_rate: float | None = None,
        random_state: Any = None,
    ) -> None:
        self.width = width
        self.depth = depth
        self.K = K
        self.N = N
        self.starts = starts
        self.steps = steps
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train a new network on the windows `X` and their responses `y`."""
        windows = _windows(_batch(X), self.N)
        if len(windows) == 0:
            raise ValueError(f"X must not be empty, got shape {windows.shape}")
        if y is None:
            raise ValueError("y is missing: fit requires y to be passed, but the target y is None")
        y = _real_array("y", y)
        checks.responses(y, len(windows), "window of X")
        responses = column_or_1d(y, warn=True)
        settings = self.get_params()
        settings.pop("N", None)
        state = copy.deepcopy(settings.pop("random_state"))
        if isinstance(state, np.random.RandomState):
            state = state.randint(2**31 - 1)
        seed = checks.generator("random_state", state)
        (self._fit,) = fit_replicates(windows[None], responses[None], seed=seed, **settings)
        self.network_, self.K_ = self._fit.network, self._fit.K
        self.loss_, self.restarts_ = self._fit.loss, self._fit.restarts
        validate_data(self, X, skip_check_array=True)  # records the columns' number and names
        return self

    def predict(self, X: ArrayLike) -> Array:
        """One number for each window."""
        check_is_fitted(self)
        batch, fit = _batch(X), self._fit
        columns = fit.N * fit.network.d_x
        if batch.ndim == 2 and batch.shape[1] != columns:
            raise ValueError(
                f"X must hold windows of {fit.N} steps of {fit.network.d_x} number(s): X has "
                f"{batch.shape[1]} features, but {type(self).__name__} is expecting {columns} "
                "features as input"
            )
        outputs = fit._outputs(_windows(batch, self.N))
        validate_data(self, X, skip_check_array=True, reset=False, ensure_2d=False)  # the names
        return fit._clip(outputs)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Stored regressors may lack `starts`, and those of format 1 also N and `_seen`."""
        if "N" not in state and state["K"] is None and (fit := state.get("_fit")):
            state = state | {"_fit": dataclasses.replace(fit, _seen=(fit.K, fit.K))}
        super().__setstate__({"N": None, "starts": 1} | state)


# Some messages here hold the phrases by which scikit-learn's own checks recognize a refusal.


def _real_array(name: str, value: Any) -> Array:
    if isinstance(value, np.ndarray) and value.dtype.kind == "c":
        raise ValueError(f"{name} must hold real numbers. Complex data not supported")
    return checks.array(name, value)


def _batch(X: ArrayLike) -> Array:
    """`X` as an array. One of a single axis could be one window or a series, so it is refused."""
    X = _real_array("X", X)
    if X.ndim not in (2, 3):
        raise ValueError(
            f"X must be windows of shape (batch, N, d_x), got {X.shape}. Reshape your data; "
            "sliding_windows makes windows from a series"
        )
    if 0 in X.shape[1:]:
        raise ValueError(f"X has 0 feature(s) (shape={X.shape}) while a minimum of 1 is required.")
    return X


def _windows(batch: Array, N: int | None) -> Array:
    """A batch as `(batch, N, d_x)`."""
    columns = batch.shape[1]
    N = columns if N is None else checks.integer("N", N)
    if batch.ndim == 3 and columns != N:
        raise ValueError(f"X must hold windows of N = {N} steps, got shape {batch.shape}")
    if columns % N:
        raise ValueError(f"X must have a multiple of N = {N} columns, got {columns} feature(s)")
    return batch if batch.ndim == 3 else batch.reshape(len(batch), N, columns // N)
