"""Write the files of a results folder."""

from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import pandas as pd

import crop_model
import rules
import weather
from xitek.learning import save_q_function
from xitek.results.objects import Evaluation, Exploration
from xitek.results.opening import SearchRecord, q_function_path
from xitek.search.baselines import current_rules
from xitek.storage.tables import write_csv
from xitek.study import revise
from xitek.study.setting import CURRENT, Setting
from xitek.study.writing import study_text
from xitek.wheat import WheatProcess


def write_exploration(exploration: Exploration, folder: Path) -> None:
    baselines, learning = exploration.baselines, exploration.learning
    sheets = {
        "rules": exploration.rules,
        "practice": baselines.practice,
        "fixed": baselines.fixed,
        **{f"alternatives/{name}": sheet for name, sheet in exploration.alternatives.items()},
    }
    for name, sheet in sheets.items():
        (folder / name).parent.mkdir(exist_ok=True)
        rules.write_rules(sheet, folder / f"{name}.txt")
    _write_study(exploration.setting, folder)

    q_function_path(folder, learning.chosen).parent.mkdir()
    q_functions = {name: learned.q_function for name, learned in learning.learned.items()}
    for name, q_function in (q_functions | {learning.chosen: learning.q_function}).items():
        if q_function is not None:
            save_q_function(q_function, q_function_path(folder, name))
    search = SearchRecord(chosen_learner=learning.chosen, incentives=exploration.process.incentives)
    (folder / "search.json").write_text(search.model_dump_json(indent=2) + "\n", encoding="utf-8")

    tables = {"seasons": exploration.seasons, "evidence": exploration.evidence}
    if thorough := exploration.thorough:
        tables["observation_worth"] = thorough.observation_worth
        gains = thorough.gains_under_uncertainty_eur_ha
        tables["parameter_draws"] = pd.DataFrame({"gain_vs_practice": gains})
        if thorough.scenario_gains is not None:
            tables["scenario_gains"] = thorough.scenario_gains
    for name, table in tables.items():
        _append(table, folder / f"{name}.csv")
    _write_summary_and_report(exploration, folder)


def write_evaluation(evaluation: Evaluation, folder: Path) -> None:
    _write_summary_and_report(evaluation, folder)


def appending_seasons(folder: Path) -> Callable[[pd.DataFrame], None]:
    return lambda table: _append(table, folder / "seasons.csv")


def _write_summary_and_report(findings: Exploration | Evaluation, folder: Path) -> None:
    _append(findings.summary, folder / "summary.csv")
    (folder / "report.html").write_text(findings.report_html(), encoding="utf-8")


def _append(table: pd.DataFrame, path: Path) -> None:
    is_new = not path.exists()
    with path.open("a", encoding="utf-8", newline="") as file:
        write_csv(table, file, header=is_new)


def _write_study(setting: Setting, folder: Path) -> None:
    """The study with a copy of all that it names, so that the folder stands alone."""
    problem, study = setting.problem, setting.study
    weather.save_climate(problem.climate, folder / "climate.toml")
    crop_model.save_parameters(problem.parameters, folder / "parameters.toml")
    source: dict[str, object] = {
        "climate": "climate.toml",
        "files": [],
        "station": None,
        "latitude": None,
    }
    if setting.record is not None:
        weather.write_weather(setting.record, folder / "weather.csv")
        source |= {"files": ["weather.csv"], "latitude": problem.climate.latitude_deg}
    scenarios = []
    for rank, scenario in enumerate(problem.scenarios if study.weather.scenarios else (), start=1):
        scenarios.append(CURRENT if scenario is None else f"scenario-{rank}.toml")
        if scenario is not None:
            weather.save_scenario(scenario, folder / scenarios[-1])
    for name, policy in current_rules(study, WheatProcess(problem)).items():
        rules.write_rules(policy.sheet, folder / f"{name}.txt")
    stored = revise(
        study,
        xitek_version=version("xitek"),
        current_rules=study.current_rules and "current_rules.txt",
        weather={**source, "scenarios": scenarios},
        field={"parameters": "parameters.toml"},
    )
    (folder / "study.toml").write_text(study_text(stored), encoding="utf-8")
