"""What a record, or two of one field, say twice: it is said once, or refused as a contradiction."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from xitek.errors import InputError
from xitek.farm.record import MILESTONES, FieldSeason, Measurement, Operation, Work, summed
from xitek.language import Note
from xitek.wheat.calendar import season_day

# When a dose that is given only by its date may be that of a stage.
USUAL_PASSES = {
    "N1": (season_day("01/09"), season_day("15/03")),
    "N2": (season_day("01/03"), season_day("25/04")),
    "N3": (season_day("10/04"), season_day("31/05")),
    "N4": (season_day("01/05"), season_day("30/06")),
}
# Operations that are dated closer than this, in two tables, are one that was corrected.
SAME_PASS_DAYS = 7
MOST_ENTRIES = 100  # operations and measurements, in one field-season
_RANKS = {kind: rank for rank, kind in enumerate(Work)}


def reconciled(season: FieldSeason) -> FieldSeason:
    """The record in order, with what it says twice said once. A contradiction is refused."""
    try:
        if len(season.operations) + len(season.measurements) > MOST_ENTRIES:
            raise InputError("give at most {most} operations and measurements", most=MOST_ENTRIES)
        operations = _passes_once(season)
        measurements = tuple(_readings_once(season.measurements))
        season = replace(season, operations=operations, measurements=measurements)
        _check_order(season)
    except InputError as cause:
        raise season.error(cause) from None
    return season


def merged(old: FieldSeason, new: FieldSeason, adds_up: bool = False) -> FieldSeason:
    """`new`, with what it leaves empty taken from `old`.

    If it `adds_up`, a measurement of another date and operations that come later are added to
    those of `old`, where they would otherwise replace them.
    """
    staged = {each.stage: each for each in old.operations if each.stage}
    for each in (each for each in new.operations if each.stage):
        staged[each.stage] = _completed(each, staged.get(each.stage, each))
    listed = [each for each in new.operations if not each.stage]

    def stays(before: Operation) -> bool:
        if before.amount == 0 and not before.date:
            return not new.work(before.kind)
        return all(
            adds_up
            and each.date
            and before.date
            and (each.date - before.date).days > SAME_PASS_DAYS
            for each in listed
            if each.kind is before.kind
        )

    ended = {each.kind for each in old.operations if not each.stage and not stays(each)}
    earlier = [each for each in old.operations if not each.stage and each.kind not in ended]
    readings = [
        before
        for before in old.measurements
        if all(
            adds_up and each.date and before.date and each.date != before.date
            for each in new.measurements
            if each.name == before.name
        )
    ]
    return reconciled(
        replace(
            new,
            field=new.field or old.field,
            description={**old.description, **new.description},
            operations=(*staged.values(), *earlier, *listed),
            measurements=(*readings, *new.measurements),
            unread={**old.unread, **new.unread},
            notes=(*old.notes, *new.notes),
        )
    )


def _completed(operation: Operation, other: Operation) -> Operation:
    timed = operation if operation.date or operation.delay else other
    amount = other.amount if operation.amount is None else operation.amount
    product = operation.product or other.product
    return replace(operation, date=timed.date, delay=timed.delay, amount=amount, product=product)


def _passes_once(season: FieldSeason) -> tuple[Operation, ...]:
    """The operations, of which a dose that is given by its stage and by its date is one."""
    staged = {each.stage: each for each in season.operations if each.stage}
    listed = [each for each in season.operations if not each.stage]

    def rivals(own: Operation) -> list[Operation]:
        first, last = USUAL_PASSES[own.stage]
        return [
            each
            for each in listed
            if each.kind is own.kind
            and each.date
            and (each.date == own.date if own.date else first <= season.day(each.date) <= last)
        ]

    passes = [stage for stage in USUAL_PASSES if stage in staged] if listed else []
    for stage in passes:
        own = staged[stage]
        for each in rivals(own):
            forms = {own.product, each.product} - {""}
            if own.amount in (None, each.amount) and len(forms) < 2:
                staged[stage] = _completed(replace(own, date=each.date), each)
                listed.remove(each)
                break
    for own in (staged[stage] for stage in passes):
        for each in rivals(own) if own.amount or own.date else ():
            raise InputError(
                "qt_{stage} = {amount:g} contradicts the dose of {other:g} on {date:%d/%m}: "
                "correct one of them, or give every dose by its date alone",
                "contradiction",
            ).format(stage=own.stage, amount=own.amount, other=each.amount, date=each.date)
    operations = [*staged.values(), *listed]
    for none in (each for each in listed if not (each.amount or each.date)):
        if any(each.kind is none.kind and each.amount for each in operations):
            raise InputError(
                "{column} says that nothing was spread, yet a dose is given: correct one of them",
                "contradiction",
            ).format(column=none.kind.value)
    never = datetime.date.min
    return tuple(
        sorted(operations, key=lambda o: (_RANKS[o.kind], not o.stage, o.stage, o.date or never))
    )


def _readings_once(measurements: Iterable[Measurement]) -> Iterator[Measurement]:
    """The measurements by name and date. A total that is given beside its layers is checked."""
    by_name: dict[str, list[Measurement]] = {}
    for each in measurements:
        by_name.setdefault(each.name, []).append(each)
    for _, same in sorted(by_name.items()):
        dates = sorted({each.date for each in same if each.date})
        if len(dates) < 2:  # a laboratory dates only the first of its rows
            yield from _profile([replace(m, date=dates[0]) for m in same] if dates else same)
        elif not all(each.date for each in same):
            raise InputError("{name} is given several times: date each", name=same[0].name)
        else:
            for date in dates:
                yield from _profile([each for each in same if each.date == date])


def _profile(readings: Sequence[Measurement]) -> list[Measurement]:
    """One reading, or layers that follow each other from the surface."""
    if len(readings) == 1 and not readings[0].layer_cm:
        return list(readings)
    layers, totals, depth_cm = [], [], 0
    for each in sorted(dict.fromkeys(readings), key=lambda each: each.layer_cm or (0, 0)):
        top_cm, bottom_cm = each.layer_cm or (0, 0)
        if top_cm == depth_cm and bottom_cm:
            layers.append(each)
            depth_cm = bottom_cm
        elif top_cm == 0:
            totals.append(each)
        else:
            raise InputError(
                "{name} is given from {top} to {bottom} cm, but the layers above it end at "
                "{depth} cm: give each layer once, from the surface down"
            ).format(name=each.name, top=top_cm, bottom=bottom_cm, depth=depth_cm)
    kept = layers or totals[:1]
    value = summed(kept).value
    for total in (each.value for each in totals if each.value != value):
        # Each layer may have been rounded to the kilogram.
        is_near = isinstance(total, float) and isinstance(value, float) and abs(total - value) < 2
        if not (layers and is_near):
            raise InputError(
                "{name} is given as {one} and as {other}: correct one of them",
                "contradiction",
                name=kept[0].name,
                one=f"{value:g}" if isinstance(value, float) else str(value),
                other=f"{total:g}" if isinstance(total, float) else str(total),
            )
    return kept


def _check_order(season: FieldSeason) -> None:
    dates = {m.name: m.value for m in season.measurements if isinstance(m.value, datetime.date)}
    dates |= {f"date_{o.stage}": o.date for o in season.operations if o.date and o.amount != 0}
    for order in (MILESTONES, [f"date_{stage}" for stage in USUAL_PASSES]):
        for earlier, later in pairwise(name for name in order if name in dates):
            if dates[later] < dates[earlier]:
                cause = Note("{later} = {date:%d/%m} must come after {earlier}").format(
                    later=later, date=dates[later], earlier=earlier
                )
                raise InputError(cause, "contradiction")
