"""The marks that the book's figures repeat. The line's style tells what kind of claim it is."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from mixnets import _checks as checks
from mixnets.explore.style import COLOURS, MEASURED, PROVED, REFERENCE


def measured(
    ax: Axes,
    x: ArrayLike,
    y: ArrayLike,
    label: str | None = None,
    *,
    colour: str = "measured",
    error: ArrayLike | None = None,
    **style: Any,
) -> None:
    """A solid curve, for what was measured or computed exactly.

    `colour` is a key of `COLOURS`, and `style` goes to `ax.plot`. `error` adds a dot and an error
    bar of that half-length at each point.

    Examples
    --------
    >>> from mixnets.explore import Still, as_panel
    >>> @as_panel(xlabel="lag", ylim=(0, 1.1), inline=True)
    ... def decay(ax):
    ...     measured(ax, [1, 2, 3], [0.4, 0.2, 0.1], "estimate", error=0.05)
    ...     proved(ax, [1, 2, 3], [0.8, 0.4, 0.2], "bound")
    ...     trivial(ax, 1)
    >>> Still(decay, "An estimate under its bound.")
    Still('An estimate under its bound.')
    """
    dots = {} if error is None else {"marker": "o", "markersize": 3}
    (curve,) = ax.plot(x, y, label=label, **_style(MEASURED | dots, colour, style))
    if error is not None:
        ax.errorbar(x, y, error, fmt="none", color=curve.get_color(), linewidth=1)


def proved(
    ax: Axes,
    x: ArrayLike,
    y: ArrayLike,
    label: str | None = None,
    *,
    colour: str = "ours",
    **style: Any,
) -> None:
    """A dashed curve, for a bound that is proved with all its constants."""
    ax.plot(x, y, label=label, **_style(PROVED, colour, style))


def reference(
    ax: Axes,
    x: ArrayLike,
    y: ArrayLike,
    label: str | None = None,
    *,
    colour: str = "baseline",
    **style: Any,
) -> None:
    """A dotted curve, for a rival, an unsound formula or a rate whose constant is unknown."""
    ax.plot(x, y, label=label, **_style(REFERENCE, colour, style))


def trivial(
    ax: Axes, level: float, label: str | None = "trivial", *, colour: str = "baseline", **style: Any
) -> None:
    """A dotted line across the panel, at the level that holds without any theorem."""
    ax.axhline(level, label=label, **_style(REFERENCE, colour, style))


def ring(ax: Axes, x: ArrayLike, y: ArrayLike) -> None:
    """A ring around the point that the sliders have chosen."""
    hollow: dict[str, Any] = {"ms": 10, "mfc": "none", "color": COLOURS["target"], "clip_on": False}
    for point in np.broadcast(x, y):
        ax.plot(*point, "o", gid="the chosen point", **hollow)


def _style(kind: dict[str, Any], colour: str, own: dict[str, Any]) -> dict[str, Any]:
    checks.choice("colour", colour, *COLOURS)
    # The gid stands in for a label, should the mark leave the panel.
    return kind | {"color": COLOURS[colour], "gid": "a curve"} | normalize_kwargs(own, Line2D)
