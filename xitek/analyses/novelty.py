"""Strategies of another kind than the best: different in several ways, and nearly as good.

The search starts from the best sheet and from sheets that were pushed to use less, or more. It
pins one more decision of whichever is the most novel for what it costs, until none gains by it.
Those that it ends on are tuned around their pins. Changes that suit each other cost less
together than apart, so they tend to come out together.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from xitek.analyses.behaviour import LEAST_DEPARTURE
from xitek.analyses.steering import Candidate, candidate_of
from xitek.extraction.rule_policy import RulePolicy
from xitek.language import Note
from xitek.process import BATCH, Episodes, Stream
from xitek.runtime.parallel import Workers
from xitek.runtime.progress import Progress, counted
from xitek.scoring.playing import validation_seasons
from xitek.search.constraints import seek_goal
from xitek.wheat import WheatProcess
from xitek.wheat.goal import QUANTITIES
from xitek.wheat.outcomes import OF_THE_GRAIN

# Under the 3 % promised, since test seasons will differ a little from validation ones.
AFFORDABLE_SHARE = 0.027
REPAIRABLE_SHARE = 0.033
LEAST_SUBJECTS = 2
LEAST_NOVELTY = 1.0
NOVELTY_PER_LOSS_SHARE = 50  # a loss of 2 % must buy a marked change of one more subject
MORE_GRAIN_SHARE = 0.01
MOST_PINS = 3
EXPANSIONS_PER_KIND = 3
LEVELS_TRIED = 7
GENERATIONS = 3


def other_kinds(
    process: WheatProcess,
    best: Candidate,
    starts: Sequence[Candidate],
    count: int,
    seed: int,
    effort: float,
    workers: Workers,
    progress: Progress,
) -> list[Candidate]:
    """`best` is on validation seasons, and so are the results."""
    seasons = Episodes(seed, Stream.TRAINING, 0, BATCH // 2)
    trials = [candidate_of(process, each.sheet, each.push, seasons) for each in (best, *starts)]
    search = _Search(process, seasons, trials[0], trials, [])
    kept: list[Candidate] = []
    for _ in range(GENERATIONS):
        hopeful = search.hopeful(kept, count - len(kept))
        if not hopeful:
            break
        tasks = (partial(_repaired, process, trial, seed, effort) for trial in hopeful)
        for found in counted(
            workers.run(tasks), len(hopeful), Note("Seeking other kinds"), progress
        ):
            if found and _is_another_kind(found, best, kept, AFFORDABLE_SHARE):
                kept.append(found)
    return kept


def _novelty(candidate: Candidate, best: Candidate, taken: Sequence[Candidate]) -> float:
    own = candidate.behaviour
    return min(own.distance(other.behaviour, best.behaviour) for other in (best, *taken))


def _is_wasteful(candidate: Candidate, best: Candidate) -> bool:
    """It uses markedly more of an input, and has no more grain or protein to show for it."""
    own, theirs = candidate.behaviour, best.behaviour
    uses_more = any(
        size >= LEAST_DEPARTURE and name in QUANTITIES
        for name, size in own.departures(theirs).items()
    )
    return uses_more and not any(
        own.means[each.name] > (1 + MORE_GRAIN_SHARE) * theirs.means[each.name]
        for each in OF_THE_GRAIN
    )


def _is_another_kind(
    candidate: Candidate, best: Candidate, taken: Sequence[Candidate], max_loss_share: float
) -> bool:
    subjects = {subject for subject, _ in candidate.behaviour.ideas(best.behaviour)}
    return (
        len(subjects) >= LEAST_SUBJECTS
        and not _is_wasteful(candidate, best)
        and _novelty(candidate, best, taken) >= LEAST_NOVELTY
        and candidate.loss_share(best) <= max_loss_share
    )


@dataclass(frozen=True)
class _Search:
    """Best-first, over `trials` that are played on a few seasons and not yet tuned."""

    process: WheatProcess
    seasons: Episodes
    best: Candidate
    trials: list[Candidate]
    expanded: list[Candidate]

    def hopeful(self, kept: Sequence[Candidate], count: int) -> list[Candidate]:
        """Each is far from those that are kept and from the others. None is given twice."""
        chosen: list[Candidate] = []
        while len(chosen) < count and (trial := self._next([*kept, *chosen])):
            chosen.append(trial)
            self.trials.remove(trial)
        return chosen

    def _next(self, taken: Sequence[Candidate]) -> Candidate | None:
        def merit(trial: Candidate) -> float:
            cost = NOVELTY_PER_LOSS_SHARE * trial.loss_share(self.best)
            return _novelty(trial, self.best, taken) - cost

        affordable = (
            trial
            for trial in self.trials
            if trial.loss_share(self.best) <= REPAIRABLE_SHARE
            and not _is_wasteful(trial, self.best)
        )
        for trial in sorted(affordable, key=merit, reverse=True):
            is_open = len(trial.push.pins) < MOST_PINS and trial not in self.expanded
            if is_open and len(self.expanded) < EXPANSIONS_PER_KIND * (len(taken) + 1):
                self.expanded.append(trial)
                self.trials.extend(self._children(trial))
                return self._next(taken)
            if _is_another_kind(trial, self.best, taken, REPAIRABLE_SHARE):
                return trial
        return None

    def _children(self, parent: Candidate) -> Iterator[Candidate]:
        """A repeated stage moves by charges alone: one value at every visit is seldom a plan."""
        stages = (stage for stage in self.process.stages[:-1] if stage.clock is None)
        for decision in (d for s in stages for d in s.decisions if d.name not in parent.push.pins):
            levels = decision.levels
            if decision.name not in parent.behaviour.labels:
                levels = levels[np.unique(np.linspace(0, len(levels) - 1, LEVELS_TRIED, dtype=int))]
            for level in levels:
                push = replace(parent.push, pins={**parent.push.pins, decision.name: float(level)})
                if (sheet := push.pinned(parent.sheet)) != parent.sheet:
                    yield candidate_of(self.process, sheet, push, self.seasons)


def _repaired(
    process: WheatProcess, trial: Candidate, seed: int, effort: float
) -> Candidate | None:
    """The sheet tuned under its push, if it can still meet the study's limits."""

    def improve(priced: WheatProcess, policy: RulePolicy) -> RulePolicy:
        return RulePolicy(trial.push.tuned(priced, policy.sheet, seed, effort))

    seasons = validation_seasons(seed, effort)
    solution = seek_goal(process, improve(process, RulePolicy(trial.sheet)), improve, seasons)
    if not solution.merit.meets_limits:
        return None
    return candidate_of(process, solution.strategy.sheet, trial.push, seasons)
