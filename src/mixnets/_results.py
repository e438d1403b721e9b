"""Results that show as a small table in a notebook."""

import dataclasses
import html
import numbers
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np


class Result:
    """Base of the frozen dataclasses that the package returns."""

    def _rows(self) -> Iterator[tuple[str, Any]]:
        """The table's rows: every field, unless a subclass adds derived values."""
        for field in dataclasses.fields(self):  # type: ignore[arg-type]
            if field.repr:
                yield field.name, getattr(self, field.name)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        rows = list(_flatten(self._rows()))
        width = max((len(name) for name, _ in rows), default=0)
        lines = [f"  {name:<{width}}  {text}" for name, text in rows]
        return {"text/plain": "\n".join([type(self).__name__, *lines])}

    def _repr_html_(self) -> str:
        rows = "".join(
            f'<tr><th scope="row">{html.escape(name)}</th><td>{html.escape(text)}</td></tr>'
            for name, text in _flatten(self._rows())
        )
        title = type(self).__name__
        return f'<table class="mixnets-result"><caption>{title}</caption>{rows}</table>'


def _flatten(rows: Iterator[tuple[str, Any]], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in rows:
        if isinstance(value, Result):
            yield from _flatten(value._rows(), f"{prefix}{name}.")
        elif isinstance(value, Mapping):
            yield from _flatten(iter(value.items()), prefix)
        else:
            yield f"{prefix}{name}", _format(value)


def _format(value: Any) -> str:
    if isinstance(value, np.ndarray):
        value = value.tolist() if value.ndim < 2 else f"shape {value.shape}"
    if isinstance(value, list | tuple):
        return ", ".join(map(_format, value))
    if isinstance(value, bool):
        return str(value)
    if isinstance(value, numbers.Integral):
        return f"{value:,}"
    if isinstance(value, numbers.Real):
        return f"{float(value):.4g}"
    return str(value)
