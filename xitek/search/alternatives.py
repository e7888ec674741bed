"""Strategies beside the best one: leaner in nitrogen, or of another kind and nearly as good.

The front comes from polishing the best sheet under ever tighter limits on nitrogen. Other
kinds come from a novelty search: every decision is pinned at every level in turn, the most
novel of the affordable results are polished around their pin, and those become parents.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

import rules
from xitek.parallel import Workers
from xitek.process import BATCH, Episodes, Stage, Stream, Transition, Values
from xitek.progress import Progress, counted
from xitek.scoring.playing import play_one, validation_seasons
from xitek.search.behaviour import Behaviour
from xitek.search.design import polish_for_goal, refined
from xitek.search.goal_seeking import seek_goal
from xitek.wheat import RulePolicy, Season, WheatProcess
from xitek.wheat.goal import Goal, Limit

MAX_ALTERNATIVES = 20
FIRST_CUT_KG_HA, CUT_STEP_KG_HA = 45, 25
LEACHING_CHARGE_EUR_KG = 10
# Under the 3 % promised, since test seasons will differ a little from validation ones.
AFFORDABLE_SHARE = 0.027
REPAIRABLE_SHARE = 0.04
LEAST_NOVELTY = 0.3
NOVELTY_PER_LOSS_SHARE = 12  # a loss of 2.5 % must buy 0.3 of a marked change
GENERATIONS = 3


@dataclass(frozen=True)
class Alternative:
    kind: Literal["front", "different"]
    sheet: rules.RuleSheet
    behaviour: Behaviour
    reference: Behaviour


@dataclass(frozen=True)
class _Candidate:
    pins: Mapping[str, float]
    sheet: rules.RuleSheet
    behaviour: Behaviour
    margin_eur_ha: float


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
    seasons = validation_seasons(seed, effort)
    others = _other_kinds(process, best, count // 2, seed, effort, workers, progress)
    reference = _candidate(process, best, {}, seasons).behaviour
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
) -> _Candidate:
    leaner = WheatProcess(
        replace(process.problem, goal=goal), replace(process.incentives, limit_prices=())
    )
    sheet = refined(leaner, best, seed, effort)
    sheet = polish_for_goal(leaner, sheet, seed, effort).strategy.sheet
    return _candidate(leaner, sheet, {}, validation_seasons(seed, effort))


def _other_kinds(
    process: WheatProcess,
    best: rules.RuleSheet,
    count: int,
    seed: int,
    effort: float,
    workers: Workers,
    progress: Progress,
) -> list[_Candidate]:
    trial_seasons = Episodes(seed, Stream.TRAINING, 0, BATCH)
    on_trial = _candidate(process, best, {}, trial_seasons)
    reference = _candidate(process, best, {}, validation_seasons(seed, effort))
    kept: list[_Candidate] = []
    trials: list[_Candidate] = []
    parents = [reference]
    for _ in range(GENERATIONS):
        if len(kept) == count:
            break
        trials += [child for p in parents for child in _children(process, p, trial_seasons)]
        hopeful = _most_novel(trials, on_trial, kept, 2 * (count - len(kept)), REPAIRABLE_SHARE)
        trials = [trial for trial in trials if all(trial is not other for other in hopeful)]
        tasks = (partial(_repaired, process, trial, seed, effort) for trial in hopeful)
        results = counted(workers.run(tasks), len(hopeful), "Seeking other kinds", progress)
        repaired = [candidate for candidate in results if candidate is not None]
        parents = _most_novel(repaired, reference, kept, count - len(kept), AFFORDABLE_SHARE)
        kept += parents
    return kept


def _children(process: WheatProcess, parent: _Candidate, seasons: Episodes) -> Iterator[_Candidate]:
    for stage in process.stages[:-1]:
        for decision in stage.decisions:
            for level in decision.levels if decision.name not in parent.pins else ():
                pins = {**parent.pins, decision.name: float(level)}
                yield _candidate(process, _pinned(parent.sheet, pins), pins, seasons)


def _most_novel(
    candidates: Sequence[_Candidate],
    reference: _Candidate,
    kept: Sequence[_Candidate],
    count: int,
    max_loss_share: float,
) -> list[_Candidate]:
    """Greedily, the candidates farthest from all those already taken, for what they cost."""

    def loss_share(candidate: _Candidate) -> float:
        return (reference.margin_eur_ha - candidate.margin_eur_ha) / abs(reference.margin_eur_ha)

    def novelty(candidate: _Candidate) -> float:
        return min(
            candidate.behaviour.distance(other.behaviour, reference.behaviour)
            for other in (reference, *kept, *chosen)
        )

    chosen: list[_Candidate] = []
    pool = [candidate for candidate in candidates if loss_share(candidate) <= max_loss_share]
    while len(chosen) < count and (pool := [c for c in pool if novelty(c) >= LEAST_NOVELTY]):
        chosen.append(max(pool, key=lambda c: novelty(c) - NOVELTY_PER_LOSS_SHARE * loss_share(c)))
    return chosen


def _repaired(
    process: WheatProcess, trial: _Candidate, seed: int, effort: float
) -> _Candidate | None:
    """The rest of the sheet polished around its pins, if it can still meet the study's limits."""

    def improve(priced: WheatProcess, policy: RulePolicy) -> RulePolicy:
        held = _Pinned(priced, trial.pins)
        sheet = refined(held, policy.sheet, seed, effort)
        return RulePolicy(_pinned(sheet, trial.pins))

    seasons = validation_seasons(seed, effort)
    sought = seek_goal(process, improve(process, RulePolicy(trial.sheet)), improve, seasons)
    if not sought.standing.meets_limits:
        return None
    return _candidate(process, sought.strategy.sheet, trial.pins, seasons)


def _candidate(
    process: WheatProcess, sheet: rules.RuleSheet, pins: Mapping[str, float], seasons: Episodes
) -> _Candidate:
    played = play_one(process, RulePolicy(sheet), seasons)
    margin_eur_ha = float(played.outcomes["margin_eur_ha"].mean())
    return _Candidate(pins, sheet, Behaviour.of(played, process.vocabulary), margin_eur_ha)


def _pinned(sheet: rules.RuleSheet, pins: Mapping[str, float]) -> rules.RuleSheet:
    for name, value in pins.items():
        sheet = rules.set_decision(sheet, name, value)
    return sheet


@dataclass(frozen=True)
class _Pinned:
    """The process with some decisions taken out of the strategy's hands."""

    process: WheatProcess
    pins: Mapping[str, float]

    @property
    def stages(self) -> tuple[Stage, ...]:
        return self.process.stages

    def start(self, episodes: Episodes) -> Season:
        return self.process.start(episodes)

    def observe(self, stage: int, state: Season) -> Values:
        return self.process.observe(stage, state)

    def step(self, stage: int, state: Season, decisions: Values) -> Transition[Season]:
        held = {n: np.full_like(v, self.pins[n]) for n, v in decisions.items() if n in self.pins}
        return self.process.step(stage, state, {**decisions, **held})
