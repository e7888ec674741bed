"""A real season up to today, continued by the generator from today's state of the weather."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from weather.climate import Climate
from weather.conditioning import memories_after
from weather.errors import WeatherError
from weather.gaps import MAX_FILLED_DAYS, describe_filling, fill_short_gaps, with_radiation
from weather.generator import Memories, draw_seasons
from weather.notes import Note, days_of
from weather.quality import quality_control
from weather.record import COLUMNS, LABELS, Record
from weather.seasons import DAY_INDEX, FIRST_MONTH, Seasons
from weather.shifting import as_seasons
from weather.year import Floats, day_index, is_leap_day

CONDITIONING_DAYS = 180  # four times the generator's longest memory


@dataclass(frozen=True, eq=False)
class SeasonToDate:
    """What is known of a season. Days are counted from 1 September, which is day 0."""

    climate: Climate
    harvest_year: int
    today: int
    real: Floats  # [(tmin, tmax, rain, radiation), day] to the last real day; NaN in long gaps
    memories: Memories  # the generator's, after that day
    notes: tuple[Note, ...]


def _describe_missing(season: pd.DataFrame, today: date) -> list[Note]:
    notes = []
    last = season.index[-1].date()
    if (late_days := (today - last).days) > 1:
        notes.append(
            Note(
                "The weather stops on {last}, {late_days} days before {today}. The days since are "
                "generated, not real: add them to the file."
            ).format(last=last, late_days=late_days, today=today)
        )
    is_missing = season.isna()
    if len(gaps := season.index[is_missing.any(axis=1)]):
        variables = [LABELS[column] for column in season.columns[is_missing.any()]]
        count, first, last = days_of(len(gaps)), gaps[0].date(), gaps[-1].date()
        notes.append(
            Note(
                "The season lacks sound {variables} on {days}, from {first} to {last}. Gaps over "
                "{most} days are generated, not real."
            ).format(variables=variables, days=count, first=first, last=last, most=MAX_FILLED_DAYS)
        )
    return notes


def season_to_date(record: Record, today: date, climate: Climate) -> SeasonToDate:
    """The season that holds `today`. Days after it are not looked at, even by quality control."""
    today = pd.Timestamp(today).date()
    harvest_year = today.year + (today.month >= FIRST_MONTH)
    start = pd.Timestamp(harvest_year - 1, FIRST_MONTH, 1)
    checked = quality_control(record.until(today), record.latitude_deg or climate.latitude_deg)
    last = checked.days[["tmin", "tmax"]].dropna().index.max()
    if not last >= start:
        raise WeatherError(
            "{source} has no weather between {start} and {today}: it runs from {first} to {last}. "
            "Add this season's days.",
            source=record.source,
            start=start.date(),
            today=today,
            first=record.dates[0].date(),
            last=record.dates[-1].date(),
        )
    dates = pd.date_range(start - pd.Timedelta(days=CONDITIONING_DAYS), last)
    dates = dates[~is_leap_day(dates)]
    days, estimated = with_radiation(checked, climate.latitude_deg, since=start)
    known = days.reindex(dates)
    season = fill_short_gaps(known)[dates >= start]
    recent = checked.days[list(COLUMNS)].reindex(dates[-CONDITIONING_DAYS:])
    notes = (
        *checked.faults,
        *estimated,
        *describe_filling((known.isna() & season.notna()).any(axis=1).sum()),
        *_describe_missing(season, today),
    )
    return SeasonToDate(
        climate,
        harvest_year,
        today=int(np.argmax(day_index(pd.DatetimeIndex([today])) == DAY_INDEX)),
        real=season.to_numpy(np.float32).T,
        memories=memories_after(climate, recent),
        notes=notes,
    )


def continue_season(
    so_far: SeasonToDate, seed: int, stream: int, first: int, count: int
) -> Seasons:
    """Continuations `first` to `first + count`. Each depends only on (seed, stream, index)."""
    climate, real = so_far.climate, so_far.real[..., None]
    past_days, future_days = np.split(DAY_INDEX, [real.shape[1]])
    past = real.repeat(count, axis=-1)
    if np.isnan(real).any():
        drawn = draw_seasons(climate, past_days, (seed, stream, 0), first, count)
        past = np.where(np.isnan(real), drawn, real)
    past[:2] = np.minimum(*past[:2]), np.maximum(*past[:2])  # a filled tmin may overtake tmax
    future = draw_seasons(climate, future_days, (seed, stream), first, count, so_far.memories)
    weather = np.concatenate([past, future], axis=1)
    return as_seasons(weather, climate.latitude_deg, climate)
