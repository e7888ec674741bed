"""Write the files of a results folder."""

from collections.abc import Callable
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import pandas as pd

import weather
from weather import CURRENT
from xitek.language import Language
from xitek.learning import q_function_bytes
from xitek.results.objects import Evaluation, Exploration
from xitek.results.opening import SearchRecord, q_function_path
from xitek.runtime.parallel import Workers
from xitek.scoring.cells import REAL_YEARS
from xitek.sheets import current_rules
from xitek.sheets.origin import NOT_LEARNED
from xitek.sheets.writing import Export
from xitek.storage.files import write_file, writing_to
from xitek.storage.folders import STUDY
from xitek.storage.parameters import parameters_toml
from xitek.storage.tables import write_csv
from xitek.study import revise
from xitek.study.options import NO_FILES
from xitek.study.resolving import with_ensembles_by_name
from xitek.study.setting import Setting
from xitek.study.writing import study_text

MOST_SENT_SEASONS = 250_000  # past which a copy of what was played would take too much memory


def write_exploration(exploration: Exploration, folder: Path, workers: Workers) -> None:
    report = _started_report(exploration, workers)
    setting, baselines, learning = exploration.setting, exploration.baselines, exploration.learning
    sheets = {
        "rules": exploration.rules,
        **baselines.sheets,
        **current_rules(setting)[0],
        **{f"alternatives/{name}": sheet for name, sheet in exploration.alternatives.items()},
        **{f"scenarios/rules-{n}": each.sheet for n, each in enumerate(exploration.adapted, 1)},
    }
    export = Export.of(exploration.rules, setting)
    for name, sheet in sheets.items():
        own = replace(export, sheet=sheet, is_learned=name not in NOT_LEARNED)
        own.write(folder / f"{name}.txt")
    _write_study(setting, folder, exploration.lang)

    q_functions = {name: learned.q_function for name, learned in learning.learned.items()}
    for name, q_function in (q_functions | {learning.chosen: learning.q_function}).items():
        if q_function is not None:
            write_file(q_function_path(folder, name), q_function_bytes(q_function))
    search = SearchRecord(
        chosen_learner=learning.chosen,
        incentives=exploration.process.lagrangian,
        searched_varieties=exploration.process.problem.searched_varieties,
    )
    write_file(folder / "search.json", search.model_dump_json(indent=2) + "\n")

    tables = {
        "summary": exploration.summary,
        "seasons": exploration.seasons,
        "evidence": exploration.evidence,
    }
    if exploration.by_field is not None:
        tables["gain_by_field"] = exploration.by_field
    if exploration.practice_changes is not None:
        tables["practice_changes"] = exploration.practice_changes
    if exploration.fronts is not None:
        tables["fronts"] = exploration.fronts
    if thorough := exploration.thorough:
        tables["observation_worth"] = thorough.observation_worth
        if thorough.scenario_gains is not None:
            tables["scenario_gains"] = thorough.scenario_gains
    for name, table in tables.items():
        _append(table, folder / f"{name}.csv", exploration.lang)
    write_file(folder / "report.html", report())


def _started_report(exploration: Exploration, workers: Workers) -> Callable[[], str]:
    """A worker draws it while the tables are written. Of the seasons, it shows only real years."""
    seasons = exploration.seasons
    if workers.is_remote or len(seasons) > MOST_SENT_SEASONS:
        return exploration.report_html
    real_years = seasons[seasons["scenario"] == REAL_YEARS]
    return workers.start(replace(exploration, seasons=real_years).report_html)


def appending_seasons(folder: Path, lang: str) -> Callable[[pd.DataFrame], None]:
    return lambda table: _append(table, folder / "seasons.csv", lang)


def write_summary_and_report(evaluation: Evaluation, folder: Path) -> None:
    _append(evaluation.summary, folder / "summary.csv", evaluation.lang)
    write_file(folder / "report.html", evaluation.report_html())


def _append(table: pd.DataFrame, path: Path, lang: str) -> None:
    """Add rows to a table, in place, since the folder is a draft until it is whole."""
    is_new = not path.exists()
    with writing_to(path), path.open("a", encoding="utf-8", newline="") as file:
        write_csv(table, file, header=is_new, lang=lang)


def _write_study(setting: Setting, folder: Path, lang: str) -> None:
    """The study with a copy of all that it names, so that the folder stands alone."""
    problem, study = setting.problem, setting.study
    write_file(folder / "climate.toml", weather.climate_toml(problem.climate, Language("fr")))
    write_file(folder / "parameters.toml", parameters_toml(problem.parameters))
    source: dict[str, object] = {"climate": "climate.toml", **NO_FILES}
    if setting.record is not None:
        _append(setting.record.days.reset_index(), folder / "weather.csv", lang)
        source |= {"files": ["weather.csv"], "latitude": problem.climate.latitude_deg}
    scenarios = []
    entries = with_ensembles_by_name(problem.scenarios, problem.climate)
    for rank, scenario in enumerate(entries if study.weather.scenarios else (), start=1):
        if isinstance(scenario, weather.Scenario):
            scenarios.append(f"scenario-{rank}.toml")
            write_file(folder / scenarios[-1], weather.scenario_toml(scenario))
        else:
            scenarios.append(scenario or CURRENT)
    stored = revise(
        study,
        xitek_version=version("xitek"),
        current_rules=study.current_rules and "current_rules.txt",
        weather={**source, "scenarios": scenarios},
        field={"parameters": "parameters.toml"},
    )
    write_file(folder / STUDY, study_text(stored, lang))
