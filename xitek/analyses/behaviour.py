"""How a strategy grows the crop, on average, and how far that is from another's way."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

import rules
from xitek.extraction.rule_policy import RulePolicy
from xitek.process import Episodes
from xitek.scoring.playing import Played, play_one
from xitek.wheat import WheatProcess
from xitek.wheat.stages import Trait


@dataclass(frozen=True)
class Behaviour:
    """For each trait, the mean of its figure or the label that is chosen most often."""

    traits: Mapping[str, Trait]
    means: Mapping[str, float]
    labels: Mapping[str, str]

    @classmethod
    def of(cls, played: Played, process: WheatProcess) -> Self:
        traits, means, labels = {}, {}, {}
        for decision in (d for stage in process.declared for d in stage.decisions):
            name, values = decision.variable.name, played.known[decision.variable.name]
            if decision.trait is None:
                continue
            traits[name] = decision.trait
            if decision.variable.labels:
                commonest = np.bincount(values.astype(np.intp)).argmax()
                labels[name] = decision.variable.labels[commonest]
            elif not (dated := decision.variable.dates) or played.known[dated].any():
                means[name] = float(values.mean())  # the date of no dose means nothing
        for name, outcome in process.problem.reported_outcomes.items():
            if outcome.trait is not None:
                traits[name], means[name] = outcome.trait, float(played.outcomes[name].mean())
        return cls(traits, means, labels)

    def departures(self, reference: Self) -> dict[str, float]:
        """Signed differences, in units of a marked change."""
        return {
            **{name: float(own != reference.labels[name]) for name, own in self.labels.items()},
            **{
                name: (mean - reference.means.get(name, mean)) / self.traits[name].marked_change
                for name, mean in self.means.items()
            },
        }

    def distance(self, other: Self, reference: Self) -> float:
        """The largest difference on one idea, so that piling up changes earns no novelty."""
        own, theirs = self._ideas(reference), other._ideas(reference)
        return max(abs(own[idea] - theirs[idea]) for idea in own)

    def _ideas(self, reference: Self) -> dict[str, float]:
        """All other labels count as one idea, and so do all changes to traits that share one."""
        departures, sizes = self.departures(reference), defaultdict(list)
        for name, trait in self.traits.items():
            if trait.idea:
                sizes[trait.idea].append(departures.get(name, 0.0))
        largest = {i: s[0] if len(s) == 1 else max(map(abs, s)) for i, s in sizes.items()}
        return {idea: math.copysign(min(abs(size), 1), size) for idea, size in largest.items()}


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
    return Candidate(pins, sheet, Behaviour.of(played, process), margin_eur_ha)
