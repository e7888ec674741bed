"""Plots of a scored grid: strategies side by side, across scenarios and over real years."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from xitek.language import Language
from xitek.language.labels import shown_name
from xitek.report.descriptions import described_cell
from xitek.report.plotting import BLUE, VERMILION, panels
from xitek.report.style import looks
from xitek.scoring.cells import Scored
from xitek.scoring.statistics import PERCENTILES

MOST_SITES_PLOTTED = 12


def margin_distributions(scored: Scored, say: Language) -> Figure:
    figure, (plot,) = panels(1, 1, 3)
    for name, look in looks(list(scored.statistics)).items():
        margins = scored.statistics[name].margins_eur_ha[1:-1]
        plot.plot(margins, 100 * PERCENTILES[1:-1], label=shown_name(name, say), **look)
    plot.set(xlabel=say("Margin (€/ha)"), ylabel=say("Seasons below (%)"), ylim=(0, 100))
    plot.grid(alpha=0.3)
    figure.legend(loc="outside right center")
    return figure


def across_scenarios(grid: Sequence[Scored], names: Sequence[str], say: Language) -> Figure | None:
    """For each climate and soil, from today to the warmest scenario."""

    def site(scored: Scored) -> str:
        return "{climate}, {soil}".format(**described_cell(scored.cell.labels, say))

    def warming_c(scored: Scored) -> float:
        problem = scored.cell.problem
        (scenario,) = problem.scenarios
        return -np.inf if scenario is None else scenario.warming_c(problem.climate)

    def tick(scored: Scored) -> str:
        name, change_c = shown_name(scored.cell.labels["scenario"], say), warming_c(scored)
        return f"{name}\n{say.number(change_c, 1, True)} °C" if change_c > -np.inf else name

    generated = [scored for scored in grid if scored.cell.replay is None]
    sites = [(key, sorted(cells, key=warming_c)) for key, cells in groupby(generated, site)]
    if len(sites) == len(generated):
        return None
    figure, plots = panels(3 * len(sites[:MOST_SITES_PLOTTED]), 3, 2.8)
    for rank, (title, cells) in enumerate(sites[:MOST_SITES_PLOTTED]):
        mean, worst, regret = plots[3 * rank : 3 * rank + 3]
        for name, look in looks(names).items():
            rows = [cell.statistics[name].row for cell in cells]
            look |= {"marker": "o", "ms": 3}
            label = None if rank else shown_name(name, say)
            mean.plot([row["score_eur_ha"] for row in rows], label=label, **look)
            worst.plot([row["score_worst_decile_eur_ha"] for row in rows], **look)
            regret.plot([row["regret_eur_ha"] for row in rows], **look)
        titles = say("Mean score (€/ha)"), say("Worst tenth of years (€/ha)")
        for plot, label in zip((mean, worst, regret), (*titles, say("Regret (€/ha)")), strict=True):
            plot.set_xticks(range(len(cells)), map(tick, cells), fontsize=7)
            plot.tick_params(axis="x", labelrotation=90 if len(cells) > 4 else 0)
            plot.set_ylabel(label)
            plot.grid(alpha=0.3)
        worst.set_title(title)
    figure.legend(loc="outside lower center", ncols=min(len(names), 5))
    return figure


def real_years(seasons: pd.DataFrame, say: Language) -> Figure:
    figure, (margins, gains) = panels(2, 1, 2.2)
    margin = seasons.pivot(index="season", columns="strategy", values="margin_eur_ha")
    margin = margin.reindex(range(margin.index.min(), margin.index.max() + 1))
    for name, look in looks(["rules", "practice", "fixed"]).items():
        margins.plot(margin[name], marker="o", ms=3, label=shown_name(name, say), **look)
    score = seasons.pivot(index="season", columns="strategy", values="score_eur_ha")
    gain = score["rules"] - score["practice"]
    gains.bar(gain.index, gain, color=np.where(gain >= 0, BLUE, VERMILION))
    gains.axhline(0, color="black", linewidth=0.6)
    gains.sharex(margins)
    gains.xaxis.set_major_locator(MaxNLocator(integer=True))
    margins.set_ylabel(say("Margin (€/ha)"))
    gains.set(xlabel=say("Harvest year"), ylabel=say("Rules − practice (€/ha)"))
    figure.legend(loc="outside upper center", ncols=3)
    return figure
