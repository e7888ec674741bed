"""Analyses that learn again under a change: what a limit costs, and what a scenario asks for."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import pandas as pd

import rules
from xitek.estimate import Estimate
from xitek.extraction.evidence import OTHER_SEEDS
from xitek.extraction.rule_policy import RulePolicy
from xitek.language import Note
from xitek.process import Episodes, Stream
from xitek.runtime.parallel import Workers
from xitek.runtime.progress import Progress, counted
from xitek.scoring.playing import goal_gain, play_all, validation_seasons
from xitek.search.constraints import Judge
from xitek.search.pipeline import design_afresh
from xitek.study.resolving import scenario_name
from xitek.study.sections import Search
from xitek.wheat import WheatProblem, WheatProcess

Result = TypeVar("Result")


@dataclass(frozen=True)
class WhatIf:
    """`search` names one learner: the one from which `sheet` came."""

    process: WheatProcess
    sheet: rules.RuleSheet
    search: Search
    seed: int
    workers: Workers
    progress: Progress

    @property
    def _test_seasons(self) -> Episodes:
        return Episodes(self.seed, Stream.TEST, 0, self.search.test_seasons)

    def limit_costs(self) -> list[Estimate | None]:
        """For each limit, what lifting it would gain on the goal.

        None if another limit is out of reach: the search then weighs a shortfall, not euros.
        """
        problem = self.process.problem
        limits = problem.goal.limits
        others = (limits[:rank] + limits[rank + 1 :] for rank in range(len(limits)))
        goals = (problem.goal.model_copy(update={"limits": kept}) for kept in others)
        return self._gains_of_learning_for(
            [replace(problem, goal=goal) for goal in goals], Note("Costing the limits")
        )

    def scenario_gains(self) -> pd.DataFrame:
        """What rules learned for each scenario alone would gain there over the robust ones."""
        problem = self.process.problem
        alone = [replace(problem, scenarios=(scenario,)) for scenario in problem.scenarios]
        gains = self._gains_of_learning_for(alone, Note("Learning for each scenario"))
        known = [gain or Estimate(math.nan, math.nan) for gain in gains]
        names = map(scenario_name, problem.scenarios)
        rows = [(name, gain.mean, gain.se) for name, gain in zip(names, known, strict=True)]
        return pd.DataFrame(rows, columns=["scenario", "gain_eur_ha", "se"])

    def sheets_from_other_seeds(self) -> list[rules.RuleSheet]:
        tasks = [
            partial(design_afresh, self.process.problem, self.search, self.seed + shift)
            for shift in range(1, OTHER_SEEDS + 1)
        ]
        return self._run(tasks, Note("Learning from other seeds"))

    def _gains_of_learning_for(
        self, problems: Sequence[WheatProblem], step: str
    ) -> list[Estimate | None]:
        tasks = [
            partial(_gain_of_learning_for, problem, self.sheet, self.search, self._test_seasons)
            for problem in problems
        ]
        return self._run(tasks, step)

    def _run(self, tasks: Sequence[Callable[[], Result]], step: str) -> list[Result]:
        if not tasks:
            return []
        return list(counted(self.workers.run(tasks), len(tasks), step, self.progress))


def _gain_of_learning_for(
    problem: WheatProblem, sheet: rules.RuleSheet, search: Search, seasons: Episodes
) -> Estimate | None:
    """The sheet in hand stays a candidate, so a search that ends worse gains nothing."""
    judge = Judge(WheatProcess(problem), validation_seasons(seasons.seed, search.effort))
    both = sheet, design_afresh(problem, search, seasons.seed)
    if not all(judge.merit(each).meets_limits for each in both):
        return None
    policies = {"best": RulePolicy(max(both, key=judge.merit)), "own": RulePolicy(sheet)}
    best, own = play_all(judge.process, policies, seasons).values()
    return goal_gain(best, own, problem.goal)
