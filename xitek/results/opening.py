"""A folder that `explore` wrote, opened again."""

from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
from pydantic import BaseModel, ValidationError

import rules
from xitek.errors import InputError, as_input_errors
from xitek.language import Language, Note
from xitek.learning import QFunction, load_q_function
from xitek.results.weighing import weighed_export
from xitek.runtime.parallel import open_workers
from xitek.runtime.progress import Logged, Progress, Silent
from xitek.search.brackets import with_ranges
from xitek.search.pipeline import extract_for_goal, no_worse_than
from xitek.sheets.reading import read_rules
from xitek.sheets.writing import Export, check_export
from xitek.storage.cells import from_text
from xitek.storage.folders import NAMED_BY_STUDY, STUDY
from xitek.storage.manifest import Manifest, damaged, read_manifest
from xitek.storage.tables import read_csv
from xitek.study import Study, load_study, revise
from xitek.study.setting import Setting, resolve
from xitek.wheat import WheatProcess
from xitek.wheat.goal import Lagrangian


class SearchRecord(BaseModel):
    """What extracting rules again needs to know of the search."""

    chosen_learner: str
    incentives: Lagrangian  # under the name that it has in the file
    searched_varieties: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Results:
    """A folder that `explore` wrote. `notes` say where its figures may no longer hold."""

    folder: Path
    manifest: Manifest
    setting: Setting
    process: WheatProcess
    chosen_learner: str
    notes: tuple[str, ...]

    @property
    def study(self) -> Study:
        return self.setting.study

    @property
    def summary(self) -> pd.DataFrame:
        """The whole of summary.csv, or an `InputError`."""
        path = self.folder / "summary.csv"
        try:
            table = read_csv(path)
            if self.manifest.digests:
                is_whole = not self.manifest.is_changed(self.folder, path.name)
            else:
                is_whole = path.read_bytes().endswith(b"\n") and self._has_every_row(table)
        except (OSError, ValueError, KeyError):
            is_whole = False
        if not is_whole:
            raise damaged(path)
        return table

    @property
    def practice_changes(self) -> pd.DataFrame | None:
        """The table of practice_changes.csv, if the study had an ensemble."""
        path = self.folder / "practice_changes.csv"
        if path.name not in self.manifest.files:
            return None
        if not path.is_file() or self.manifest.is_changed(self.folder, path.name):
            raise damaged(path)
        names = dict.fromkeys(("choice", "scenario", "ensemble"), from_text)
        return read_csv(path, converters=names, keep_default_na=False)

    def _has_every_row(self, summary: pd.DataFrame) -> bool:
        """Format 1 kept no digest. Each cell has a row for each strategy, the sheets among them."""
        files = self.manifest.files
        sheets = {Path(name).stem for name in files if name.endswith(".txt")}
        scenarios = 1 + sum(name.startswith("scenario-") for name in files)
        cells = scenarios * (1 + ("weather.csv" in files))
        rows = summary["strategy"].value_counts()
        return sheets <= set(rows.index) and bool((rows >= cells).all()) and rows.nunique() == 1

    @as_input_errors()
    def sheet(self, name: str = "rules") -> rules.RuleSheet:
        return read_rules(self.folder / f"{name}.txt", self.process.vocabulary)

    def q_function(self, learner: str | None = None) -> QFunction:
        path = q_function_path(self.folder, learner or self.chosen_learner)
        return load_q_function(path, self.process.stages)

    @as_input_errors()
    def extract_again(
        self, max_rules: int | None = None, progress: Progress | None = None
    ) -> rules.RuleSheet:
        """New rules from what was learned, without learning again."""
        study = revise(self.study, search={} if max_rules is None else {"max_rules": max_rules})
        process, search, seed = self.process, study.search, study.seed
        fixed, practice = self.sheet("fixed"), self.sheet("practice")
        with open_workers(is_short=True):  # for its threads
            solution = extract_for_goal(
                process, self.q_function(), fixed, search, seed, progress or Silent(), practice
            )
            solution = no_worse_than([fixed, practice], solution, process, search, seed)
            return with_ranges(process, solution, seed, search.effort)


def open_results(folder: str | Path, progress: Progress | None = None) -> Results:
    """Nothing in the folder is rewritten. Its notes go to `progress`, or else are logged."""
    folder = Path(folder)
    manifest = read_manifest(folder)
    if manifest.command != "explore":
        raise InputError(
            "{folder} holds an evaluation: name the folder of an exploration", folder=folder
        )
    try:
        search = SearchRecord.model_validate_json((folder / "search.json").read_bytes())
    except (OSError, ValidationError):
        raise damaged(folder / "search.json") from None
    if not (folder / STUDY).is_file():
        raise damaged(folder / STUDY)
    setting = resolve(load_study(folder / STUDY))
    notes = (*_notes_on(folder, manifest), *setting.notes)
    for each in notes:
        (progress or Logged()).note(each)
    varieties = range(len(setting.problem.farm.varieties))  # the study may have been edited
    searched = tuple(index for index in search.searched_varieties if index in varieties)
    process = WheatProcess(replace(setting.problem, searched_varieties=searched), search.incentives)
    return Results(folder, manifest, setting, process, search.chosen_learner, notes)


def _notes_on(folder: Path, manifest: Manifest) -> list[str]:
    notes: list[str] = []
    if not manifest.is_of_this_model:
        notes.append(
            Note(
                "The figures in {folder}, and what was learned there, come from an earlier or "
                "different model (XITEK {version}). Today's model gives other figures: evaluate "
                "the rules again."
            ).format(folder=folder, version=manifest.xitek_version)
        )
    inputs = (
        n for n in manifest.files if n == STUDY or n.endswith(".txt") or NAMED_BY_STUDY.fullmatch(n)
    )
    if changed := [name for name in inputs if manifest.is_changed(folder, name)]:
        notes.append(
            Note(
                "In {folder}, {files} changed after the run: the stored figures are those of the "
                "original."
            ).format(folder=folder, files=", ".join(changed))
        )
    return notes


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
    results = open_results(folder, progress)
    max_rules = results.study.search.max_rules if max_rules is None else max_rules
    out = Path(out) if out else results.folder / f"rules-max-{max_rules}.txt"
    if out.resolve() in {(results.folder / name).resolve() for name in results.manifest.files}:
        raise InputError(
            "{out} is one of the results, which would no longer agree: choose another name", "out"
        ).format(out=out)
    check_export(out, force)
    sheet = results.extract_again(max_rules, progress)
    sheet = replace(sheet, heading=f"{results.study.name}: max_rules = {max_rules}")
    if out.suffix.lower() == ".txt":
        export = Export.of(sheet, results.setting)
    else:
        export, _ = weighed_export(sheet, results.setting, out, Language("fr"), results.notes)
    replace(export, is_learned=True).write(out, force)
    return sheet, out
