"""An assessment in a notebook: its table, its account and the interval through time."""

from html import escape

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from mixnets.explore import COLOURS, Panel, Still, measured, proved, trivial


def to_html(table: str, account: str, rival: str, running: pd.DataFrame, covered: str) -> str:
    """Every name passes through `escape`, and the classes keep MathJax from reading a $ in one."""
    steps = np.unique(np.linspace(1, len(running), 300).astype(np.int64))
    lead, lower, upper = running.iloc[steps - 1].to_numpy().T

    def draw(ax: Axes) -> None:
        ax.fill_between(steps, lower, upper, color=COLOURS["ours"], alpha=0.15, linewidth=0)
        proved(ax, steps, lower, "interval")
        proved(ax, steps, upper)
        measured(ax, steps, lead, "lead so far")
        trivial(ax, 0, "a tie")
        low, high = min(lower[-1], 0), max(upper[-1], 0)
        ax.set_ylim(low - 0.6 * (high - low), high + 0.6 * (high - low))

    panel = Panel(draw, xlabel="steps forecast", ylabel="rival's loss − forecast's", inline=True)
    caption = f"The lead over {rival}. The interval is for {covered}, and holds at all times."
    plot = Still(panel, caption)
    words = "".join(f"<p>{escape(text)}</p>" for text in account.split("\n\n"))
    body = f'<div style="margin-bottom: 1em">{table}</div>' + words.replace("\n- ", "<br>• ")
    return f'<div class="assessment mathjax_ignore tex2jax_ignore">{body}{plot.to_html()}</div>'
