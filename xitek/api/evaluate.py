"""Score rule files against the baselines, over climates, soils and scenarios."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

import rules
from xitek.errors import InputError
from xitek.extraction.rule_policy import RulePolicy
from xitek.language import Language
from xitek.process import Policy
from xitek.results.objects import Evaluation
from xitek.results.writing import appending_seasons, write_evaluation
from xitek.runtime.parallel import Workers, open_workers
from xitek.runtime.progress import Progress, Silent, counted
from xitek.scoring.grid import Cell, cells_of, replay_notes, score_cells, summary_of
from xitek.scoring.strategies import Strategies, named_sheets
from xitek.scoring.tables import MAX_ROWS_IN_MEMORY
from xitek.search.baselines import current_rules, set_baselines
from xitek.storage.folders import check_free, drafting
from xitek.study import Study, load_study, study_for_rules
from xitek.study.options import Paths, listed, with_options
from xitek.study.setting import Setting, resolve, scenarios_named
from xitek.wheat import WheatProblem, WheatProcess

MAX_SEASONS = 100_000_000
MAX_CELLS = 2000
MAX_RULE_FILES = 50


def evaluate(
    strategies: Strategies,
    study: Study | str | Path | None = None,
    *,
    out: str | Path | None = None,
    force: bool = False,
    climates: Paths | None = None,
    weather: Paths | None = None,
    latitude: float | None = None,
    station: str | None = None,
    soils: Sequence[str] | str | None = None,
    scenarios: Paths | None = None,
    seasons: int | None = None,
    per_season: bool = False,
    seed: int | None = None,
    lang: str = "en",
    jobs: int | None = None,
    dask: str | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Score strategies on the same test seasons as both baselines.

    Parameters
    ----------
    strategies
        Rule files, or a mapping from names to rule texts or sheets.
    study
        By default the study.toml beside the first rule file, else the default study.
    out
        The folder to write. Without it nothing is written.
    climates, soils, scenarios
        Every combination is scored, and always today's climate. The baselines are set anew
        for each climate and soil, but not for each scenario: neither were the rules.
    seasons
        For each combination; by default the study's `test_seasons`.
    per_season
        Also keep every season's row.
    """
    files = [] if isinstance(strategies, Mapping) else [Path(p) for p in listed(strategies)]
    study = study_for_rules(files[0], study) if files else load_study(study)
    language, progress = Language(lang), progress or Silent()
    seasons = study.search.test_seasons if seasons is None else seasons
    if not 2 <= seasons <= MAX_SEASONS:
        raise InputError(f"seasons is {seasons}: give 2 to {MAX_SEASONS:,}")
    if not 1 <= len(strategies if isinstance(strategies, Mapping) else files) <= MAX_RULE_FILES:
        raise InputError(f"give 1 to {MAX_RULE_FILES} rule files")
    if out is not None:
        check_free(Path(out), "evaluate", force)

    changes = scenarios_named(listed(scenarios) or study.weather.scenarios)
    climate_names, soil_names = _distinct(listed(climates)), _distinct(listed(soils))
    if len(climate_names) * len(soil_names) * (len(changes) + 1) > MAX_CELLS:
        raise InputError(f"climates × soils × scenarios is over {MAX_CELLS}: run it in parts")
    settings = [
        resolve(
            with_options(
                study,
                climate=climate,
                weather=weather if rank == 0 else None,  # real years belong to one place
                latitude=latitude,
                station=station,
                soil=soil,
                seed=seed,
            )
        )
        for rank, climate in enumerate(climate_names)
        for soil in soil_names
    ]
    sheets = named_sheets(strategies, WheatProcess(settings[0].problem).vocabulary)
    sites = [cells_of(setting, changes) for setting in settings]
    cells = [cell for site in sites for cell in site]
    _check_labels(cells)
    if per_season and out is None and seasons * len(cells) * (len(sheets) + 2) > MAX_ROWS_IN_MEMORY:
        raise InputError(f"per_season would keep over {MAX_ROWS_IN_MEMORY:,} rows: give `out`")
    notes = tuple(dict.fromkeys([*(n for s in settings for n in s.notes), *replay_notes(cells)]))
    for note in notes:
        progress.note(language.note(note))

    def scored(on_seasons: Callable[[pd.DataFrame], None]) -> Evaluation:
        with open_workers(jobs, dask) as workers:
            manned = _with_strategies(settings, sites, sheets, workers, progress)
            sink = on_seasons if per_season else None
            grid = score_cells(manned, settings[0].study.seed, seasons, workers, progress, sink)
        return Evaluation(settings[0], lang, sheets, grid, summary_of(grid), None, notes)

    if out is None:
        tables: list[pd.DataFrame] = []
        evaluation = scored(tables.append)
        return replace(evaluation, seasons=pd.concat(tables, ignore_index=True) if tables else None)
    with drafting(Path(out), "evaluate", force, progress.note) as draft:
        evaluation = scored(appending_seasons(draft))
        write_evaluation(evaluation, draft)
    return evaluation


def _distinct(names: list[str]) -> Sequence[str | None]:
    """Without any name, None stands for the study's own choice."""
    return list(dict.fromkeys(names)) or [None]


def _check_labels(cells: Sequence[Cell]) -> None:
    labels, count = Counter(tuple(cell.labels.values()) for cell in cells).most_common(1)[0]
    if count > 1:
        raise InputError(
            f"two cells would both be called {' / '.join(labels)}: "
            "give each climate, soil and scenario once, and each file its own name"
        )


def _with_strategies(
    settings: Sequence[Setting],
    sites: Sequence[Sequence[Cell]],
    sheets: Mapping[str, rules.RuleSheet],
    workers: Workers,
    progress: Progress,
) -> list[Cell]:
    study = settings[0].study
    own_rules = current_rules(study, WheatProcess(settings[0].problem))
    tested = {name: RulePolicy(sheet) for name, sheet in sheets.items()}
    tasks = (partial(_baselines, s.problem, study.seed, study.search.effort) for s in settings)
    found = counted(workers.run(tasks), len(settings), "Setting the baselines", progress)
    return [
        replace(cell, strategies={**baselines, **own_rules, **tested})
        for baselines, site in zip(found, sites, strict=True)
        for cell in site
    ]


def _baselines(problem: WheatProblem, seed: int, effort: float) -> dict[str, Policy]:
    return set_baselines(WheatProcess(problem), seed, effort).policies
