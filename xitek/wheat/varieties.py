"""Varieties compared as crops, and not for the nitrogen that the law allows each.

The balance grows with a variety's need b. A search that is free to change the variety would
take one with a high b for the larger dose, which is no reason that an agronomist would accept.
"""

from dataclasses import replace
from typing import Any

import rules
from xitek.wheat.levers.nitrogen import Nitrogen
from xitek.wheat.levers.nitrogen.balance import needs_kg_q
from xitek.wheat.levers.sowing import VARIETY
from xitek.wheat.problem import WheatProblem


def variety_needs_kg_q(problem: WheatProblem) -> list[float]:
    """The b or bq that the balance takes for each variety."""
    return needs_kg_q(Nitrogen.among(problem.levers), problem.site)


def with_equal_needs(problem: WheatProblem) -> WheatProblem:
    """The problem with the lowest need for every variety, so that all have the same balance."""
    needs, varieties = variety_needs_kg_q(problem), problem.farm.varieties
    if len(set(needs)) == 1:
        return problem
    equal = (replace(v, n_need_kg_q=min(needs), n_need_quality_kg_q=min(needs)) for v in varieties)
    return replace(problem, farm=problem.farm.with_varieties(tuple(equal)))


def with_rival_varieties(problem: WheatProblem) -> WheatProblem:
    """The problem opened to each variety whose need is no higher than that of those searched."""
    needs = variety_needs_kg_q(problem)
    most = max((needs[index] for index in problem.searched_varieties), default=max(needs))
    return replace(problem, searched_varieties=tuple(i for i, b in enumerate(needs) if b <= most))


def sowing(sheet: rules.RuleSheet, **changes: Any) -> rules.RuleSheet:
    """The sheet with those changes to each action that sows a variety."""
    stage = sheet.vocabulary.stage_index(sheet.vocabulary[VARIETY])
    held = (
        rule.with_action(replace(rule.action(VARIETY), **changes)) for rule in sheet.stages[stage]
    )
    return sheet.with_stage(stage, tuple(held))


def varieties_as_good(sheet: rules.RuleSheet) -> list[str]:
    """The names of the other varieties in a sheet's brackets."""
    variety, sown = sheet.vocabulary[VARIETY], varieties_sown(sheet)
    actions = (rule.action(VARIETY) for rule in sheet.stages[sheet.vocabulary.stage_index(variety)])
    names = (variety.labels[int(index)] for action in actions for index in action.nearly_as_good)
    return [name for name in dict.fromkeys(names) if name not in sown]


def varieties_sown(sheet: rules.RuleSheet) -> list[str]:
    """The names of the varieties that a sheet's rules sow."""
    variety = sheet.vocabulary[VARIETY]
    held = sheet.stages[sheet.vocabulary.stage_index(variety)]
    return list(dict.fromkeys(variety.labels[int(r.action(VARIETY).constant)] for r in held))
