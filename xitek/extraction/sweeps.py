"""From a learned Q-function to a short sheet.

Regret trees on the Q-function give a first sheet. Policy iteration then goes on among
rules: stage by stage from the last, every decision is simulated with the sheet playing the
rest, and the stage's rules are grown again on those results. Training seasons set every
number; validation seasons choose between rule lists and prune them.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rules import Action, Rule, RuleSheet
from rules.balances import remainder_terms, within_range
from rules.editing import without_terms
from rules.fitting import grow_rules, tune_rules
from rules.monotony import shape_of
from xitek.extraction.evaluator import SheetEvaluator, seasons_for
from xitek.extraction.polishing import climb_stage, transfer_amounts, workable
from xitek.extraction.pruning import choose, prune_sheet
from xitek.extraction.responses import (
    LEAST_PRICE_EUR_HA,
    PRICE_EUR_HA,
    SHORTFALL_PRICE_EUR_HA,
    learned_cases,
    simulated_cases,
)
from xitek.learning import QFunction
from xitek.process import Process, Stream, Values

MAX_SWEEPS = 4
# Shares of the seasons at hand.
SKETCH_SHARE = 0.25
TRAINING_SHARE = 0.5


@dataclass(frozen=True)
class _Search:
    training: SheetEvaluator
    validation: SheetEvaluator
    max_rules: int
    free_formulas: bool
    price_eur_ha: float

    def from_q_function(self, q_function: QFunction) -> RuleSheet:
        """From the first stage on, so that each is fitted on the fields that those above leave."""
        training = self.training
        for stage in training.due_stages():
            cases = learned_cases(training, stage, q_function, self.free_formulas)
            training.adopt(training.sheet.with_stage(stage, grow_rules(cases, self.max_rules)[-1]))
        return training.sheet

    def in_style(self, sheet: RuleSheet) -> RuleSheet:
        """A starting point with nothing that the search could not have proposed."""
        sheet, vocabulary = workable(sheet), sheet.vocabulary
        for stage, held in enumerate(sheet.stages):
            kept = (r for r in held if all(vocabulary[c.variable].searched for c in r.conditions))
            sheet = sheet.with_stage(stage, kept)
        self.training.adopt(sheet)
        for stage in self.training.due_stages():
            known = self.training.known(stage)
            for rank, rule in enumerate(sheet.stages[stage]):
                actions = tuple(self._in_style(action, known) for action in rule.actions)
                sheet = sheet.with_rule(stage, rank, replace(rule, actions=actions))
        return sheet

    def sweep(
        self, sheet: RuleSheet, stages: Sequence[int], others: Sequence[RuleSheet] = ()
    ) -> RuleSheet:
        """Grow each stage again, from the last. The rules that `others` have there compete too."""
        price = min(self.price_eur_ha, LEAST_PRICE_EUR_HA)
        for stage in reversed(stages):
            self.training.adopt(sheet)
            self.validation.adopt(sheet)
            rivals = [*self._regrown(stage), *(s.stages[stage] for s in (sheet, *others))]
            fitting = (rival for rival in rivals if self._is_fit(rival, stage))
            sheet = choose(self.validation, [sheet.with_stage(stage, r) for r in fitting], price)
            self.training.adopt(sheet)
            if climb_stage(self.training, stage):
                sheet = choose(self.validation, [sheet, self.training.sheet], price)
        return sheet

    def _is_fit(self, rules: tuple[Rule, ...], stage: int) -> bool:
        vocabulary = self.training.sheet.vocabulary
        return len(rules) <= self.max_rules and shape_of(rules, vocabulary, stage).is_monotone

    def _regrown(self, stage: int) -> list[tuple[Rule, ...]]:
        cases = simulated_cases(self.training, stage, self.free_formulas)
        cases = replace(cases, price=self.price_eur_ha * self.training.count)
        afresh = grow_rules(cases, self.max_rules)
        tuned = tune_rules(cases, self.training.sheet.stages[stage])
        onwards = grow_rules(cases, self.max_rules, tuned)
        # The table is exact for a single stage, so the longer lists are the ones to check.
        is_repeated = cases.vocabulary.stages[stage].clock
        return afresh + onwards if is_repeated else [afresh[0], *afresh[-2:], onwards[-1]]

    def _in_style(self, action: Action, known: Values) -> Action:
        vocabulary = self.training.sheet.vocabulary
        decision = vocabulary[action.decision]
        if decision.resource and action.terms and not self.free_formulas:
            balance = set(remainder_terms(decision, vocabulary))
            kept = balance if balance <= set(action.terms) else set()
            action = without_terms(
                action, [t for t in action.terms if t not in kept], vocabulary, known
            )
        return within_range(action, decision) if decision.resource and action.terms else action


def extract_sheet(
    process: Process[Any],
    q_function: QFunction,
    start: RuleSheet,
    seed: int,
    max_rules: int = 5,
    effort: float = 1.0,
    report: Callable[[float], None] = lambda share: None,
    *,
    free_formulas: bool = True,
    practice: RuleSheet | None = None,
    slack: Callable[[RuleSheet], float] = lambda sheet: math.inf,
) -> RuleSheet:
    """At most `max_rules` rules a stage that earn as much as they can of the process's reward.

    `start`, usually the fixed plan, competes at every stage. The search runs from the Q-function
    and from `practice`, or else from `start`, and the better sheet is kept. Without
    `free_formulas` an amount is a constant or a balance. `report` is given the share that is done.

    `slack` says how much a sheet earns above what is asked of it. That much may be given up for
    brevity, and a sheet that falls short is grown once more, on more seasons.
    """
    start = workable(start)

    def search(training_share: float, validation_share: float, price_eur_ha: float) -> _Search:
        training = seasons_for(seed, Stream.TRAINING, effort * training_share)
        validation = seasons_for(seed, Stream.VALIDATION, effort * validation_share)
        evaluators = (SheetEvaluator(process, each, start) for each in (training, validation))
        return _Search(next(evaluators), next(evaluators), max_rules, free_formulas, price_eur_ha)

    sketching = search(SKETCH_SHARE, SKETCH_SHARE, PRICE_EUR_HA)
    final = search(TRAINING_SHARE, 1, LEAST_PRICE_EUR_HA)
    stages = final.training.due_stages()
    words = start.vocabulary.stages
    amounts = [stage for stage in stages if any(d.resource for d in words[stage].decisions)]
    sketches = [sketching.from_q_function(q_function), sketching.in_style(practice or start)]
    report(0.05)
    if effort >= SKETCH_SHARE:  # with less, the sketches would cost as much as the sheet
        # Amounts make up for one another, so each sketch keeps its own. The rest is shared.
        for stage in set(stages) - set(amounts):
            both = [sketches[0].with_stage(stage, s.stages[stage]) for s in (*sketches, start)]
            best = choose(final.validation, both).stages[stage]
            sketches = [sketch.with_stage(stage, best) for sketch in sketches]
        sketches = [sketching.sweep(sketch, amounts) for sketch in sketches]
    report(0.4)
    sheet = choose(final.validation, sketches)
    for _ in range(min(max(round(effort), 1), MAX_SWEEPS)):
        sketching.training.adopt(sheet)
        transfer_amounts(sketching.training)
        sheet = choose(final.validation, [sheet, sketching.training.sheet])
        sheet = final.sweep(sheet, stages, [*sketches, start])
    report(0.7)
    del sketching, final  # which hold each of their seasons at every stage
    if effort >= SKETCH_SHARE and slack(sheet) < 0:
        sheet = search(1, 1, SHORTFALL_PRICE_EUR_HA).sweep(sheet, amounts)
        effort *= 2  # so that small gains can be told from noise
    sheet = prune_sheet(process, sheet, seed, effort, max(slack(sheet), 0))
    report(1.0)
    return replace(sheet, heading="")  # that of a starting point no longer holds
