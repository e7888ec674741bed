"""Varieties compared as crops, and not for the nitrogen that the law allows each.

The balance grows with a variety's need b. A search that is free to change the variety would
take one with a high b for the larger dose, which is no reason that an agronomist would accept.
"""

from dataclasses import replace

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


def varieties_sown(sheet: rules.RuleSheet) -> list[str]:
    """The names of the varieties that a sheet's rules sow."""
    variety = sheet.vocabulary[VARIETY]
    sowing = sheet.stages[sheet.vocabulary.stage_index(variety)]
    return list(dict.fromkeys(variety.labels[int(r.action(VARIETY).constant)] for r in sowing))
