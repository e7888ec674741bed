"""The table of how the best strategy changes from one climate scenario to another."""

from collections.abc import Iterator, Sequence

import rules
from xitek.analyses.adaptation import Adapted
from xitek.analyses.behaviour import Behaviour
from xitek.language import Language
from xitek.language.labels import shown_name
from xitek.report.descriptions import capitalised, described_quantity
from xitek.report.tables import Table
from xitek.wheat import WheatProcess
from xitek.wheat.calendar import day_month


def adaptation_table(
    adapted: Sequence[Adapted], process: WheatProcess, say: Language
) -> Table | None:
    """A column for each scenario. Decisions that are the same under all share the caption."""
    if not adapted:
        return None
    rows, unchanged = {}, []
    for stage in (stage for stage in process.declared if not stage.visits):
        for decision in stage.decisions:
            name = decision.variable.name
            cells = [_mean_decision(decision.variable, each.behaviour, say) for each in adapted]
            if len(set(cells)) > 1:
                rows[f"{name} – {say(decision.label)}"] = cells
            elif name in adapted[0].behaviour.means or name in adapted[0].behaviour.labels:
                unchanged.append(f"{name} = {cells[0]}")
    rows |= dict(_results(adapted, process, say))
    titles = [say("On average"), *(shown_name(each.scenario, say) for each in adapted)]
    return Table(
        say("The same under every scenario: {decisions}.", decisions=say("; ").join(unchanged))
        * bool(unchanged),
        [dict(zip(titles, (label, *cells), strict=True)) for label, cells in rows.items()],
    )


def _mean_decision(variable: rules.Variable, behaviour: Behaviour, say: Language) -> str:
    if variable.name not in behaviour.means:
        return behaviour.labels.get(variable.name, "–")
    mean = behaviour.means[variable.name]
    if variable.anchor:
        return variable.anchor + f" {say.number(mean, signed=True)}" * bool(round(mean))
    if variable.kind is rules.Kind.DATE:
        return day_month(round(mean))
    return say.number(mean, 2 if variable.step < 1 else 0)


def _results(
    adapted: Sequence[Adapted], process: WheatProcess, say: Language
) -> Iterator[tuple[str, list[str]]]:
    for name, outcome in process.problem.reported_outcomes.items():
        if outcome.headline or outcome.trait:
            decimals = 1 if outcome.decimals is None else outcome.decimals
            cells = [say.number(each.behaviour.means[name], decimals) for each in adapted]
            yield capitalised(described_quantity(name, say)), cells
    yield say("Mean margin (€/ha)"), [say.number(each.margin_eur_ha) for each in adapted]
    yield (
        say("Gain over the common rules (€/ha)"),
        [say.gain(a.gain) for a in adapted],
    )
    if process.problem.goal.limits:
        yield say("Meets the limits"), [say("yes" if a.meets_limits else "no") for a in adapted]
