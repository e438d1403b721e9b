"""Progress bars that appear only once a call has turned out to be slow."""

import contextlib
import contextvars
import functools
import operator
import threading
import time
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

QUIET_SECONDS = 2.0

_Item = TypeVar("_Item")
_hidden = contextvars.ContextVar("hidden", default=False)


def progress(items: Iterable[_Item], what: str, total: int | None = None) -> Iterator[_Item]:
    """The items, each counted when the loop comes back for the next. `TQDM_DISABLE=1` hides it."""
    total = operator.length_hint(items) if total is None else total
    due, rest = time.monotonic() + QUIET_SECONDS, iter(items)
    for done, item in enumerate(rest, start=1):
        yield item
        if time.monotonic() >= due and done < total and not _hidden.get():
            # Nested bars share one line, since a notebook cannot move its cursor up.
            yield from _bar()(rest, what, total, initial=done, leave=False, position=0, miniters=1)


@contextlib.contextmanager
def hidden() -> Iterator[None]:
    """Start no bars in this thread: those of parallel workers would overwrite each other."""
    token = _hidden.set(True)
    try:
        yield
    finally:
        _hidden.reset(token)


@functools.cache
def _bar() -> Any:
    """tqdm without its watching thread and its lock between processes, which a browser lacks."""
    from tqdm import tqdm

    class Bar(tqdm):
        monitor_interval = 0

    Bar.set_lock(threading.RLock())
    return Bar
