"""Score rule files against the baselines, over climates, soils and scenarios."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Unpack

import pandas as pd

from rules import format_rules
from xitek.advice.learning import resolve_with_lessons
from xitek.errors import InputError
from xitek.extraction.rule_policy import RulePolicy
from xitek.farm import Fields
from xitek.language import Language, Note
from xitek.process import Episodes, Stream
from xitek.results.baselines import (
    Sheets,
    checkpoint_baselines,
    checkpointed_baselines,
    searched_baselines,
    setting_key,
    stored_baselines,
)
from xitek.results.objects import Evaluation
from xitek.results.writing import appending_seasons, write_summary_and_report
from xitek.runtime.parallel import Workers, open_workers
from xitek.runtime.progress import Logged, Progress, Repeating, counted
from xitek.scoring.cells import Cell, cells_of, replay_notes
from xitek.scoring.grid import score_cells
from xitek.scoring.statistics import BASELINES
from xitek.scoring.tables import MAX_ROWS_IN_MEMORY
from xitek.sheets.naming import Strategies, named_files
from xitek.sheets.opening import choose_setting, current_rules, runnable
from xitek.storage.checkpoint import NO_CHECKPOINT, Checkpoint, checkpointing, key_of
from xitek.storage.folders import check_free, drafting
from xitek.study import Study
from xitek.study.options import Paths, WeatherFiles, WeatherSource, listed, with_options
from xitek.study.resolving import scenarios_named, warnings_on
from xitek.study.setting import Setting

MAX_SEASONS = 100_000_000
MAX_CELLS = 10_000
FEW_SEASONS = 400_000  # which one process plays in less time than others take to start


def evaluate(
    strategies: Strategies,
    study: Study | str | Path | None = None,
    *,
    out: str | Path | None = None,
    force: bool = False,
    climates: Paths | None = None,
    soils: Sequence[str] | str | None = None,
    fields: "Fields | None" = None,
    scenarios: Paths | None = None,
    seasons: int | None = None,
    per_season: bool = False,
    seed: int | None = None,
    lang: str = "en",
    jobs: int | None = None,
    dask: str | None = None,
    progress: Progress | None = None,
    **weather_files: Unpack[WeatherFiles],
) -> Evaluation:
    """Score strategies on the same test seasons as both baselines.

    Parameters
    ----------
    strategies
        Rule files, or a mapping from names to rule texts or sheets.
    study
        By default the one that the first rule file carries or lies beside, else the default study.
    out
        The folder to write. Without it nothing is written. With it, a run that is interrupted
        resumes from its finished cells when it is started again.
    climates, soils, scenarios
        Every combination is scored, and always today's climate. The baselines are set anew
        for each climate and soil, but not for each scenario: neither were the rules. An ensemble
        has a cell for each of its members.
    weather_files
        `weather`, `latitude`, `station` and `columns`, whose real years are scored too.
    fields
        A table of fields, over which the seasons are spread by area.
    seasons
        For each combination; by default the study's `test_seasons`.
    per_season
        Also keep every season's row.
    """
    language, follower = Language(lang), Repeating(progress or Logged())
    if seasons is not None and not 2 <= seasons <= MAX_SEASONS:
        raise InputError(
            "seasons is {seasons}: give 2 to {most:,}", "seasons", seasons=seasons, most=MAX_SEASONS
        )
    if out is not None:
        check_free(Path(out), "evaluate", force)
    files = named_files(strategies, BASELINES)
    first_place, *places = itertools.product(_distinct(listed(climates)), _distinct(listed(soils)))

    def at(place: tuple[str | None, str | None], chosen: Study) -> Setting:
        climate, soil = place
        source = WeatherSource(climate=climate, **weather_files)
        if climate != first_place[0]:  # real years belong to one place
            told, of_weather = listed(source.get("columns")), first.study.weather.columns
            source = WeatherSource(
                climate=climate, columns=[c for c in told if c not in of_weather]
            )
        chosen = with_options(chosen, source, soil=soil, fields=fields, seed=seed)
        return resolve_with_lessons(chosen)

    first, study_notes = choose_setting([*files.values()], study, partial(at, first_place))
    seasons = seasons or first.study.search.test_seasons
    named = listed(scenarios) or first.study.weather.scenarios
    if (len(places) + 1) * (len(scenarios_named(named, first.problem.climate)) + 1) > MAX_CELLS:
        raise InputError(
            "climates × soils × scenarios is over {most}: run it in parts", most=MAX_CELLS
        )
    settings = [first, *(at(place, first.study) for place in places)]
    opened = {name: runnable(file, first, study_notes) for name, file in files.items()}
    sheets = {name: sheet for name, (sheet, _) in opened.items()}
    own_rules, own_notes = current_rules(first)
    changes = {s.problem.climate: scenarios_named(named, s.problem.climate) for s in settings}
    sites = [cells_of(setting, changes[setting.problem.climate]) for setting in settings]
    cells = [cell for site in sites for cell in site]
    _check_labels(cells)
    rows = seasons * sum(cell.replay is None for cell in cells) * (len(sheets) + 2)
    if per_season and out is None and rows > MAX_ROWS_IN_MEMORY:
        raise InputError(
            "per_season would keep over {most:,} rows: give `out`", most=MAX_ROWS_IN_MEMORY
        )
    remarks = [*(notes for _, notes in opened.values()), own_notes, *(s.notes for s in settings)]
    remarks += [tuple(warnings_on(each, climate)) for climate, each in changes.items()]
    notes = tuple(dict.fromkeys(itertools.chain(*remarks, replay_notes(cells))))
    for note in notes:
        follower.note(language(note))
    paths = [file.path for file in files.values() if file.path]
    test_seasons = Episodes(first.study.seed, Stream.TEST, 0, seasons)

    def scored(on_seasons: Callable[[pd.DataFrame], None], checkpoint: Checkpoint) -> Evaluation:
        known = [
            checkpointed_baselines(setting, checkpoint) or stored_baselines(setting, paths)
            for setting in settings
        ]
        is_short = known.count(None) < 2 and rows < FEW_SEASONS
        with open_workers(jobs, dask, follower.repeat, score_cells.__module__, is_short) as workers:
            found = _baselines(settings, known, workers, follower, checkpoint)
            ready = [
                replace(cell, listed=tuple(cell.strategies) if per_season else ())
                for setting, site, baselines in zip(settings, sites, found, strict=True)
                for cell in _with_sheets(site, setting, baselines | own_rules | sheets, seasons)
            ]
            grid = score_cells(ready, test_seasons, workers, follower, on_seasons, checkpoint)
        return Evaluation(first, language.code, sheets, grid.scored, grid.summary, None, notes)

    if out is None:
        tables: list[pd.DataFrame] = []
        evaluation = scored(tables.append, NO_CHECKPOINT)
        return replace(evaluation, seasons=pd.concat(tables, ignore_index=True) if tables else None)
    with (
        checkpointing(Path(out), follower.note) as checkpoint,
        drafting(Path(out), "evaluate", force, follower.note) as draft,
    ):
        evaluation = scored(appending_seasons(draft, language.code), checkpoint)
        write_summary_and_report(evaluation, draft)
    return evaluation


def _distinct(names: list[str]) -> Sequence[str | None]:
    """Without any name, None stands for the study's own choice."""
    return list(dict.fromkeys(names)) or [None]


def _check_labels(cells: Sequence[Cell]) -> None:
    labels, count = Counter(tuple(cell.labels.values()) for cell in cells).most_common(1)[0]
    if count > 1:
        raise InputError(
            "two cells would both be called {labels}: give each climate, soil and scenario once, "
            "and each file its own name"
        ).format(labels=" / ".join(labels))


def _baselines(
    settings: Sequence[Setting],
    known: Sequence[Sheets | None],
    workers: Workers,
    progress: Progress,
    checkpoint: Checkpoint,
) -> Iterator[Sheets]:
    lacking = [s for s, sheets in zip(settings, known, strict=True) if sheets is None]
    tasks = (partial(searched_baselines, replace(setting, record=None)) for setting in lacking)
    searched = counted(workers.run(tasks), len(lacking), Note("Setting the baselines"), progress)
    for setting, sheets in zip(settings, known, strict=True):
        if sheets is None:
            sheets = next(searched)
            checkpoint_baselines(sheets, setting, checkpoint)
        yield sheets


def _with_sheets(
    cells: Sequence[Cell], setting: Setting, sheets: Sheets, seasons: int
) -> Iterator[Cell]:
    """The cells of one climate and soil, each with its strategies and the key of all its inputs."""
    whole = {name: sheet.completed_by(sheets["practice"]) for name, sheet in sheets.items()}
    policies = {name: RulePolicy(sheet) for name, sheet in whole.items()}
    texts = (text for name, sheet in whole.items() for text in (name, format_rules(sheet)))
    shared = key_of(setting_key(setting), str(seasons), *texts)
    real = key_of(shared, setting.record.days.to_csv() if setting.record else "")
    for cell in cells:
        key = key_of(real if cell.replay else shared, repr(cell.scenario))
        yield replace(cell, strategies=policies, key=key)
