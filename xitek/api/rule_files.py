"""A rule file made ready for a reviewer: checked, or exported with its evidence."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import rules
from xitek.advice.learning import resolve_with_lessons
from xitek.language import Language, Note
from xitek.results.baselines import completed
from xitek.runtime.progress import Logged, Progress
from xitek.sheets.opening import StudyName, choose_setting, open_rules, review
from xitek.sheets.origin import is_learned
from xitek.sheets.reading import read_rule_file
from xitek.sheets.writing import Export, check_export
from xitek.study import Study
from xitek.study.options import with_options

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class CheckedRules(rules.Review):
    """`study` is the one that the rules were read under, and `notes` say when that may surprise."""

    study: Study
    notes: tuple[str, ...]


def check_rules(path: str | Path, study: StudyName = None) -> CheckedRules:
    """Everything found in a rule file, each with its line, and the sheet if it can run.

    Without `study`, it is the one that the file carries or lies beside, else the default study.
    """
    file = read_rule_file(path)
    setting, study_notes = choose_setting([file], study)
    found, notes = review(file, setting)
    return CheckedRules(found.sheet, found.findings, setting.study, (*study_notes, *notes))


def export_rules(
    path: str | Path,
    out: str | Path,
    *,
    study: StudyName = None,
    lang: str = "fr",
    seed: int | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> "pd.DataFrame | None":
    """Write a rule file, with its study, as `out`: .xlsx, .csv, .json, .md, .html or .txt.

    Except in text, each rule comes with its evidence, measured now on the study's test
    seasons. That evidence is returned. Warnings go to `progress`, or else are logged.
    """
    path, out, say, progress = Path(path), Path(out), Language(lang), progress or Logged()
    check_export(out, force)
    setting, sheet, notes = open_rules(
        path, study, lambda s: resolve_with_lessons(with_options(s, seed=seed))
    )
    for note in notes:
        progress.note(note)
    learned = is_learned(read_rule_file(path), sheet)
    sheet = completed(sheet, setting, path)
    if out.suffix.lower() == ".txt":
        replace(Export.of(sheet, setting, lang), is_learned=learned).write(out, force)
        return None
    from xitek.results.weighing import weighed_export  # slow to import, for a mere check

    progress.advance(Note("Weighing the rules"), 0)
    export, evidence = weighed_export(sheet, setting, path, say, notes)
    progress.advance(Note("Weighing the rules"), 1)
    replace(export, is_learned=learned).write(out, force)
    return evidence
