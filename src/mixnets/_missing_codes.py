"""Numbers such as −999, which a file may use for a missing value."""

from typing import Any

import numpy as np

from mixnets import _checks as checks
from mixnets._checks import Array

_NINES = [99, 99.9, 99.99, 999, 999.9, 999.99, 9999, 9999.9, 9999.99, 99999, 999999, 9999999]
_OTHERS = [-1, -9, -100, -200, -777, -888, -1000, -7777, -8888, -32767, -32768, 32767, 65535, 1e20]
_CODES = np.array([*_NINES, *np.negative(_NINES), *_OTHERS], dtype=np.float32)


def declared_real(real: Any, source: Any) -> list[float]:
    """The values called `real` in this call, or in the `regular_series` that made `source`."""
    declared = checks.array("real", real, ndim=1).clip(-1e38, 1e38).tolist()
    return [*declared, *getattr(source, "attrs", {}).get("real", ())]


def series_with_gaps(name: str, value: Any, real: Any) -> tuple[Array, Any]:
    """A series `(n, d)` with no codes and with zeros in its gaps, and which rows are complete."""
    import pandas as pd  # slow to import

    raw = checks.as_numpy(name, value)
    missing = np.asarray(pd.isna(raw) | (value.mask if np.ma.isMaskedArray(value) else False))
    values = checks.series(name, np.where(missing, 0, raw) if raw.dtype.kind in "biufO" else raw)
    complete = ~missing.reshape(values.shape).any(axis=1)
    for column in values[complete].T:
        refuse_codes(name, column, declared_real(real, value))
    return values, complete


def refuse_codes(name: str, values: Array, real: list[float]) -> None:
    """Refuse a usual code that lies outside the other values, by over five times their spacing."""
    distinct = np.unique(values[np.abs(values) < 1e38])
    suspect = np.isin(np.float32(distinct), np.setdiff1d(_CODES, np.array(real, np.float32)))
    if not len(others := np.unique(distinct[~suspect].round(6))):
        return
    margin = 5 * (np.median(np.diff(others)) if len(others) > 1 else 1)
    apart = (distinct < others[0] - margin) | (distinct > others[-1] + margin)
    if codes := ", ".join(f"{code:.7g}" for code in distinct[suspect & apart]):
        raise ValueError(
            f"{name} holds {codes}, far from its other values. If that means missing, make it NaN, "
            f"as with pd.read_csv(..., na_values=[{codes}]); if not, pass real=[{codes}]"
        )
