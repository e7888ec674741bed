"""A folder that `explore` wrote, opened again."""

from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
from pydantic import BaseModel, ValidationError

import rules
from xitek.errors import InputError
from xitek.learning import QFunction, load_q_function
from xitek.runtime.progress import Progress, Silent
from xitek.search.pipeline import extract_for_goal, with_ranges
from xitek.storage.files import check_free_file, claim_file
from xitek.storage.manifest import read_manifest
from xitek.study import Study, load_study, revise
from xitek.wheat import WheatProcess
from xitek.wheat.goal import Incentives


class SearchRecord(BaseModel):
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
        path = q_function_path(self.folder, learner or self.chosen_learner)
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
        search = SearchRecord.model_validate_json((folder / "search.json").read_bytes())
    except (OSError, ValidationError):
        raise InputError(
            f"{folder / 'search.json'} is missing or damaged: restore it, or run the study again"
        ) from None
    study = load_study(folder / "study.toml")
    process = WheatProcess(study.problem(), search.incentives)
    return Results(folder, study, process, search.chosen_learner)


def q_function_path(folder: Path, learner: str) -> Path:
    return folder / "q_functions" / f"{learner}.npz"


def extract_rules(
    folder: str | Path,
    max_rules: int | None = None,
    *,
    out: str | Path | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> tuple[rules.RuleSheet, Path]:
    """Extract rules again from a folder that `explore` wrote, and say where they are written.

    They go to a new file, by default rules-max-N.txt in the folder, whose other files stay
    as they are.
    """
    results = open_results(folder)
    max_rules = results.study.search.max_rules if max_rules is None else max_rules
    out = Path(out) if out else Path(folder) / f"rules-max-{max_rules}.txt"
    if out.resolve() in {
        (Path(folder) / name).resolve() for name in read_manifest(Path(folder)).files
    }:
        raise InputError(
            f"{out} is one of the results, which would no longer agree: choose another name"
        )
    rules.check_export(out, "fr")
    check_free_file(out, force)
    sheet = results.extract_again(max_rules, progress)
    sheet = replace(sheet, heading=f"{results.study.name}: max_rules = {max_rules}")
    rules.write_rules(sheet, claim_file(out, force))
    return sheet, out
