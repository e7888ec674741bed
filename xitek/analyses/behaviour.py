"""How a strategy grows the crop, on average, and how far that is from another's way."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from xitek.scoring.playing import Played
from xitek.wheat import WheatProcess
from xitek.wheat.stages import Trait

LEAST_DEPARTURE = 0.5  # of a marked change: below it, two strategies do the same thing


@dataclass(frozen=True)
class Behaviour:
    """The mean of each decision and outcome, or the label that is chosen most often.

    The date or the form of a pass counts only in the seasons in which the pass is made. A repeated
    stage shows through its outcomes alone. `traits` are those of the names that have one.
    `subjects` says what each trait is about: the input of its lever, or else its own idea.
    """

    traits: Mapping[str, Trait]
    means: Mapping[str, float]
    labels: Mapping[str, str]
    subjects: Mapping[str, str]

    @classmethod
    def of(cls, played: Played, process: WheatProcess) -> Self:
        traits, means, labels = {}, {}, {}
        for decision in (d for s in process.declared if not s.visits for d in s.decisions):
            variable = decision.variable
            name, values = variable.name, played.known[variable.name]
            if decision.trait:
                traits[name] = decision.trait
            if variable.dates:
                values = values[played.known[variable.dates] > 0]
            if len(values) and variable.labels:
                labels[name] = variable.labels[np.bincount(values.astype(np.intp)).argmax()]
            elif len(values):
                means[name] = float(values.mean())
        for name, outcome in process.problem.reported_outcomes.items():
            means[name] = float(played.outcomes[name].mean())
            if outcome.trait:
                traits[name] = outcome.trait
        subjects = {name: trait.idea or name for name, trait in traits.items()}
        for lever, stage in zip(process.levers, process.declared, strict=True):
            names = [*(d.variable.name for d in stage.decisions), *(o.name for o in lever.outcomes)]
            for resource in (d.resource for d in stage.decisions if d.resource):
                subjects |= dict.fromkeys(names, resource.name)
        return cls(traits, means, labels, subjects)

    def departures(self, reference: Self) -> dict[str, float]:
        """Signed differences on each trait that both have, in units of a marked change."""
        found = {}
        for name, trait in self.traits.items():
            if name in self.labels and name in reference.labels:
                found[name] = float(self.labels[name] != reference.labels[name])
            elif name in self.means and name in reference.means:
                found[name] = (self.means[name] - reference.means[name]) / trait.marked_change
        return found

    def ideas(self, reference: Self) -> dict[tuple[str, str], float]:
        """By subject and idea, its departures from the reference, from −1 to 1.

        All other labels count as one idea, and so do all changes to traits that share one.
        """
        sizes = defaultdict(list)
        for name, size in self.departures(reference).items():
            if (idea := self.traits[name].idea) and abs(size) >= LEAST_DEPARTURE:
                sizes[self.subjects[name], idea].append(size)
        largest = {idea: max(own, key=abs) for idea, own in sizes.items()}
        return {idea: math.copysign(min(abs(size), 1), size) for idea, size in largest.items()}

    def distance(self, other: Self, reference: Self) -> float:
        """About the number of subjects on which two strategies differ.

        Dropping a pass also changes the split and the total of its input, and counts only once.
        """
        own, theirs = self.ideas(reference), other.ideas(reference)
        gaps: dict[str, float] = defaultdict(float)
        for key in {**own, **theirs}:
            gaps[key[0]] = max(gaps[key[0]], abs(own.get(key, 0) - theirs.get(key, 0)))
        return sum(min(gap, 1) for gap in gaps.values())
