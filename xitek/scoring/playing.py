"""Play strategies on the same seasons, and keep each season's figures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from xitek.process import BATCH, Episodes, Floats, Policy, Position, Stream, Values, begin, rollout
from xitek.wheat import Season, WheatProcess


@dataclass(frozen=True)
class Played:
    """Per season: the outcomes, what was observed and decided, and what the bounds changed."""

    outcomes: Values
    known: Values
    changed: Values

    @property
    def score_eur_ha(self) -> Floats:
        return self.outcomes["score_eur_ha"]


def validation_seasons(seed: int, effort: float = 1.0) -> Episodes:
    return Episodes(seed, Stream.VALIDATION, 0, BATCH * min(8, max(2, round(8 * effort))))


def play_from(process: WheatProcess, policy: Policy, opening: Position[Season]) -> Played:
    end = rollout(process, policy, opening)
    return Played(end.state.outcomes, end.known, end.state.changed)


def play_all(
    process: WheatProcess, policies: Mapping[str, Policy], episodes: Episodes
) -> dict[str, Played]:
    parts: dict[str, list[Played]] = {name: [] for name in policies}
    for batch in episodes.batches():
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
