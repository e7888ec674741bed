"""What may still come of this season, on real fields and the real weather so far."""

import datetime
import io
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rules import RuleSheet
from rules.names import fold
from weather import read_weather, season_to_date
from xitek.advice.forecast import QUANTILES, Forecast, Setup, forecast
from xitek.advice.records import records_of
from xitek.advice.skies import as_it_stood, climate_of, read_today, warmed_to
from xitek.advice.telling import told
from xitek.errors import MISTAKES, InputError
from xitek.fields import FieldRow, Fields, read_fields, row_of
from xitek.fields.columns import OF_THE_PARCEL
from xitek.language import Language
from xitek.process import Episodes, Stream
from xitek.results.baselines import completed
from xitek.runtime.progress import Progress, Silent
from xitek.sheets import open_rules
from xitek.storage.files import check_free_file, write_file
from xitek.storage.tables import csv_text
from xitek.study import Study, load_study
from xitek.study.options import Paths, listed
from xitek.study.setting import Setting, resolve
from xitek.wheat import WheatProcess
from xitek.wheat import outlook as wheat
from xitek.wheat.calendar import day_month
from xitek.wheat.parcel_words import DOSES, NAME, VARIETY
from xitek.wheat.what_if import ByDate, typed_day, within

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_OUTLOOK_FIELDS = 1000
MAX_SEASONS = 20_000
FILES = ("outlook.csv", "decisions.csv", "options.csv", "outlook.png", "notes.txt")


@dataclass(frozen=True)
class Outlook:
    """`table` has the columns field, quantity, p10, p50 and p90; dates are "day/month".

    With rules, `decisions` has each field's next decisions as `advise_fields` gives it, and
    `options` the margin of each decision that is still allowed. `notes` tell what was assumed.
    `plot()` draws the ranges.
    """

    table: pd.DataFrame
    decisions: pd.DataFrame
    options: pd.DataFrame
    notes: tuple[str, ...]
    next_decisions: str  # `decisions` and `options`, in words
    plot: Callable[[], "Figure"] = field(repr=False)

    def save(self, folder: str | Path, force: bool = False) -> Path:
        """Write the three tables, the plot and the notes."""
        check_free(folder, force)
        image = io.BytesIO()
        self.plot().savefig(image, format="png", dpi=150)
        tables = [csv_text(each, digits=6) for each in (self.table, self.decisions, self.options)]
        words = "\n".join([*self.notes, self.next_decisions])
        contents: list[str | bytes] = [*tables, image.getvalue(), words]
        for name, content in zip(FILES, contents, strict=True):
            write_file(Path(folder) / name, content, force)
        return Path(folder)


def check_free(folder: str | Path, force: bool) -> None:
    for name in FILES:
        check_free_file(Path(folder) / name, force)


def outlook(
    weather: Paths,
    today: datetime.date | str | None,
    observations: Mapping[str, object] | None = None,
    *,
    climate: str | Path | None = None,
    rules: str | Path | None = None,
    fields: "Fields | None" = None,
    sowing: str | None = None,
    density: float | None = None,
    variety: str | None = None,
    nitrogen: ByDate = (),
    fertiliser: str | None = None,
    irrigation: ByDate = (),
    study: Study | str | Path | None = None,
    latitude: float | None = None,
    station: str | None = None,
    columns: Sequence[str] | str | None = None,
    seasons: int = 1000,
    seed: int | None = None,
    lang: str = "en",
    progress: Progress | None = None,
) -> Outlook:
    """Run each field on real weather up to `today`, then on `seasons` generated continuations.

    A `today` of None is the last day of the weather.
    `nitrogen` (kg N/ha) and `irrigation` (mm) go by date, as in {"20/02": 40}, and may be past or
    planned. `rules` decide the stages still to come. `observations` and the options fill the
    empty cells of `fields`. A reliquat, an INN or a dated stage corrects the simulated crop.
    """
    say, progress = Language(lang), progress or Silent()
    within("seasons", seasons, 10, MAX_SEASONS)
    read = cache(partial(read_weather, listed(weather), station, latitude, columns))
    day = read().dates[-1].date() if today is None else read_today(today)
    sowing_day = None if sowing is None else typed_day("sowing", sowing, "30/04")
    doses, turns = (
        list(d.items() if isinstance(d, Mapping) else d) for d in (nitrogen, irrigation)
    )
    setting, sheet, study_notes = _opened(rules, study, day)
    sown = row_of({VARIETY: variety, wheat.DENSITY: density})
    rows = _rows(fields, _typed(observations or {}, setting).over(sown), setting)
    records = records_of(rows, setting, say, wheat.MEASUREMENTS, (DOSES,))

    record = read().until(day)
    continuing, on_climate = climate_of(record, climate, setting.problem.climate, say)
    so_far = season_to_date(record, day, warmed_to(day.year, continuing))
    seed = setting.study.seed if seed is None else int(within("seed", seed, 0, 2**32 - 1))
    episodes, forecasts = Episodes(seed, Stream.TEST, 0, seasons), []
    setup = Setup(records.process.problem, so_far, episodes, sheet, sowing_day)
    for index, row in enumerate(rows):
        try:
            dated = wheat.dated_work(setup.problem.levers, row.cells, doses, fertiliser, turns)
            forecasts.append(forecast(setup, records.of_one(index), dated, say))
        except MISTAKES as cause:
            raise row.error(cause) from None
        progress.advance("Simulating", (index + 1) / len(rows))

    names = [row.name for row in rows]
    origin = {"study": setting.study.name, "climate": continuing.name}
    errors = {k: say.number(v, int(v < 2)) for k, v in wheat.model_errors().items()}
    notes = (
        say("outlook.summary", today=day, seasons=say.number(seasons), **origin),
        *on_climate,
        *map(say.note, (*so_far.notes, *study_notes)),
        *records.notes,
        *_field_notes(names, forecasts, say),
        say("outlook.model_error", **errors),
    )

    def plot() -> "Figure":
        from xitek.advice.plot import plot_ranges

        ranges = {q: np.array([each.ranges[q] for each in forecasts]) for q in wheat.QUANTITIES}
        return plot_ranges(names, ranges, str(day), say)

    pairs = list(zip(names, forecasts, strict=True))
    steps = [step for each in forecasts for step in each.steps]
    return Outlook(
        pd.DataFrame(_ranges(pairs), columns=[NAME, "quantity", *QUANTILES], dtype=object),
        _table([step.advice for step in steps], 3),
        _table(
            [{k: s.advice[k] for k in (NAME, "stage")} | {**o} for s in steps for o in s.options], 7
        ),
        notes,
        told(pairs, say) if sheet else "",
        plot,
    )


def _opened(
    rules: str | Path | None, study: Study | str | Path | None, today: datetime.date
) -> tuple[Setting, RuleSheet | None, Sequence[str]]:
    if rules is None:
        setting = as_it_stood(resolve(load_study(study)), today)
        return setting, None, setting.notes
    setting, sheet, notes = open_rules(rules, study)
    setting = as_it_stood(setting, today)
    return setting, completed(sheet, setting, Path(rules)), notes


def _typed(observations: Mapping[str, object], setting: Setting) -> FieldRow:
    """Unlike a column of a table, a name that is typed must be known."""
    row, vocabulary = row_of(observations), WheatProcess(setting.problem).vocabulary
    ours = {*map(fold, (*OF_THE_PARCEL, DOSES, *(v.name for v in wheat.MEASUREMENTS)))}
    for name in (name for name in row.cells if fold(name) not in ours):
        vocabulary.find_variable(name)
    return row


def _rows(fields: "Fields | None", common: FieldRow, setting: Setting) -> list[FieldRow]:
    """Without a table or a field's name, those of the study."""
    own = [row_of({NAME: p.name or "field"}) for p in setting.problem.farm.parcels]
    is_one = common.name or (len(own) > 1 and common.cells.keys() & set(OF_THE_PARCEL))
    rows = read_fields(fields) if fields is not None else own
    if fields is None and is_one:
        rows = [row_of({NAME: common.name or "field"})]
    if len(rows) > MAX_OUTLOOK_FIELDS:
        raise InputError(
            f"fields: an outlook is limited to {MAX_OUTLOOK_FIELDS:,}: split the table"
        )
    return [row.over(common) for row in rows]


def _field_notes(names: Sequence[str], forecasts: Sequence[Forecast], say: Language) -> list[str]:
    """Each once, after the fields that it bears on unless it bears on all."""
    fields: dict[str, list[str]] = {}
    for name, each in zip(names, forecasts, strict=True):
        for note in each.notes:
            fields.setdefault(note, []).append(name)
    return [
        note if len(own) == len(names) else f"{', '.join(own)}{say('advice.colon')}{note}"
        for note, own in fields.items()
    ]


def _ranges(forecasts: Sequence[tuple[str, Forecast]]) -> Iterator[list[object]]:
    def cell(value: float, decimals: int | None) -> object:
        if not math.isfinite(value):
            return None
        return day_month(value) if decimals is None else round(float(value), decimals)

    for name, each in forecasts:
        for key, quantity in wheat.QUANTITIES.items():
            yield [name, key, *(cell(value, quantity.decimals) for value in each.ranges[key])]


def _table(rows: Sequence[Mapping[str, Any]], closing: int) -> pd.DataFrame:
    """Fields may be at different stages: all their decisions come before the `closing` columns."""
    if not rows:
        return pd.DataFrame(columns=[NAME, "stage"])
    opening = dict.fromkeys(name for row in rows for name in list(row)[:-closing])
    return pd.DataFrame(rows, columns=[*opening, *list(rows[0])[-closing:]])
