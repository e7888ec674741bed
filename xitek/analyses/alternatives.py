"""Strategies beside the best one: leaner in nitrogen, or of another kind and nearly as good.

The front comes from polishing the best sheet under ever tighter limits on nitrogen.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import rules
from xitek.analyses.behaviour import Behaviour, Candidate, candidate_of
from xitek.analyses.novelty import other_kinds
from xitek.runtime.parallel import Workers
from xitek.runtime.progress import Progress, counted
from xitek.scoring.playing import validation_seasons
from xitek.search.pipeline import polish_for_goal, refined
from xitek.wheat import WheatProcess
from xitek.wheat.goal import Goal, Limit

MAX_ALTERNATIVES = 20
FIRST_CUT_KG_HA, CUT_STEP_KG_HA = 45, 25
LEACHING_CHARGE_EUR_KG = 10


@dataclass(frozen=True)
class Alternative:
    kind: Literal["front", "different"]
    sheet: rules.RuleSheet
    behaviour: Behaviour
    reference: Behaviour


def find_alternatives(
    process: WheatProcess,
    best: rules.RuleSheet,
    count: int,
    seed: int,
    effort: float,
    workers: Workers,
    progress: Progress,
) -> list[Alternative]:
    """Half are of another kind; the front takes the rest, and any place left unfilled."""
    incumbent = candidate_of(process, best, {}, validation_seasons(seed, effort))
    others = other_kinds(process, incumbent, count // 2, seed, effort, workers, progress)
    reference = incumbent.behaviour
    nitrogen_kg_ha = reference.means["nitrogen_kg_ha"]
    goals = _leaner_goals(process.problem.goal, nitrogen_kg_ha, count - len(others))
    tasks = (partial(_on_front, process, goal, best, seed, effort) for goal in goals)
    front = list(counted(workers.run(tasks), len(goals), "Tracing the nitrogen front", progress))
    front.sort(key=lambda found: -found.behaviour.means["nitrogen_kg_ha"])
    return [
        *(Alternative("front", c.sheet, c.behaviour, reference) for c in front),
        *(Alternative("different", c.sheet, c.behaviour, reference) for c in others),
    ]


def _leaner_goals(goal: Goal, nitrogen_kg_ha: float, count: int) -> list[Goal]:
    """The study's own limits are lifted: the front shows what is given up, theirs included."""

    def cut(kg_ha: float) -> Goal:
        limit = Limit(quantity="nitrogen_kg_ha", at_most=max(round(nitrogen_kg_ha - kg_ha), 0))
        return goal.model_copy(update={"limits": (limit,)})

    charge = goal.leached_n_eur_kg + LEACHING_CHARGE_EUR_KG
    first = [
        cut(FIRST_CUT_KG_HA),
        cut(FIRST_CUT_KG_HA - CUT_STEP_KG_HA),
        goal.model_copy(update={"limits": (), "leached_n_eur_kg": charge}),
    ]
    left = max(count - len(first), 0)
    step = min(CUT_STEP_KG_HA, (nitrogen_kg_ha - FIRST_CUT_KG_HA) / max(left, 1))
    return [*first, *(cut(FIRST_CUT_KG_HA + step * (i + 1)) for i in range(left))][:count]


def _on_front(
    process: WheatProcess, goal: Goal, best: rules.RuleSheet, seed: int, effort: float
) -> Candidate:
    leaner = WheatProcess(
        replace(process.problem, goal=goal), replace(process.incentives, limit_prices=())
    )
    sheet = refined(leaner, best, seed, effort)
    sheet = polish_for_goal(leaner, sheet, seed, effort).strategy.sheet
    return candidate_of(leaner, sheet, {}, validation_seasons(seed, effort))
