"""Records made every few minutes or hours, summed into days."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from weather.errors import WeatherError
from weather.notes import Note, days_of
from weather.reading.sheet import DatedTable
from weather.tables import plain

MIN_COVERAGE = 0.9  # of a day's records, which leaves room for the hour lost to summer time
MAX_STEP_H = 3  # with fewer readings, the extremes of temperature are missed
_DAY = pd.Timedelta(days=1)
_WINDOW = re.compile(r"\b([1-9]\d?) ?h(?:ours?|eures?)?\b|\bhour(?:ly)?\b|horaire")
_HOW = {"tmin": "min", "tmax": "max", "rain": "sum", "radiation": "sum", "sunshine": "sum"}


def undo_running_totals(sheet: DatedTable) -> None:
    """Turn running totals into amounts. Unlike an amount, a total falls only when it is reset.

    In a daily table, a reset cannot be told from a wetter day, so the total is refused.
    """
    for variable in sorted(sheet.headers.keys() & {"rain", "radiation", "sunshine"}):
        known = sheet.days[["date", variable]].dropna().sort_values("date", kind="stable")
        totals, header = known[variable], sheet.headers[variable]
        changes = totals.diff()
        falls, rises, count = (changes < 0).sum(), (changes > 0).sum(), (totals.shift() > 0).sum()
        if count < 20 or falls >= min(0.2 * count, rises / 1.5):
            continue
        resets = known[changes < 0]
        is_reset = (resets[variable] == 0) | resets["date"].dt.time.duplicated(keep=False)
        if not sheet.is_sub_daily or variable in sheet.rates or is_reset.mean() < 0.8:
            raise WeatherError(
                "{source}, column '{header}' looks like a running total: it rises {rises} times "
                "and falls {falls}. Export the amount of each row instead."
            ).format(source=sheet.source, header=header, rises=rises, falls=falls)
        amounts = changes.clip(lower=0).mask(_resets(known["date"], totals), totals)
        # After a long gap, the day is not known.
        is_late = known["date"].diff() > pd.Timedelta(hours=MAX_STEP_H)
        sheet.days = sheet.days.assign(**{variable: amounts.mask(is_late)})
        sheet.running_totals.add(variable)
        sheet.notes.append(
            Note("'{header}' is a running total, so its rises are summed.", header=header)
        )


def _resets(times: "pd.Series[pd.Timestamp]", totals: "pd.Series[float]") -> "pd.Series[bool]":
    """The records at which a running total starts again. A slight fall is a mere correction.

    A downpour just after a reset hides its fall. So a total that is seen to be reset at one time
    of day is taken to be reset at that time every day.
    """
    is_fall, is_seen = totals < totals.shift(), totals < totals.shift() / 2
    # The usual time of the resets around, since summer time may move it.
    seconds = (times - times.dt.normalize()).dt.total_seconds()[is_seen]
    usual = seconds.rolling(5, center=True, min_periods=1).quantile(0.5, interpolation="lower")
    clock = pd.to_timedelta(usual.reindex(times.index).ffill().bfill(), unit="s")
    is_due = (times - clock).dt.floor("D") > (times.shift() - clock).dt.floor("D")
    if not is_fall[is_due & (totals.shift() > 0)].mean() > 0.5:  # reset monthly, or never
        return is_seen | (is_due & is_fall & (times.dt.day == 1))
    by_time = is_seen.astype(float).set_axis(pd.DatetimeIndex(times))
    is_seen_nearby = by_time.rolling("5h", center=True).max().to_numpy() > 0
    return is_seen | (is_due & ~is_seen_nearby)


def _amounts(sheet: DatedTable) -> pd.DataFrame:
    """Each record with its time step [days], and its rates as amounts over that step."""
    records = sheet.days.drop_duplicates().sort_values("date")
    if (twice := records["date"].duplicated()).mean() > 0.02:  # more than summer time explains
        raise WeatherError(
            "{source}, line {line}: this time already has other values. Keep one row for each "
            "time, from one station."
        ).format(source=sheet.source, line=twice.idxmax())
    # A station's step may be set anew, so it is the usual one of the records around.
    gaps = (pd.to_timedelta(records["date"].diff()) / _DAY).mask(twice)
    records["step"] = gaps.rolling(201, center=True, min_periods=1).median()
    for variable in sheet.rates:
        records[variable] *= records["step"]
    # The rain of the last hour, given every ten minutes, holds each drop six times.
    window = _WINDOW.search(plain(sheet.headers.get("rain", "")).replace("_", " "))
    if window and "rain" not in sheet.rates | sheet.running_totals:
        records["rain"] *= (records["step"] * 24 / int(window[1] or 1)).clip(upper=1)
    return records


def _daily(records: pd.DataFrame, variable: str, day: "pd.Series[pd.Timestamp]") -> pd.DataFrame:
    """The variable by day, and the share of the day that its records cover."""
    known = records[["date", variable, "step"]].dropna().drop_duplicates(["date", variable])
    if variable in ("radiation", "sunshine") and len(known) > 1:
        # Light changes smoothly, so a lost record is shared between its two neighbours.
        spacing = np.gradient(((known["date"] - known["date"].iloc[0]) / _DAY).to_numpy())
        known[variable] *= (spacing / known["step"]).where(lambda steps: steps < 3, 1)
    if variable in ("tmin", "tmax"):
        known = known[known["step"] <= MAX_STEP_H / 24 + 1e-6]
    return known.groupby(day).agg(value=(variable, _HOW[variable]), coverage=("step", "sum"))


def sum_into_days(sheets: list[DatedTable]) -> DatedTable:
    """One sheet of days from one station's sheets, which may overlap or meet within a day."""
    records = pd.concat(map(_amounts, sheets), ignore_index=True).sort_values("date")
    day = records["date"].dt.normalize()
    first, last = (records["date"] == day).iloc[[0, -1]]
    if last and not first:  # a logger dates each interval by its end
        day = (records["date"] - pd.Timedelta(seconds=1)).dt.normalize()
    days = pd.DataFrame(index=pd.DatetimeIndex(day.unique(), name="date").as_unit("s"))
    is_short = pd.Series(False, days.index)
    headers = {variable: name for sheet in sheets for variable, name in sheet.headers.items()}
    for variable in headers:
        daily = _daily(records, variable, day).reindex(days.index)
        days[variable] = daily["value"].where(daily["coverage"] >= MIN_COVERAGE)
        is_short |= daily["coverage"] < MIN_COVERAGE
    minutes = round(records["step"].median() * 24 * 60)
    note = Note("Records every {minutes} minutes are summed into days.", minutes=minutes)
    if is_short.any():
        note = Note(
            "{summed} A value is missing where over a tenth of them are: {days}, first on {first}."
        ).format(summed=note, days=days_of(is_short.sum()), first=days.index[is_short][0].date())
    # A day is known by the line of its first record.
    lines = pd.concat([sheet.days["date"] for sheet in sheets])
    first_lines = lines.index.to_series(index=lines.dt.normalize()).groupby(level=0).min()
    return replace(
        sheets[0],
        days=days.reset_index().set_axis(first_lines.reindex(days.index, method="nearest")),
        headers=headers,
        stated_units=set().union(*(sheet.stated_units for sheet in sheets)),
        notes=[*(note for sheet in sheets for note in sheet.notes), note],
    )
