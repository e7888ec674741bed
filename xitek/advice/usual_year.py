"""An ordinary year under a sheet, which stands for what a plan cannot know yet."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rules import RuleSheet
from xitek.advice.doses import Window
from xitek.advice.fields import Numbers
from xitek.advice.history import middle
from xitek.extraction.rule_policy import RulePolicy
from xitek.process import Episodes, Stream, begin, play_stages
from xitek.wheat import WheatProcess
from xitek.wheat.observations import STAGE
from xitek.wheat.stages import WorkedOut

SEASONS = 64


class Visit(NamedTuple):
    """The stage `index`, or one of its visits: its usual day, and what is usually known there."""

    stage: int
    day: float
    known: Numbers


def usual_year(
    process: WheatProcess, sheet: RuleSheet, stages: Sequence[int], seed: int
) -> tuple[float, list[Visit]]:
    """The day of sowing, and those stages in order. A set one has the median of each reading.

    The medians of a repeated stage would belong to no season, and might never call for a dose.
    Its visits are those of the season whose doses stay nearest to the median.
    """
    order = process.vocabulary.order
    positions = [position for position, index in enumerate(order) if index in stages]
    start = begin(process, Episodes(seed, Stream.TEST, 0, SEASONS))
    played = list(play_stages(process, RulePolicy(sheet), start, positions[-1] + 1))
    doses = [played[p].end.known[Window(process.declared[order[p]], 0).name] for p in positions]
    totals = np.cumsum(doses, axis=0)
    typical = np.abs(totals - np.median(totals, axis=1, keepdims=True)).sum(axis=0).argmin()
    visits = []
    for position in positions:
        index, opening = order[position], played[position].opening
        seasons = [typical] if process.declared[index].visits else slice(None)
        if opening.due[seasons].any():
            names = _names_read(process, sheet, index)
            known = {name: middle(opening.known[name][seasons]) for name in names}
            visits.append(Visit(index, middle(opening.state.crop.day[seasons]), known))
    return middle(played[-1].end.state.crop.sowing_day), visits


def _names_read(process: WheatProcess, sheet: RuleSheet, index: int) -> set[str]:
    """What a stage's rules read, with the crop's stage, but nothing that is worked out."""
    vocabulary, stage = process.vocabulary, process.declared[index]
    names = {name for rule in sheet.stages[index] for name in rule.variables}
    dates = (*stage.words.decisions, *(vocabulary[name] for name in names))
    names |= {each.anchor for each in dates if each.anchor}
    names |= {STAGE.variable.name} if STAGE in stage.observations else set()
    seen = (each for declared in process.declared for each in declared.observations)
    return names - {each.variable.name for each in seen if isinstance(each, WorkedOut)}
