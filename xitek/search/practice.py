"""Settle what advisers leave open, so that practice does as well as it can by the study's goal."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import rules
from rules.execution import adapts
from xitek.extraction.evaluator import SheetEvaluator
from xitek.learning import FixedPlan
from xitek.process import Categorical, Episodes, Stream
from xitek.scoring.playing import validation_seasons
from xitek.search.constraints import Judge, Merit
from xitek.wheat import WheatProcess, practice_rules
from xitek.wheat.baselines import Practices, practice_lines, usual_practices
from xitek.wheat.goal import Goal
from xitek.wheat.lever import Lever
from xitek.wheat.practice import Plan, Practice

SWEEPS = 2
QUICK_SEASONS = 512


def tuned_practice(
    process: WheatProcess, fixed: FixedPlan, seed: int, effort: float
) -> tuple[rules.RuleSheet, dict[str, rules.RuleSheet]]:
    """Practice, and each rival method with practice for the other levers.

    The process carries the prices at which the fixed plan meets the study's limits.
    """
    rough, tuning = (_Tuning(process, validation_seasons(seed, e)) for e in (effort / 2, effort))
    plan = rough.suiting(fixed)
    usual = usual_practices(process, plan)
    best = tuning.improved(plan, usual, list(usual))
    if process.problem.goal.limits:
        # While a limit is unmet, every choice goes to meeting it, even one that hardly helps.
        # So choices are weighed again at the limits' prices, and then taken in the other order.
        traded = rough.improved(plan, usual, list(usual), at_prices=True)
        again = tuning.improved(plan, traded, list(usual), backwards=True)
        best = max(best, again, key=partial(tuning.merit, plan))
    rivals = {
        name: tuning.improved(plan, {**best, type(lever): own}, [type(lever)])
        for lever in process.problem.active_levers
        for name, own in lever.rivals(process.problem.site).items()
    }
    sheet_of = partial(practice_rules, process, plan)
    return sheet_of(best), {name: sheet_of(each) for name, each in rivals.items()}


def practice_for_sheet(process: WheatProcess, sheet: rules.RuleSheet, seed: int) -> rules.RuleSheet:
    """Practice's amounts, quickly tuned, among the sheet's own rules for sowing and harvest."""
    variables, stages = process.vocabulary, process.vocabulary.stages
    lasts = (action for held in sheet.stages if held for action in held[-1].actions)
    plan = {a.decision: a.constant for a in lasts if not adapts(a, variables)}
    applies = [any(decision.resource for decision in stage.decisions) for stage in stages]
    levers = [type(lever) for lever, is_so in zip(process.levers, applies, strict=True) if is_so]
    tuning = _Tuning(process, Episodes(seed, Stream.VALIDATION, 0, QUICK_SEASONS), sweeps=1)
    # Backwards, the split is settled before the total, which one sweep would cut to suit a bad one.
    usual = usual_practices(process, plan)
    best = tuning.improved(plan, usual, list(dict.fromkeys(levers)), backwards=True)
    own = tuple(() if is_so else held for held, is_so in zip(sheet.stages, applies, strict=True))
    return replace(sheet, stages=own).completed_by(practice_rules(process, plan, best))


class _Tuning:
    def __init__(self, process: WheatProcess, seasons: Episodes, sweeps: int = SWEEPS) -> None:
        self.sweeps = sweeps
        self.process = process
        self.seasons = seasons
        self._judge = Judge(process, seasons)
        self._parsed = cache(partial(rules.parse_stage, vocabulary=process.vocabulary))

    def merit(self, plan: Plan, practices: Practices) -> Merit:
        return self._judge.merit(self._sheet(plan, practices))

    def suiting(self, fixed: FixedPlan) -> Plan:
        """The plan with the labels, such as its fertiliser, under which practice does best."""
        best: Plan = fixed.decisions
        for each in (decision for stage in fixed.stages for decision in stage.decisions):
            if isinstance(each, Categorical) and each.level_count > 1 and each.name in best:
                plans = ({**best, each.name: float(level)} for level in each.levels)
                best = max(
                    plans, key=lambda plan: self.merit(plan, usual_practices(self.process, plan))
                )
        return best

    def improved(
        self,
        plan: Plan,
        best: Practices,
        levers: Sequence[type[Lever]],
        backwards: bool = False,
        at_prices: bool = False,
    ) -> Practices:
        """Try each choice of these levers, one at a time, and keep what does better."""
        goal = self.process.problem.goal
        racing = SheetEvaluator(self.process, self.seasons, self._sheet(plan, best))
        choices = [(v, *choice) for v in levers for choice in self._choices(best[v]).items()]
        for lever, name, options in (choices[::-1] if backwards else choices) * self.sweeps:
            held = best[lever]
            others = (replace(held, **{name: v}) for v in options if v != getattr(held, name))
            variants = [best, *({**best, lever: each} for each in others)]
            by_sheet: dict[rules.RuleSheet, Practices] = {}
            for variant in variants:
                by_sheet.setdefault(self._sheet(plan, variant), variant)
            if (goal.limits or goal.worst_share < 1) and not at_prices:
                best = max(by_sheet.values(), key=partial(self.merit, plan))
            else:  # the reward is a plain mean, so poor options can be dropped after few seasons
                racing.adopt(chosen := racing.ranked(by_sheet)[0])
                best = by_sheet[chosen]
        return best

    def _choices(self, practice: Practice) -> Mapping[str, Sequence[Any]]:
        goal = self.process.problem.goal
        return practice.choices(goal != Goal(), bool(goal.limits))

    def _sheet(self, plan: Plan, practices: Practices) -> rules.RuleSheet:
        """A choice changes a stage or two, so the text of the others is not parsed again."""
        vocabulary, texts = self.process.vocabulary, practice_lines(self.process, plan, practices)
        stages = tuple(self._parsed(lines, stage=index) for index, lines in enumerate(texts))
        return rules.without_idle_dates(rules.RuleSheet(vocabulary, stages))
