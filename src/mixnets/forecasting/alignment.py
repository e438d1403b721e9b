"""Observations and forecasts, checked and put on the same steps."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from mixnets import _checks as checks
from mixnets._checks import Array
from mixnets._missing_codes import series_with_gaps
from mixnets.forecasting.grid import even_grid

_ONE_HORIZON = (
    "If it is a back-test with several forecasts for each time, keep one horizon and one model, as "
    "in table[table['horizon'] == 3].set_index('time')['forecast']. Pass other models as rivals"
)


def in_steps(name: str, values: Any, consecutive: bool) -> pd.Series:
    """A series whose rows are consecutive steps of time."""
    remedy = "regular_series puts a table on an even grid"
    times = (series := _one_series(name, values, remedy)).index
    timed = isinstance(times, pd.DatetimeIndex) or types.is_numeric_dtype(times)
    if not (timed and times.is_monotonic_increasing and times.is_unique):
        raise ValueError(f"{name} needs distinct dates or numbers as its index, in order; {remedy}")
    spaced = not checks.flag("consecutive", consecutive) and len(times) > 2
    if spaced and np.abs(even_grid(times)[0] - np.arange(len(times))).max() > 0.05:
        raise ValueError(
            f"{name} has unevenly spaced times. If rows are missing, {remedy}; if each row is "
            "one step, as trading days are, pass consecutive=True"
        )
    return series


def matched(name: str, values: Any, times: pd.Index) -> pd.Series:
    """`values` on those of `times` that it covers: by its index if it has one, or by position."""
    series = _one_series(name, values, _ONE_HORIZON)
    own, pad = series.index, "pad it with NaN, or index it by the times predicted"
    if not isinstance(values, pd.Series | pd.DataFrame):
        if len(own) != len(times):
            raise ValueError(f"{name} has {len(own):,} values for {len(times):,} steps; {pad}")
        return series.set_axis(times)
    if own.nlevels > 1 or not own.is_unique:
        raise ValueError(f"{name} must have one value for each time. {_ONE_HORIZON}")
    numbered = types.is_integer_dtype(own) and types.is_numeric_dtype(times)
    if numbered and own.min() in (0, 1) and own.max() < times[-1]:
        raise ValueError(f"{name} has an index that may only count its rows; {pad}")
    found = times.get_indexer(own) >= 0
    # What lies past the last observation cannot be scored yet, and is no mistake.
    strays = own[~found & (own < times[-1])] if found.any() else own
    if len(strays):
        remedy = "index it by the times predicted"
        if getattr(own, "tz", None) != getattr(times, "tz", None):
            remedy += ", in the same time zone or both in none"
        elif {getattr(index[0], "is_month_end", None) for index in (own, times)} == {True, False}:
            remedy += ". If one dates a month by its end, apply .to_period('M'), or 'Q', to both"
        raise ValueError(
            f"{name} is indexed by {strays[0]!r}, which is not among the observed times, such as "
            f"{times[-1]!r}; {remedy}"
        )
    return series[found]


def side_by_side(
    observed: pd.Series, given: dict[str, pd.Series], real: list[float], labels: bool = False
) -> list[Array]:
    """The observations and then each forecast, at every step. Labels share one numbering."""
    columns = {"observed": observed} | {name: given[name].reindex(observed.index) for name in given}
    numbers = []
    for name, column in columns.items():
        if not labels or types.is_numeric_dtype(column):
            values, present = series_with_gaps(name, column, real)
            numbers.append(np.where(present, values[:, 0], np.nan))
    if not labels:
        return numbers
    codes, _ = pd.factorize(np.concatenate([column.astype(object) for column in columns.values()]))
    truth, *guesses = np.split(np.where(codes < 0, np.nan, codes), len(columns))
    if not np.isin(guesses, truth).any(axis=1).all():
        raise ValueError("a forecast holds no label that is in observed; pass predicted classes")
    return [truth, *guesses]


def position(start: Any, times: pd.Index) -> int:
    """The row that a date, a position or a fraction of the series names."""
    if isinstance(start, float) and 0 < start < 1:
        return int(start * len(times))
    if isinstance(start, int | float | np.number) or not isinstance(times, pd.DatetimeIndex):
        return checks.integer("start", start, least=0, most=len(times) - 1)
    if (row := int(np.sum(times < start))) == len(times):
        raise ValueError(f"start must not be after the last time, {times[-1]}, got {start!r}")
    return row


def _one_series(name: str, values: Any, remedy: str) -> pd.Series:
    if not isinstance(values, pd.Series):
        raw = checks.as_numpy(name, values)
        if raw.ndim == 0 or raw.shape[1:] not in ((), (1,)):
            raise ValueError(f"{name} must be one series or one column, got {raw.shape}. {remedy}")
        # NumPy would turn a NaN among words into a word, and forgets a mask or an index.
        keep = raw.dtype.kind == "U" or isinstance(values, pd.DataFrame | np.ma.MaskedArray)
        values = pd.DataFrame(values if keep else raw).iloc[:, 0]
    if values.empty:
        raise ValueError(f"{name} is empty")
    return values.to_timestamp() if isinstance(values.index, pd.PeriodIndex) else values
