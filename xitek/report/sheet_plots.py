"""Plots that explain one exploration: its gain, its decisions, its seasons and its learning."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import rules
from crop_model import Input
from xitek.estimate import Estimate
from xitek.language import Language
from xitek.language.labels import shown_name
from xitek.learning import Learned
from xitek.process import Floats
from xitek.report.diagnostics import Response, SeasonTrace
from xitek.report.plotting import BLUE, GREEN, GREY, ORANGE, PURPLE, SKY, VERMILION, panels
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
        plot.set_ylabel(say("Gain (€/ha)"))
        if is_choice:
            plot.set_xticks(list(points), decision.labels, rotation=25, ha="right")
        else:
            unit = say("days") if decision.kind is rules.Kind.DATE else decision.unit
            plot.set_xlabel(say("Shift ({unit})", unit=unit))
    return figure


def seasons_day_by_day(traces: Mapping[str, SeasonTrace], say: Language) -> Figure:
    """A column for each season. Disease and lodging get a row where sprays are decided."""
    rows = [
        (_growth, say("Dry matter (t/ha)")),
        (_nitrogen, say("Nitrogen (kg/ha)")),
        (_water, say("Water (mm)")),
    ]
    if any(trace.is_sprayed for trace in traces.values()):
        rows.append((_health, "%"))
    figure, plots = panels(len(rows) * len(traces), len(traces), 1.9)
    for column, (title, trace) in enumerate(traces.items()):
        figures = {
            "score": say.number(trace.score_eur_ha),
            "grain": say.number(trace.yield_q_ha),
            "protein": say.number(trace.protein_pct, 1),
            "harvest": day_month(trace.harvest_day),
        }
        plots[column].set_title(say(title, **figures))
        for row, (draw, unit) in enumerate(rows):
            first, plot = plots[row * len(traces)], plots[row * len(traces) + column]
            draw(plot, trace, say)
            plot.set_xticks(_MONTH_TICKS, map(day_month, _MONTH_TICKS))
            plot.set(xlim=(15, len(trace.daily["rain_mm"])), ylabel=unit)
            if column:
                plot.sharey(first)
                plot.autoscale(axis="y")
        plots[column - len(traces)].set_xlabel(say("day/month"))
    for row, (draw, _) in enumerate(rows):
        named: dict[str, Any] = {}
        for plot in (own := plots[row * len(traces) : (row + 1) * len(traces)]):
            handles, labels = plot.get_legend_handles_labels()
            named |= dict(zip(labels, handles, strict=True))
        own[0].legend(named.values(), named, loc="best" if draw is _water else "upper left")
    return figure


def _growth(plot: Axes, trace: SeasonTrace, say: Language) -> None:
    plot.plot(trace.daily["biomass_g_m2"] / 100, color=GREEN, label=say("Biomass"))
    plot.plot(trace.daily["grain_g_m2"] / 100, "--", color=ORANGE, label=say("Grain"))


def _nitrogen(plot: Axes, trace: SeasonTrace, say: Language) -> None:
    daily = trace.daily
    plot.plot(daily["crop_n_kg_ha"], color=GREEN, label=say("In the crop"))
    plot.plot(daily["soil_mineral_n_kg_ha"], "--", color=GREY, label=say("Mineral, in the soil"))
    doses = {day: dose for day, dose in enumerate(daily["fertiliser_kg_ha"]) if dose > 0}
    _draw_passes(plot, doses, VERMILION, say("Doses"))


def _water(plot: Axes, trace: SeasonTrace, say: Language) -> None:
    rain_mm = trace.daily["rain_mm"]
    plot.plot(trace.daily["available_water_mm"], color=BLUE, label=say("Soil water"))
    plot.fill_between(range(len(rain_mm)), rain_mm, step="mid", color=SKY, label=say("Daily rain"))
    _draw_passes(plot, trace.passes[Input.WATER], VERMILION, say("Irrigation"))


def _health(plot: Axes, trace: SeasonTrace, say: Language) -> None:
    daily = trace.daily
    plot.plot(100 * daily["diseased_share"], color=ORANGE, label=say("Diseased upper leaves"))
    plot.plot(100 * daily["lodged_fraction"], "--", color=GREY, label=say("Lodged"))
    # The wider bar goes behind, since both may be sprayed on one day.
    for input, colour, width, label in (
        (Input.REGULATOR, PURPLE, 6, say("Regulator, % of a full dose")),
        (Input.FUNGICIDE, BLUE, 3, say("Fungicide, % of a full dose")),
    ):
        doses_pct = {day: 100 * dose for day, dose in trace.passes[input].items()}
        _draw_passes(plot, doses_pct, colour, label, width)


def _draw_passes(
    plot: Axes, amounts: Mapping[int, float], colour: str, label: str, width: float = 3
) -> None:
    if amounts:
        plot.vlines(list(amounts), 0, list(amounts.values()), colour, linewidth=width, label=label)


def learning_curves(learned: Mapping[str, Learned], fixed_eur_ha: float, say: Language) -> Figure:
    figure, (plot,) = panels(1, 1, 2.9)
    for name, look in looks(list(learned)).items():
        episodes, _, means = np.array(learned[name].curve).T
        plot.plot(
            episodes / 1000,
            means - fixed_eur_ha,
            **look,
            marker="o",
            ms=3,
            label=shown_name(name, say),
        )
    plot.axhline(0, color=GREY, linestyle=":", label=shown_name("fixed", say))
    plot.set(
        xlabel=say("Training seasons (thousands)"),
        ylabel=say("Gain over the fixed plan (€/ha)"),
        xlim=(0, None),
    )
    figure.legend(loc="outside right center")
    return figure


def distributions(played: Mapping[str, Played], say: Language) -> Figure:
    figure, (margins, gains) = panels(2, 2, 2.9)
    names = [name for name in ("rules", "practice", "fixed", "current_rules") if name in played]
    for name, look in looks(names).items():
        shown = shown_name(name, say)
        _plot_share(margins, played[name].outcomes["margin_eur_ha"], shown, look)
        if name != "rules":
            gain = played["rules"].score_eur_ha - played[name].score_eur_ha
            _plot_share(gains, gain, say("over {name}", name=shown), look)
    gains.axvline(0, color="black", linewidth=0.6)
    margins.set_xlabel(say("Margin (€/ha)"))
    gains.set_xlabel(say("Gain of the rules in a season (€/ha)"))
    for plot in margins, gains:
        plot.set(ylabel=say("Seasons below (%)"), ylim=(0, 100))
        plot.grid(alpha=0.3)
        plot.legend()
    return figure


def _plot_share(plot: Axes, euros: Floats, label: str, look: Mapping[str, Any]) -> None:
    shares = np.linspace(0.005, 0.995, 199)
    plot.plot(np.quantile(euros, shares), 100 * shares, label=label, **look)
