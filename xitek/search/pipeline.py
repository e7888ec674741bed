"""From a learned policy to the rules that are printed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial

import rules
from crop_model.variants import VARIANT_COUNT
from rules.monotony import shapes_of
from xitek.estimate import Estimate
from xitek.extraction import extract_sheet
from xitek.extraction.rule_policy import RulePolicy
from xitek.language import Note
from xitek.learning import (
    QFunction,
)
from xitek.process import Episodes, Policy, ReadsEverything, Stream
from xitek.runtime.parallel import Workers
from xitek.runtime.progress import Progress, Silent
from xitek.scoring.playing import (
    meets_limits,
    play_for_goal,
    rewards_eur_ha,
    validation_seasons,
)
from xitek.search.baselines import fixed_rules, seek_fixed_plan
from xitek.search.constraints import Judge, Solution, merit_of
from xitek.search.policies import started_learners
from xitek.search.refining import charging_overrides, mixed, polish_for_goal, tightened
from xitek.study.sections import Search
from xitek.wheat import WheatProcess
from xitek.wheat.goal import Lagrangian

# Rules may lose this share of the learned policy's gain over the better baseline, or this much.
BREVITY_SHARE = 0.07
LEAST_BREVITY_EUR_HA = 0.4
ROOM_TO_SPARE = 0.5  # under every limit, in swings of its measure
# Validation seasons that no search reaches, and that meet every variant of the model equally.
UNSEEN_SEASONS = Episodes(0, Stream.VALIDATION, 200 * 256 * VARIANT_COUNT, 256 * VARIANT_COUNT)


def extract_for_goal(
    process: WheatProcess,
    q_function: QFunction,
    fixed: rules.RuleSheet,
    search: Search,
    seed: int,
    progress: Progress,
    practice: rules.RuleSheet | None = None,
) -> Solution[RulePolicy]:
    """Rules from values learned under the process's Lagrangian, tuned until limits hold."""
    sheet = extract_sheet(
        charging_overrides(process),
        q_function,
        fixed,
        seed,
        search.max_rules,
        search.effort,
        partial(progress.advance, Note("Extracting rules")),
        free_formulas=search.style == "formulas",
        practice=practice,
        slack=_slack(
            process, q_function, [fixed, practice or fixed], validation_seasons(seed, search.effort)
        ),
    )
    solution = polish_for_goal(process, sheet, seed, search.effort)
    judge = Judge(process, validation_seasons(seed, search.effort))
    if solution.lagrangian.has_prices or not solution.merit.meets_limits:
        # The fixed plan's passes may suit a limit better than those that were learned.
        rival = polish_for_goal(process, fixed, seed, search.effort)
        solution = max(solution, rival, key=lambda candidate: candidate.merit)
        if min(solution.merit.slacks) > ROOM_TO_SPARE:
            solution = max(solution, mixed(judge, solution, search, seed), key=lambda s: s.merit)
        solution = tightened(judge, solution)
    return solution


def no_worse_than(
    baselines: Iterable[rules.RuleSheet],
    solution: Solution[RulePolicy],
    process: WheatProcess,
    search: Search,
    seed: int,
) -> Solution[RulePolicy]:
    """The learned rules if they clearly beat the baselines, or else the best baseline.

    The rules were chosen on validation seasons, which flatter them, so later ones are used. A
    baseline that is too long, or whose dose can fall as the balance rises, is never printed.
    """
    goal, seasons = process.problem.goal, validation_seasons(seed, search.effort)
    short = (s for s in dict.fromkeys(baselines) if max(map(len, s.stages)) <= search.max_rules)
    sound = (sheet for sheet in short if all(shape.is_monotone for shape in shapes_of(sheet)))
    policies = [*map(RulePolicy, sound), solution.strategy]
    played = play_for_goal(process, policies, replace(UNSEEN_SEASONS, seed=seed))
    compliance = [0 if meets_limits(p, goal) else merit_of(p, goal).compliance for p in played]
    values, best = [goal.value_eur_ha(each.score_eur_ha) for each in played], 0
    for rival in range(1, len(policies)):
        # Test seasons meet the same variants, so only the sampling of seasons is in doubt here.
        earns_more = Estimate.of(values[rival] - values[best]).exceeds(0)
        if (compliance[rival], earns_more) > (compliance[best], False):
            best = rival
    if (kept := policies[best]) is solution.strategy:
        return solution
    return replace(solution, strategy=kept, merit=Judge(process, seasons).merit(kept.sheet))


def design_afresh(process: WheatProcess, search: Search, seed: int) -> rules.RuleSheet:
    """The whole search as one task, for analyses that ask "what if we had learned otherwise?".

    The problem keeps the variety that was chosen, so that the answer does not rest on a ranking.
    """
    process = process.with_lagrangian(Lagrangian())
    plan = seek_fixed_plan(process, seed, search.effort)
    process = process.with_lagrangian(plan.lagrangian)
    learning = started_learners(process, plan.strategy, search, seed, Workers(), Silent())()
    fixed = fixed_rules(process, plan.strategy)
    solution = extract_for_goal(process, learning.q_function, fixed, search, seed, Silent())
    return no_worse_than([fixed], solution, process, search, seed).strategy.sheet


def _slack(
    process: WheatProcess,
    q_function: QFunction,
    baselines: Sequence[rules.RuleSheet],
    seasons: Episodes,
) -> Callable[[rules.RuleSheet], float]:
    """By how much a sheet is closer to the learned policy than it needs to be."""

    def earned(policy: Policy) -> float:
        return float(rewards_eur_ha(process, policy, seasons).mean())

    learned = earned(ReadsEverything(q_function, process.stages))
    gain = learned - max(earned(RulePolicy(baseline)) for baseline in set(baselines))
    enough = learned - max(LEAST_BREVITY_EUR_HA, BREVITY_SHARE * gain)
    return cache(lambda sheet: earned(RulePolicy(sheet)) - enough)
