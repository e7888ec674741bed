"""Today's decision for one field, from a rule file and what has been observed."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

import rules
from rules import Kind, Printer, Rule, Variable, Vocabulary
from xitek.api.field_notes import read_observations, rule_that_fires, unusual_values
from xitek.process import Values
from xitek.results.baselines import completed
from xitek.sheets import open_rules
from xitek.study import Study
from xitek.wheat import WheatProcess
from xitek.wheat.bounds import bind
from xitek.wheat.season import FieldBook
from xitek.wheat.stages import Decision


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
    observations: Mapping[str, object],
    *,
    study: Study | str | Path | None = None,
) -> Advice:
    """Apply a rule file to one field, as in `advise("rules.txt", "N3", {"INN": 0.85})`.

    `observations` may also hold earlier decisions. Dates are "day/month", "not yet" or date
    objects. None and NaN stand for what was not observed.
    """
    setting, sheet, file_notes = open_rules(path, study)
    study, process = setting.study, WheatProcess(setting.problem)
    vocabulary, index = sheet.vocabulary, sheet.vocabulary.find_stage(stage)
    sheet = sheet if sheet.stages[index] else completed(sheet, setting, Path(path))
    known = read_observations(vocabulary, index, observations)
    rank = rule_that_fires(sheet, index, known)
    rule, words = sheet.stages[index][rank], vocabulary.stages[index]
    declared = process.declared[index]

    book = FieldBook(process.problem.site, np.zeros(1, np.intp), known)

    def decided(by: Rule) -> tuple[Values, Values]:
        asked = rules.decide(sheet.with_stage(index, [by]), index, known, 1)
        return asked, bind(declared, asked, book).applied

    def shown(name: str, values: Values) -> float | str:
        return _for_the_farmer(vocabulary, vocabulary[name], values[name][0], known)

    asked, applied = decided(rule)
    ranges = {}
    for action in rule.actions:
        ends = [rule.with_action(replace(action, constant=end)) for end in action.nearly_as_good]
        values = tuple(dict.fromkeys(shown(action.decision, decided(end)[1]) for end in ends))
        if len(values) > 1:
            ranges[action.decision] = values
    notes = []
    for decision in declared.decisions:
        name = decision.variable.name
        if applied[name][0] != asked[name][0]:
            notes.append(
                f"The rule gives {name} = {_shown(shown(name, asked))}, "
                f"which {_obstacle(decision, asked[name][0])} does not allow."
            )
        notes += _caveats(decision, known)
    notes += unusual_values(vocabulary, known)
    return Advice(
        study=study.name,
        stage=words.name,
        decisions={name: shown(name, applied) for name in applied},
        nearly_as_good=ranges,
        units={decision.name: decision.unit for decision in words.decisions},
        rule=Printer(vocabulary).rule(rule, rank),
        rank=rank + 1,
        notes=(*notes, *file_notes),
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


def _obstacle(decision: Decision, asked: float) -> str:
    if not decision.variable.low <= asked <= decision.variable.high:
        return "the study's range or the regulation"
    if decision.resource:
        return f"the cap on total {decision.resource.name}"
    return str(decision.not_before)


def _caveats(decision: Decision, known: Values) -> Iterator[str]:
    """What was not typed in, and could still hold a decision back."""
    if (awaited := decision.not_before) and awaited not in known:
        yield f"If {awaited} is later than that, wait for it."
