"""How every bound reads an assumed φ, β or μ: convert the lags, call it, check the answers."""

import contextlib
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mixnets import _checks as checks
from mixnets._checks import Array

Coefficient = Callable[[Any], Any]


def evaluate_coefficient(
    name: str, coefficient: Coefficient, at: ArrayLike, *, most: float = 1
) -> Array:
    """The values of φ, β or μ at whole numbers from 0, in the shape of `at`. Errors call it `name`.

    A coefficient gives each whole number a value in [0, `most`] that depends on that number alone.
    It is given an array of *floats*, so that `1 / k**5` cannot wrap round, or integers if it needs
    them, as a table does. A dozen of its answers are checked alone. If it returns no array of
    floats, as when it branches, it is given one number at a time: a second or two for 10⁶ lags.

    It must keep its fractions as floats. NumPy silently cuts down one that is stored among
    integers, as by `np.vectorize` without `otypes=[float]`, and the checks may not land on it.

    Examples
    --------
    >>> evaluate_coefficient("phi", lambda k: 1 if k < 3 else 2 / k, [1, 4, 10])
    array([1. , 0.5, 0.2])
    """
    checks.instance("name", name, str)
    checks.function(name, coefficient, of="the lag or the time, such as chain.phi")
    most = most if most == np.inf else checks.real("most", most, least=1)
    points = checks.array("at", at, wide=True)
    k = points.ravel()
    if (k < 0).any() or (k != np.floor(k)).any():
        raise ValueError("at must hold whole numbers, none of them negative")
    with np.errstate(all="ignore"):
        values = _together(name, coefficient, k) if k.size > 1 else None
        if values is None:
            values = np.array([_alone(name, coefficient, point) for point in k], dtype=np.float64)
        _compare_with_integers(name, coefficient, k, values)
    if not (inside := np.isfinite(values) & (values >= 0) & (values <= most)).all():
        raise ValueError(
            f"{name}({k[inside.argmin()]:.0f}) must be finite and lie in [0, {most:g}], got "
            f"{values[inside.argmin()]:g}; cap an upper bound with np.minimum, or look for an "
            "overflow or a gap in a table"
        )
    return values.reshape(points.shape)


def _floats(coefficient: Coefficient, argument: Any) -> Array | None:
    """The answer as floats. None for a failure, or for integers, which may be cut fractions."""
    with contextlib.suppress(Exception):  # a real fault is reported by `_alone`
        answer = np.ma.filled(coefficient(argument), np.nan)
        if answer.dtype.kind in "fb" or (answer.dtype.kind == "i" and answer.ndim < argument.ndim):
            return answer.astype(np.float64)
    return None


def _together(name: str, coefficient: Coefficient, k: Array) -> Array | None:
    """The answers from one call, or None if the function is not made for arrays."""
    spots = {round(k.size ** (step / 10)) - 1 for step in range(11)} | {int(k.argmax())}
    for dtype in (np.float64, np.int64):  # a table needs integers
        answer = _floats(coefficient, k.astype(dtype))
        if answer is None or answer.shape not in (k.shape, ()):
            continue
        values, at = np.full(k.shape, answer), [*sorted(spots), int(answer.argmin())]
        alone = np.array([_alone(name, coefficient, point) for point in k[at]], dtype=np.float64)
        if dtype is np.int64 or answer.ndim == 0:  # it may have wrapped round, or be no constant
            return values if np.allclose(values[at], alone, rtol=1e-12, atol=0) else None
        if (apart := abs(values[at] - alone) > 1e-6 * abs(alone) + 1e-12).any():
            i = apart.argmax()
            raise ValueError(
                f"{name}({k[at[i]]:.0f}) is {alone[i]:g} alone but {values[at[i]]:g} in an array; "
                "each value must depend on its own argument only, and np.vectorize needs "
                "otypes=[float]"
            )
        return values
    return None


def _alone(name: str, coefficient: Coefficient, k: np.float64) -> Any:
    """The answer for one number: given as a float, or else as an integer, or else in an array."""
    with contextlib.suppress(Exception):
        if isinstance(value := coefficient(k), int | float):
            return value
        if (answer := _floats(coefficient, k)) is not None:
            return answer.item()
    try:
        value = coefficient(int(k))
    except Exception as error:
        for dtype in (np.float64, np.int64):
            answer = _floats(coefficient, np.array([k]).astype(dtype))
            if answer is not None and answer.size == 1:
                return answer.item()
        raise (TypeError if isinstance(error, TypeError) else ValueError)(
            f"{name}({k:.0f}) raised {error!r}; it must return a float for every whole number, so "
            "continue a table by a formula, and write exp(-k) for 1/exp(k)"
        ) from error
    return value if isinstance(value, int | float) else checks.real(f"{name}({k:.0f})", value)


def _compare_with_integers(name: str, coefficient: Coefficient, k: Array, values: Array) -> None:
    """Refuse a function that floats make smaller, as when 2**k overflows inside it."""
    small = np.flatnonzero(k <= 4096)  # where Python's exact 2**k costs nothing
    for i in {*small[:1], *small[-1:]}:
        exact = 0.0
        with contextlib.suppress(Exception):
            exact = float(coefficient(int(k[i])))
        if abs(values[i]) * (1 + 1e-6) + 1e-12 < exact < np.inf:
            raise ValueError(
                f"{name}({k[i]:.0f}) is {exact:g} but {name}({k[i]:.1f}) is {values[i]:g}; "
                "look for an overflow, or begin with int(k) or float(k) to say which is meant"
            )
