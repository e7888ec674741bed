"""Sheets played on the same seasons, each resumed where it departs from the sheet in hand."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import rules
from rules import RuleSheet
from xitek.errors import InputError
from xitek.process import BATCH, Episodes, Floats, Position, Process, Stream, Values, begin, play

MAX_BATCHES = 8  # the process keeps this many at hand


def seasons_for(seed: int, stream: Stream, effort: float) -> Episodes:
    if not 0 < effort < math.inf:
        raise InputError(f"effort is {effort}: give a positive number, where 1 is the default")
    wanted = BATCH * MAX_BATCHES * min(effort, 1)
    unit = BATCH if wanted > BATCH / 2 else BATCH // 2
    return Episodes(seed, stream, 0, unit * math.ceil(wanted / unit))


class Trial:
    """Holds a sheet, and where each season stands under it as each stage opens."""

    def __init__(self, process: Process[Any], episodes: Episodes, sheet: RuleSheet) -> None:
        self.process = process
        self.count = episodes.count
        self.sheet = sheet
        self._paths = [[begin(process, batch)] for batch in episodes.batches()]

    def adopt(self, sheet: RuleSheet) -> None:
        kept = self._departure(sheet) + 1
        self._paths = [path[:kept] for path in self._paths]
        self.sheet = sheet

    def known(self, stage: int) -> Values:
        """What the held sheet knows at a stage; past the last one, everything."""
        return _joined([position.known for position in self._positions(stage)])

    def fired(self, stage: int) -> NDArray[np.intp]:
        sheet = self.sheet
        return rules.first_match(
            sheet.stages[stage], sheet.vocabulary, self.known(stage), self.count
        )

    def returns(self) -> Floats:
        return np.concatenate([end.earned for end in self._positions(len(self.sheet.stages))])

    def applied(self, rival: RuleSheet, stage: int) -> Values:
        """What is known once `rival` has decided a stage, in the fields of the held sheet."""
        if rival.stages[stage] == self.sheet.stages[stage]:
            return self.known(stage + 1)
        return _joined([self._play(rival, position).known for position in self._positions(stage)])

    def gains(self, rival: RuleSheet) -> Floats:
        """By season, what `rival` earns more than the held sheet."""
        departure, last = self._departure(rival), len(rival.stages)
        gains = []
        for position, end in zip(self._positions(departure), self._positions(last), strict=True):
            while position.stage < last:
                position = self._play(rival, position)
            gains.append(position.earned - end.earned)
        return np.concatenate(gains)

    def _departure(self, rival: RuleSheet) -> int:
        pairs = enumerate(zip(self.sheet.stages, rival.stages, strict=True))
        return next((stage for stage, (held, other) in pairs if held != other), len(rival.stages))

    def _positions(self, stage: int) -> list[Position[Any]]:
        for path in self._paths:
            while len(path) <= stage:
                path.append(self._play(self.sheet, path[-1]))
        return [path[stage] for path in self._paths]

    def _play(self, sheet: RuleSheet, position: Position[Any]) -> Position[Any]:
        decisions = rules.decide(sheet, position.stage, position.known, position.count)
        return play(self.process, position, decisions)


def _joined(batches: Sequence[Mapping[str, Floats]]) -> Values:
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}
