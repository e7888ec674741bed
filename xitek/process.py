"""A finite-horizon decision process whose stages each have their own mixed spaces.

Everything is batched: a quantity is one array with one element per episode.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Generic, Protocol, TypeAlias, TypeVar, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from xitek.known import Known

Floats: TypeAlias = NDArray[np.float64]
Values: TypeAlias = Mapping[str, Floats]
State = TypeVar("State")
Made = TypeVar("Made")

# Episodes played at once. A wider batch hides more of Python's overhead, up to the cache's size.
NARROW_BATCH, BATCH, WIDEST_BATCH = 256, 1024, 2048

# An event that has not happened yet will happen later than any date one can test.
NOT_YET = math.inf

# A key that `observe` may add: 1 in the episodes where the stage is due, 0 in the others.
DUE = "(due)"


def is_due(known: Values, count: int) -> NDArray[np.bool_]:
    """Where the stage that has just opened is due. Elsewhere, its decisions are ignored."""
    return known[DUE] > 0 if DUE in known else np.ones(count, np.bool_)


def reading(name: str) -> str:
    """A key that a policy adds to its decisions, with ones, for each variable that it uses there.

    A process may charge for an observation on the strength of it.
    """
    return f"(reads {name})"


def joined(batches: Sequence[Values]) -> Values:
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


@dataclass(frozen=True)
class Continuous:
    """A quantity between two bounds.

    A decision must stay within them, and learners try it every `step`. For an
    observation they give the usual range: values may fall outside, or be `NOT_YET`.
    A decision with a `resource` is an amount of it, which may be traded for another of the same.
    Learners try no amount between 0 and `smallest`.
    """

    name: str
    low: float
    high: float
    step: float = 1.0
    resource: str | None = None
    smallest: float = 0.0

    @property
    def level_count(self) -> int:
        return self._steps_to(self.high) + 1 - len(self._too_small)

    @cached_property
    def levels(self) -> Floats:
        """Every `step` from `low`, ending on `high`."""
        steps = np.delete(np.arange(self._steps_to(self.high) + 1.0), self._too_small)
        return np.minimum(self.low + self.step * steps, self.high)

    @property
    def _too_small(self) -> range:
        end = self._steps_to(min(self.smallest, self.high)) if self.smallest else 0
        return range(int(self.low == 0), end)

    def _steps_to(self, value: float) -> int:
        return math.ceil((value - self.low) / self.step - 1e-9)


@dataclass(frozen=True)
class Categorical:
    """One of several unordered labels, carried in arrays as the label's index.

    If some indices are named as `searched`, learners try those alone.
    """

    name: str
    labels: tuple[str, ...]
    searched: tuple[int, ...] = ()

    @property
    def level_count(self) -> int:
        return len(self.searched or self.labels)

    @property
    def levels(self) -> Floats:
        return np.array(self.searched or range(len(self.labels)), dtype=np.float64)


Variable: TypeAlias = Continuous | Categorical


@dataclass(frozen=True)
class Stage:
    """What is newly observed, then decided. A name means one thing in the whole process.

    An observation that several stages list is taken afresh at each, and only they see it.

    A repeated stage stands in `Process.stages` once for each visit, and one policy serves them
    all. Its `clock` names the observation that dates a visit, whose `step` is the time between
    two visits. It sees its own observations and what was known before its first visit; other
    stages do not see its variables.
    """

    name: str
    observations: tuple[Variable, ...]
    decisions: tuple[Variable, ...]
    clock: str | None = None

    @property
    def grid_size(self) -> int:
        return math.prod(decision.level_count for decision in self.decisions)

    @cached_property
    def grid(self) -> Values:
        """Every combination of the decisions' levels; the last decision varies fastest."""
        axes = np.meshgrid(*(decision.levels for decision in self.decisions), indexing="ij")
        return {d.name: axis.ravel() for d, axis in zip(self.decisions, axes, strict=True)}


def visits(stages: Sequence[Stage], stage: int) -> list[int]:
    """Every position of the stage that stands at position `stage`."""
    return [position for position, other in enumerate(stages) if other == stages[stage]]


def first_visits(stages: Sequence[Stage]) -> list[int]:
    return [position for position, stage in enumerate(stages) if stages.index(stage) == position]


def per_stage(stages: Sequence[Stage], make: Callable[[int], Made]) -> list[Made]:
    """For each position, what `make` gives at the first visit of its stage: visits share it."""
    made = {position: make(position) for position in first_visits(stages)}
    return [made[stages.index(stage)] for stage in stages]


class Stream(IntEnum):
    """Disjoint random streams: learn on one, choose on the next, report on the last."""

    TRAINING = 0
    VALIDATION = 1
    TEST = 2


@dataclass(frozen=True)
class Episodes:
    """Consecutive episodes of a stream. The draws of each depend on its index, not its batch."""

    seed: int
    stream: Stream
    first: int
    count: int

    def batches(self, size: int = BATCH) -> Iterator["Episodes"]:
        end = self.first + self.count
        for first in range(self.first, end, size):
            yield replace(self, first=first, count=min(size, end - first))

    def widening_batches(self) -> Iterator["Episodes"]:
        """Narrow at the start of a stream, where most races are decided, and then ever wider."""
        first, end = self.first, self.first + self.count
        while first < end:
            count = min(max(first, BATCH), WIDEST_BATCH, end - first)
            yield replace(self, first=first, count=count)
            first += count


@dataclass(frozen=True)
class Transition(Generic[State]):
    """The outcome of a stage. `applied` holds the decisions once the process has bound them."""

    state: State
    reward: Floats
    applied: Values


class Process(Protocol[State]):
    """A simulator that can be stopped at each decision.

    `step` never alters the state it is given, and `start` makes all the random draws.
    Stepping twice from one state therefore compares two decisions with common random numbers.
    """

    @property
    def stages(self) -> tuple[Stage, ...]:
        """In order of play. Methods are given a `stage` as its position here."""

    def start(self, episodes: Episodes) -> State:
        """The state in which the first stage opens."""

    def observe(self, stage: int, state: State) -> Values:
        """The stage's own observations, and `DUE` if some episodes skip it."""

    def step(self, stage: int, state: State, decisions: Values) -> Transition[State]:
        """Apply the stage's decisions and run until the next stage opens."""


@runtime_checkable
class Uncertain(Protocol):
    """A process whose episodes each follow one of several models, which no policy is told."""

    def variants(self, episodes: Episodes) -> NDArray[np.intp] | None:
        """The number of each episode's model, or None if there is only one."""


def variants_of(process: object, episodes: Episodes) -> NDArray[np.intp] | None:
    return process.variants(episodes) if isinstance(process, Uncertain) else None


class Policy(Protocol):
    def decide(self, stage: int, known: Values, count: int) -> Values:
        """Decisions for `count` episodes, from all observations and applied decisions so far."""


@dataclass(frozen=True)
class ReadsEverything:
    """A learned policy, which pays for every observation that it was given."""

    policy: Policy
    stages: tuple[Stage, ...]

    def decide(self, stage: int, known: Values, count: int) -> Values:
        read = {reading(seen.name): np.ones(count) for seen in self.stages[stage].observations}
        return {**self.policy.decide(stage, known, count), **read}


@dataclass(frozen=True)
class Position(Generic[State]):
    """A batch of episodes as `stage` opens, or at its end once every stage is played."""

    stage: int
    state: State
    known: Values
    earned: Floats

    @property
    def count(self) -> int:
        return len(self.earned)

    @property
    def due(self) -> NDArray[np.bool_]:
        return is_due(self.known, self.count)


def begin(process: Process[State], episodes: Episodes) -> Position[State]:
    return begin_in(process, process.start(episodes), episodes.count)


def begin_in(process: Process[State], state: State, count: int) -> Position[State]:
    return Position(0, state, process.observe(0, state), np.zeros(count))


def play(process: Process[State], position: Position[State], decisions: Values) -> Position[State]:
    """Play one stage."""
    transition = process.step(position.stage, position.state, decisions)
    stage = position.stage + 1
    observed = process.observe(stage, transition.state) if stage < len(process.stages) else {}
    before = Known(position.known).without([DUE]) if DUE in position.known else position.known
    known = Known(before, transition.applied, observed)
    return Position(stage, transition.state, known, position.earned + transition.reward)


@dataclass(frozen=True)
class PlayedStage(Generic[State]):
    """One stage of a batch: its opening, the policy's decisions before any bound, and its end."""

    opening: Position[State]
    asked: Values
    end: Position[State]


def play_stages(
    process: Process[State], policy: Policy, position: Position[State], until: int | None = None
) -> Iterator[PlayedStage[State]]:
    """Each stage in turn as `policy` plays it, from `position` until the stage `until` opens."""
    for stage in range(position.stage, len(process.stages) if until is None else until):
        opening, asked = position, policy.decide(stage, position.known, position.count)
        position = play(process, opening, asked)
        yield PlayedStage(opening, asked, position)


def rollout(
    process: Process[State], policy: Policy, position: Position[State], until: int | None = None
) -> Position[State]:
    """Follow `policy` from `position` to the end, or until the stage `until` opens."""
    for played in play_stages(process, policy, position, until):
        position = played.end
    return position
