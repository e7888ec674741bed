"""Strategies beside the best one: leaner in some input, or of another kind and nearly as good."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, zip_longest
from typing import Literal

import pandas as pd

import rules
from xitek.analyses.behaviour import Behaviour
from xitek.analyses.fronts import (
    FIRST_CHARGE_SHARE,
    Fronts,
    front_quantities,
    fronts_table,
    trace_front,
)
from xitek.analyses.novelty import other_kinds
from xitek.analyses.steering import Candidate, Push, candidate_of
from xitek.language import Note
from xitek.process import Episodes
from xitek.runtime.parallel import Workers
from xitek.runtime.progress import Progress, counted
from xitek.scoring.playing import validation_seasons
from xitek.wheat import WheatProcess

MAX_ALTERNATIVES = 20
FRONT_POINTS = 4
TELLING_CUT = 1.5  # marked changes


@dataclass(frozen=True)
class Alternative:
    kind: Literal["front", "different"]
    sheet: rules.RuleSheet
    behaviour: Behaviour
    reference: Behaviour


@dataclass(frozen=True, eq=False)
class Discovery:
    """`fronts` is the table of fronts.csv. It has points that are not among the alternatives."""

    alternatives: list[Alternative]
    fronts: pd.DataFrame | None


def discover(
    process: WheatProcess,
    sheet: rules.RuleSheet,
    count: int,
    test_seasons: Episodes,
    effort: float,
    workers: Workers,
    progress: Progress,
) -> Discovery:
    """Up to half of `count` are of another kind, and points of the fronts take the other places."""
    if count == 0:
        return Discovery([], None)
    seed, quantities = test_seasons.seed, front_quantities(process.problem)
    best = candidate_of(process, sheet, Push(), validation_seasons(seed, effort))
    points = max(FRONT_POINTS, math.ceil(count / len(quantities)))
    tasks = [partial(trace_front, process, best, name, points, seed, effort) for name in quantities]
    if count > 1:
        tasks.append(partial(_pushed_on_all_inputs, process, best, seed, effort))
    traced = list(counted(workers.run(tasks), len(tasks), Note("Tracing the fronts"), progress))
    starts, fronts = list(chain(*traced)), dict(zip(quantities, traced, strict=False))
    others = other_kinds(process, best, starts, count // 2, seed, effort, workers, progress)
    lean = list(islice(_most_telling(fronts, best, others), count - len(others)))
    lean.sort(key=lambda point: -point.margin_eur_ha)
    alternatives = [
        *(Alternative("front", c.sheet, c.behaviour, best.behaviour) for c in lean),
        *(Alternative("different", c.sheet, c.behaviour, best.behaviour) for c in others),
    ]
    return Discovery(alternatives, fronts_table(process, best, fronts, test_seasons))


def _pushed_on_all_inputs(
    process: WheatProcess, best: Candidate, seed: int, effort: float
) -> list[Candidate]:
    """The best sheet with every input made dearer at once, then with every one made cheaper."""
    outcomes = process.problem.reported_outcomes
    traits = {n: each.trait for n, each in outcomes.items() if each.trait and each.trait.idea}
    found = []
    for share in (FIRST_CHARGE_SHARE, -FIRST_CHARGE_SHARE):
        euros = share * abs(best.margin_eur_ha)
        push = Push({name: euros / trait.marked_change for name, trait in traits.items()})
        sheet = push.tuned(process, best.sheet, seed, effort)
        found.append(candidate_of(process, sheet, push, validation_seasons(seed, effort)))
    return found


def _most_telling(fronts: Fronts, best: Candidate, taken: list[Candidate]) -> Iterator[Candidate]:
    """A point of each front in turn: first its mildest deep cut, then those nearest half of it."""

    def ranked(quantity: str) -> list[Candidate]:
        def cut(point: Candidate) -> float:
            return -point.behaviour.departures(best.behaviour)[quantity]

        front = list(fronts[quantity])
        first = [point for point in front if cut(point) >= TELLING_CUT][:1] or front[-1:]
        return first + sorted(front, key=lambda point: abs(cut(point) - cut(first[0]) / 2))

    seen = {each.sheet for each in taken}
    for point in chain(*zip_longest(*map(ranked, fronts))):
        if point and point.sheet not in seen:
            seen.add(point.sheet)
            yield point
