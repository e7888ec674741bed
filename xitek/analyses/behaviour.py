"""How a strategy grows the crop, on average, and how far that is from another's way."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

import rules
from xitek.extraction.rule_policy import RulePolicy
from xitek.process import Episodes
from xitek.scoring.playing import Played, play_one
from xitek.wheat import WheatProcess

# A change that makes one strategy "another kind". Harvest has no say in how the crop grows.
MARKED_CHANGE = {
    "date_semis": 25.0,
    "densite": 100.0,
    "date_N1": 50.0,
    "date_N2": 35.0,
    "qt_N1": 80.0,
    "qt_N2": 80.0,
    "qt_N3": 80.0,
    "nitrogen_kg_ha": 30.0,
    "nitrogen_passes": 1.0,
    "leached_n_kg_ha": 8.0,
}
_LEVERS = ("variete", "date_semis", "densite", "nitrogen_passes")


@dataclass(frozen=True)
class Behaviour:
    """Mean decisions and nitrogen use, and the variety sown most often."""

    means: dict[str, float]
    variety: str

    @classmethod
    def of(cls, played: Played, vocabulary: rules.Vocabulary) -> Self:
        columns = {**played.known, **played.outcomes}
        commonest = np.bincount(played.known["variete"].astype(np.intp)).argmax()
        return cls(
            {name: float(columns[name].mean()) for name in MARKED_CHANGE if name in columns},
            vocabulary["variete"].labels[commonest],
        )

    def departures(self, reference: Self) -> dict[str, float]:
        """Signed differences, in units of a marked change."""
        return {
            "variete": float(self.variety != reference.variety),
            **{n: (mean - reference.means[n]) / MARKED_CHANGE[n] for n, mean in self.means.items()},
        }

    def distance(self, other: Self, reference: Self) -> float:
        """The largest difference on one lever, so that piling up changes earns no novelty."""
        own, theirs = self._levers(reference), other._levers(reference)
        return max(abs(a - b) for a, b in zip(own, theirs, strict=True))

    def _levers(self, reference: Self) -> list[float]:
        """All other varieties count as one idea, and so do all other ways to split the dose."""
        departures = self.departures(reference)
        split = max((abs(size) for name, size in departures.items() if "_N" in name), default=0)
        sizes = [*(departures.get(name, 0.0) for name in _LEVERS), split]
        return [math.copysign(min(abs(size), 1), size) for size in sizes]


@dataclass(frozen=True)
class Candidate:
    pins: Mapping[str, float]
    sheet: rules.RuleSheet
    behaviour: Behaviour
    margin_eur_ha: float


def candidate_of(
    process: WheatProcess, sheet: rules.RuleSheet, pins: Mapping[str, float], seasons: Episodes
) -> Candidate:
    played = play_one(process, RulePolicy(sheet), seasons)
    margin_eur_ha = float(played.outcomes["margin_eur_ha"].mean())
    return Candidate(pins, sheet, Behaviour.of(played, process.vocabulary), margin_eur_ha)
