"""Policies compared with common random numbers, each resumed where it departs from the one held."""

import itertools
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

import numpy as np

from xitek.learning.return_table import ReturnTable
from xitek.learning.training import checked
from xitek.process import Episodes, Floats, Policy, Position, Process, Values, begin, play, rollout
from xitek.threads import side_by_side


class TrajectoryCache:
    """Where a batch stands under a policy as each stage opens. No stage is played twice."""

    def __init__(self, process: Process[Any], policy: Policy, episodes: Episodes) -> None:
        self._process = process
        self._policy = policy
        self._episodes = episodes
        self._positions: list[Position[Any]] = []
        self._decisions: list[Values] = []
        self._tables: dict[tuple[int, frozenset[str]], ReturnTable] = {}

    def has_reached(self, stage: int) -> bool:
        return len(self._positions) > stage

    def at(self, stage: int) -> Position[Any]:
        if not self._positions:
            self._positions.append(begin(self._process, self._episodes))
        while (last := self._positions[-1]).stage < stage:
            self._decisions.append(self._policy.decide(last.stage, last.known, last.count))
            self._positions.append(play(self._process, last, self._decisions[-1]))
        return self._positions[stage]

    def branch(self, rival: Policy, departure: int, until: int) -> Position[Any]:
        """Follow `rival` from the stage `departure`, simulating only once it decides otherwise."""
        for stage in range(departure, until):
            self.at(stage + 1)
            if decisions := self._other_decisions(rival, stage):
                after = play(self._process, self._positions[stage], decisions)
                return rollout(self._process, rival, after, until)
        return self.at(until)

    def follow(self, rival: Policy) -> Position[Any]:
        """Hold `rival` from now on, and play it to the end from where it decides otherwise."""
        played = len(self._decisions)
        departures = (stage for stage in range(played) if self._other_decisions(rival, stage))
        self.switch(rival, next(departures, played), rejoins=False)
        return self.at(len(self._process.stages))

    def _other_decisions(self, rival: Policy, stage: int) -> Values | None:
        position, held = self._positions[stage], self._decisions[stage]
        decisions = rival.decide(stage, position.known, position.count)
        is_same = decisions.keys() == held.keys() and not any(
            (position.due & (decisions[name] != held[name])).any() for name in held
        )
        return None if is_same else decisions

    def table(self, stage: int, decisions: Values) -> ReturnTable:
        """That of a stage, for policies that read what these decisions read."""
        key = stage, frozenset(decisions)
        if key not in self._tables:
            earned, held = self.at(len(self._process.stages)).earned, self._decisions[stage]
            first = (held, earned) if held.keys() == decisions.keys() else (decisions, None)
            self._tables[key] = ReturnTable(self._positions[stage], *first)
        return self._tables[key]

    def end_after(self, stage: int, decisions: Values) -> Position[Any]:
        """Take these decisions at one stage, and follow the policy at the others."""
        return rollout(self._process, self._policy, play(self._process, self.at(stage), decisions))

    def switch(self, policy: Policy, departure: int, rejoins: bool) -> None:
        self._policy = policy
        del self._positions[departure + 1 :], self._decisions[departure:]
        self._tables = {k: t for k, t in self._tables.items() if rejoins and k[0] == departure}


class PairedEvaluator:
    """Holds a policy. A rival's `departure` is a stage before which both decide alike."""

    def __init__(self, process: Process[Any], policy: Policy, episodes: Episodes) -> None:
        self._process = process
        self._end = len(process.stages)
        batches = list(episodes.widening_batches())
        self._caches = [TrajectoryCache(process, policy, batch) for batch in batches]
        self._played = list(itertools.accumulate((batch.count for batch in batches), initial=0))

    def switch(self, policy: Policy, departure: int, rejoins: bool = False) -> None:
        """Hold another policy. One that `rejoins` decides otherwise at that stage alone."""
        for cache in self._caches:
            cache.switch(policy, departure, rejoins)

    @property
    def batches(self) -> range:
        return range(len(self._caches))

    def at(self, stage: int, batches: range | None = None) -> list[Position[Any]]:
        caches = [self._caches[batch] for batch in batches or self.batches]
        if behind := [cache for cache in caches if not cache.has_reached(stage)]:
            side_by_side(lambda cache: checked(self._process, cache.at(stage)), behind)
        return [cache.at(stage) for cache in caches]

    def after(self, rival: Policy, stage: int) -> list[Position[Any]]:
        """Each batch once `rival` has played that one stage."""
        self.at(stage + 1)
        return side_by_side(lambda cache: cache.branch(rival, stage, stage + 1), self._caches)

    def returns(self) -> Floats:
        return np.concatenate([end.earned for end in self.at(self._end)])

    def gains(self, rivals: Sequence[tuple[Policy, int]], batches: range | None = None) -> Floats:
        """[rivals, episodes]: what each, given with its departure, earns more than the one held."""
        batches = batches or self.batches
        held = np.concatenate([end.earned for end in self.at(self._end, batches)])

        def earned(task: tuple[int, tuple[Policy, int]]) -> Floats:
            batch, (rival, departure) = task
            end = self._caches[batch].branch(rival, departure, self._end)
            return checked(self._process, end).earned

        # Batch after batch, so that each stays in the processor's cache while its rivals play.
        parts = side_by_side(earned, itertools.product(batches, rivals))
        by_rival = [np.concatenate(parts[rank :: len(rivals)]) for rank in range(len(rivals))]
        return np.reshape(by_rival, (len(rivals), len(held))) - held

    def gains_at(
        self, stage: int, rivals: Sequence[Policy], batches: range | None = None
    ) -> Floats:
        """As `gains`, for rivals that decide at this stage alone. They share their simulations."""
        batches = batches or self.batches
        held = np.concatenate([end.earned for end in self.at(self._end, batches)])
        entries, owners = [], {}
        for rival, cache in itertools.product(rivals, (self._caches[batch] for batch in batches)):
            position = cache.at(stage)
            decisions = rival.decide(stage, position.known, position.count)
            table = cache.table(stage, decisions)
            entries.append((table, table.enter(decisions)))
            owners[table] = cache

        def earned(task: tuple[ReturnTable, Values]) -> Floats:
            table, decisions = task
            return checked(self._process, owners[table].end_after(stage, decisions)).earned

        tasks = [(table, decisions) for table in owners for decisions in table.pending]
        for (table, _), returns in zip(tasks, side_by_side(earned, tasks), strict=True):
            table.record(returns)
        parts = [table.returns(rows) for table, rows in entries]
        return np.concatenate(parts).reshape(len(rivals), len(held)) - held

    def widening(self, first: int = 1) -> list[range]:
        """The batches in rounds, each of which doubles the episodes played so far."""
        ends, count = [0, min(first, len(self._caches))], len(self._caches)
        while ends[-1] < count:
            ends.append(min(bisect_left(self._played, 2 * self._played[ends[-1]]), count))
        return [range(start, end) for start, end in itertools.pairwise(ends)]
