"""Today's decision for one field, from a rule file and what has been observed."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

import rules
from rules import Kind, Printer, Rule, Variable, Vocabulary
from xitek.api.field_notes import read_observations, rule_that_fires, unusual_values
from xitek.process import Values
from xitek.study import Study, study_for_rules
from xitek.wheat import WheatProcess
from xitek.wheat.bounds import bind
from xitek.wheat.management import Regulation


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
    known = read_observations(vocabulary, index, observations)
    rank = rule_that_fires(sheet, index, known)
    rule, words = sheet.stages[index][rank], vocabulary.stages[index]

    def decided(by: Rule) -> tuple[Values, Values]:
        asked = rules.decide(sheet.with_stage(index, [by]), index, known, 1)
        bound = bind(words, asked, {"date_libre": np.zeros(1), **known}, problem.regulation)
        # A farmer, unlike the simulation, may already be past the cap on the total.
        return asked, {name: np.maximum(value, 0) for name, value in bound.applied.items()}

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
    notes += unusual_values(vocabulary, known)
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
