"""Each decision over its two main observations, with the printed rules drawn on top."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke

import rules
from xitek.language import Language
from xitek.process import Floats, Policy, Values
from xitek.report.plotting import panels
from xitek.report.style import label_axis

SHOWN_SEASONS = 2500
GRID_POINTS = 120
_HALO = [withStroke(linewidth=2.5, foreground="white")]


def decision_maps(
    sheet: rules.RuleSheet, learned: Policy, seen: Values, say: Language
) -> Figure | None:
    """Dots are seasons met by the rules, coloured by what the learned policy would do there."""
    known = {name: values[:SHOWN_SEASONS] for name, values in seen.items()}
    count = len(known["variete"])
    maps = []
    for stage, words in enumerate(sheet.vocabulary.stages):
        wished = _after_date_libre(learned.decide(stage, known, count), known)
        for decision in words.decisions:
            varies = np.ptp(wished[decision.name]) or np.ptp(known[decision.name])
            if varies and (axes := _main_observations(sheet, stage, known, wished[decision.name])):
                maps.append((stage, decision, axes, wished[decision.name]))
    if not maps:
        return None
    figure, plots = panels(len(maps), 2, 2.9)
    for plot, (stage, decision, axes, values) in zip(plots, maps, strict=True):
        _draw_seasons(plot, decision, axes, known, values, say)
        _draw_rules(plot, sheet, stage, decision, axes, known)
        plot.set_title(f"{sheet.vocabulary.stages[stage].name} – {decision.name}")
    return figure


def _after_date_libre(decisions: Values, known: Values) -> Values:
    if "date_semis" not in decisions:
        return decisions
    return {**decisions, "date_semis": np.maximum(decisions["date_semis"], known["date_libre"])}


def _main_observations(
    sheet: rules.RuleSheet, stage: int, known: Values, decided: Floats
) -> list[rules.Variable]:
    """Those that the rules use, then those that the decision follows most closely."""
    used = {name for rule in sheet.stages[stage] for name in rule.variables}

    def interest(variable: rules.Variable) -> tuple[bool, float]:
        finite = np.isfinite(known[variable.name])
        values, decisions = known[variable.name][finite], decided[finite]
        if np.ptp(decisions) == 0:
            return variable.name in used, 0.0
        return variable.name in used, abs(float(np.corrcoef(values, decisions)[0, 1]))

    candidates = [
        variable
        for variable in sheet.vocabulary.known_at(stage)
        if not sheet.vocabulary.is_decision(variable)
        and len(np.unique(known[variable.name][np.isfinite(known[variable.name])])) > 2
    ]
    return sorted(candidates, key=interest, reverse=True)[:2]


def _draw_seasons(
    plot: Axes,
    decision: rules.Variable,
    axes: list[rules.Variable],
    known: Values,
    decided: Floats,
    say: Language,
) -> None:
    x = known[axes[0].name]
    label_axis(plot.xaxis, axes[0], say)
    if len(axes) == 1:  # the decision itself is then the second axis
        plot.scatter(x, decided, s=14, color="#9ecae1", rasterized=True)
        label_axis(plot.yaxis, decision, say)
        return
    y = known[axes[1].name]
    dots = plot.scatter(
        x,
        y,
        c=decided,
        s=7,
        cmap="viridis",
        alpha=0.75,
        linewidths=0,
        vmin=decision.low,
        vmax=decision.high,
        rasterized=True,
    )
    plot.set_xlim(*np.quantile(x[np.isfinite(x)], [0.002, 0.998]))
    plot.set_ylim(*np.quantile(y[np.isfinite(y)], [0.002, 0.998]))
    label_axis(plot.yaxis, axes[1], say)
    label_axis(plot.figure.colorbar(dots, ax=plot).ax.yaxis, decision, say)


def _draw_rules(
    plot: Axes,
    sheet: rules.RuleSheet,
    stage: int,
    decision: rules.Variable,
    axes: list[rules.Variable],
    known: Values,
) -> None:
    """What the rules decide, with every variable off the map at its median."""
    limits = [plot.get_xlim(), plot.get_ylim()][: len(axes)]
    mesh = np.meshgrid(*(np.linspace(low, high, GRID_POINTS) for low, high in limits))
    count = mesh[0].size
    cases = {n: np.full(count, np.quantile(v, 0.5, method="lower")) for n, v in known.items()}
    cases |= {axis.name: values.ravel() for axis, values in zip(axes, mesh, strict=True)}
    decided = _after_date_libre(rules.decide(sheet, stage, cases, count), cases)[decision.name]
    decided = np.clip(decided, decision.low, decision.high)
    if len(axes) == 1:
        plot.plot(mesh[0], decided, color="black", drawstyle="steps-mid")
        return
    levels = np.unique(decided)
    levels = levels[:: -(-len(levels) // 7)]
    if len(levels) > 1:
        borders = (levels[:-1] + levels[1:]) / 2
        plot.contour(*mesh, decided.reshape(mesh[0].shape), borders, colors="black", linewidths=0.8)
    for level in levels:
        x, y = (values.ravel()[decided == level] for values in mesh)
        middle = np.argmin(
            ((x - x.mean()) / np.ptp(mesh[0])) ** 2 + ((y - y.mean()) / np.ptp(mesh[1])) ** 2
        )
        text = (
            f"+{level:g}"
            if decision.anchor
            else rules.Printer(sheet.vocabulary).value(decision, level)
        )
        plot.text(
            x[middle], y[middle], text, ha="center", va="center", weight="bold", path_effects=_HALO
        )
