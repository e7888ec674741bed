"""What a user should know of a fields table: what was not read, and what stands in its place."""

from collections.abc import Iterator, Sequence

import crop_model
from xitek.farm.reading import FieldTable
from xitek.farm.record import Work
from xitek.farm.schema import AREA, CROP, OBJECTIVE, PREVIOUS_CROP, RESERVE, SOIL
from xitek.farm.sheets import some
from xitek.language import Note
from xitek.language.labels import label
from xitek.wheat.farm import Parcel
from xitek.wheat.lever import Lever
from xitek.wheat.levers.nitrogen import Nitrogen

COLUMN_REMEDY = Note(
    'To have a column read, rename it, or declare it with the option column: "Terre=soil".'
)


def table_notes(
    table: FieldTable, usual: crop_model.Field, levers: Sequence[Lever], own: Sequence[Parcel] = ()
) -> list[str]:
    """The table's notes, then its unread columns beside the defaults that they might have set.

    `usual` is the study's field, and `own` its parcels.
    """
    notes, keys = [*table.notes], Nitrogen.among(levers)
    if table.unread:
        notes.append(Note("These columns are not read: {columns}.", columns=some(table.unread)))
        namesakes = {parcel.name.casefold() for parcel in own}
        is_described = all(season.field.casefold() in namesakes for season in table.seasons)
        if not is_described and (defaults := [*_defaults(table, usual, keys)]):
            said = Note("For want of a column, every field has {defaults}.", defaults=defaults)
            notes += [said, COLUMN_REMEDY]
    if any(s.measured("yield_q_ha") and OBJECTIVE not in s.description for s in table.seasons):
        notes.append(
            Note("The yield is read as the harvest. For the balance, head its column objectif.")
        )
    return notes


def _defaults(table: FieldTable, usual: crop_model.Field, keys: Nitrogen) -> Iterator[Note]:
    given = {column for season in table.seasons for column in season.description}
    if CROP not in given:
        yield Note("winter wheat")
    if AREA not in given:
        yield Note("the same area")
    if SOIL not in given:
        yield Note("the soil {soil}", soil=label("choice", usual.soil.name))
    if not given & {SOIL, RESERVE}:
        yield Note("{water:.0f} mm of available water", water=usual.soil.available_water_mm)
    if PREVIOUS_CROP not in given:
        yield Note("the previous crop {crop}", crop=label("choice", usual.previous_crop.name))
    if OBJECTIVE not in given and keys.yield_objective_q_ha:
        yield Note("an objective of {yield_q_ha:g} q/ha", yield_q_ha=keys.yield_objective_q_ha)
    elif OBJECTIVE not in given:
        yield Note("a simulated yield objective")
    if not any(season.work(Work.ORGANIC) for season in table.seasons):
        yield Note("the study's manure") if keys.manure else Note("no manure")
    elif not any(each.date for season in table.seasons for each in season.work(Work.ORGANIC)):
        yield Note("any manure on its usual day")
