"""Play strategies on the same seasons, and keep each season's figures."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from xitek.process import Episodes, Floats, Policy, Position, Stream, Values, begin, rollout
from xitek.wheat import Season, WheatProcess

BATCH = 1024


@dataclass(frozen=True)
class Played:
    """Per season: the outcomes, what was observed and decided, and what the bounds changed."""

    outcomes: Values
    known: Values
    changed: Values

    @property
    def score_eur_ha(self) -> Floats:
        return self.outcomes["score_eur_ha"]


@dataclass(frozen=True)
class Estimate:
    mean: float
    se: float

    @classmethod
    def of(cls, sample: Floats) -> "Estimate":
        return cls(float(sample.mean()), float(sample.std(ddof=1)) / math.sqrt(len(sample)))


def batches(episodes: Episodes, size: int = BATCH) -> Iterator[Episodes]:
    end = episodes.first + episodes.count
    for first in range(episodes.first, end, size):
        yield replace(episodes, first=first, count=min(size, end - first))


def validation_seasons(seed: int, effort: float = 1.0) -> Episodes:
    return Episodes(seed, Stream.VALIDATION, 0, BATCH * min(8, max(2, round(8 * effort))))


def play_from(process: WheatProcess, policy: Policy, opening: Position[Season]) -> Played:
    end = rollout(process, policy, opening)
    return Played(process.outcomes(end.state), end.known, end.state.changed)


def play_all(
    process: WheatProcess, policies: Mapping[str, Policy], episodes: Episodes
) -> dict[str, Played]:
    parts: dict[str, list[Played]] = {name: [] for name in policies}
    for batch in batches(episodes):
        opening = begin(process, batch)
        for name, policy in policies.items():
            parts[name].append(play_from(process, policy, opening))
    return {name: _joined(played) for name, played in parts.items()}


def play_one(process: WheatProcess, policy: Policy, episodes: Episodes) -> Played:
    return play_all(process, {"": policy}, episodes)[""]


def _joined(parts: Sequence[Played]) -> Played:
    def join(tables: list[Values]) -> Values:
        return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}

    return Played(
        join([part.outcomes for part in parts]),
        join([part.known for part in parts]),
        join([part.changed for part in parts]),
    )
