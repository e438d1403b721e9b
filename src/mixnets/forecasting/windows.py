"""Windows of a series: the training pairs of JWY's equation (7), and those of a forecast."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from mixnets import _checks as checks
from mixnets._checks import Array, IntArray
from mixnets._missing_codes import series_with_gaps


def sliding_windows(x: ArrayLike, y: ArrayLike, N: int) -> tuple[Array, Array]:
    """Pair each run of N consecutive inputs with the response at its last step.

    Parameters
    ----------
    x : (n, d_x), or a flat series for d_x = 1
    y : (n,)
        Matched to `x` by position. Its first N − 1 entries end no window, and are dropped.

    Returns
    -------
    New arrays of shapes `(n − N + 1, N, d_x)` and `(n − N + 1,)`, oldest step first.

    Examples
    --------
    >>> X, y = sliding_windows([1, 2, 3], [10, 20, 30], N=2)
    >>> X[:, :, 0].tolist(), y.tolist()
    ([[1.0, 2.0], [2.0, 3.0]], [20.0, 30.0])
    """
    series, N = checks.series("x", x), checks.integer("N", N)
    n = len(series)
    y = checks.responses(y, n, "time step of x")
    if n < N:
        raise ValueError(f"N must be at most the length of x, {n}, got {N}")
    windows = sliding_window_view(series, N, axis=0).swapaxes(1, 2)
    checks.fits_in_memory("the windows", 8 * windows.size, "lower N or shorten x")
    return windows.copy(), y[N - 1 :].copy()


def forecast_windows(
    x: ArrayLike, y: ArrayLike, *, N: int, horizon: int, real: ArrayLike = ()
) -> tuple[Array, Array, IntArray]:
    """Pair each complete window of N inputs with the response `horizon` steps after its end.

    Parameters
    ----------
    x : (n, d) or flat, y : (n,)
        Equally spaced in time, matched by position, with NaN for what is missing. A window that
        holds a NaN, or whose response is NaN, is left out.
    real
        As for `regular_series`.

    Returns
    -------
    The windows `(m, N, d)`, oldest step first; their responses `(m,)`; and the position in `x` of
    each window's last step. There may be none.

    Examples
    --------
    >>> x = [1, 2, 3, np.nan, 5, 6, 7]
    >>> X, y, ends = forecast_windows(x, x, N=2, horizon=1)
    >>> X[:, :, 0].tolist(), y.tolist(), ends.tolist()
    ([[1.0, 2.0], [5.0, 6.0]], [3.0, 7.0], [1, 5])
    """
    inputs, present = series_with_gaps("x", x, real)
    responses, known = series_with_gaps("y", y, real)
    N, horizon = checks.integer("N", N), checks.integer("horizon", horizon)
    n = len(inputs)
    checks.shaped("y", responses, (n, 1), "one response per time step of x")
    if n < N + horizon:
        raise ValueError(f"x must have at least N + horizon = {N + horizon} steps, got {n}")
    X, later = sliding_windows(inputs[:-horizon], responses[horizon:], N)
    complete, answered = sliding_windows(present[:-horizon], known[horizon:], N)
    keep = complete.all(axis=(1, 2)) & (answered == 1)
    return X[keep], later[keep], np.flatnonzero(keep) + N - 1
