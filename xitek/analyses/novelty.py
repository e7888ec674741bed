"""Strategies of another kind than the best, and nearly as good.

Every decision is pinned at every level in turn. The most novel of the affordable results are
polished around their pin, and those become parents.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

import rules
from xitek.analyses.behaviour import Candidate, candidate_of
from xitek.extraction.rule_policy import RulePolicy
from xitek.process import BATCH, Episodes, Stage, Stream, Transition, Values
from xitek.runtime.parallel import Workers
from xitek.runtime.progress import Progress, counted
from xitek.scoring.playing import validation_seasons
from xitek.search.constraints import seek_goal
from xitek.search.pipeline import refined
from xitek.wheat import Season, WheatProcess

# Under the 3 % promised, since test seasons will differ a little from validation ones.
AFFORDABLE_SHARE = 0.027
REPAIRABLE_SHARE = 0.04
LEAST_NOVELTY = 0.3
NOVELTY_PER_LOSS_SHARE = 12  # a loss of 2.5 % must buy 0.3 of a marked change
GENERATIONS = 3


def other_kinds(
    process: WheatProcess,
    reference: Candidate,
    count: int,
    seed: int,
    effort: float,
    workers: Workers,
    progress: Progress,
) -> list[Candidate]:
    """`reference` is the best sheet, on validation seasons."""
    trial_seasons = Episodes(seed, Stream.TRAINING, 0, BATCH)
    on_trial = candidate_of(process, reference.sheet, {}, trial_seasons)
    kept: list[Candidate] = []
    trials: list[Candidate] = []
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


def _children(process: WheatProcess, parent: Candidate, seasons: Episodes) -> Iterator[Candidate]:
    for stage in dict.fromkeys(process.stages[:-1]):
        for decision in stage.decisions:
            for level in decision.levels if decision.name not in parent.pins else ():
                pins = {**parent.pins, decision.name: float(level)}
                yield candidate_of(process, _pinned(parent.sheet, pins), pins, seasons)


def _most_novel(
    candidates: Sequence[Candidate],
    reference: Candidate,
    kept: Sequence[Candidate],
    count: int,
    max_loss_share: float,
) -> list[Candidate]:
    """Greedily, the candidates farthest from all those already taken, for what they cost."""

    def loss_share(candidate: Candidate) -> float:
        return (reference.margin_eur_ha - candidate.margin_eur_ha) / abs(reference.margin_eur_ha)

    def novelty(candidate: Candidate) -> float:
        return min(
            candidate.behaviour.distance(other.behaviour, reference.behaviour)
            for other in (reference, *kept, *chosen)
        )

    chosen: list[Candidate] = []
    pool = [candidate for candidate in candidates if loss_share(candidate) <= max_loss_share]
    while len(chosen) < count and (pool := [c for c in pool if novelty(c) >= LEAST_NOVELTY]):
        chosen.append(max(pool, key=lambda c: novelty(c) - NOVELTY_PER_LOSS_SHARE * loss_share(c)))
    return chosen


def _repaired(
    process: WheatProcess, trial: Candidate, seed: int, effort: float
) -> Candidate | None:
    """The rest of the sheet polished around its pins, if it can still meet the study's limits."""

    def improve(priced: WheatProcess, policy: RulePolicy) -> RulePolicy:
        held = _Pinned(priced, trial.pins)
        sheet = refined(held, policy.sheet, seed, effort)
        return RulePolicy(_pinned(sheet, trial.pins))

    seasons = validation_seasons(seed, effort)
    sought = seek_goal(process, improve(process, RulePolicy(trial.sheet)), improve, seasons)
    if not sought.standing.meets_limits:
        return None
    return candidate_of(process, sought.strategy.sheet, trial.pins, seasons)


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
