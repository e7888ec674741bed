"""The plot of the fronts, with the alternatives and the baselines placed beside them."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from xitek.language import Language, Note
from xitek.report.descriptions import capitalised, described_quantity
from xitek.report.plotting import BLUE, GREEN, GREY, ORANGE, VERMILION, panels
from xitek.scoring.playing import Played

_MARKERS = {
    "rules": ("*", BLUE, 160, Note("the rules")),
    "front": ("o", GREEN, 40, Note("point of a front")),
    "different": ("D", VERMILION, 30, Note("another kind")),
    "practice": ("s", ORANGE, 50, Note("current practice")),
    "fixed": ("x", GREY, 40, Note("fixed plan")),
    "current_rules": ("^", "k", 40, Note("your rules")),
}


def fronts_figure(fronts: pd.DataFrame, played: Mapping[str, Played], say: Language) -> Figure:
    """A panel for each front that leads somewhere, with every strategy placed on it."""
    points = fronts.groupby("front", sort=False).size()
    quantities = list(points.index[points > 1] if points.max() > 1 else points.index)
    figure, plots = panels(len(quantities), 2 if len(quantities) == 4 else len(quantities), 3.4)
    legend: dict[str, Artist] = {}
    for plot, quantity in zip(plots, quantities, strict=True):
        front = fronts[fronts["front"] == quantity]
        (line,) = plot.plot(front[quantity], front["margin_eur_ha"], ".-", color=GREEN, zorder=1)
        legend[say("front")] = line
        for name, own in played.items():
            kind, _, number = name.partition("-")
            if kind not in _MARKERS:
                continue
            marker, colour, size, label = _MARKERS[kind]
            place = own.outcomes[quantity].mean(), own.outcomes["margin_eur_ha"].mean()
            legend[say(label)] = plot.scatter(*place, marker=marker, color=colour, s=size)
            plot.annotate(number, place, xytext=(5, 3), textcoords="offset points")
        plot.set_xlabel(capitalised(described_quantity(quantity, say)))
        plot.set_ylabel(say("Mean margin (€/ha)"))
        plot.margins(0.1)
        plot.locator_params(nbins=6)
        plot.grid(alpha=0.3)
    figure.legend(legend.values(), legend.keys(), loc="outside lower center", ncols=len(legend))
    return figure
