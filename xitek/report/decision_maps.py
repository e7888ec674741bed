"""Each decision over its two main observations, with the printed rules drawn on top."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke

import rules
from xitek.extraction.rule_policy import RulePolicy
from xitek.language import Language
from xitek.process import Episodes, Floats, Policy, Values, begin, is_due, joined, rollout
from xitek.report.plotting import panels
from xitek.report.style import label_axis
from xitek.wheat import WheatProcess
from xitek.wheat.stages import Decision

GRID_POINTS = 120
ALIKE = 0.6
_HALO = [withStroke(linewidth=2.5, foreground="white")]


def decision_maps(
    process: WheatProcess, sheet: rules.RuleSheet, learned: Policy, seasons: Episodes, say: Language
) -> Figure | None:
    """Dots are seasons met by the rules, coloured by what the learned policy would do there.

    A decision gets a map only if the rules vary it. A date counts only where its pass is made.
    """
    maps = []
    for stage, (known, decided) in enumerate(_cases(process, sheet, learned, seasons)):
        if not (count := len(next(iter(decided.values()), ()))):
            continue
        ruled = rules.decide(sheet, stage, known, count)
        for decision in process.declared[stage].decisions:
            variable = decision.variable
            counts = ruled[variable.dates] > 0 if variable.dates else np.ones(count, np.bool_)
            own = np.clip(ruled[variable.name], variable.low, variable.high)[counts]
            if len(np.unique(own)) < 2:
                continue
            cases = {name: values[counts] for name, values in known.items()}
            wished = _held_back(decision, decided[variable.name][counts], cases)
            if axes := _main_observations(sheet, stage, cases, own):
                maps.append((stage, decision, axes, cases, wished))
    if not maps:
        return None
    figure, plots = panels(len(maps), 2, 2.9)
    for plot, (stage, decision, axes, known, wished) in zip(plots, maps, strict=True):
        _draw_seasons(plot, decision.variable, axes, known, wished, say)
        _draw_rules(plot, sheet, stage, decision, axes, known)
        plot.set_title(f"{sheet.vocabulary.stages[stage].name} – {decision.variable.name}")
    return figure


def _cases(
    process: WheatProcess, sheet: rules.RuleSheet, learned: Policy, seasons: Episodes
) -> Iterator[tuple[Values, Values]]:
    """For each stage, over the visits that are due: what is known, and what `learned` decides."""
    vocabulary, policy = sheet.vocabulary, RulePolicy(sheet)
    positions = [begin(process, seasons)]
    for until in range(1, len(process.stages)):
        positions.append(rollout(process, policy, positions[-1], until))
    for stage in range(len(vocabulary.stages)):
        known, decided = [], []
        for visit in (positions[index] for index in vocabulary.visits(stage)):
            due = is_due(visit.known, visit.count)
            decisions = learned.decide(visit.stage, visit.known, visit.count)
            known.append({v.name: visit.known[v.name][due] for v in vocabulary.known_at(stage)})
            decided.append({name: values[due] for name, values in decisions.items()})
        step = max(len(known) // 2, 1)  # keeps the dots of a repeated stage as few as the others'
        yield _thinned(joined(known), step), _thinned(joined(decided), step)


def _thinned(values: Values, step: int) -> Values:
    return {name: each[::step] for name, each in values.items()}


def _held_back(decision: Decision, values: Floats, known: Values) -> Floats:
    return np.maximum(values, known[decision.not_before]) if decision.not_before else values


def _main_observations(
    sheet: rules.RuleSheet, stage: int, known: Values, decided: Floats
) -> list[rules.Variable]:
    """Those that the rules use, then those that the decision follows most closely.

    Labels have no order to draw, so rules that test nothing else get no map.
    """
    used = {name for rule in sheet.stages[stage] for name in rule.variables}
    if used and all(sheet.vocabulary[name].kind is rules.Kind.CHOICE for name in used):
        return []

    def interest(variable: rules.Variable) -> tuple[bool, float]:
        return variable.name in used, _likeness(known[variable.name], decided)

    candidates = [
        variable
        for variable in sheet.vocabulary.known_at(stage)
        if variable.kind is not rules.Kind.CHOICE
        and (variable.name in used or not sheet.vocabulary.is_decision(variable))
        and len(np.unique(known[variable.name][np.isfinite(known[variable.name])])) > 2
    ]
    ranked = sorted(candidates, key=interest, reverse=True)
    # An observation that repeats the first would put every dot on one line.
    others = (
        variable
        for variable in ranked[1:]
        if variable.name in used or _likeness(known[variable.name], known[ranked[0].name]) < ALIKE
    )
    return [*ranked[:1], *islice(others, 1)]


def _likeness(values: Floats, others: Floats) -> float:
    """The size of their correlation where both are known, and 0 if one does not vary."""
    finite = np.isfinite(values) & np.isfinite(others)
    if min(len(np.unique(each[finite])) for each in (values, others)) < 2:
        return 0.0
    return abs(float(np.corrcoef(values[finite], others[finite])[0, 1]))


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
    declared: Decision,
    axes: list[rules.Variable],
    known: Values,
) -> None:
    """What the rules decide, with every variable off the map at its median.

    Most visits of a repeated stage make no pass, so its medians are those of the visits that do.
    """
    decision = declared.variable
    if decision.resource and sheet.vocabulary.stages[stage].clock:
        count = len(known[axes[0].name])
        passes = rules.decide(sheet, stage, known, count)[decision.name] > 0
        known = {name: values[passes] for name, values in known.items()}
    limits = [plot.get_xlim(), plot.get_ylim()][: len(axes)]
    mesh = np.meshgrid(*(np.linspace(low, high, GRID_POINTS) for low, high in limits))
    count = mesh[0].size
    cases = {n: np.full(count, np.quantile(v, 0.5, method="lower")) for n, v in known.items()}
    cases |= {axis.name: values.ravel() for axis, values in zip(axes, mesh, strict=True)}
    decided = _held_back(declared, rules.decide(sheet, stage, cases, count)[decision.name], cases)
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
