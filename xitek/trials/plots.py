"""Observed against simulated, one panel a variable."""

import itertools
import math

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from xitek.report.plotting import BLUE, GREEN, GREY, ORANGE, PURPLE, SKY, VERMILION, plot_style
from xitek.trials.variables import MEASURES, STAGES

COLUMNS = 3
MAX_LEGEND_ENTRIES = 18
COLOURS = (BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY)
MARKERS = "os^Dv<>"
STAGE_TITLE = "Stages (days from 1 September)"


@plot_style()
def observed_against_simulated(pairs: pd.DataFrame) -> Figure:
    panels = {
        f"{measure.label} ({measure.unit})": pairs[pairs["variable"] == name]
        for name, measure in MEASURES.items()
    } | {STAGE_TITLE: pairs[pairs["variable"].isin(STAGES)]}
    panels = {title: rows for title, rows in panels.items() if len(rows)}
    styles = zip(itertools.cycle(COLOURS), itertools.cycle(MARKERS))
    looks = dict(zip(sorted(pairs["source"].unique()), styles, strict=False))

    columns = min(len(panels), COLUMNS)
    lines = math.ceil(len(panels) / columns)
    figure = Figure(figsize=(3.4 * columns + 0.4, 3.5 * lines + 0.4), layout="constrained")
    for place, (title, rows) in enumerate(panels.items(), start=1):
        _draw(figure.add_subplot(lines, columns, place), title, rows, looks)
    if len(looks) <= MAX_LEGEND_ENTRIES:
        keys = [Line2D([], [], color=c, marker=m, linestyle="") for c, m in looks.values()]
        names = [source[:30] for source in looks]
        figure.legend(keys, names, loc="outside lower center", ncols=2 * columns)
    return figure


def _draw(axes: Axes, title: str, rows: pd.DataFrame, looks: dict[str, tuple[str, str]]) -> None:
    for source, own in rows.groupby("source"):
        colour, marker = looks[str(source)]
        axes.scatter(own["observed"], own["simulated"], 16, color=colour, marker=marker, alpha=0.7)
    ends = (*axes.get_xlim(), *axes.get_ylim())
    span = (min(ends), max(ends))
    axes.plot(span, span, color=GREY, linewidth=0.8, zorder=0)
    error = rows["simulated"] - rows["observed"]
    rmse = (error**2).mean() ** 0.5
    digits = 0 if rmse >= 20 else 2
    axes.set(xlim=span, ylim=span, xlabel="Observed", ylabel="Simulated", aspect="equal")
    axes.set_title(
        f"{title}\nRMSE {rmse:.{digits}f}, bias {error.mean():+.{digits}f}, n = {len(rows)}"
    )
    axes.locator_params(nbins=5)
