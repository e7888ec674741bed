"""What may still come of this season, on real fields and the real weather so far."""

import datetime
import io
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from rules import Vocabulary
from weather import read_weather, season_to_date
from xitek.advice.display import listed
from xitek.advice.ensemble import Ensemble, read_today, under_climate, warmed_to
from xitek.advice.fields import (
    notes_on_table,
    obstacle_to,
    read_typed,
    with_rain_since_test,
)
from xitek.advice.forecast import QUANTILES, Forecast, NextDecision
from xitek.advice.learning import resolve_with_lessons, setting_for, without_learned_fields
from xitek.advice.many_fields import FEW_FIELDS, ManyFields
from xitek.advice.next_decision import Option
from xitek.advice.suitability import Sheet, Suitability
from xitek.errors import InputError, as_input_errors
from xitek.farm import (
    Fields,
    FieldTable,
    field_columns,
    harvest_year_of,
    read_year,
    weather_columns,
)
from xitek.farm.schema import DOSES, NAME, VARIETY
from xitek.language import Language, Note
from xitek.process import Episodes, Stream
from xitek.runtime.parallel import open_workers
from xitek.runtime.progress import Progress, Silent
from xitek.storage.files import check_free_file, write_files
from xitek.storage.tables import csv_text
from xitek.study import Study, load_study, options
from xitek.study.setting import Setting
from xitek.wheat import WheatProcess
from xitek.wheat import outlook as wheat
from xitek.wheat.calendar import day_month
from xitek.wheat.what_if import ByDate, typed_day, within

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_OUTLOOK_FIELDS = 1000
MAX_SEASONS = 20_000
FILES = ("outlook.csv", "decisions.csv", "options.csv", "outlook.png", "notes.txt")

Forecasts = Mapping[str, Forecast]  # by field


@dataclass(frozen=True)
class Outlook:
    """A `table` with the columns field, quantity, p10, p50 and p90, whose dates are "day/month".

    With rules, `decisions` has each field's next decisions as `advise_fields` gives it, and
    `options` the margin of each decision that is still allowed. `notes` tell what was assumed.
    The fields `on_practice` follow it, since learned rules would lose. `plot()` draws the ranges.
    """

    table: pd.DataFrame
    decisions: pd.DataFrame
    options: pd.DataFrame
    notes: tuple[str, ...]
    next_decisions: str  # `decisions` and `options`, in words
    plot: Callable[[], "Figure"] = field(repr=False)
    on_practice: tuple[str, ...] = ()
    lang: str = "en"

    @as_input_errors()
    def save(self, folder: str | Path, force: bool = False) -> Path:
        """Write the three tables, the plot and the notes."""
        check_free(folder, force)
        image = io.BytesIO()
        self.plot().savefig(image, format="png", dpi=150)
        tables = (self.table, self.decisions, self.options)
        texts = [csv_text(each, digits=6, lang=self.lang) for each in tables]
        words = "\n".join([*self.notes, self.next_decisions])
        contents: list[str | bytes] = [*texts, image.getvalue(), words]
        return write_files(Path(folder), dict(zip(FILES, contents, strict=True)), force)


def check_free(folder: str | Path, force: bool) -> None:
    for name in FILES:
        check_free_file(Path(folder) / name, force)


def outlook(
    weather: options.Paths,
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
    insist: bool = False,
    lang: str = "en",
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Outlook:
    """Run each field on real weather up to `today`, then on `seasons` generated continuations.

    A `today` of None is the last day of the weather. `fields` are those of its season.
    `nitrogen` (kg N/ha) and `irrigation` (mm) go by date, as in {"20/02": 40}, and may be past or
    planned. `observations` and the options fill the empty cells of `fields`. A reliquat, an INN
    or a dated stage corrects the simulated crop. `rules` decide the stages still to come. Learned
    ones give way to practice on a kind of field where they would lose, unless you `insist`.
    """
    say, progress = Language(lang), progress or Silent()
    within("seasons", seasons, 10, MAX_SEASONS)
    day = None if today is None else read_today(today)
    sowing_day = None if sowing is None else typed_day("sowing", sowing, "30/04")
    columns = [columns] if isinstance(columns, str) else columns or ()
    sheet = None if rules is None else Sheet.read(rules, study).completed()
    setting = sheet.setting if sheet else resolve_with_lessons(load_study(study))
    record = read_weather(
        options.listed(weather), station, latitude, weather_columns(columns, fields)
    )
    day = day or record.dates[-1].date()
    record = record.until(day)
    setting, on_climate = under_climate(setting, record, climate, day)
    problem = setting.problem
    so_far = season_to_date(record, day, warmed_to(day.year, problem.climate))

    vocabulary, typed = WheatProcess(problem).vocabulary, dict(observations or {})
    doses = {DOSES: nitrogen or None, "irrigation": irrigation or None}
    for name, value in {VARIETY: variety, wheat.DENSITY: density, **doses}.items():
        if value is not None and typed.setdefault(name, value) is not value:
            raise InputError("{name} is given twice: keep one", name=name)
    table = _read_fields(fields, typed, harvest_year_of(day), columns, setting, vocabulary)
    setting, table = setting_for(table, setting)
    obstacles = {each.field: obstacle_to(each, setting) for each in table.seasons}
    if not (wheats := [each for each in table.seasons if not obstacles[each.field]]):
        raise table.seasons[0].error(obstacles[table.seasons[0].field])

    seed = setting.study.seed if seed is None else int(within("seed", seed, 0, 2**32 - 1))
    wheats = [with_rain_since_test(each, so_far, setting) for each in wheats]
    episodes, form = (
        Episodes(seed, Stream.TEST, 0, seasons),
        wheat.fertiliser_of(fertiliser, problem.levers),
    )
    many = ManyFields(wheats, setting, Ensemble(so_far), episodes, sowing_day, form, say)
    site, most = many.real.site, len(wheats) // FEW_FIELDS + 1
    suitability = sheet and Suitability(sheet, problem, site, insist)
    forecasts = {name: Forecast.none(why) for name, why in obstacles.items()}
    is_short = len(wheats) < FEW_FIELDS
    with open_workers(jobs, preload=ManyFields.__module__, is_short=is_short, most=most) as workers:
        choices = [suitability.choose(each) if suitability else None for each in site.farm.parcels]
        names = [each.field for each in wheats]
        forecasts |= zip(names, many.forecasts(choices, workers, progress), strict=True)
    on_practice = [n for n, each in zip(names, choices, strict=True) if each and each.is_practice]

    summary = Note(
        "Outlook on {today}, study {study}: real weather, then {seasons:,} continuations from "
        "the climate {climate}."
    ).format(today=day, study=setting.study.name, seasons=seasons, climate=problem.climate.name)
    notes = (
        *(summary, *on_climate, *so_far.notes),
        *(sheet.notes if sheet else without_learned_fields(setting.notes)),
        *notes_on_table(table, setting, vocabulary),
        *_field_notes(forecasts),
        Note(
            "The ranges are sized to hold a real harvest 8 times in 10. They cover the weather to "
            "come, what is unknown of the field, and the model's own error on field trials."
        ),
    )

    def plot() -> "Figure":
        from xitek.advice.plot import plot_ranges  # matplotlib is slow to import

        return plot_ranges(forecasts, day, say)

    steps = [(name, step) for name, each in forecasts.items() for step in each.decisions]
    return Outlook(
        pd.DataFrame(_ranges(forecasts), columns=[NAME, "quantity", *QUANTILES], dtype=object),
        _table([_decision_row(name, step) for name, step in steps], 3),
        _table([_option_row(name, step, each) for name, step in steps for each in step.options], 7),
        tuple(map(say, notes)),
        "\n".join(_describe_decisions(forecasts, say)) if sheet else "",
        plot,
        tuple(on_practice),
        say.code,
    )


def _read_fields(
    fields: "Fields | None",
    typed: Mapping[str, object],
    year: int,
    columns: Sequence[str],
    setting: Setting,
    vocabulary: Vocabulary,
) -> FieldTable:
    """Those of the table; or else the one field that is typed; or else the study's."""
    season = read_typed(typed, year, vocabulary)
    if fields is None:
        is_one = season.field or season.description
        names = [season.field] if is_one else [p.name for p in setting.problem.farm.parcels]
        table = FieldTable(tuple(replace(season, field=name or "field") for name in names))
    else:
        own, variables = field_columns(columns, fields), vocabulary.variables.values()
        table = read_year(fields, typed, year=year, columns=own, variables=variables)
    if len(table.seasons) > MAX_OUTLOOK_FIELDS:
        raise InputError(
            "fields: an outlook is limited to {most:,}: split the table", "fields"
        ).format(most=MAX_OUTLOOK_FIELDS)
    return table


def _field_notes(forecasts: Forecasts) -> Iterator[str]:
    """The fields' notes, each once, after the names of its fields unless it bears on all."""
    fields: dict[str, list[str]] = {}
    for name, each in forecasts.items():
        for note in each.notes:
            fields.setdefault(note, []).append(name)
    for note, names in fields.items():
        is_common = len(names) == len(forecasts)
        yield note if is_common else Note("{field}: {note}", field=", ".join(names), note=note)


def _ranges(forecasts: Forecasts) -> Iterator[list[object]]:
    def cell(value: float, decimals: int | None) -> object:
        if not math.isfinite(value):
            return None
        return day_month(value) if decimals is None else round(float(value), decimals)

    for name, each in forecasts.items():
        for key, quantity in wheat.QUANTITIES.items():
            yield [name, key, *(cell(value, quantity.decimals) for value in each.ranges[key])]


def _decision_row(name: str, step: NextDecision) -> dict[str, Any]:
    return {NAME: name, "stage": step.stage, "opens": step.opens, **step.row}


def _option_row(name: str, step: NextDecision, option: Option) -> dict[str, Any]:
    row: dict[str, Any] = {NAME: name, "stage": step.stage, **option.decisions}
    row["advised"] = option.is_advised
    for key, each in {"margin": option.margin, "gain": option.gain}.items():
        ends = {"eur_ha": 0, "low": -each.margin, "high": each.margin}
        row |= {f"{key}_{end}": round(each.mean + shift, 1) for end, shift in ends.items()}
    return row


def _table(rows: Sequence[Mapping[str, Any]], closing: int) -> pd.DataFrame:
    """Rows of several stages, with all their decisions before the `closing` columns."""
    if not rows:
        return pd.DataFrame(columns=[NAME, "stage"])
    opening = dict.fromkeys(name for row in rows for name in list(row)[:-closing])
    return pd.DataFrame(rows, columns=[*opening, *list(rows[0])[-closing:]])


def _describe_decisions(forecasts: Forecasts, say: Language) -> Iterator[str]:
    """The lines that give one field's decisions with all its options, or several with the best."""

    def weighed(option: Option) -> str:
        margin, gain = (
            f"{say.number(each.mean, 0, each is option.gain):>6} ± {say.number(each.margin):<3}"
            for each in (option.margin, option.gain)
        )
        return f"  {say(listed(option.decisions)):<30}{margin}{gain}".rstrip()

    def named(name: str, line: str) -> str:
        return say(line if is_alone else Note("{field}: {note}", field=name, note=line))

    heading = say("Expected margin in €/ha, and gain over the advice, each with its 95 % interval:")
    is_alone = len(forecasts) == 1
    yield from () if is_alone else [heading]
    for name, each in forecasts.items():
        if each.is_simulated and not each.decisions:
            yield named(name, Note("No decision is left to take."))
        for step in each.decisions:
            row, values = step.row, listed(step.decisions)
            line = Note("Next, at stage {stage} (from {day}): {values}.").format(
                stage=step.stage, day=step.opens, values=values
            )
            yield named(name, line)
            texts = [row["rule"], row["note"], heading] if is_alone else [row["note"]]
            yield from (f"  {text}" for text in texts if text)
            if is_alone:
                yield from (weighed(o) + (" ←" if o.is_advised else "") for o in step.options)
            else:
                best = weighed(max(step.options, key=lambda option: option.gain.mean)).strip()
                count = len(step.options)
                yield f"  {say('Best of the {count} options still allowed:', count=count)} {best}"
