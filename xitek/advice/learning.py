"""What a farm file has learned, worked out again whenever what it was learned from has changed."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel, ValidationError

from weather.notes import spans
from xitek.errors import MISTAKES, InputError
from xitek.farm import FieldSeason, FieldTable, cells_of
from xitek.farm.history import is_winter_wheat, with_history
from xitek.farm.learned import IS_LEARNED, LearnedField
from xitek.farm.schema import AREA, HARVESTED, RESERVE, SOIL
from xitek.farm.sheets import some
from xitek.farm.store import Station, is_farm_file, open_farm
from xitek.language import Note
from xitek.storage.digests import build_digest
from xitek.storage.parameters import load_parameters, parameters_table
from xitek.study import Study
from xitek.study.sections import WeatherSection
from xitek.study.setting import Setting, resolve

if TYPE_CHECKING:
    from xitek.harvests import Learning, PastSeasons

MOST_PAST_SEASONS = 5000
KEEPING_WAIT_S = 2  # for another writer, after which what was learned is used but not kept
# The tables of a study that bear on the replay of a season.
_OF_A_REPLAY = {"field", "stages", "regulation", "measurement_error"}


class Lessons(BaseModel):
    """What was learned of each field, and the harvest years that had no weather.

    The fields that are `refused` are no better predicted for it, and keep their description.
    """

    applied: tuple[LearnedField, ...] = ()
    refused: tuple[LearnedField, ...] = ()
    unreplayed: tuple[int, ...] = ()

    def notes(self) -> Iterator[Note]:
        if self.unreplayed:
            yield Note(
                "Nothing is learned from the harvests of {years}: review the farm with their "
                "weather."
            ).format(years=spans([*self.unreplayed]))
        if self.refused:
            yield Note(
                "Learning predicts the harvests of {names} no better, so it is not applied to them."
            ).format(names=some([each.field for each in self.refused]))


def harvested_years(seasons: Sequence[FieldSeason]) -> set[int]:
    return {each.harvest_year for each in seasons if any(map(each.measured, HARVESTED))}


def past_records(stored: Sequence[FieldSeason], before: int | None = None) -> list[FieldSeason]:
    """The records up to the last harvest `before` that year, each on its field's latest soil.

    A soil does not change, so a later description of it is a correction.
    """
    seasons = sorted(with_history(stored), key=lambda season: season.harvest_year)
    soils = {
        each.field: {
            key: value for key, value in each.description.items() if key in (SOIL, RESERVE)
        }
        for each in seasons
    }
    last = max((y for y in harvested_years(seasons) if not before or y < before), default=0)
    past = [
        replace(each, description={**each.description, **soils[each.field]})
        for each in seasons
        if each.harvest_year <= last
    ]
    if len(past) > MOST_PAST_SEASONS:
        raise InputError(
            "a review is limited to {most:,} past field-seasons: keep a farm file for each farm"
        ).format(most=MOST_PAST_SEASONS)
    return past


def without_fields(study: Study, weather: WeatherSection | None = None) -> Setting:
    """The study without its own fields, nor by default its weather, which a replay does not use."""
    field = study.field.model_copy(update={"fields": None, "columns": (), "learned": None})
    return resolve(
        study.model_copy(update={"field": field, "weather": weather or WeatherSection()})
    )


def digest_of(past: Sequence[FieldSeason], setting: Setting, station: Station) -> str:
    """A digest of all that learning depends on: records, weather, study and XITEK itself."""
    keys = setting.study.model_dump_json(include=_OF_A_REPLAY, exclude={"field": {"parameters"}})
    parameters = setting.problem.parameters
    study = keys, parameters == load_parameters() or parameters_table(parameters)
    records = [cells_of(each) | {AREA: None} for each in past]
    return hashlib.sha256(repr((build_digest(), study, records, station)).encode()).hexdigest()


def lessons_of(records: Sequence[FieldSeason], past: "PastSeasons", found: "Learning") -> Lessons:
    fields: dict[bool, list[LearnedField]] = {True: [], False: []}
    parcels = {parcel.name: parcel for parcel in past.problem.farm.parcels}
    for name, terms in found.found.items():
        own, soil = [each for each in past.seasons if each.field == name], parcels[name].field.soil
        years = harvested_years(own) or {each.harvest_year for each in own}
        learned = LearnedField(
            field=name,
            soil=soil.name,
            available_water_mm=soil.available_water_mm,
            mineralisation_kg_ha=max(
                soil.humus_mineralisation_kg_ha + soil.extra_mineralisation_kg_ha, 0
            ),
            years=tuple(sorted(years)),
            terms=terms,
        )
        fields[name in found.terms].append(learned)
    unreplayed = _unreplayed(records, past)
    return Lessons(applied=tuple(fields[True]), refused=tuple(fields[False]), unreplayed=unreplayed)


def _unreplayed(records: Sequence[FieldSeason], past: "PastSeasons") -> tuple[int, ...]:
    wheats = [each for each in records if is_winter_wheat(each)]
    return tuple(sorted(harvested_years(wheats) - past.weather.keys()))


def keep(path: Path, digest: str, lessons: Lessons, station: Station | None = None) -> list[Note]:
    """Stores the lessons, with any new weather. Returns a note if the file cannot be written."""
    try:
        with open_farm(path, writing=True, wait_s=KEEPING_WAIT_S) as farm:
            farm.keep_lessons(digest, lessons.model_dump_json(), station)
    except InputError as cause:
        return [Note("What was learned could not be kept. {cause}", cause=cause)]
    return []


def current_lessons(
    path: Path, study: Study, before: int | None = None
) -> tuple[Lessons | None, list[Note]]:
    """What the harvests `before` that year teach under a study, or None with no review."""
    with open_farm(path) as farm:
        if (station := farm.station()) is None:
            return None, []
        stored, kept = farm.seasons(), farm.lessons()
    records, setting = past_records(stored, before), without_fields(study)
    if not records:
        return Lessons(), []
    digest = digest_of(records, setting, station)
    with suppress(KeyError, ValidationError):
        return Lessons.model_validate_json(kept[digest]), []

    from xitek.advice.past import past_seasons  # pandas and the estimation are slow to import
    from xitek.harvests import learn_fields

    past = past_seasons(records, setting, station)
    lessons = Lessons(unreplayed=_unreplayed(records, past))
    if past.seasons:
        lessons = lessons_of(records, past, learn_fields(past))
    note = Note(
        "The fields were learned again, as their records, the study or XITEK have changed since "
        "the last review."
    )
    is_of_a_past_year = before and before <= max(harvested_years(stored))
    return lessons, [*([] if is_of_a_past_year else [note]), *keep(path, digest, lessons)]


def with_lessons(study: Study, path: Path, before: int | None = None) -> tuple[Study, list[Note]]:
    """The study with what a farm file has learned in place of what it held, and notes on that."""
    try:
        lessons, notes = current_lessons(path, study, before)
    except MISTAKES as cause:
        lessons, notes = None, [Note("What past harvests taught is not used. {cause}", cause=cause)]
    field = study.field.model_copy(update={"learned": (lessons and lessons.applied) or None})
    return study.model_copy(update={"field": field}), [*notes, *(lessons or Lessons()).notes()]


def with_own_lessons(study: Study) -> tuple[Study, list[Note]]:
    """As `with_lessons`, from the study's own fields if they are a farm file."""
    path = study.field.fields
    is_farm = isinstance(path, str) and is_farm_file(Path(path))
    return with_lessons(study, Path(str(path))) if is_farm else (study, [])


def resolve_with_lessons(study: Study) -> Setting:
    """The study's setting. If its fields are a farm file, it holds what that has learned."""
    study, notes = with_own_lessons(study)
    setting = resolve(study)
    return replace(setting, notes=(*setting.notes, *notes))


def without_learned_fields(notes: Iterable[str]) -> tuple[str, ...]:
    """A study's notes, less those on what its fields have learned: advice tells of its own."""
    inner = {note: Note(note).values.get("note") for note in notes}
    return tuple(
        n for n, own in inner.items() if getattr(own, "template", "") != IS_LEARNED.template
    )


def setting_for(table: FieldTable, setting: Setting) -> tuple[Setting, FieldTable]:
    """The setting in which to advise a table, and the table with notes on what it has learned."""
    if table.farm is None:
        return setting, table
    study, notes = with_lessons(setting.study, table.farm, table.harvest_year)
    return replace(setting, study=study), replace(table, notes=(*table.notes, *notes))
