"""A field's next decision, and what each other decision that is still allowed would earn."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from rules import Kind, RuleSheet, Variable
from xitek.advice.deciding import Decided, decide
from xitek.advice.display import Shown, listed, shown
from xitek.advice.history import middle
from xitek.advice.real_season import RealSeason, with_known
from xitek.advice.regulation import legal_needs
from xitek.estimate import Estimate
from xitek.grouping import over_variants
from xitek.known import Known
from xitek.language import Note
from xitek.process import Floats, Position, play, rollout
from xitek.wheat import Season
from xitek.wheat.bounds import bind
from xitek.wheat.outcomes import MARGIN
from xitek.wheat.season import FieldBook
from xitek.wheat.stages import WorkedOut

MAX_COMBINATIONS = 100  # past which decisions are varied one at a time
OPTIONS_AT_ONCE = 50


@dataclass(frozen=True)
class Option:
    """Decisions that are still allowed, their margin, and their gain over the advice, in €/ha."""

    decisions: Mapping[str, Shown]
    is_advised: bool
    margin: Estimate
    gain: Estimate


def advise_next(real: RealSeason, opened: Position[Season], sheet: RuleSheet) -> Decided:
    """What `advise` would give, with the model's median for what nobody has measured."""
    vocabulary, history, state = real.vocabulary, real.history, opened.state
    index, (*earlier, step) = vocabulary.order[opened.stage], history.steps[: opened.stage + 1]
    words = step.stage.words
    facts = {n: v for s in earlier for n, v in s.observed.items() if n not in vocabulary.changing}
    facts |= {name: middle(state[name]) for name in filter(None, [words.clock])}
    facts |= {**history.decided, **step.observed}

    def advised(values: Mapping[str, float]) -> Decided:
        known = {name: np.array([value], np.float64) for name, value in values.items()}
        return decide(sheet, index, real, FieldBook(state.site, state.field_index[:1], known))

    unaided = advised(facts)
    wanted = {*unaided.needs(0), *(variable.anchor for variable in words.decisions)}
    for decision in step.stage.decisions:
        wanted.update(legal_needs(decision, unaided.book, unaided.applied, vocabulary))
    for seen in (seen for stage in real.declared for seen in stage.observations):
        if isinstance(seen, WorkedOut) and seen.variable.name in wanted - facts.keys():
            wanted = wanted - {seen.variable.name} | set(seen.needs)
    # The model cannot tell on which day a dose on record was spread.
    wanted -= {*facts, *(name for each in earlier for name in each.decisions or ())}
    predicted = [variable for variable in vocabulary.known_at(index) if variable.name in wanted]
    decided = advised(facts | {v.name: middle(state[v.name]) for v in predicted})
    if predicted:
        values = listed({v.name: _shown_in(decided.book, v) for v in predicted})
        decided.notes[0].insert(0, Note("Predicted, and not measured: {values}.", values=values))
    return _not_in_the_past(decided, history.today)


def opening_day(decided: Decided, opened: Position[Season], today: int) -> float:
    """The first day on which the stage can be acted on: that of the crop's stage, if it has one."""
    days = (decided.book[v.anchor][0] + v.low for v in decided.stage.words.decisions if v.anchor)
    return max(min([middle(opened.state.crop.day), *days]), today)


def weigh_options(
    real: RealSeason,
    copied: Callable[[int], Position[Season]],
    decided: Decided,
    end: Season,
) -> Iterator[Option]:
    """Each option against the advice on the same seasons, with the rules at later stages.

    `copied` gives so many copies of a few seasons as the stage opens, to play options together.
    They are the first of the many that `end` holds under the rules, which sets the margins' level.
    """
    book = {name: own[0] for name, own in decided.book.known.items() if not np.isnan(own[0])}

    def margins_eur_ha(tried: Sequence[Mapping[str, float]], start: Position[Season]) -> Floats:
        each, state = start.count // len(tried), with_known(start.state, book)
        start = replace(
            start, state=state, known=Known(start.known, Known(state.known).only([*book]))
        )
        asked = {name: np.repeat([option[name] for option in tried], each) for name in tried[0]}
        asked = {**real.decide(start.stage, start.known, start.count), **asked}
        end = rollout(real, real, play(real, start, asked))
        return end.state.outcomes[MARGIN].reshape(len(tried), each)

    advised = {name: float(values[0]) for name, values in decided.applied.items()}
    allowed = _allowed(decided, advised, real.history.today)
    size = math.ceil(len(allowed) / math.ceil(len(allowed) / OPTIONS_AT_ONCE))
    copies, padded = copied(size), allowed + [advised] * size
    batches = (padded[first : first + size] for first in range(0, len(allowed), size))
    margins = np.concatenate([margins_eur_ha(batch, copies) for batch in batches])
    as_advised, ruled = margins[allowed.index(advised)], end.outcomes[MARGIN]
    variants, shared = copies.state.crop.forcing.variants, min(len(ruled), len(as_advised))
    variants = None if variants is None else variants[: len(as_advised)]
    usual = over_variants(ruled, end.crop.forcing.variants)
    shift = Estimate.of(as_advised[:shared] - ruled[:shared])
    level = Estimate(usual.mean + shift.mean, math.hypot(usual.se, shift.se))
    for option, own in zip(allowed, margins, strict=False):
        gain = over_variants(own - as_advised, variants)
        margin = Estimate(level.mean + gain.mean, math.hypot(level.se, gain.se))
        applied = {name: np.array([value]) for name, value in option.items()}
        yield Option(
            replace(decided, applied=applied).decisions(0), option == advised, margin, gain
        )


def _shown_in(book: FieldBook, variable: Variable) -> Shown:
    anchor_day = float(book[variable.anchor][0]) if variable.anchor else 0.0
    return shown(variable, float(book[variable.name][0]), anchor_day)


def _earliest(variable: Variable, book: FieldBook, today: int) -> float:
    """Today, as a value of a decision that is a date."""
    if variable.kind is not Kind.DATE:
        return -math.inf
    return min(today - (book[variable.anchor][0] if variable.anchor else 0), variable.high)


def _not_in_the_past(decided: Decided, today: int) -> Decided:
    applied = dict(decided.applied)
    for variable in decided.stage.words.decisions:
        name, earliest = variable.name, _earliest(variable, decided.book, today)
        if applied[name][0] < earliest:
            if day := decided.decisions(0)[name]:
                note = Note("{name} = {day} is past, so it becomes today.", name=name, day=day)
                decided.notes[0].append(note)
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
