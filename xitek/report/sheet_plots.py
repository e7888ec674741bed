"""Plots that explain one exploration: its gain, its decisions, its seasons and its learning."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import rules
from xitek.estimate import Estimate
from xitek.language import Language
from xitek.learning import Learned
from xitek.process import Floats
from xitek.report.descriptions import capitalised, described_quantity
from xitek.report.diagnostics import Response, SeasonTrace
from xitek.report.plotting import BLUE, GREEN, GREY, ORANGE, SKY, VERMILION, panels
from xitek.report.style import looks
from xitek.scoring.playing import Played
from xitek.wheat.calendar import day_month, season_day

_MONTH_TICKS = [season_day(f"01/{month}") for month in (10, 12, 2, 4, 6, 8)]


def bars(gains: Mapping[str, Estimate], label: str, say: Language) -> Figure:
    figure, (plot,) = panels(1, 1, 0.7 + 0.3 * len(gains))
    means = [gain.mean for gain in gains.values()]
    drawn = plot.barh(
        list(gains),
        means,
        xerr=[gain.margin for gain in gains.values()],
        color=[BLUE if mean >= 0 else VERMILION for mean in means],
    )
    plot.bar_label(drawn, [say.number(mean, 1, signed=True) for mean in means], padding=4)
    plot.axvline(0, color="black", linewidth=0.8)
    plot.invert_yaxis()
    plot.margins(x=0.12)
    plot.set_xlabel(label)
    return figure


def response_curves(responses: Sequence[Response], say: Language) -> Figure:
    figure, plots = panels(len(responses), 3, 2.1)
    for plot, response in zip(plots, responses, strict=True):
        decision = response.decision
        points = dict(zip(response.changes, response.gains, strict=True))
        is_choice = decision.kind is rules.Kind.CHOICE
        points = dict(sorted((points if is_choice else {0.0: Estimate(0, 0), **points}).items()))
        means = [gain.mean for gain in points.values()]
        margins = [gain.margin for gain in points.values()]
        plot.errorbar(
            list(points), means, margins, fmt="o" if is_choice else "o-", color=BLUE, ms=3
        )
        plot.axhline(0, color=GREY, linewidth=0.6)
        plot.set_title(decision.name)
        plot.set_ylabel(say("axis.gain"))
        if is_choice:
            plot.set_xticks(list(points), decision.labels, rotation=25, ha="right")
        else:
            unit = say("unit.days") if decision.kind is rules.Kind.DATE else decision.unit
            plot.set_xlabel(say("axis.shift", unit=unit))
    return figure


def seasons_day_by_day(traces: Mapping[str, SeasonTrace], say: Language) -> Figure:
    figure, plots = panels(3 * len(traces), len(traces), 1.9)
    for column, (title, trace) in enumerate(traces.items()):
        crop, nitrogen, water = rows = plots[column :: len(traces)]
        daily, days = trace.daily, np.arange(len(trace.daily["rain_mm"]))
        figures = {
            "score": say.number(trace.score_eur_ha),
            "grain": say.number(trace.yield_q_ha),
            "protein": say.number(trace.protein_pct, 1),
            "harvest": day_month(trace.harvest_day),
        }
        crop.set_title(say(title, **figures))
        crop.plot(daily["biomass_g_m2"] / 100, color=GREEN, label=say("daily.biomass"))
        crop.plot(daily["grain_g_m2"] / 100, "--", color=ORANGE, label=say("daily.grain"))
        nitrogen.plot(daily["crop_n_kg_ha"], color=GREEN, label=say("daily.crop_n"))
        nitrogen.plot(daily["soil_mineral_n_kg_ha"], "--", color=GREY, label=say("daily.soil_n"))
        spread = daily["fertiliser_kg_ha"] > 0
        doses = daily["fertiliser_kg_ha"][spread]
        nitrogen.vlines(days[spread], 0, doses, VERMILION, linewidth=3, label=say("daily.doses"))
        water.plot(daily["available_water_mm"], color=BLUE, label=say("daily.soil_water"))
        water.fill_between(days, daily["rain_mm"], step="mid", color=SKY, label=say("daily.rain"))
        for row, (plot, unit) in enumerate(
            zip(rows, ("unit.dry_t_ha", "unit.n", "unit.mm"), strict=True)
        ):
            plot.set_xticks(_MONTH_TICKS, map(day_month, _MONTH_TICKS))
            plot.set_xlim(15, len(days))
            plot.set_ylabel(say(unit))
            if column:
                plot.sharey(plots[row * len(traces)])
                plot.autoscale(axis="y")
            else:
                plot.legend(loc="upper right" if plot is water else "upper left")
        water.set_xlabel(say("unit.day_month"))
    return figure


def learning_curves(learned: Mapping[str, Learned], fixed_eur_ha: float, say: Language) -> Figure:
    figure, (plot,) = panels(1, 1, 2.9)
    for name, look in looks(list(learned)).items():
        episodes, _, means = np.array(learned[name].curve).T
        plot.plot(episodes / 1000, means - fixed_eur_ha, marker="o", ms=3, label=name, **look)
    plot.axhline(0, color=GREY, linestyle=":", label="fixed")
    plot.set(xlabel=say("axis.episodes"), ylabel=say("axis.gain_vs_fixed"), xlim=(0, None))
    figure.legend(loc="outside right center")
    return figure


def distributions(played: Mapping[str, Played], say: Language) -> Figure:
    figure, (margins, gains) = panels(2, 2, 2.9)
    names = [name for name in ("rules", "practice", "fixed", "current_rules") if name in played]
    for name, look in looks(names).items():
        _plot_share(margins, played[name].outcomes["margin_eur_ha"], name, look)
        if name != "rules":
            gain = played["rules"].score_eur_ha - played[name].score_eur_ha
            _plot_share(gains, gain, say("legend.over", name=name), look)
    gains.axvline(0, color="black", linewidth=0.6)
    for plot, label in ((margins, "axis.margin"), (gains, "axis.season_gain")):
        plot.set(xlabel=say(label), ylabel=say("axis.share_below"), ylim=(0, 100))
        plot.grid(alpha=0.3)
        plot.legend()
    return figure


def _plot_share(plot: Axes, euros: Floats, label: str, look: Mapping[str, Any]) -> None:
    shares = np.linspace(0.005, 0.995, 199)
    plot.plot(np.quantile(euros, shares), 100 * shares, label=label, **look)


def alternatives_map(played: Mapping[str, Played], say: Language) -> Figure:
    figure, plots = panels(2, 2, 3.4)
    markers = {
        "rules": ("*", BLUE, 160),
        "front": ("o", GREEN, 40),
        "different": ("D", VERMILION, 30),
    }
    markers |= {
        "practice": ("s", ORANGE, 50),
        "fixed": ("x", GREY, 40),
        "current_rules": ("^", "k", 40),
    }
    for plot, column in zip(plots, ("nitrogen_kg_ha", "leached_n_kg_ha"), strict=True):
        labelled = set()
        for name, own in played.items():
            kind, _, number = name.partition("-")
            marker, colour, size = markers[kind]
            place = own.outcomes[column].mean(), own.outcomes["margin_eur_ha"].mean()
            label = None if kind in labelled or plot is not plots[0] else say(f"legend.{kind}")
            plot.scatter(*place, marker=marker, color=colour, s=size, label=label)
            plot.annotate(number, place, xytext=(5, 3), textcoords="offset points")
            labelled.add(kind)
        plot.set(
            xlabel=capitalised(described_quantity(column, say)), ylabel=say("column.margin_eur_ha")
        )
        plot.margins(0.1)
        plot.locator_params(nbins=6)
        plot.grid(alpha=0.3)
    figure.legend(loc="outside lower center", ncols=6)
    return figure
