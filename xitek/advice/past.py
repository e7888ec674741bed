"""A farm's past seasons, made ready to be replayed, and what that assumes or leaves out."""

import io
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

import weather
from weather.notes import spans
from xitek.advice.ensemble import STUDYS_LATITUDE, fit_or_borrow
from xitek.advice.fields import RealFields, obstacle_to
from xitek.errors import InputError
from xitek.farm import FieldSeason, Operation, Work
from xitek.farm.schema import CROP, PREVIOUS_CROP, SOIL, TOTAL_NITROGEN
from xitek.farm.store import Station
from xitek.harvests import PastSeasons
from xitek.harvests.work import USUAL_NITROGEN_KG_HA, has_doses
from xitek.language import Note
from xitek.language.labels import label
from xitek.study.setting import Setting
from xitek.wheat.farm import Parcel
from xitek.wheat.levers.sowing import USUAL_SOWING
from xitek.wheat.outlook import SOWING_DAY

ROUNDING_KG_HA = 2  # by which doses may exceed their total


def station_of(
    record: weather.Record, usual: weather.Climate, kept: Station | None
) -> tuple[Station, list[str]]:
    """The weather to keep in a farm file, completed by the years that are `kept` there.

    `usual` is the study's climate.
    """
    notes: list[str] = [*record.notes]
    if kept:
        earlier, given = record_of(kept).days.dropna(how="all"), record.days.dropna(how="all")
        if len(others := earlier[~earlier.index.isin(given.index)]):
            note = Note("The weather of {years} comes from the last review ({source}).")
            years = sorted(set(pd.DatetimeIndex(others.index).year))
            notes.append(note.format(years=spans(years), source=kept.source))
            record = replace(record, days=pd.concat([others, given]).sort_index())
        if record.latitude_deg is None:
            record = replace(record, latitude_deg=kept.latitude_deg)
    try:
        climate = fit_or_borrow(record, usual)[0]
    except InputError:  # the record is short, and far from the study's climate
        latitude_deg = record.require_latitude_deg()
        climates = map(weather.load_climate, weather.built_in_climates())
        climate = min(climates, key=lambda each: abs(each.latitude_deg - latitude_deg))
    if climate.name != record.source:
        note = Note(
            "This weather is too short to tell what is usual, so the climate {climate} stands for "
            "that, and fills any gap."
        )
        notes.append(note.format(climate=climate.name))
    if record.latitude_deg is None:
        notes.append(STUDYS_LATITUDE.format(source=record.source, latitude=climate.latitude_deg))
    days = record.days.round(3).to_csv(lineterminator="\n")
    return Station(str(record.source), record.latitude_deg, climate.model_dump_json(), days), notes


def record_of(station: Station) -> weather.Record:
    days = pd.read_csv(io.StringIO(station.days), index_col=0, parse_dates=True)
    return weather.Record(days, station.latitude_deg, source=station.source)


def past_seasons(seasons: Sequence[FieldSeason], setting: Setting, station: Station) -> PastSeasons:
    """Those of the `seasons` that can be simulated and whose weather is on record."""
    climate = weather.Climate.model_validate_json(station.climate)
    setting = replace(setting, problem=replace(setting.problem, climate=climate, scenarios=(None,)))
    if not (wheats := [each for each in seasons if not obstacle_to(each, setting)]):
        return PastSeasons([], setting.problem, {})
    real = RealFields.of([*map(_with_whole_total, wheats)], setting)
    return PastSeasons.of(real.seasons, real.process.problem, record_of(station))


def _unlisted_kg_ha(season: FieldSeason) -> float:
    """What the season's total nitrogen has beyond its passes, or NaN if it gives no total."""
    total = season.values().get(TOTAL_NITROGEN)
    listed_kg_ha = sum(each.amount or 0 for each in season.work(Work.NITROGEN))
    return total - listed_kg_ha if isinstance(total, float) else math.nan


def _with_whole_total(season: FieldSeason) -> FieldSeason:
    """The record with a dose of no date for its unlisted nitrogen."""
    if (rest_kg_ha := _unlisted_kg_ha(season)) >= 0:
        rest = Operation(Work.NITROGEN, amount=rest_kg_ha)
        return replace(season, operations=(*season.operations, rest))
    return season


def assumptions(season: FieldSeason, parcel: Parcel, has_crops: bool) -> Iterator[Note]:
    """What a replay takes for granted. `has_crops` tells whether other records name theirs."""
    soil, previous_crop = (label("choice", name) for name in parcel.kind)
    doses = [each for each in season.work(Work.NITROGEN) if each.amount]
    assumed = {
        Note("winter wheat"): has_crops and CROP not in season.description,
        Note("the soil {soil}", soil=soil): SOIL not in season.description,
        Note("the previous crop {crop}", crop=previous_crop): (
            PREVIOUS_CROP not in season.description
        ),
        Note("sowing on {day}", day=USUAL_SOWING): SOWING_DAY not in season.values(),
        Note("{kg_ha:.0f} kg N/ha", kg_ha=USUAL_NITROGEN_KG_HA): not has_doses(season),
        Note("the usual days for nitrogen"): not all(each.date or each.delay for each in doses),
    }
    if (rest_kg_ha := _unlisted_kg_ha(season)) < -ROUNDING_KG_HA:
        note = Note("Its doses add up to {more:g} kg N/ha more than its total, which is not used.")
        yield note.format(more=-rest_kg_ha)
    if parts := [part for part, is_so in assumed.items() if is_so]:
        yield Note("Not given, and so assumed: {values}.", values=parts)
