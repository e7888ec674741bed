"""Observations that several levers share: the parcel, the crop's stage, and rain."""

from collections.abc import Iterable, Sequence
from itertools import islice, pairwise

import numpy as np
import scipy

import crop_model
import weather
from rules import Condition, Kind, Operator, Variable, Vocabulary
from weather import Note
from xitek.process import Floats
from xitek.wheat.farm import Farm
from xitek.wheat.season import Season
from xitek.wheat.stages import Observation, WorkedOut, number

FORECAST_DAYS = 7
# Stored Q-functions know a label by its rank, and have a user's own names after so many of ours.
_FIRST_LABELS = {"sol": 7, "precedent": 14}
_PERIOD_DAYS = 20  # that share one distribution of rain
_QUANTILES = (np.arange(200) + 0.5) / 200
_STAGE_PARAMETERS = (
    *("second_node_elongation", "flag_leaf_elongation"),
    *("heading_to_anthesis", "anthesis_to_maturity"),
)


def of_the_parcel(farm: Farm) -> tuple[WorkedOut, ...]:
    """Any rule may test them. A search does so only where they differ between parcels."""

    def fact(variable: Variable, label: Note, values: Sequence[float]) -> WorkedOut:
        by_parcel = np.array(values, dtype=np.float64)
        return WorkedOut(variable, label, lambda book: by_parcel[book.field_index])

    def named(name: str, label: Note, own: list[str], built_in: Iterable[str]) -> WorkedOut:
        first = islice(built_in, _FIRST_LABELS[name])
        labels = tuple(dict.fromkeys((*first, *own, *built_in)))
        variable = Variable(
            name, Kind.CHOICE, 0, len(labels) - 1, labels=labels, searched=len(set(own)) > 1
        )
        return fact(variable, label, [labels.index(each) for each in own])

    soils = [field.soil.name for field in farm.fields]
    previous_crops = [field.previous_crop.name for field in farm.fields]
    reserves_mm = [field.soil.available_water_mm for field in farm.fields]
    return (
        named("sol", Note("soil"), soils, crop_model.SOILS),
        named(
            "precedent",
            Note("previous crop"),
            previous_crops,
            crop_model.PREVIOUS_CROPS,
        ),
        fact(
            Variable("RU", Kind.NUMBER, 40, 250, 10, unit="mm", searched=len(set(reserves_mm)) > 1),
            Note("the soil's available water capacity, mm"),
            reserves_mm,
        ),
    )


def conditions_on_kind(vocabulary: Vocabulary, kind: tuple[str, str]) -> list[Condition]:
    """Those that single out a `Parcel.kind`, among the farm's kinds."""
    return [
        Condition(name, Operator.EQUAL, (float(vocabulary[name].labels.index(label)),))
        for name, label in zip(("sol", "precedent"), kind, strict=True)
        if vocabulary[name].searched
    ]


def _interpolated(x: Floats, knots: Sequence[Floats | float], values: Sequence[float]) -> Floats:
    """As `np.interp`, with knots that may differ between seasons."""
    spans = zip(pairwise(knots), np.diff(values), strict=True)
    rises = (rise * np.clip((x - low) / (high - low), 0, 1) for (low, high), rise in spans)
    return np.asarray(values[0] + sum(rises))


def zadoks_stage(crop: crop_model.Crop) -> Floats:
    """Interpolated on the development so far, between the stages that the model dates (ours)."""
    development, ear_1cm = crop.read("development"), crop.read("ear_1cm_development")
    second_node, flag_leaf, anthesis, filling = (
        crop.by_season[f"phenology.{name}"] for name in _STAGE_PARAMETERS
    )
    tillering, elongating, headed = [
        np.interp(development / ear_1cm, [0, 0.3, 0.8, 1], [10, 21, 29, 29.9]),
        _interpolated(
            crop.read("elongation"),
            [0, second_node, (second_node + 2 * flag_leaf) / 3, flag_leaf, 1],
            [30, 32, 37, 39, 54.9],
        ),
        _interpolated(
            crop.read("degree_days_since_heading"),
            [0, anthesis, anthesis + 0.4 * filling, anthesis + filling],
            [55, 65, 75, 89],
        ),
    ]
    later = np.where(np.isinf(crop.heading_day), elongating, headed)
    return np.floor(np.where(np.isinf(crop.ear_1cm_day), tillering, later))


STAGE = Observation(
    number("stade", 20, 75, 1),
    Note("Zadoks stage: 30 épi 1 cm, 32 second node, 39 flag leaf, 55 heading, 65 flowering"),
    lambda season: zadoks_stage(season.crop),
)


def _usual_totals_mm(seasons: weather.Seasons) -> Floats:
    """[periods, quantiles] of the rain of a forecast's span."""
    cumulated = seasons.rain_mm.cumsum(axis=0, dtype=np.float64)
    totals = cumulated[FORECAST_DAYS:] - cumulated[:-FORECAST_DAYS]
    starts = range(0, weather.SEASON_DAYS, _PERIOD_DAYS)
    return np.array([np.quantile(totals[s : s + _PERIOD_DAYS : 4], _QUANTILES) for s in starts])


def _normal_score(usual_mm: Floats, total_mm: Floats) -> Floats:
    """Of a total among the usual ones, which are sorted. Dry weeks share their middle rank."""
    dry_rank = np.searchsorted(usual_mm, 0, "right") / 2
    ranks = np.append(np.arange(len(usual_mm) + 1.0), dry_rank)
    scores: Floats = scipy.special.ndtri((ranks + 0.5) / (len(usual_mm) + 1))
    return scores[np.where(total_mm > 0, np.searchsorted(usual_mm, total_mm), -1)]


def _forecast_mm(true_mm: Floats, normal: Floats, season: Season) -> Floats:
    """The normal score of the forecast is ρz + √(1 − ρ²)ε, where z is that of the true total.

    Forecasts are thus spread like the rain of that time of year, whatever their skill ρ.
    """
    site, skill = season.site, season.site.forecast_skill
    usual_mm = site.recorded("rain", lambda: _usual_totals_mm(site.ordinary_weather()))
    period = np.minimum(season.crop.day // _PERIOD_DAYS, len(usual_mm) - 1).astype(np.intp)
    forecast_mm = np.empty(season.count)
    for each in range(period.min(), period.max() + 1):
        own, totals = period == each, usual_mm[each]
        blurred = skill * _normal_score(totals, true_mm[own]) + np.sqrt(1 - skill**2) * normal[own]
        forecast_mm[own] = np.interp(scipy.special.ndtr(blurred), _QUANTILES, totals)
    return forecast_mm


FORECAST = Observation(
    number("pluie_prevue", 0, 50, 5, "mm"),
    Note("rain forecast for the next 7 days, mm"),
    lambda season: season.crop.forcing.total("rain_mm", season.crop.day, FORECAST_DAYS),
    error=_forecast_mm,
    of_the_weather=True,
)
