"""The files of a results folder: written by `explore` and `evaluate`, and opened again."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from pydantic import BaseModel, ValidationError

import crop_model
import rules
import weather
from xitek.errors import InputError
from xitek.files import write_csv
from xitek.findings import Evaluation, Exploration
from xitek.folders import read_manifest, write_manifest
from xitek.learning import QFunction, load_q_function, save_q_function
from xitek.progress import Progress, Silent
from xitek.search.baselines import current_rules
from xitek.search.design import extract_for_goal, with_ranges
from xitek.study import Study, load_study, revise
from xitek.study.setting import CURRENT, Setting
from xitek.study.writing import study_text
from xitek.wheat import WheatProcess
from xitek.wheat.goal import Incentives


class _Search(BaseModel):
    """What extracting rules again needs to know of the search."""

    chosen_learner: str
    incentives: Incentives


@dataclass(frozen=True, eq=False)
class Results:
    """A folder that `explore` wrote."""

    folder: Path
    study: Study
    process: WheatProcess
    chosen_learner: str

    @property
    def summary(self) -> pd.DataFrame:
        return pd.read_csv(self.folder / "summary.csv", encoding="utf-8")

    def sheet(self, name: str = "rules") -> rules.RuleSheet:
        return rules.read_rules(self.folder / f"{name}.txt", self.process.vocabulary)

    def q_function(self, learner: str | None = None) -> QFunction:
        path = _q_function_path(self.folder, learner or self.chosen_learner)
        return load_q_function(path, self.process.stages)

    def extract_again(
        self, max_rules: int | None = None, progress: Progress | None = None
    ) -> rules.RuleSheet:
        """New rules from what was learned, without learning again."""
        study = revise(self.study, search={} if max_rules is None else {"max_rules": max_rules})
        q_function, fixed, progress = self.q_function(), self.sheet("fixed"), progress or Silent()
        sought = extract_for_goal(
            self.process, q_function, fixed, study.search, study.seed, progress
        )
        return with_ranges(self.process, sought, study.seed, study.search.effort)


def open_results(folder: str | Path) -> Results:
    folder = Path(folder)
    if read_manifest(folder).command != "explore":
        raise InputError(
            f"{folder} comes from `xitek evaluate`: name a folder from `xitek explore`"
        )
    try:
        search = _Search.model_validate_json((folder / "search.json").read_bytes())
    except (OSError, ValidationError):
        raise InputError(
            f"{folder / 'search.json'} is missing or damaged: restore it, or run the study again"
        ) from None
    study = load_study(folder / "study.toml")
    process = WheatProcess(study.problem(), search.incentives)
    return Results(folder, study, process, search.chosen_learner)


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

    _q_function_path(folder, learning.chosen).parent.mkdir()
    q_functions = {name: learned.q_function for name, learned in learning.learned.items()}
    for name, q_function in (q_functions | {learning.chosen: learning.q_function}).items():
        if q_function is not None:
            save_q_function(q_function, _q_function_path(folder, name))
    search = _Search(chosen_learner=learning.chosen, incentives=exploration.process.incentives)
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
    write_manifest(folder, "explore")


def write_evaluation(evaluation: Evaluation, folder: Path) -> None:
    _write_summary_and_report(evaluation, folder)
    write_manifest(folder, "evaluate")


def appending_seasons(folder: Path) -> Callable[[pd.DataFrame], None]:
    return lambda table: _append(table, folder / "seasons.csv")


def _write_summary_and_report(findings: Exploration | Evaluation, folder: Path) -> None:
    _append(findings.summary, folder / "summary.csv")
    (folder / "report.html").write_text(findings.report_html(), encoding="utf-8")


def _append(table: pd.DataFrame, path: Path) -> None:
    is_new = not path.exists()
    with path.open("a", encoding="utf-8", newline="") as file:
        write_csv(table, file, header=is_new)


def _q_function_path(folder: Path, learner: str) -> Path:
    return folder / "q_functions" / f"{learner}.npz"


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
