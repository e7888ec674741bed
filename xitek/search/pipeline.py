"""Learn policies, keep the best on validation seasons, and turn it into a rule sheet."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import rules
from rules.fitting import nearby_actions
from rules.monotony import shapes_of
from xitek.estimate import Estimate
from xitek.extraction import add_ranges, extract_sheet, polish_sheet, prune_sheet
from xitek.extraction.evaluator import SheetEvaluator, seasons_for
from xitek.extraction.polishing import workable
from xitek.extraction.pruning import keeps_direction
from xitek.extraction.ranges import is_nearly_as_good
from xitek.extraction.rule_policy import RulePolicy
from xitek.language import Note, joined
from xitek.learning import (
    Diverged,
    FixedPlan,
    Learned,
    QFunction,
    check_settings,
    evaluate_policy_into_q,
)
from xitek.learning.learners import EVALUATION_EPISODES, learn_together, sharing_groups
from xitek.learning.settings import Settings
from xitek.process import BATCH, Episodes, Policy, Process, ReadsEverything, Stream
from xitek.runtime.parallel import Workers
from xitek.runtime.progress import Progress, Silent
from xitek.scoring.playing import (
    meets_limits,
    play_all,
    play_one,
    rewards_eur_ha,
    validation_seasons,
)
from xitek.search.baselines import REFINING_EFFORT, fixed_rules, seek_fixed_plan
from xitek.search.constraints import Judge, Move, Solution, climb, merit_of, seek_goal
from xitek.study.sections import Search
from xitek.wheat import WheatProblem, WheatProcess
from xitek.wheat.levers.sowing import VARIETY
from xitek.wheat.varieties import sowing, varieties_sown, with_equal_needs

# Enough for a condition to pay if it spares an override in one season out of twenty.
OVERRIDE_EUR_HA = 8.0
# What a shorter sheet may lose to the learned policy: so much, or that share of its gain over
# the better baseline.
BREVITY_EUR_HA, BREVITY_SHARE = 0.8, 0.07
ROOM_TO_SPARE = 0.5  # under every limit, in swings of its measure
# Validation seasons that no search reaches, and that meet every variant of the model equally.
UNSEEN_SEASONS = Episodes(0, Stream.VALIDATION, 200 * 5120, 5120)


@dataclass(frozen=True)
class Learning:
    """`chosen` names the learner that earned most on validation seasons."""

    learned: Mapping[str, Learned]
    diverged: tuple[str, ...]
    chosen: str
    q_function: QFunction

    @property
    def policy(self) -> Policy:
        return self.learned[self.chosen].policy


def learn_one(
    name: str, process: WheatProcess, start: FixedPlan, search: Search, seed: int
) -> Learned:
    return _learn([name], process, start, search, seed)[0]


def run_learners(
    process: WheatProcess,
    start: FixedPlan,
    search: Search,
    seed: int,
    workers: Workers,
    progress: Progress,
) -> Learning:
    """A learner that diverges is reported, and the others go on."""
    groups = sharing_groups({name: _settings(name, search) for name in search.learners})
    *others, last = (partial(_attempt, names, process, start, search, seed) for names in groups)
    started = [workers.start(task) for task in others]
    # This process has already drawn the seasons, so it takes a learner itself.
    own = last(lambda done: progress.advance(Note("Learning"), min(done, 0.99)))
    attempts = [*(result() for result in started), own]
    progress.advance(Note("Learning"), 1)
    found: dict[str, Learned] = {}
    rewards, diverged = {}, []
    for attempt in attempts:
        if isinstance(attempt, str):
            progress.note(attempt)
            diverged.append(attempt)
        else:
            group, rewards[group[0].name] = attempt
            found |= {each.name: each for each in group}
    learned = {name: found[name] for name in search.learners if name in found}
    if not learned:
        raise Diverged("no learner is left. {diverged}", diverged=joined(" ", diverged))
    chosen = learned[max(rewards, key=rewards.__getitem__)]
    q_function = chosen.q_function or evaluate_policy_into_q(
        process, chosen.policy, seed, round(EVALUATION_EPISODES * search.effort)
    )
    return Learning(learned, tuple(diverged), chosen.name, q_function)


def charging_overrides(process: WheatProcess) -> WheatProcess:
    """For the search of rules alone: a sheet must state a cap, and not count on being cut to it."""
    return process.with_lagrangian(replace(process.lagrangian, override_eur_ha=OVERRIDE_EUR_HA))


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
            solution = max(solution, _mixed(judge, solution, search, seed), key=lambda s: s.merit)
        sheet = climb(solution.strategy.sheet, _moves, _moved, judge.merit)
        solution = replace(solution, strategy=RulePolicy(sheet), merit=judge.merit(sheet))
    return solution


def _mixed(
    judge: Judge, solution: Solution[RulePolicy], search: Search, seed: int
) -> Solution[RulePolicy]:
    """The rules grown to use the room that they leave under a limit.

    A rule that takes a dear precaution only in some seasons earns next to nothing at the limit's
    price, so pruning drops it. Here rules are kept for what they add to the goal itself.
    """

    def improve(priced: WheatProcess, policy: RulePolicy) -> RulePolicy:
        charged, effort = charging_overrides(priced), search.effort * REFINING_EFFORT
        return RulePolicy(polish_sheet(charged, policy.sheet, seed, effort, search.max_rules))

    priced = judge.process.with_lagrangian(solution.lagrangian)
    grown = seek_goal(priced, improve(priced, solution.strategy), improve, judge.seasons)
    sheet = grown.strategy.sheet
    cases = SheetEvaluator(priced, replace(judge.seasons, count=BATCH), sheet)

    def is_as_good(rival: rules.RuleSheet) -> bool:
        merit, held = judge.merit(rival), judge.merit(sheet)
        loses_little = merit.value_eur_ha > held.value_eur_ha - BREVITY_EUR_HA
        return merit.meets_limits and loses_little and keeps_direction(rival, sheet)

    for stage in cases.due_stages():
        while True:
            shorter = rules.shorter(sheet.stages[stage], sheet.vocabulary, cases.known(stage))
            rivals = (
                sheet.with_stage(stage, held) for held in shorter if held != sheet.stages[stage]
            )
            if not (fit := [rival for rival in rivals if is_as_good(rival)]):
                break
            sheet = max(fit, key=judge.merit)
    return replace(grown, strategy=RulePolicy(sheet), merit=judge.merit(sheet))


def _moves(sheet: rules.RuleSheet) -> Iterator[Move]:
    """One number of one rule a step higher or lower."""
    for stage, held in enumerate(workable(sheet).stages):
        for rank, rule in enumerate(held):
            for action in rules.telling_actions(rule, sheet.vocabulary):
                if sheet.vocabulary[action.decision].kind is not rules.Kind.CHOICE:
                    nearby = nearby_actions(action, sheet.vocabulary)
                    yield from ({(stage, rank, action.decision): each} for each in nearby)


def _moved(sheet: rules.RuleSheet, move: Move) -> rules.RuleSheet:
    """The sheet after a move, or as it was if a dose would then go the wrong way."""
    rival = workable(sheet)
    for (stage, rank, _), action in move.items():
        rival = rival.with_rule(stage, rank, rival.stages[stage][rank].with_action(action))
    return rules.without_idle_dates(rival) if keeps_direction(rival, sheet) else sheet


def no_worse_than(
    baselines: Iterable[rules.RuleSheet],
    solution: Solution[RulePolicy],
    process: WheatProcess,
    seed: int,
    effort: float,
) -> Solution[RulePolicy]:
    """The learned rules if they clearly beat the baselines, or else the best baseline.

    The rules were chosen on validation seasons, which flatter them, so later ones are used. A
    baseline whose dose can fall as the balance rises is never printed as the rules.
    """
    goal, seasons = process.problem.goal, validation_seasons(seed, effort)
    sound = (sheet for sheet in baselines if all(shape.is_monotone for shape in shapes_of(sheet)))
    policies = [*map(RulePolicy, sound), solution.strategy]
    named = {str(rank): policy for rank, policy in enumerate(policies)}
    played = list(play_all(process, named, replace(UNSEEN_SEASONS, seed=seed)).values())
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
    enough = learned - max(BREVITY_EUR_HA, BREVITY_SHARE * gain)
    return cache(lambda sheet: earned(RulePolicy(sheet)) - enough)


def polish_for_goal(
    process: WheatProcess, sheet: rules.RuleSheet, seed: int, effort: float
) -> Solution[RulePolicy]:
    def improve(priced: WheatProcess, policy: RulePolicy) -> RulePolicy:
        return RulePolicy(refined(charging_overrides(priced), policy.sheet, seed, effort))

    return seek_goal(process, RulePolicy(sheet), improve, validation_seasons(seed, effort))


def refined(
    process: Process[Any], sheet: rules.RuleSheet, seed: int, effort: float
) -> rules.RuleSheet:
    """The sheet's numbers tuned to a changed reward, less the rules that no longer pay."""
    effort *= REFINING_EFFORT
    polished = polish_sheet(process, sheet, seed, effort)
    return prune_sheet(process, polished, seed, effort, BREVITY_EUR_HA)


def with_ranges(
    process: WheatProcess, solution: Solution[RulePolicy], seed: int, effort: float
) -> rules.RuleSheet:
    """Where the rules meet the study's limits, so must the values that are nearly as good."""
    goal, seasons = process.problem.goal, validation_seasons(seed, effort)

    def is_allowed(sheet: rules.RuleSheet) -> bool:
        if not (goal.limits and solution.merit.meets_limits):
            return True
        return meets_limits(play_one(process, RulePolicy(sheet), seasons), goal)

    sheet = solution.strategy.sheet
    sown = tuple(map(sheet.vocabulary[VARIETY].labels.index, varieties_sown(sheet)))
    narrowed = replace(process.problem, searched_varieties=sown)
    priced = charging_overrides(process.with_problem(narrowed, solution.lagrangian))
    sheet = add_ranges(priced, sheet, seed, effort, is_allowed)
    return _with_varieties(priced, sheet, seasons_for(seed, Stream.VALIDATION, 1 / 4), is_allowed)


def _with_varieties(
    process: WheatProcess,
    sheet: rules.RuleSheet,
    seasons: Episodes,
    is_allowed: Callable[[rules.RuleSheet], bool],
) -> rules.RuleSheet:
    """The sheet with each variety in brackets that is as good when all have the same balance.

    They stand outside the budget of the other brackets, which their doubt would swamp.
    """
    sown = process.problem.searched_varieties
    level = process.with_problem(with_equal_needs(process.problem), process.lagrangian)
    evaluator = SheetEvaluator(level, seasons, sheet)
    rivals = {
        float(index): sowing(sheet, constant=float(index), nearly_as_good=())
        for index in range(len(process.problem.farm.varieties))
        if index not in sown
    }
    as_good = [
        index
        for index, rival in rivals.items()
        if is_nearly_as_good(evaluator.estimate(-evaluator.gains(rival))) and is_allowed(rival)
    ]
    return sowing(sheet, nearly_as_good=(*map(float, sown), *as_good)) if as_good else sheet


def design_afresh(problem: WheatProblem, search: Search, seed: int) -> rules.RuleSheet:
    """The whole search as one task, for analyses that ask "what if we had learned otherwise?".

    The problem keeps the variety that was chosen, so that the answer does not rest on a ranking.
    """
    process = WheatProcess(problem)
    plan = seek_fixed_plan(process, seed, search.effort)
    process = process.with_lagrangian(plan.lagrangian)
    learning = run_learners(process, plan.strategy, search, seed, Workers(), Silent())
    fixed = fixed_rules(process, plan.strategy)
    solution = extract_for_goal(process, learning.q_function, fixed, search, seed, Silent())
    return no_worse_than([fixed], solution, process, seed, search.effort).strategy.sheet


def _settings(name: str, search: Search) -> Settings:
    return check_settings(name, search.settings.get(name), search.episodes, search.effort)


def _learn(
    names: Sequence[str],
    process: WheatProcess,
    start: FixedPlan,
    search: Search,
    seed: int,
    report: Callable[[float], None] | None = None,
) -> list[Learned]:
    group = learn_together(names, process, seed, _settings(names[0], search), start, report)
    return [replace(each, policy=ReadsEverything(each.policy, process.stages)) for each in group]


def _attempt(
    names: Sequence[str],
    process: WheatProcess,
    start: FixedPlan,
    search: Search,
    seed: int,
    report: Callable[[float], None] | None = None,
) -> tuple[list[Learned], float] | str:
    try:
        group = _learn(names, process, start, search, seed, report)
    except Diverged as error:
        return str(error)
    seasons = validation_seasons(seed, search.effort)
    return group, float(rewards_eur_ha(process, group[0].policy, seasons).mean())
