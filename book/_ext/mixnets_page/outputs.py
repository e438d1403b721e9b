"""What a cell prints, shows and raises, as messages to the page."""

import base64
import contextlib
import io
import pprint
import sys
import traceback
from collections.abc import Callable, Iterator
from typing import Any

Emit = Callable[[str, Any], None]

# An endless loop that prints must not freeze the page before the reader can stop it.
MOST_CHARACTERS, MOST_MESSAGES = 100_000, 5_000


class Shown:
    """The outputs of one run. Only an object's own HTML reaches the page as markup."""

    current: "Shown"  # the one that is capturing

    def __init__(self, emit: Emit) -> None:
        self.explorers: list[Any] = []
        self._emit, self._quiet = emit, False
        self._characters = self._messages = 0

    @contextlib.contextmanager
    def capturing(self, quiet: bool) -> Iterator[None]:
        """If `quiet`, only warnings and progress bars get through."""
        self._quiet, Shown.current = quiet, self
        out = _Stream(lambda text: None if quiet else self._send("stdout", text))
        err = _Stream(lambda text: self._send("progress" if "\r" in text else "stderr", text))
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            try:
                yield
            finally:
                self.show_figures()

    def show_figures(self) -> None:
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            self.display(*map(pyplot.figure, pyplot.get_fignums()))
            pyplot.close("all")

    def display(self, *values: Any) -> None:
        """Show each value as a notebook would."""
        for value in () if self._quiet else values:
            if _is_a(value, "mixnets.explore", "Explorer"):
                self.explorers.append(value)
                texts = [slider.texts for slider in value.sliders]
                self._send("explorer", {"markup": value._figure(), "texts": texts})
            elif _is_a(value, "mixnets.explore", "Still"):
                self._send("html", value.to_html())
            elif _is_a(value, "matplotlib.figure", "Figure"):
                self._send("image", _png(value))
            elif markup := _html(value):
                self._send("html", markup)
            else:
                self._send("stdout", pprint.pformat(value, sort_dicts=False) + "\n")

    def _send(self, kind: str, content: Any) -> None:
        if kind == "progress":
            return self._emit(kind, content.strip())
        if self._messages >= MOST_MESSAGES:
            return None
        self._messages += 1
        if kind in ("stdout", "stderr"):
            content = content[: MOST_CHARACTERS - self._characters]
            self._characters += len(content)
        self._emit(kind, content)
        if self._characters == MOST_CHARACTERS or self._messages == MOST_MESSAGES:
            self._messages = MOST_MESSAGES
            self._emit("stderr", "\nThere is too much output, so the rest is not shown.")


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, send: Callable[[str], None]) -> None:
        self._send = send

    def write(self, text: str) -> int:
        if text:
            self._send(text)
        return len(text)


def describe(error: BaseException) -> str:
    """The traceback through the page's own cells, or a failed check's message alone."""
    if hasattr(error, "_render_traceback_"):
        return "\n".join(error._render_traceback_())
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if frame.filename.startswith("cell ")]
    text = "".join(report.format(chain=False)).rstrip()
    if isinstance(error, SyntaxError) and (error.text or "").lstrip().startswith(("%", "!")):
        text += "\nLines that start with % or ! work only in the notebook."
    return text


def _is_a(value: Any, module: str, name: str) -> bool:
    """Without importing a library that the reader's code has not needed."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _html(value: Any) -> str | None:
    return value._repr_html_() if hasattr(type(value), "_repr_html_") else None


def _png(figure: Any) -> str:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=144, bbox_inches="tight")
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close(figure)
    return base64.b64encode(picture.getvalue()).decode()
