"""Input checks. Every error names the argument, the broken condition and, if any, the remedy."""

import contextlib
import functools
import math
import numbers
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
IntArray = NDArray[np.int64]
Seed = int | np.random.Generator | None
_Arguments = ParamSpec("_Arguments")
_Bound = TypeVar("_Bound")

# The supported range. A product or quotient of three such numbers fits in float64, so the code
# behind these checks needs no guards. `wide=True` lifts it, for Chapter 12's n = 10³⁰⁰.
SMALLEST, LARGEST = 1e-100, 1e100
MEMORY_LIMIT = 2 * 2**30  # bytes that one call may allocate


def integer(
    name: str, value: Any, *, least: int = 1, most: int | None = None, wide: bool = False
) -> int:
    """A whole number in [least, most]. Floats such as 1e6 count, since users write n that way."""
    value = _scalar(name, value, "a whole number")
    real(name, value, wide=wide)
    if value != int(value):
        raise ValueError(f"{name} must be a whole number, got {value}")
    if value < least:
        raise ValueError(f"{name} must be at least {least}, got {value}")
    if most is not None and value > most:
        raise ValueError(f"{name} must be at most {most}, got {value}")
    return int(value)


def real(
    name: str,
    value: Any,
    *,
    above: float = -math.inf,
    least: float = -math.inf,
    below: float = math.inf,
    most: float = math.inf,
    wide: bool = False,
) -> float:
    """A number in the range. `above` and `below` are strict limits; `least` and `most` are not."""
    try:
        number = float(_scalar(name, value, "a number"))
    except OverflowError:
        raise ValueError(f"{name} is too large for float64") from None
    if not math.isfinite(number):
        raise ValueError(f"{name} must be finite, got {number}")
    for holds, condition in (
        (number > above, f"greater than {above:g}"),
        (number >= least, f"at least {least:g}"),
        (number < below, f"less than {below:g}"),
        (number <= most, f"at most {most:g}"),
    ):
        if not holds:
            raise ValueError(f"{name} must be {condition}, got {number}")
    if not wide and (abs(number) > LARGEST or (above == 0 and number < SMALLEST)):
        raise ValueError(_out_of_range(name, number))
    return number


def array(name: str, value: Any, *, ndim: int | None = None, wide: bool = False) -> Array:
    """A float64 array in the range, from a list, tensor or pandas object. May share memory."""
    if np.ma.is_masked(value):
        raise ValueError(f"{name} has masked entries; fill or drop them")
    raw = as_numpy(name, value)
    if raw.dtype.kind not in "biuf":
        _require_numbers(name, raw)
    try:
        result = raw.astype(np.float64, copy=False)
    except OverflowError:
        raise ValueError(f"{name} holds a number too large for float64") from None
    if ndim is not None and result.ndim != ndim:
        raise ValueError(f"{name} must have {ndim} dimension(s), got shape {result.shape}")
    inside = np.isfinite(result) if wide else (result >= -LARGEST) & (result <= LARGEST)
    if not inside.all():
        index = np.unravel_index(np.argmin(inside), result.shape)
        if np.isfinite(result[index]):
            raise ValueError(_out_of_range(_entry(name, index), result[index]))
        raise ValueError(
            f"{_entry(name, index)} is {result[index]}; every value must be finite, not NaN or inf"
        )
    return result


def shaped(name: str, value: Any, shape: tuple[int | str, ...], meaning: str = "") -> Array:
    """An `array` of this shape, in which a word, such as "n", stands for any length but 0."""
    values = array(name, value)
    axes = zip(shape, values.shape, strict=True)
    if values.ndim != len(shape) or not all(n if isinstance(s, str) else n == s for s, n in axes):
        wanted = str(shape).replace("'", "") + (meaning and f", {meaning}")
        got = values.shape if values.size else f"an empty array of shape {values.shape}"
        raise ValueError(f"{name} must have shape {wanted}, got {got}")
    return values


def each(name: str, values: NDArray[Any], holds: Any, condition: str, remedy: str = "") -> None:
    """Refuse the first of `values` for which `holds` is false."""
    if not holds.all():
        index = np.unravel_index(np.argmin(holds), values.shape)
        fault = f"{name} must {condition}, got {_entry(name, index)} = {values[index]:.15g}"
        raise ValueError(fault + (remedy and f"; {remedy}"))


def squarable(name: str, value: Any, *, ndim: int | None = None) -> Array:
    """An `array` that is zero, or large enough for its variance not to underflow."""
    values = array(name, value, ndim=ndim)
    real(f"the largest size in {name}", np.abs(values).max(initial=0) or 1, above=0)
    return values


def integers(name: str, value: Any, *, least: int = 1) -> IntArray:
    """One whole number or an array of them, each at least `least` and exact in float64."""
    values = array(name, value)
    each(name, values, values == np.floor(values), "be a whole number")
    each(name, values, values >= least, f"be at least {least}")
    each(name, values, values < 2.0**53, "be less than 2**53")
    return values.astype(np.int64)


def sequences(name: str, value: Any, d_x: int | None = None) -> Array:
    """A `(batch, N, d_x)` array. With one-number tokens, `(batch, N)` and `(N,)` also do."""
    X = array(name, value)
    shape = X.shape
    if X.ndim in (1, 2) and d_x in (1, None):
        X = np.atleast_2d(X)[:, :, None]
    if X.ndim != 3 or d_x not in (X.shape[2], None):
        raise ValueError(f"{name} must have shape (batch, N, {d_x or 'd_x'}), got {shape}")
    if 0 in X.shape[1:]:
        raise ValueError(f"{name} must hold at least one token per sequence, got shape {shape}")
    return X


def series(name: str, value: Any) -> Array:
    """A non-empty `(n, d)` array. A flat series stands for d = 1."""
    values = array(name, value)
    if values.ndim not in (1, 2) or values.size == 0:
        raise ValueError(f"{name} must be a non-empty series, (n, d) or flat, got {values.shape}")
    return values.reshape(len(values), -1)


def responses(y: Any, n: int, per: str, name: str = "y") -> Array:
    """`y` as n numbers. A single column also does."""
    values = array(name, y)
    if values.shape not in ((n,), (n, 1)):
        raise ValueError(f"{name} must have shape ({n},), one number per {per}, got {values.shape}")
    return values.reshape(n)


def labels(y: Any, n: int, classes: int | None) -> IntArray:
    """One checked label, from 0 to `classes` − 1, for each of n points."""
    values = integers("y", shaped("y", y, (n,), "one label per point"), least=0)
    if classes is not None:
        each("y", values, values < classes, f"be less than {classes}", "number the classes from 0")
    return values


def labelled_points(
    X: Any, y: Any, d: int | None = None, classes: int | None = None
) -> tuple[Array, IntArray]:
    """Checked points `(n, d)` and labels `(n,)`. A flat series stands for d = 1."""
    points = array("X", X)
    if points.ndim == 1 and d in (1, None):
        points = points[:, None]
    points = shaped("X", points, ("n", d or "d"))
    return points, labels(y, len(points), classes)


def probabilities(name: str, values: Array) -> Array:
    """A copy whose rows sum to 1. The tolerance admits rows that were rounded to float32."""
    each(name, values, (values >= 0) & (values <= 1 + 1e-6), "hold probabilities in [0, 1]")
    totals = values.sum(axis=-1, keepdims=True)
    row = np.abs(totals - 1).argmax()
    if abs(totals.flat[row] - 1) > 1e-6:
        which = f"row {row} of {name}" if values.ndim == 2 else name
        raise ValueError(f"{which} must sum to 1, got {totals.flat[row]:.9g}; divide by the sum")
    return values / totals


def flag(name: str, value: Any) -> bool:
    """True or False, and nothing that merely converts to one, such as the text "False"."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, got {value!r}")
    return bool(value)


def choice(name: str, value: Any, *options: str) -> None:
    """Refuse anything but one of two or more words."""
    if not isinstance(value, str) or value not in options:
        listed = ", ".join(map(repr, options[:-1]))
        raise ValueError(f"{name} must be {listed} or {options[-1]!r}, got {value!r}")


def function(name: str, value: Callable[..., Any], of: str) -> None:
    """Refuse what cannot be called. `of` describes the function's arguments."""
    if not callable(value):
        raise TypeError(f"{name} must be a function of {of}, got {value!r}")


def instance(name: str, value: Any, kind: type) -> None:
    """Refuse an argument that is not of the given class."""
    if not isinstance(value, kind):
        article = "an" if kind.__name__.isupper() or kind.__name__[0] in "AEIOU" else "a"
        raise TypeError(f"{name} must be {article} {kind.__name__}, got {type(value).__name__}")


def generator(name: str, seed: Any) -> np.random.Generator:
    """A random generator from a non-negative integer, a generator, or None for fresh entropy."""
    if seed is None or isinstance(seed, np.random.Generator):
        return np.random.default_rng(seed)
    return np.random.default_rng(integer(name, seed, least=0))


def fits_in_memory(what: str, size: int | float, remedy: str) -> None:
    """Refuse an allocation of `size` bytes past the limit, before it is made."""
    if size > MEMORY_LIMIT:
        need = f"{size / 2**30:.3g} GiB" if size < LARGEST else "an astronomical amount"
        raise ValueError(
            f"{what} would need {need}, over the memory limit of "
            f"{MEMORY_LIMIT / 2**30:g} GiB; {remedy}"
        )


def refusing_overflow(formula: Callable[_Arguments, _Bound]) -> Callable[_Arguments, _Bound]:
    """For a bound with `wide` arguments or high powers, which the range does not keep finite."""

    @functools.wraps(formula)
    def guarded(*args: _Arguments.args, **given: _Arguments.kwargs) -> _Bound:
        with contextlib.suppress(OverflowError), np.errstate(over="ignore", invalid="ignore"):
            bound: Any = formula(*args, **given)
            if math.isfinite(getattr(bound, "total", bound)):
                return bound
        raise ValueError(f"the bound is too large for float64; check {', '.join(given)}")

    return guarded


def require_torch() -> None:
    """Say what to install if torch is missing. Call it before any import of torch."""
    try:
        import torch  # noqa: F401
    except ModuleNotFoundError as error:
        if error.name != "torch":  # torch is there, but something that it needs is not
            raise
        raise ModuleNotFoundError(
            "this part of mixnets needs PyTorch, which is not installed; run `pip install torch`, "
            "or see https://pytorch.org/get-started/ for a smaller build with no GPU support",
            name="torch",
        ) from None


def as_numpy(name: str, value: Any) -> NDArray[Any]:
    """An array of whatever `value` holds."""
    if hasattr(value, "detach"):  # a torch tensor, whose float types NumPy may not have
        value = value.detach().cpu()
        value = value.double() if value.is_floating_point() else value
    if isinstance(value, range):
        fits_in_memory(name, 8 * ((value.stop - value.start) // value.step), "pass a shorter range")
    try:
        return np.asarray(value)
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths") from None


def _scalar(name: str, value: Any, kind: str) -> Any:
    if getattr(value, "ndim", None) == 0:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be {kind}, got {value!r}")
    return value


def _require_numbers(name: str, raw: NDArray[Any]) -> None:
    for index, item in np.ndenumerate(raw):
        if isinstance(item, np.timedelta64) or not isinstance(item, numbers.Real | np.bool_):
            shown = str(item) if isinstance(item, str) else item
            raise TypeError(
                f"{_entry(name, index)} is {shown!r}, not a real number; "
                "convert or drop text, dates and missing values"
            )


def _out_of_range(name: str, number: float) -> str:
    return f"{name} is {number:g}, outside the supported sizes, {SMALLEST:g} to {LARGEST:g}"


def _entry(name: str, index: tuple[Any, ...]) -> str:
    return f"{name}[{', '.join(map(str, index))}]" if index else name
