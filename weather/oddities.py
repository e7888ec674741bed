"""What is odd in a record: reported on reading, and kept out of a fit where it is not weather."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from weather.notes import Note, spans
from weather.record import COLUMNS
from weather.year import YEAR_DAYS

HEAVY_RAIN_MM = 150
STRAY_DISTANCE_DAYS = 2 * YEAR_DAYS
STUCK_DAYS = {"tmin": 30, "tmax": 30, "rain": 300, "radiation": 30}
_FRENCH = {"tmin": "tmin", "tmax": "tmax", "rain": "pluie", "radiation": "rayonnement"}


def stray_days(days: pd.DataFrame) -> "pd.Series[bool]":
    """Days in a piece shorter than a year that lies over two years from the rest."""
    piece = (days.index.to_series().diff().dt.days > STRAY_DISTANCE_DAYS).cumsum()
    short = piece.groupby(piece).transform("size") < YEAR_DAYS
    return pd.Series(short & (not short.all()), dtype=bool)


def _stuck(days: pd.DataFrame, column: str) -> pd.Index:
    """The dates on which a column keeps one value for longer than weather does."""
    values = days[column].dropna()
    run = (values != values.shift()).cumsum()
    return pd.DatetimeIndex(values.index[run.groupby(run).transform("size") >= STUCK_DAYS[column]])


def _repeated_years(days: pd.DataFrame) -> list[int]:
    """Years that copy an earlier one. Copies may shift after February, around a leap day."""
    seen: dict[bytes, float] = {}
    repeats = []
    for _, year in days[["tmin", "tmax"]].dropna().groupby(lambda date: date.year):
        if len(year) >= 300 and year.iloc[:59].nunique().sum() > 2:
            start, mean_c = year.iloc[:59].to_numpy().tobytes(), year.to_numpy().mean()
            if abs(seen.get(start, np.inf) - mean_c) < 0.1:
                repeats.append(year.index[0].year)
            seen[start] = mean_c
    return repeats


def trusted_days(days: pd.DataFrame) -> pd.DataFrame:
    """The days without strays, repeated years and stuck values."""
    repeated = pd.DatetimeIndex(days.index).year.isin(_repeated_years(days))
    trusted = days.copy()
    for column in COLUMNS:
        trusted.loc[_stuck(days, column), column] = np.nan
    return trusted[~stray_days(days) & ~repeated]


def _some(dates: pd.Index) -> str:
    return ", ".join(str(day.date()) for day in dates[:5]) + ("…" if len(dates) > 5 else "")


def describe_artefacts(days: pd.DataFrame) -> Iterator[Note]:
    """A note for each thing that `trusted_days` leaves out."""
    if len(stray := days.index[stray_days(days)]):
        years = spans(sorted({day.year for day in stray}))
        yield Note(
            f"Stray days ({years}) lie far from the rest; a fit leaves them out.",
            f"Des jours isolés ({years}) sont loin des autres ; le calage les écarte.",
        )
    if years := spans(_repeated_years(days)):
        yield Note(
            f"Whole years repeat earlier ones ({years}); a fit leaves the copies out.",
            f"Des années répètent des années antérieures ({years}) ; le calage écarte les copies.",
        )
    for column in COLUMNS:
        if len(stuck := _stuck(days, column)):
            start = stuck[0].date()
            yield Note(
                f"The column {column} is constant on {len(stuck)} days from {start}; "
                "a fit takes these as missing.",
                f"La colonne {_FRENCH[column]} est constante sur {len(stuck)} jours dès le "
                f"{start} ; le calage les tient pour manquants.",
            )


def _describe_gaps(days: pd.DataFrame) -> Iterator[Note]:
    dates = pd.DatetimeIndex(days.index[~stray_days(days)])
    absent = pd.date_range(dates[0], dates[-1], unit="s").difference(dates)
    if len(absent):
        cause = Note("")
        if ((absent.month == 2) & (absent.day == 29)).all():
            cause = Note(" (a 365-day calendar)", " (calendrier de 365 jours)")
        elif (absent.day_of_year == 366).all():
            cause = Note(" (day 366 of leap years)", " (jour 366 des années bissextiles)")
        yield Note(
            f"Days with no row{cause}: {len(absent)} ({_some(absent)}).",
            f"Jours sans ligne{cause.fr} : {len(absent)} ({_some(absent)}).",
        )
    if missing := {column: count for column in COLUMNS if (count := days[column].isna().sum())}:
        en = ", ".join(f"{column} {count}" for column, count in missing.items())
        fr = ", ".join(f"{_FRENCH[column]} {count}" for column, count in missing.items())
        yield Note(
            f"Missing values in {len(days)} days: {en}.",
            f"Valeurs manquantes sur {len(days)} jours : {fr}.",
        )


def describe_oddities(days: pd.DataFrame) -> Iterator[Note]:
    yield from _describe_gaps(days)
    yield from describe_artefacts(days)
    if len(heavy := days["rain"][days["rain"] >= HEAVY_RAIN_MM].nlargest(5)):
        storms = ", ".join(f"{day:%Y-%m-%d} ({mm:.0f} mm)" for day, mm in heavy.items())
        yield Note(
            f"Very heavy rain, kept as it is: {storms}.",
            f"Pluies très fortes, gardées telles quelles : {storms}.",
        )
    if len(inverted := days.index[days["tmin"] > days["tmax"]]):
        yield Note(
            f"tmin is above tmax on {_some(inverted)}; simulations exchange the two.",
            f"tmin dépasse tmax le {_some(inverted)} ; les simulations les échangent.",
        )
