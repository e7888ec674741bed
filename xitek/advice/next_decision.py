"""A field's next decision, and what each other decision that is still allowed would earn."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from rules import Kind, RuleSheet, Variable
from xitek.advice.cells import shown, written
from xitek.advice.deciding import Decided, decide
from xitek.advice.diary import Entry, middle
from xitek.advice.playing import Player, with_known
from xitek.advice.records import Records
from xitek.advice.regulation import read_by_regulation
from xitek.estimate import Estimate
from xitek.language import Language
from xitek.process import Floats
from xitek.wheat import Season
from xitek.wheat.bounds import bind
from xitek.wheat.outcomes import MARGIN
from xitek.wheat.season import FieldBook
from xitek.wheat.stages import WorkedOut

MAX_COMBINATIONS = 100  # past which decisions are varied one at a time
OPTIONS_AT_ONCE = 20


def next_decision(
    player: Player, entry: Entry, opened: Season, sheet: RuleSheet, alone: Records, say: Language
) -> Decided:
    """As `advise` would give it, with the median of the model for what nobody has measured."""
    vocabulary = player.process.vocabulary
    index, entries = vocabulary.order[entry.position], player.diary.entries
    facts: dict[str, float] = {}
    for each in (each for each in entries if each.position <= entry.position):
        facts |= player.seen_at(each)
        facts |= each.decisions if each.position < entry.position else {}
    words, known_now = entry.stage.words, [variable.name for variable in vocabulary.known_at(index)]
    # Today's date, and what has been applied so far, follow from the diary.
    counted = [v.name for v in words.observations if v.totals or v.name == words.clock]
    facts = {name: middle(opened.known[name]) for name in counted} | facts

    def advised(values: Mapping[str, float]) -> Decided:
        known = {name: np.array([value]) for name, value in values.items()}
        return decide(sheet, index, replace(alone, known=known), say)

    unaided = advised(facts)
    wanted = set(unaided.needs(0))
    for decision in entry.stage.decisions:
        wanted.update(read_by_regulation(decision, unaided.book, unaided.applied))
    for seen in (seen for each in entries for seen in each.stage.observations):
        if isinstance(seen, WorkedOut) and seen.variable.name in wanted - facts.keys():
            wanted = wanted - {seen.variable.name} | set(seen.needs)
    wanted |= {variable.anchor for variable in words.decisions if variable.anchor}
    names = [name for name in known_now if name in wanted and name not in facts]
    decided = advised(facts | {name: middle(opened.known[name]) for name in names})
    if names:
        values = (f"{name} = {_written(vocabulary[name], decided.book, say)}" for name in names)
        decided.notes[0].insert(0, say("outlook.predicted", values=", ".join(values)))
    return _not_in_the_past(decided, player.diary.today, say)


def options(
    player: Player, entry: Entry, opened: Season, copied: Callable[[int], Season], decided: Decided
) -> Iterator[dict[str, Any]]:
    """Each is compared with the advice on the same seasons, and later stages follow the rules.

    `copied` gives so many copies of a few seasons as the stage opens, to play options together.
    """
    book = {name: values for name, values in decided.book.known.items() if not np.isnan(values[0])}
    later = [each for each in player.ahead if each.position > entry.position]

    def margins_eur_ha(tried: Sequence[Mapping[str, float]], seasons: Season) -> Floats:
        each = seasons.count // len(tried)
        asked = {name: np.repeat([option[name] for option in tried], each) for name in tried[0]}
        harvested = player.harvested(later, player.played(entry, with_known(seasons, book), asked))
        return player.process.problem.outcomes(harvested)[MARGIN].reshape(len(tried), each)

    advised = {name: float(values[0]) for name, values in decided.applied.items()}
    allowed = _allowed(decided, advised, player.diary.today)
    size = math.ceil(len(allowed) / math.ceil(len(allowed) / OPTIONS_AT_ONCE))
    copies, padded = copied(size), allowed + [advised] * size
    batches = (padded[first : first + size] for first in range(0, len(allowed), size))
    margins = np.concatenate([margins_eur_ha(batch, copies) for batch in batches])
    level = Estimate.of(margins_eur_ha([advised], opened)[0])
    for option, own in zip(allowed, margins, strict=False):
        gain = Estimate.of(own - margins[allowed.index(advised)])
        margin = Estimate(level.mean + gain.mean, math.hypot(level.se, gain.se))
        applied = {name: np.array([value]) for name, value in option.items()}
        yield {
            **replace(decided, applied=applied).decisions(0),
            "advised": option == advised,
            **_with_interval("margin", margin),
            **_with_interval("gain", gain),
        }


def _with_interval(name: str, estimate: Estimate) -> dict[str, float]:
    return {
        f"{name}_eur_ha": round(estimate.mean, 1),
        f"{name}_low": round(estimate.mean - estimate.margin, 1),
        f"{name}_high": round(estimate.mean + estimate.margin, 1),
    }


def _written(variable: Variable, known: FieldBook, say: Language) -> str:
    anchor_day = float(known[variable.anchor][0]) if variable.anchor else 0.0
    return written(shown(variable, float(known[variable.name][0]), anchor_day), say)


def _earliest(variable: Variable, book: FieldBook, today: int) -> float:
    """Today, as a value of a decision that is a date."""
    if variable.kind is not Kind.DATE:
        return -math.inf
    return min(today - (book[variable.anchor][0] if variable.anchor else 0), variable.high)


def _not_in_the_past(decided: Decided, today: int, say: Language) -> Decided:
    applied = dict(decided.applied)
    for variable in decided.stage.words.decisions:
        name, earliest = variable.name, _earliest(variable, decided.book, today)
        if applied[name][0] < earliest:
            if day := decided.decisions(0)[name]:
                decided.notes[0].append(say("outlook.late", name=name, day=day))
            applied[name] = np.array([earliest], dtype=np.float64)
    return replace(decided, applied=applied)


def _allowed(decided: Decided, advised: dict[str, float], today: int) -> list[dict[str, float]]:
    variables, book = decided.stage.words.decisions, decided.book
    levels = {}
    for v in variables:
        steps = np.maximum([*np.arange(v.low, v.high, v.step), v.high], _earliest(v, book, today))
        passes = steps[(steps == 0) | (steps >= v.smallest)] if v.resource else steps
        levels[v.name] = sorted({*passes.round(6).tolist(), advised[v.name]})
    if math.prod(map(len, levels.values())) <= MAX_COMBINATIONS:
        tried = [dict(zip(levels, values, strict=True)) for values in product(*levels.values())]
    else:
        tried = [advised | {name: value} for name in levels for value in levels[name]]
    for option, v in product(tried, variables):
        if v.dates and not option[v.dates]:  # a pass that is not made has one date, of no account
            option[v.name] = advised[v.name]
    tried = list({tuple(option.values()): option for option in tried}.values())
    copies = np.zeros(len(tried), np.intp)
    books = FieldBook(
        book.site, book.field_index[copies], {n: v[copies] for n, v in book.known.items()}
    )
    asked = {name: np.array([option[name] for option in tried]) for name in levels}
    applied = bind(decided.stage, asked, books).applied
    is_allowed = np.all([np.isclose(applied[name], asked[name]) for name in levels], axis=0)
    return [each for each, is_so in zip(tried, is_allowed, strict=True) if is_so or each == advised]
