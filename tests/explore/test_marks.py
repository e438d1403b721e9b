"""Marks, labels and legends, read back from what was drawn."""

import re
from collections import namedtuple

import numpy as np
import pytest
from matplotlib.figure import Figure

from mixnets.explore import COLOURS, Panel, Still, measured, proved, reference, ring, trivial
from mixnets.explore.canvas import Canvas
from mixnets.explore.panel import draw_panel, new_axes
from mixnets.explore.style import book_style

Layers = namedtuple("Layers", "frame data legend")
UNIT = {"xlim": (0, 1), "ylim": (0, 1)}


def layers(draw, values, **settings):
    """Each state as one canvas draws it in turn."""
    panel = Panel(draw, **settings)
    with book_style():
        shared = Canvas(panel, "name")
        return [Layers(*shared.render(value)) for value in values]


def drawn(draw, **settings):
    panel = Panel(draw, **settings)
    with book_style():
        ax = new_axes(panel, Figure(figsize=panel.size))
        draw_panel(panel, ax, ())
    return ax


def test_a_mark_s_line_tells_its_kind():
    def draw(ax):
        measured(ax, [0, 1], [0.2, 0.4], "seen", error=0.1, lw=3)
        proved(ax, [0, 1], [0.5, 0.6], "bound", colour="paper")
        reference(ax, [0, 1], [0.7, 0.8], "rate")
        trivial(ax, 0.9)

    ax = drawn(draw, **UNIT)
    lines, names = ax.get_legend_handles_labels()
    assert names == ["seen", "bound", "rate", "trivial"]
    assert [line.get_linestyle() for line in lines] == ["-", "--", ":", ":"]
    assert (lines[0].get_linewidth(), lines[1].get_color()) == (3, COLOURS["paper"])
    (bars,) = ax.collections
    assert np.array(bars.get_segments())[..., 1].ravel() == pytest.approx([0.1, 0.3, 0.3, 0.5])
    with pytest.raises(ValueError, match="colour must be 'target'"):
        measured(ax, [0], [0], colour="red")


@pytest.mark.parametrize("seed", range(5))
def test_an_inline_label_is_nearest_to_its_own_curve(seed):
    heights = np.random.default_rng(seed).permutation([0.1, 0.35, 0.6, 0.85])

    def draw(ax):
        for height in heights:
            measured(ax, [0, 1], [height, height + 0.05], str(height))

    ax = drawn(draw, inline=True, **UNIT)
    assert ax.get_legend_handles_labels() == ([], [])
    for text in ax.texts:
        x, y = text.get_position()
        assert heights[np.abs(heights + 0.05 * x - y).argmin()] == float(text.get_text())
    assert len(ax.texts) == 4


@pytest.mark.parametrize("inline", [False, True])
def test_a_curve_outside_the_limits_says_where_it_is(inline):
    def draw(ax):
        proved(ax, [0, 1], [2, 3], "bound")
        trivial(ax, -1)

    _, names = drawn(draw, inline=inline, **UNIT).get_legend_handles_labels()
    assert names == ["bound (above the panel)", "trivial (below the panel)"]


@pytest.mark.parametrize(
    ("draw", "note", "arrow_at"),
    [
        (lambda ax: ring(ax, 0.5, 7), "the chosen point (above the panel)", [0.5, 1]),
        (lambda ax: ring(ax, 0.5, np.inf), "the chosen point (above the panel)", [0.5, 1]),
        (lambda ax: ring(ax, [0.2, 3], 0.4), "the chosen point (right of the panel)", [1, 0.4]),
        (lambda ax: ax.scatter([-1, -2], [0, 1], label="dots"), "dots (left of the panel)", None),
        (lambda ax: [trivial(ax, -k, None) for k in (1, 2)], "a curve (below the panel)", None),
    ],
)
def test_any_mark_outside_the_limits_gets_one_note(draw, note, arrow_at):
    (mark,), names = drawn(draw, **UNIT).get_legend_handles_labels()
    assert names == [note]
    if arrow_at:
        assert mark.get_xydata()[0] == pytest.approx(arrow_at)


def test_a_note_stays_in_the_legend_where_curves_are_named_in_place():
    ax = drawn(lambda ax: ring(ax, 0.5, 7), inline=True, **UNIT)
    assert ax.get_legend_handles_labels()[1] == ["the chosen point (above the panel)"]


def test_a_ring_on_the_edge_is_whole_and_has_no_note():
    ax = drawn(lambda ax: ring(ax, 1, 0), **UNIT)
    assert ax.get_legend_handles_labels() == ([], [])
    assert not ax.lines[0].get_clip_on()


@pytest.mark.parametrize(
    "draw",
    [
        lambda ax, c: ax.plot([0, 1], color=c, label="a"),
        lambda ax, c: ax.plot([0, 1], "o", markerfacecolor=c, label="a"),
        lambda ax, c: ax.bar([0.5], [1], color=c, label="a"),
        lambda ax, c: ax.scatter([0.5], [1], color=c, label="a"),
        lambda ax, c: ax.fill_between([0, 1], 0, 1, color=c, label="a"),
        lambda ax, c: ax.errorbar([0.5], [0.5], 0.1, ecolor=c, label="a"),
        lambda ax, c: ax.axvspan(0, 1, color=c, label="a"),
    ],
)
def test_a_legend_swatch_has_its_own_state_s_colour(draw):
    first, second = layers(draw, ["#112233", "#445566"], **UNIT)
    assert "#112233" in first.legend[0]
    assert "#445566" in second.legend[0]
    assert "#112233" not in second.legend[0]


def test_legend_entries_differ_as_their_lines_do():
    def draw(ax, _):
        for mark in (measured, proved, reference):
            mark(ax, [0, 1], [0, 1], "same", colour="ours")

    (state,) = layers(draw, [0], **UNIT)
    assert len({str(re.findall(r"stroke-dasharray: [^;]*", entry)) for entry in state.legend}) == 3


@pytest.mark.parametrize("settings", [UNIT, {"yscale": "log"}])
def test_a_change_to_the_frame_shows_in_its_own_state_alone(settings):
    def draw(ax, change):
        ax.plot([0, 1], [0.5, 2])
        change(ax)

    changes = [
        lambda ax: ax.set_facecolor("#123456"),
        lambda ax: ax.grid(False),
        lambda ax: ax.spines["top"].set_visible(True),
        lambda ax: ax.tick_params(labelrotation=45),
        lambda ax: ax.set_title("title", color="red"),
        lambda ax: ax.set_xticks([0.25]),
        lambda ax: ax.set_ylim(0.1, 7),
        lambda ax: ax.invert_xaxis(),
    ]
    with book_style():
        canvas = Canvas(Panel(draw, **settings), "name")
        plain = canvas.render(id)
        for change in changes:
            assert canvas.render(change)[0] != plain[0]
            assert canvas.render(id) == plain


def test_a_contour_keeps_its_labels():
    def draw(ax, labelled):
        contours = ax.contour([0, 1], [0, 1], [[0, 1], [1, 2]], levels=[1])
        if labelled:
            ax.clabel(contours)

    in_turn = layers(draw, [True, False, True], **UNIT)
    assert in_turn[0] == in_turn[2]
    assert ["<use" in "".join(state.data) for state in in_turn] == [True, False, True]


@pytest.mark.parametrize(
    ("draw", "name"),
    [
        (lambda ax: ax.figure.suptitle("a"), "suptitle"),
        (lambda ax: ax.figure.text(0, 0, "a"), "text on the figure"),
        (lambda ax: ax.figure.set_facecolor("red"), "figure's set_facecolor"),
        (lambda ax: ax.figure.figimage(np.eye(2)), "artists on the figure"),
    ],
)
def test_what_would_vanish_is_refused_by_name(draw, name):
    with pytest.raises(ValueError, match=name):
        Still(Panel(draw), "A figure.")
