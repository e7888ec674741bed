"""What advisers recommend, gathered from the levers and written in the rule language."""

from collections.abc import Mapping
from dataclasses import replace

import rules
from xitek.wheat.lever import Lever
from xitek.wheat.practice import Clauses, Plan, Practice
from xitek.wheat.process import WheatProcess

Practices = Mapping[type[Lever], Practice]


def usual_practices(process: WheatProcess, plan: Plan) -> Practices:
    site = process.problem.site
    return {type(lever): lever.practice(site, plan) for lever in dict.fromkeys(process.levers)}


def practice_lines(
    process: WheatProcess, plan: Plan, practices: Practices
) -> list[tuple[str, ...]]:
    """The text of each stage's rules."""
    vocabulary = process.vocabulary
    return [
        tuple(practices[type(lever)].rules(Clauses(vocabulary, stage, plan)))
        for lever, stage in zip(process.levers, vocabulary.stages, strict=True)
    ]


def practice_rules(process: WheatProcess, plan: Plan, practices: Practices) -> rules.RuleSheet:
    vocabulary, lines = process.vocabulary, []
    for stage, own in zip(vocabulary.stages, practice_lines(process, plan, practices), strict=True):
        lines += [f"ÉTAPE {stage.name}", *own]
    heading = "\n".join(filter(None, (practice.heading for practice in practices.values())))
    sheet = rules.without_idle_dates(rules.parse_rules("\n".join(lines), vocabulary))
    return replace(sheet, heading=heading)
