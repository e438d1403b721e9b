"""What is written about a panel's curves: each name beside its curve, or that it is out of view."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import is_math_text
from matplotlib.collections import PathCollection
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D

from mixnets._checks import Array
from mixnets.explore.svg import text_size

_FONT_SIZE = 9.5
_GAP = 2.0  # points between a name and its curve
_SAMPLES = 160  # along one curve
_EXITS = ((1, -1, "below"), (1, 1, "above"), (0, -1, "left of"), (0, 1, "right of"))
_NOTHING = np.empty((0, 2))
_SIDES = np.array([(0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1), (1, 0), (-1, 0)])


def note_hidden_marks(ax: Axes) -> None:
    """A setting can push a mark past fixed limits. Its legend entry then says where it went."""
    for mark in [m for m in ax.get_children() if isinstance(m, Line2D | PathCollection)]:
        points = _fractions(ax, mark)
        name = mark.get_label() if _is_named(mark) else mark.get_gid()
        for (axis, sign, side), arrow in zip(_EXITS, "v^<>", strict=True):
            if name and len(points) and (sign * (points[:, axis] - 0.5) > 0.5 + 1e-6).all():
                if (note := f"{name} ({side} the panel)") not in ax.get_legend_handles_labels()[1]:
                    mark.set_label(note)
                if len(points) == 1 and isinstance(mark, Line2D):  # an arrow at the edge
                    mark.set(data=points.clip(0, 1).T, transform=ax.transAxes, clip_on=False)
                    mark.set(marker=arrow, markersize=7)
                break


def label_curves(ax: Axes, size: Array) -> None:
    """Write each visible curve's name in the clearest place beside it. `size` is in points."""
    traces = {line: _trace(line, _fractions(ax, line)) * size for line in ax.lines}
    ink = np.concatenate([_NOTHING, *traces.values()])
    for text in ax.texts:
        anchor = (text.get_transform() - ax.transAxes).transform(text.get_position())
        ink = np.concatenate([ink, _block(anchor * size, np.array([12, 6]))])
    corner = size + (8, 0 if ax.get_title() else 14)  # a name may reach into an empty margin
    for line, trace in traces.items():
        name = str(line.get_label())
        if not _is_named(line) or len(trace) == 0 or name.endswith(" the panel)"):
            continue  # the legend names what is out of view
        width, _, _ = text_size(name, FontProperties(size=_FONT_SIZE), is_math_text(name))
        half = np.array([width, _FONT_SIZE]) / 2
        rivals = np.concatenate([_NOTHING, *(traces[other] for other in traces if other != line)])
        x, y = centre = _clearest(trace, half, ink, rivals, corner)
        ax.text(
            x / size[0], y / size[1], name, color=line.get_color(), size=_FONT_SIZE,
            ha="center", va="center", transform=ax.transAxes,
        )  # fmt: skip
        line.set_label("_named")  # the underscore keeps it out of the legend
        ink = np.concatenate([ink, _block(centre, half + _GAP)])


def _clearest(trace: Array, half: Array, ink: Array, rivals: Array, corner: Array) -> Array:
    """The centre of a box beside `trace` that covers least ink and is far from other curves."""
    anchors = trace[:: max(1, len(trace) // 12)][::-1]
    centres = (anchors[:, None] + _SIDES * (half + _GAP)).reshape(-1, 2)

    def distances(points: Array) -> Array:
        across, up = (np.abs(centres[:, [k]] - points[:, k]) - half[k] for k in (0, 1))
        return np.maximum(across, up)

    outside = np.maximum(half - centres, 0) + np.maximum(centres + half - corner, 0)
    crowding = 1 - distances(rivals[::2]).min(axis=1, initial=14) / 14
    cornered = np.tile(_SIDES[:, 0] != 0, len(anchors))
    covered = (distances(ink) < 1).sum(axis=1)
    cost = 20 * outside.sum(axis=1) + 2 * covered + 4 * crowding + 0.3 * cornered
    return centres[np.argmin(cost - 0.5 * centres[:, 0] / corner[0])]


def _is_named(line: Line2D | PathCollection) -> bool:
    return not str(line.get_label()).startswith("_")


def _fractions(ax: Axes, mark: Line2D | PathCollection) -> Array:
    """The mark's points, as fractions of the axes. An infinite one lies far outside them."""
    ax.get_xlim()  # settles automatic limits
    if isinstance(mark, Line2D):
        transform, points = mark.get_transform(), np.asarray(mark.get_path().vertices)
    else:
        transform, points = mark.get_offset_transform(), np.asarray(mark.get_offsets())
    points = (transform - ax.transAxes).transform(points.clip(-1e200, 1e200))
    return points[np.isfinite(points).all(axis=1)]


def _trace(line: Line2D, points: Array) -> Array:
    """Points spread evenly along the visible part of a line."""
    if len(points) > 1 and line.get_linestyle() != "None":
        walked = np.hypot(*np.diff(points.clip(-1, 2), axis=0).T).cumsum()
        stops = np.linspace(0, walked[-1], _SAMPLES)
        points = np.column_stack([np.interp(stops, [0, *walked], axis) for axis in points.T])
    return points[(np.abs(points - 0.5) <= 0.5 + 1e-6).all(axis=1)]


def _block(centre: Array, half: Array) -> Array:
    """Points that fill a box, so that later names keep clear of it."""
    grid = np.meshgrid(np.linspace(-1, 1, 16), np.linspace(-1, 1, 5))
    return centre + half * np.stack(grid, axis=-1).reshape(-1, 2)
