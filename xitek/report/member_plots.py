"""The members of an ensemble, one to a line."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from xitek.language import Language
from xitek.language.labels import shown_name
from xitek.process import Floats
from xitek.report.climate_change import BAD_YEARS, YIELD
from xitek.report.plotting import panels
from xitek.report.style import looks
from xitek.scoring.futures import Future
from xitek.scoring.statistics import WORST_DECILE

LINE_HEIGHT_IN, FRAME_HEIGHT_IN = 0.19, 1.2


def member_by_member(
    futures: Sequence[Future], names: Sequence[str], say: Language
) -> Figure | None:
    """For each ensemble of a place: the first strategy's yield and bad years, and every gain."""
    ensembles = [future for future in futures if future.is_ensemble]
    if not ensembles:
        return None
    height_in = FRAME_HEIGHT_IN + LINE_HEIGHT_IN * max(len(each.members) for each in ensembles)
    figure, plots = panels(3 * len(ensembles), 3, height_in)
    for row, future in enumerate(ensembles):
        _draw_ensemble(plots[3 * row : 3 * row + 3], future, names, say)
    colours = looks(names)
    for name in names:
        plots[0].plot([], "o", color=colours[name]["color"], label=shown_name(name, say))
    if any(each.changes_co2 for each in ensembles):
        plots[0].plot([], "ko", mfc="white", label=say("Without the effect of CO₂"))
    plots[0].plot([], "k--", linewidth=1, label=say("Today"))
    figure.legend(loc="outside lower center", ncols=min(len(names) + 2, 5))
    return figure


def _draw_ensemble(
    plots: Sequence[Axes], future: Future, names: Sequence[str], say: Language
) -> None:
    (grain, bad, gain), best, colours = plots, names[0], looks(names)
    order = np.argsort(future.values(best, YIELD), kind="stable")
    lines = np.arange(len(order))

    def dots(plot: Axes, name: str, values: Floats, held: Floats, today: float) -> None:
        colour = colours[name]["color"]
        if future.changes_co2:
            plot.hlines(lines, held[order], values[order], color=colour, alpha=0.3, linewidth=1)
            plot.plot(held[order], lines, "o", color=colour, mfc="white", ms=4)
        plot.plot(values[order], lines, "o", color=colour, ms=4)
        plot.axvline(today, color=colour, linestyle="--", linewidth=1)

    yields, shares = (
        [future.values(best, column, with_co2) for with_co2 in (True, False)]
        for column in (YIELD, BAD_YEARS)
    )
    dots(grain, best, yields[0], yields[1], future.todays(best, YIELD))
    dots(bad, best, 100 * shares[0], 100 * shares[1], 100 * WORST_DECILE)
    for name in names:
        raised, held = (future.gains(name, "practice", with_co2) for with_co2 in (True, False))
        dots(gain, name, raised, held, future.todays_gain(name, "practice"))
    gain.axvline(0, color="black", linewidth=0.8)
    titles = say("Yield (q/ha)"), say("Bad years (%)"), say("Gain over practice (€/ha)")
    for plot, title in zip(plots, titles, strict=True):
        plot.set(xlabel=title, ylim=(-0.7, len(order) - 0.3), yticks=[])
        plot.grid(axis="x", alpha=0.3)
    warming_c, members = future.values(best, "warming_c"), future.members
    ticks = [f"{members[rank]}  {say.number(warming_c[rank], 1, True)} °C" for rank in order]
    grain.set_yticks(lines, ticks, fontsize=7)
    bad.set_xlim(left=0)
    bad.set_title(shown_name(future.name, say))
