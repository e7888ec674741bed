"""Analyses that learn again under a change: what a limit costs, and what a scenario asks for."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

import rules
from xitek.estimate import Estimate
from xitek.extraction.evidence import OTHER_SEEDS
from xitek.extraction.rule_policy import RulePolicy
from xitek.language import Note
from xitek.process import Episodes, Stream
from xitek.runtime.parallel import Workers
from xitek.runtime.progress import Progress, counted
from xitek.scoring.playing import goal_gain, play_for_goal, validation_seasons
from xitek.search.constraints import merits_of
from xitek.search.pipeline import design_afresh
from xitek.study.resolving import scenario_name
from xitek.study.sections import Search
from xitek.wheat import WheatProblem, WheatProcess
from xitek.wheat.goal import Lagrangian

ProcessOf = Callable[[WheatProblem], WheatProcess]


@dataclass(frozen=True)
class WhatIf:
    """`search` names one learner: the one from which the study's own sheet comes."""

    process: WheatProcess
    search: Search
    seed: int
    workers: Workers
    progress: Progress

    def started_limit_costs(self) -> Callable[[rules.RuleSheet], list[Estimate | None]]:
        """A function of the sheet: for each limit, what lifting it would gain on the goal.

        None if another limit is out of reach: the search then weighs a shortfall, not euros.
        Workers learn without each limit while the sheet is still being sought.
        """
        problem = self.process.problem
        limits = problem.goal.limits
        others = (limits[:rank] + limits[rank + 1 :] for rank in range(len(limits)))
        goals = (problem.goal.model_copy(update={"limits": kept}) for kept in others)
        freer = [replace(problem, goal=goal) for goal in goals]
        on_same_seasons = partial(self.process.with_problem, lagrangian=Lagrangian())
        return self._started_gains(freer, on_same_seasons, Note("Costing the limits"))

    def scenario_gains(self, sheet: rules.RuleSheet) -> pd.DataFrame:
        """What rules learned for each scenario alone would gain there over the robust ones."""
        problem = self.process.problem
        alone = [replace(problem, scenarios=(scenario,)) for scenario in problem.scenarios]
        gains = self._started_gains(alone, WheatProcess, Note("Learning for each scenario"))(sheet)
        known = [gain or Estimate(math.nan, math.nan) for gain in gains]
        names = map(scenario_name, problem.scenarios)
        rows = [(name, gain.mean, gain.se) for name, gain in zip(names, known, strict=True)]
        return pd.DataFrame(rows, columns=["scenario", "gain_eur_ha", "se"])

    def sheets_from_other_seeds(self) -> list[rules.RuleSheet]:
        tasks = [
            partial(design_afresh, self.process, self.search, self.seed + shift)
            for shift in range(1, OTHER_SEEDS + 1)
        ]
        step = Note("Learning from other seeds")
        return list(counted(self.workers.run(tasks), len(tasks), step, self.progress))

    def _started_gains(
        self,
        problems: Sequence[WheatProblem],
        process_of: ProcessOf,
        step: str,
    ) -> Callable[[rules.RuleSheet], list[Estimate | None]]:
        designs = [
            self.workers.start(partial(_designed, process_of, problem, self.search, self.seed))
            for problem in problems
        ]
        seasons = Episodes(self.seed, Stream.TEST, 0, self.search.test_seasons)

        def gains_over(sheet: rules.RuleSheet) -> list[Estimate | None]:
            gains = (
                _gain_over(sheet, designed(), process_of(problem), seasons, self.search.effort)
                for problem, designed in zip(problems, designs, strict=True)
            )
            return list(counted(gains, len(problems), step, self.progress)) if problems else []

        return gains_over


def _designed(
    process_of: ProcessOf, problem: WheatProblem, search: Search, seed: int
) -> rules.RuleSheet:
    """The process is made within the task, so that a bank of seasons of its own ends with it."""
    return design_afresh(process_of(problem), search, seed)


def _gain_over(
    sheet: rules.RuleSheet,
    designed: rules.RuleSheet,
    process: WheatProcess,
    seasons: Episodes,
    effort: float,
) -> Estimate | None:
    """The sheet in hand stays a candidate, so a search that ends worse gains nothing."""
    merits = merits_of(process, [sheet, designed], validation_seasons(seasons.seed, effort))
    if not all(each.meets_limits for each in merits.values()):
        return None
    policies = [RulePolicy(max(merits, key=merits.__getitem__)), RulePolicy(sheet)]
    best, own = play_for_goal(process, policies, seasons)
    return goal_gain(best, own, process.problem.goal)
