"""Today's decision for one field, from a rule file and what has been observed."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

import rules
from rules import Kind, Printer, Rule, RuleSheet, Variable, Vocabulary
from xitek.errors import InputError
from xitek.process import Floats, Values
from xitek.study import Study, study_for_rules
from xitek.wheat import WheatProcess
from xitek.wheat.bounds import bind
from xitek.wheat.management import Regulation

# A value this many times its usual range away from that range is a slip, such as another unit.
IMPLAUSIBLE_WIDTHS = 3
_FORMS = {Kind.NUMBER: "a number", Kind.DATE: "day/month", Kind.CHOICE: "a name"}


class MissingObservationsError(InputError):
    """The rules cannot decide yet. `needed` names what they may still ask for."""

    def __init__(self, message: str, needed: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.needed = needed


@dataclass(frozen=True)
class Advice:
    """`decisions` are numbers, "day/month" or labels, within the study's ranges and regulation.

    `rule` is the text of the rule that fired, and `rank` its place in the stage, from 1.
    """

    study: str
    stage: str
    decisions: dict[str, float | str]
    nearly_as_good: dict[str, tuple[float | str, ...]]
    units: dict[str, str]
    rule: str
    rank: int
    notes: tuple[str, ...]

    def __str__(self) -> str:
        lines = []
        for name, value in self.decisions.items():
            line = f"{name} = {_shown(value)} {self.units[name]}".strip()
            if others := self.nearly_as_good.get(name):
                line += f"  (nearly as good: [{' ; '.join(map(_shown, others))}])"
            lines.append(line)
        return "\n".join(
            [
                *lines,
                f"Rule {self.rank} of stage {self.stage} (study {self.study}): {self.rule}",
                *self.notes,
            ]
        )


def _shown(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:g}"


def advise(
    path: str | Path,
    stage: str,
    observations: Mapping[str, float | str],
    *,
    study: Study | str | Path | None = None,
) -> Advice:
    """Apply a rule file to one field, as in `advise("rules.txt", "N3", {"INN": 0.85})`.

    `observations` may also hold earlier decisions. Dates are "day/month", or "not yet".
    """
    study = study_for_rules(path, study)
    problem = study.problem()
    sheet = rules.read_rules(path, WheatProcess(problem).vocabulary)
    vocabulary, index = sheet.vocabulary, sheet.vocabulary.find_stage(stage)
    known = _read_observations(vocabulary, index, observations)
    rank = _rule_that_fires(sheet, index, known)
    rule, words = sheet.stages[index][rank], vocabulary.stages[index]

    def decided(by: Rule) -> tuple[Values, Values]:
        asked = rules.decide(sheet.with_stage(index, [by]), index, known, 1)
        return asked, bind(
            words, asked, {"date_libre": np.zeros(1), **known}, problem.regulation
        ).applied

    def shown(name: str, values: Values) -> float | str:
        return _for_the_farmer(vocabulary, vocabulary[name], values[name][0], known)

    asked, applied = decided(rule)
    ranges = {}
    for action in rule.actions:
        ends = [rule.with_action(replace(action, constant=end)) for end in action.nearly_as_good]
        values = tuple(dict.fromkeys(shown(action.decision, decided(end)[1]) for end in ends))
        if len(values) > 1:
            ranges[action.decision] = values
    notes = [
        f"The rule gives {name} = {_shown(shown(name, asked))}, "
        f"which {_obstacle(vocabulary[name], asked[name][0])} does not allow."
        for name in applied
        if applied[name][0] != asked[name][0]
    ]
    notes += _caveats(vocabulary, index, known, applied, problem.regulation)
    notes += _unusual_values(vocabulary, known)
    return Advice(
        study=study.name,
        stage=words.name,
        decisions={name: shown(name, applied) for name in applied},
        nearly_as_good=ranges,
        units={decision.name: decision.unit for decision in words.decisions},
        rule=Printer(vocabulary).rule(rule, rank),
        rank=rank + 1,
        notes=tuple(notes),
    )


def _read_observations(
    vocabulary: Vocabulary, stage: int, typed: Mapping[str, float | str]
) -> Values:
    known: dict[str, Floats] = {}
    for name, text in typed.items():
        variable = vocabulary.find_variable(name)
        if variable not in vocabulary.known_at(stage):
            raise InputError(
                f"{variable.name} is not yet known at stage {vocabulary.stages[stage].name}: "
                "leave it out, or check --stage"
            )
        if variable.name in known:
            raise InputError(f"{variable.name} is given twice: keep one")
        value = rules.parse_value(
            text if isinstance(text, str) else f"{text:f}", variable, vocabulary
        )
        low, high = vocabulary.span(variable)
        slack = IMPLAUSIBLE_WIDTHS * (high - low)
        if variable.kind is Kind.NUMBER and (
            value < min(low, 0) or (slack and value > high + slack)
        ):
            raise InputError(
                f"{variable.name} = {text} is not plausible: it is usually from {low:g} to "
                f"{high:g} {variable.unit}".strip()
                + ". Check its unit"
            )
        known[variable.name] = np.array([value])
    for name in list(known):
        if anchor := vocabulary[name].anchor:
            if anchor not in known or math.isinf(known[anchor][0]):
                raise MissingObservationsError(
                    f"{name} counts from {anchor}: add its date", (anchor,)
                )
            known[name] = known[name] - known[anchor]
    return known


def _rule_that_fires(sheet: RuleSheet, stage: int, known: Values) -> int:
    """Ask only for what matters: a rule with one false condition needs none of its others."""
    vocabulary = sheet.vocabulary
    anchors = [d.anchor for d in vocabulary.stages[stage].decisions if d.anchor]
    possible = []
    for rank, rule in enumerate(sheet.stages[stage]):
        testable = [condition for condition in rule.conditions if condition.variable in known]
        if rules.matches(testable, vocabulary, known, 1)[0]:
            possible.append(rank)
            if len(testable) == len(rule.conditions):
                break
    used = [name for rank in possible for name in sheet.stages[stage][rank].variables]
    needed = tuple(name for name in dict.fromkeys(used + anchors) if name not in known)
    name = vocabulary.stages[stage].name
    if needed:
        asks = ", ".join(
            f"{n} ({vocabulary[n].unit or _FORMS[vocabulary[n].kind]})" for n in needed
        )
        raise MissingObservationsError(
            f"stage {name} still needs {asks}: add {needed[0]}=VALUE", needed
        )
    if not possible:
        raise InputError(
            f"no rule of stage {name} covers these values: check them, or add a SINON rule"
        )
    return possible[0]


def _for_the_farmer(
    vocabulary: Vocabulary, decision: Variable, value: float, known: Values
) -> float | str:
    if decision.kind is Kind.CHOICE:
        return decision.labels[round(value)]
    if decision.kind is Kind.NUMBER:
        return rules.tidy(value)
    day = value + (known[decision.anchor][0] if decision.anchor else 0)
    if decision.anchor and math.isinf(day):
        return f"{value:g} days after the stage opens"
    return Printer(vocabulary, "en").value(decision, day)


def _obstacle(decision: Variable, asked: float) -> str:
    if not decision.low <= asked <= decision.high:
        return "the study's range or the regulation"
    return "the cap on total nitrogen" if decision.is_dose else "date_libre"


def _caveats(
    vocabulary: Vocabulary, stage: int, known: Values, applied: Values, regulation: Regulation
) -> list[str]:
    """What was not typed in, and could still hold a decision back."""
    notes = []
    if "date_semis" in applied and "date_libre" not in known:
        notes.append("If the field is not free by then, sow on date_libre.")
    earlier = [variable for variable in vocabulary.known_at(stage)[::-1] if variable.is_dose]
    untold = [dose.name for dose in earlier if dose.name not in known]
    today_kg_ha = sum(values[0] for name, values in applied.items() if vocabulary[name].is_dose)
    at_most_kg_ha = sum(known[d.name][0] if d.name in known else d.high for d in earlier)
    if untold and today_kg_ha and at_most_kg_ha + today_kg_ha > regulation.max_total_kg_ha:
        notes.append(
            f"This holds if at most {regulation.max_total_kg_ha - today_kg_ha:g} kg N/ha is "
            f"already spread, as the total is capped at {regulation.max_total_kg_ha:g}. "
            f"Give {' and '.join(untold)} to have it checked."
        )
    return notes


def _unusual_values(vocabulary: Vocabulary, known: Values) -> list[str]:
    printer = Printer(vocabulary, "en")
    return [
        f"{name} is outside its usual range, {printer.value(seen, seen.low)} to "
        f"{printer.value(seen, seen.high)}: check it, as the rules were not made for such a field."
        for name, (value,) in known.items()
        if not vocabulary.is_decision(seen := vocabulary[name])
        and math.isfinite(value)
        and not seen.low <= value <= seen.high
    ]
