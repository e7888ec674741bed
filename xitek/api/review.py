"""The review of a farm's past harvests, and what its file keeps of it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from weather import read_weather
from weather.notes import spans
from xitek.advice import learning
from xitek.advice.learning import Lessons
from xitek.advice.limits import LABELS, LIMITS
from xitek.advice.next_season import NextSeason, next_seasons
from xitek.advice.past import past_seasons, station_of
from xitek.advice.review import Range, Reviewed, review_seasons, sheet_notes
from xitek.advice.suitability import Sheet
from xitek.errors import InputError, as_input_errors
from xitek.farm import FieldSeason
from xitek.farm.history import with_history
from xitek.farm.objective import Harvests
from xitek.farm.schema import HARVESTED, NAME, OBJECTIVE, YEAR
from xitek.farm.store import open_farm
from xitek.farm.years import coming_harvest
from xitek.harvests import learn_fields
from xitek.language import Language, Note, plural
from xitek.report.descriptions import capitalised
from xitek.storage.files import write_file
from xitek.storage.tables import excel_csv
from xitek.study import Study, load_study, options
from xitek.study.resolving import unused_reading
from xitek.wheat.levers.nitrogen import Nitrogen

_EXPECTED = {"yield_q_ha": "expected_yield", "protein_pct": "expected_protein"}
_CHANGES = {
    "margin_eur_ha": ("margin_change", "eur_ha", 0),
    "protein_pct": ("protein_change", "pct", 2),
    "leached_n_kg_ha": ("leaching_change", "kg_ha", 1),
}


@dataclass(frozen=True)
class FarmReview:
    """A `table` with a row for each field and past harvest, and `learned`, one for each field.

    `errors` has the error on years that were left out, without learning and with it.
    `next_seasons` tells what learning changes for each field. `verdict` holds the main `notes`.
    """

    table: pd.DataFrame
    learned: pd.DataFrame
    errors: pd.DataFrame
    notes: tuple[str, ...]
    verdict: tuple[str, ...] = field(repr=False)
    next_seasons: dict[str, NextSeason] = field(repr=False)
    seasons: tuple[Reviewed, ...] = field(repr=False)
    lang: str = "en"

    @as_input_errors()
    def save(self, path: str | Path, force: bool = False) -> Path:
        """Write the table as a CSV file that opens in a spreadsheet."""
        if Path(path).suffix.lower() != ".csv":
            raise InputError("{file}: the table is saved as a .csv file of its own", file=path)
        return write_file(path, self.csv(), force)

    def csv(self) -> str:
        """The text of that file. In French, so are its headers and its limits."""
        table, say = self.table, Language(self.lang)
        if self.lang == "fr":
            table = table.assign(
                limited_by=[say(LABELS.get(each, "")) for each in table.limited_by]
            )
            table = table.rename(columns=lambda name: capitalised(say(name, context="table")))
        return excel_csv(table, self.lang, 6)


@dataclass(frozen=True)
class FarmLearning:
    """A `table` of what a farm file has learned of each field, and `notes` on it."""

    table: pd.DataFrame
    notes: tuple[str, ...]


def review_farm(
    farm: str | Path,
    weather: options.Paths | None = None,
    *,
    latitude: float | None = None,
    station: str | None = None,
    columns: Sequence[str] | str | None = None,
    rules: str | Path | None = None,
    study: Study | str | Path | None = None,
    lang: str = "en",
) -> FarmReview:
    """Replay a farm file's past seasons on their real weather, and keep what they teach.

    The farm file keeps the `weather` too, so a later review needs only the new days. With
    `rules`, each season is also played with the nitrogen that they would have given.
    """
    say, path = Language(lang), Path(farm)
    with open_farm(path) as file:
        stored, kept = file.seasons(), file.station()
    if not (records := learning.past_records(stored)):
        raise InputError(
            "{farm} holds no harvest: add a table with the columns parcelle, récolte and rendement"
        ).format(farm=path)
    sheet = None if rules is None else Sheet.read(rules, study).completed()
    study = sheet.setting.study if sheet else load_study(study)
    setting = learning.without_fields(study)
    if sheet and not Nitrogen.among(setting.problem.levers).dose_stages:
        raise InputError("this study decides no dose of nitrogen: name another", "study")
    notes: list[str] = []
    if files := options.listed(weather):
        record = read_weather(files, station, latitude, options.listed(columns))
        home = sheet.setting if sheet else learning.without_fields(study, study.weather)
        kept, notes = station_of(record, home.problem.climate, kept)
    elif kept is None:
        raise InputError("give the daily weather of the seasons to review", "weather")
    else:
        notes += unused_reading(latitude, station, columns)
    past = past_seasons(_with_objectives(records, stored), setting, kept)
    if not past.seasons:
        causes = [*past.notes] or [Note("None of them is a winter wheat that can be simulated.")]
        raise InputError("{farm}: no season can be replayed. {cause}", farm=path, cause=causes[-1])
    found = learn_fields(past)
    lessons = learning.lessons_of(records, past, found)
    last = max(each.harvest_year for each in records)
    later = [each for each in with_history(stored) if last < each.harvest_year < coming_harvest()]
    ranks = {name: rank for rank, name in enumerate(dict.fromkeys(s.field for s in stored))}
    seasons = sorted([*records, *later], key=lambda each: (ranks[each.field], each.harvest_year))
    reviewed = review_seasons(seasons, past, found, setting, sheet.rules if sheet else None)
    not_kept = learning.keep(path, learning.digest_of(records, setting, kept), lessons, kept)
    summary = Note("{replayed} of {count} past field-seasons are replayed, for {years}.").format(
        replayed=len(past.seasons), count=len(seasons), years=spans([*past.weather])
    )
    notes = [summary, *notes, *(sheet.notes if sheet else setting.notes), *found.notes]
    closing = [*(sheet_notes(reviewed) if sheet else ()), *(not_kept or _on_use(lessons))]
    verdict = [*(note for note in found.notes if note not in past.notes), *closing]
    return FarmReview(
        pd.DataFrame([_row(each, bool(sheet), say) for each in reviewed]),
        _learned_table(lessons),
        found.errors,
        tuple(map(say, (*notes, *closing))),
        tuple(map(say, verdict)),
        next_seasons(past, found.terms, setting.problem),
        tuple(reviewed),
        say.code,
    )


def show_learned(
    farm: str | Path, *, study: Study | str | Path | None = None, lang: str = "en"
) -> FarmLearning:
    """What a farm file has learned of each field, from its records as they now are."""
    say = Language(lang)
    lessons, notes = learning.current_lessons(Path(farm), load_study(study))
    if lessons is None:
        notes = [Note("{farm} has learned nothing: review its harvests first.", farm=farm)]
    else:
        notes += lessons.notes()
    return FarmLearning(_learned_table(lessons or Lessons()), tuple(map(say, notes)))


def forget_learned(farm: str | Path) -> bool:
    """Clear what a farm file has learned, and its weather. Returns whether it had any."""
    with open_farm(Path(farm), writing=True) as file:
        had_any = file.is_reviewed()
        file.forget()
    return had_any


def _with_objectives(
    records: Sequence[FieldSeason], stored: Sequence[FieldSeason]
) -> list[FieldSeason]:
    """The records with the yield objective that the law would have given each at the time."""
    own = {(each.field, each.harvest_year) for each in stored if OBJECTIVE in each.description}
    years = {year: Harvests.before(year, records) for year in {s.harvest_year for s in records}}
    return [years[s.harvest_year].applied_to(s, (s.field, s.harvest_year) in own) for s in records]


def _on_use(lessons: Lessons) -> Iterator[Note]:
    if lessons.applied:
        yield plural(
            "What was learned of {count} field is kept in the farm file. Explorations, "
            "evaluations, outlooks and plans use it, and it does not change the balance.",
            "What was learned of {count} fields is kept in the farm file. Explorations, "
            "evaluations, outlooks and plans use it, and it does not change the balance.",
            len(lessons.applied),
        )


def _ranged(name: str, unit: str, figure: Range, decimals: int) -> dict[str, float]:
    ends = {unit: figure.mean, "low": figure.low, "high": figure.high}
    return {f"{name}_{end}": round(value, decimals) + 0.0 for end, value in ends.items()}


def _row(each: Reviewed, has_rules: bool, say: Language) -> dict[str, Any]:
    row: dict[str, Any] = {NAME: each.season.field, YEAR: each.season.harvest_year}
    for name in HARVESTED:
        row[name] = each.harvested(name)
        row |= _ranged(_EXPECTED[name], name.partition("_")[2], each.expected.get(name, Range()), 1)
    row["limited_by"] = each.limit
    row |= {f"{name}_loss_q_ha": round(each.losses_q_ha.get(name, math.nan), 1) for name in LIMITS}
    if has_rules:
        doses = each.doses or ()
        row["nitrogen_kg_ha"] = round(each.spread_kg_ha, 0)
        row["rules_nitrogen_kg_ha"] = math.nan if each.doses is None else sum(d for _, d in doses)
        row["rules_doses"] = " ".join(f"{stage}={kg_ha:g}" for stage, kg_ha in doses)
        for name, (column, unit, decimals) in _CHANGES.items():
            row |= _ranged(column, unit, each.change(name), decimals)
    return row | {"note": " ".join(map(say, (*each.findings, *each.notes)))}


def _learned_table(lessons: Lessons) -> pd.DataFrame:
    rows = []
    for each in (*lessons.applied, *lessons.refused):
        row = {
            NAME: each.field,
            "harvests": spans([*each.years]),
            "applied": each in lessons.applied,
        }
        for (name, unit), (described, *ends) in each.figures().items():
            row[f"{name}_described"] = round(described)
            row |= _ranged(name, unit, Range(*ends), 0)
        rows.append(row)
    return pd.DataFrame(rows, columns=None if rows else [NAME, "harvests", "applied"])
