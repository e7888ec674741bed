"""Observed against simulated, one panel a variable."""

import itertools
import math

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from xitek.language import Language
from xitek.report.plotting import BLUE, GREEN, GREY, ORANGE, PURPLE, SKY, VERMILION, plot_style
from xitek.trials.variables import MEASURES, STAGES

COLUMNS = 3
MAX_LEGEND_ENTRIES = 18
COLOURS = (BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY)
MARKERS = "os^Dv<>"


@plot_style()
def observed_against_simulated(pairs: pd.DataFrame, say: Language) -> Figure:
    panels = {
        f"{say(measure.label)} ({measure.unit})": pairs[pairs["variable"] == name]
        for name, measure in MEASURES.items()
    } | {say("Stages (days from 1 September)"): pairs[pairs["variable"].isin(STAGES)]}
    panels = {title: rows for title, rows in panels.items() if len(rows)}
    styles = zip(itertools.cycle(COLOURS), itertools.cycle(MARKERS))
    looks = dict(zip(sorted(pairs["source"].unique()), styles, strict=False))

    columns = min(len(panels), COLUMNS)
    lines = math.ceil(len(panels) / columns)
    figure = Figure(figsize=(3.4 * columns + 0.4, 3.5 * lines + 0.4), layout="constrained")
    for place, (title, rows) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(lines, columns, place)
        _draw(axes, rows, looks)
        error = rows["simulated"] - rows["observed"]
        rmse = (error**2).mean() ** 0.5
        digits = 0 if rmse >= 20 else 2
        rmse, bias = say.number(rmse, digits), say.number(error.mean(), digits, signed=True)
        errors = say("RMSE {rmse}, bias {bias}, n = {count}", rmse=rmse, bias=bias, count=len(rows))
        axes.set(title=f"{title}\n{errors}", xlabel=say("Observed"), ylabel=say("Simulated"))
    if len(looks) <= MAX_LEGEND_ENTRIES:
        keys = [Line2D([], [], color=c, marker=m, linestyle="") for c, m in looks.values()]
        names = [source[:30] for source in looks]
        figure.legend(keys, names, loc="outside lower center", ncols=2 * columns)
    return figure


def _draw(axes: Axes, rows: pd.DataFrame, looks: dict[str, tuple[str, str]]) -> None:
    for source, own in rows.groupby("source"):
        colour, marker = looks[str(source)]
        axes.scatter(own["observed"], own["simulated"], 16, color=colour, marker=marker, alpha=0.7)
    ends = (*axes.get_xlim(), *axes.get_ylim())
    span = (min(ends), max(ends))
    axes.plot(span, span, color=GREY, linewidth=0.8, zorder=0)
    axes.set(xlim=span, ylim=span, aspect="equal")
    axes.locator_params(nbins=5)
