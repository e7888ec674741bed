"""Sheets played on the same seasons, each resumed where it departs from the sheet in hand."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

import rules
from rules import RuleSheet
from xitek.extraction.rule_policy import RulePolicy
from xitek.process import (
    BATCH,
    Episodes,
    Floats,
    Position,
    Process,
    Stream,
    Trail,
    Values,
    joined,
    rollout,
)

MAX_BATCHES = 8  # the process keeps this many at hand


def seasons_for(seed: int, stream: Stream, effort: float) -> Episodes:
    wanted = BATCH * MAX_BATCHES * min(effort, 1)
    unit = BATCH if wanted > BATCH / 2 else BATCH // 2
    return Episodes(seed, stream, 0, unit * math.ceil(wanted / unit))


class Bench:
    """Holds a sheet, and where each season stands under it as each stage opens."""

    def __init__(self, process: Process[Any], episodes: Episodes, sheet: RuleSheet) -> None:
        self.process = process
        self.count = episodes.count
        self.sheet = sheet
        self._trails = [Trail(process, RulePolicy(sheet), batch) for batch in episodes.batches()]

    def adopt(self, sheet: RuleSheet) -> None:
        policy, departure = RulePolicy(sheet), self._departure(sheet)
        for trail in self._trails:
            trail.switch(policy, departure)
        self.sheet = sheet

    def known(self, stage: int) -> Values:
        """What the held sheet knows at a stage; past the last one, everything."""
        return joined([trail.at(stage).known for trail in self._trails])

    def fired(self, stage: int) -> NDArray[np.intp]:
        sheet = self.sheet
        return rules.first_match(
            sheet.stages[stage], sheet.vocabulary, self.known(stage), self.count
        )

    def returns(self) -> Floats:
        return np.concatenate([trail.end.earned for trail in self._trails])

    def applied(self, rival: RuleSheet, stage: int) -> Values:
        """What is known once `rival` has decided a stage, in the fields of the held sheet."""
        if rival.stages[stage] == self.sheet.stages[stage]:
            return self.known(stage + 1)
        return joined([end.known for end in self._branches(rival, stage, until=stage + 1)])

    def gains(self, rival: RuleSheet) -> Floats:
        """By season, what `rival` earns more than the held sheet."""
        ends = self._branches(rival, self._departure(rival))
        return np.concatenate([end.earned for end in ends]) - self.returns()

    def _departure(self, rival: RuleSheet) -> int:
        pairs = enumerate(zip(self.sheet.stages, rival.stages, strict=True))
        return next((stage for stage, (held, other) in pairs if held != other), len(rival.stages))

    def _branches(
        self, rival: RuleSheet, stage: int, until: int | None = None
    ) -> Iterator[Position[Any]]:
        for trail in self._trails:
            yield rollout(self.process, RulePolicy(rival), trail.at(stage), until)
