"""Play strategies on the same seasons, and keep each season's figures."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray

import rules
from xitek.estimate import Estimate
from xitek.extraction.evaluator import seasons_for
from xitek.grouping import Variants, over_variants
from xitek.learning.paired import TrajectoryCache
from xitek.process import (
    DUE,
    Episodes,
    Floats,
    Policy,
    Position,
    Stream,
    Values,
    joined,
)
from xitek.threads import side_by_side
from xitek.wheat import Season, WheatProcess
from xitek.wheat.goal import Goal, Limit
from xitek.wheat.outcomes import course_of


@dataclass(frozen=True)
class Played:
    """Per season: the outcomes, what was observed and decided, and what the bounds changed.

    `known` is empty unless it was asked for, since most observations are otherwise never taken.
    A name that takes several values in a season has its last, and each under its `visit_columns`.
    """

    outcomes: Values
    known: Values
    changed: Values
    field_index: NDArray[np.intp]
    variants: Variants = None
    course: Values = field(default_factory=dict)

    @classmethod
    def at(cls, end: Position[Season], vocabulary: rules.Vocabulary | None = None) -> Self:
        """The harvested seasons, with what was known in them if a `vocabulary` is given."""
        season, known = end.state, dict(end.known) if vocabulary else {}
        for column, (position, variable) in visit_columns(vocabulary).items() if vocabulary else ():
            then = season.history[position]
            known[column] = np.where(then[DUE], then[variable.name], np.nan)
        variants = season.crop.forcing.variants
        return cls(
            dict(season.outcomes),
            known,
            season.changed,
            season.field_index,
            variants,
            course_of(season.crop),
        )

    @classmethod
    def for_goal(cls, end: Position[Season], goal: Goal) -> Self:
        """Only the outcomes that the goal reads, which mostly spares simulating the next winter."""
        season = end.state
        outcomes = {name: season.outcomes[name] for name in goal.outcomes}
        return cls(outcomes, {}, {}, season.field_index, season.crop.forcing.variants)

    @property
    def score_eur_ha(self) -> Floats:
        return self.outcomes["score_eur_ha"]

    @property
    def overridden(self) -> dict[str, float]:
        """For each decision, the share of the seasons in which a bound changed it."""
        return {name: float(changed.mean()) for name, changed in self.changed.items()}

    def measured(self, limit: Limit) -> Estimate:
        """Over all the variants together, so that their doubt does not excuse a missed limit."""
        return Estimate.of(limit.measure(self.outcomes))


def visit_columns(vocabulary: rules.Vocabulary) -> dict[str, tuple[int, rules.Variable]]:
    """The observations and decisions in the order of play, each with its position and a column.

    What describes the field at sowing is left out unless it varies.
    A reading that several stages take is named after its stage, as in INN_N4, and a repeated
    stage's variables after the visit, as in qt_eau_3.
    """
    listed = Counter(seen.name for stage in vocabulary.stages for seen in stage.observations)
    columns = {}
    for position, index in enumerate(vocabulary.order):
        stage, visit = vocabulary.stages[index], vocabulary.order[: position + 1].count(index)
        for each in (v for v in (*stage.observations, *stage.decisions) if v.searched or index):
            name = f"{each.name}_{stage.name}" if listed[each.name] > 1 else each.name
            columns[f"{name}_{visit}" if stage.clock else name] = position, each
    return columns


def validation_seasons(seed: int, effort: float = 1.0) -> Episodes:
    """The seasons on which strategies are compared: enough at any effort, and no more than at 1."""
    return seasons_for(seed, Stream.VALIDATION, min(max(effort, 0.25), 1))


def play_all(
    process: WheatProcess,
    policies: Mapping[str, Policy],
    episodes: Episodes,
    with_known: bool = False,
) -> dict[str, Played]:
    """The others resume the first policy's seasons at the stage where they decide otherwise.

    A policy that stands under several names is played once.
    """
    distinct = {id(policy): policy for policy in policies.values()}
    first, *others = distinct.values()
    end = len(process.stages)

    def play_batch(batch: Episodes) -> list[Played]:
        cache = TrajectoryCache(process, first, batch)
        ends = chain([cache.at(end)], (cache.branch(other, 0, end) for other in others))
        return [Played.at(each, process.vocabulary if with_known else None) for each in ends]

    by_batch = side_by_side(play_batch, episodes.widening_batches())
    parts = dict(zip(distinct, zip(*by_batch, strict=True), strict=True))
    played = {key: end_to_end(each) for key, each in parts.items()}
    return {name: played[id(policy)] for name, policy in policies.items()}


def play_one(
    process: WheatProcess, policy: Policy, episodes: Episodes, with_known: bool = False
) -> Played:
    return play_all(process, {"": policy}, episodes, with_known)[""]


class Rehearsal:
    """Policies played in turn for a goal, each resumed where it departs from the one before."""

    def __init__(self, process: WheatProcess, episodes: Episodes) -> None:
        self._process, self._batches = process, list(episodes.widening_batches())
        self._caches: list[TrajectoryCache] = []

    def play(self, policy: Policy) -> Played:
        process, goal = self._process, self._process.problem.goal
        self._caches = self._caches or [TrajectoryCache(process, policy, b) for b in self._batches]
        return end_to_end(
            side_by_side(lambda cache: Played.for_goal(cache.follow(policy), goal), self._caches)
        )


def play_for_goal(
    process: WheatProcess, policies: Sequence[Policy], episodes: Episodes
) -> list[Played]:
    """As `play_all`, with only the outcomes that the goal reads."""

    def play_batch(batch: Episodes) -> list[Played]:
        cache = TrajectoryCache(process, policies[0], batch)
        return [Played.for_goal(cache.follow(each), process.problem.goal) for each in policies]

    by_batch = side_by_side(play_batch, episodes.widening_batches())
    return [end_to_end(parts) for parts in zip(*by_batch, strict=True)]


def rewards_eur_ha(process: WheatProcess, policy: Policy, episodes: Episodes) -> Floats:
    """Each season's worth under the process's Lagrangian."""
    (played,) = play_for_goal(process, [policy], episodes)
    return process.lagrangian.reward_eur_ha(process.problem.goal, played.outcomes)


def goal_gain(played: Played, other: Played, goal: Goal) -> Estimate:
    value = goal.value_eur_ha
    return over_variants(value(played.score_eur_ha) - value(other.score_eur_ha), played.variants)


def end_to_end(parts: Sequence[Played]) -> Played:
    variants = [part.variants for part in parts if part.variants is not None]
    return Played(
        joined([part.outcomes for part in parts]),
        joined([part.known for part in parts]),
        joined([part.changed for part in parts]),
        np.concatenate([part.field_index for part in parts]),
        np.concatenate(variants) if variants else None,
        joined([part.course for part in parts]),
    )


def holds(limit: Limit, measured: Estimate) -> bool:
    """Within sampling error."""
    return limit.slack(measured.mean) >= -measured.margin - 1e-9


def meets_limits(played: Played, goal: Goal) -> bool:
    return all(holds(limit, played.measured(limit)) for limit in goal.limits)
