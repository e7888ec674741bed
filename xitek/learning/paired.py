"""Policies compared with common random numbers, each resumed where it departs from the one held."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from xitek.learning.training import checked
from xitek.process import Episodes, Floats, Policy, Position, Process, Values, begin, play, rollout


class TrajectoryCache:
    """Where a batch stands under a policy as each stage opens. No stage is played twice."""

    def __init__(self, process: Process[Any], policy: Policy, episodes: Episodes) -> None:
        self._process = process
        self._policy = policy
        self._episodes = episodes
        self._positions: list[Position[Any]] = []
        self._decisions: list[Values] = []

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
            position = self._positions[stage]
            decisions = rival.decide(stage, position.known, position.count)
            held = self._decisions[stage]
            if decisions.keys() != held.keys() or any(
                (position.due & (decisions[name] != held[name])).any() for name in held
            ):
                return rollout(
                    self._process, rival, play(self._process, position, decisions), until
                )
        return self.at(until)

    def switch(self, policy: Policy, departure: int) -> None:
        self._policy = policy
        del self._positions[departure + 1 :], self._decisions[departure:]


class PairedEvaluator:
    """Holds a policy. A rival's `departure` is a stage before which both decide alike."""

    def __init__(self, process: Process[Any], policy: Policy, episodes: Episodes) -> None:
        self._process = process
        self._end = len(process.stages)
        self._caches = [TrajectoryCache(process, policy, batch) for batch in episodes.batches()]

    def switch(self, policy: Policy, departure: int) -> None:
        for cache in self._caches:
            cache.switch(policy, departure)

    def at(self, stage: int) -> list[Position[Any]]:
        return [cache.at(stage) for cache in self._caches]

    def after(self, rival: Policy, stage: int) -> Iterator[Position[Any]]:
        """Each batch once `rival` has played that one stage."""
        return (cache.branch(rival, stage, stage + 1) for cache in self._caches)

    def returns(self) -> Floats:
        return np.concatenate([end.earned for end in self.at(self._end)])

    def gains(self, rival: Policy, departure: int, batches: int | None = None) -> Floats:
        """By episode, what `rival` earns more than the held policy, in the first `batches`."""
        return np.concatenate(
            [
                checked(self._process, cache.branch(rival, departure, self._end)).earned
                - checked(self._process, cache.at(self._end)).earned
                for cache in self._caches[:batches]
            ]
        )
