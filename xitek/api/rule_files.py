"""A rule file made ready for a reviewer: checked, or exported with its evidence."""

from pathlib import Path

import pandas as pd

import rules
from xitek.extraction.evidence import OTHER_SEEDS, rule_evidence
from xitek.process import Episodes, Stream
from xitek.storage.files import check_free_file, claim_file
from xitek.study import Study, revise, study_for_rules
from xitek.wheat import WheatProcess

EVIDENCE_SEASONS = 20_000
_OUT_OF = {"en": "of", "fr": "sur"}
_CAPTIONS = {
    "en": "Study {study}, seed {seed}, {seasons} seasons.",
    "fr": "Étude {study}, graine {seed}, {seasons} années.",
}


def check_rules(path: str | Path, study: Study | str | Path | None = None) -> rules.Review:
    """Everything found in a rule file, each with its line, and the sheet if it can run.

    Without `study`, it is the study.toml beside the file, else the default study.
    """
    process = WheatProcess(study_for_rules(path, study).problem())
    return rules.review_rules(path, process.vocabulary)


def export_rules(
    path: str | Path,
    out: str | Path,
    *,
    study: Study | str | Path | None = None,
    lang: str = "fr",
    seed: int | None = None,
    force: bool = False,
) -> pd.DataFrame | None:
    """Write a rule file as `out`: .xlsx, .csv, .json, .md, .html or .txt.

    Except in text, each rule comes with its evidence, measured now on the study's test
    seasons. That evidence is returned.
    """
    out, lang = Path(out), lang.lower()
    rules.check_export(out, lang)
    check_free_file(out, force)
    study = study_for_rules(path, study)
    study = study if seed is None else revise(study, seed=seed)
    process = WheatProcess(study.problem())
    sheet = rules.read_rules(path, process.vocabulary)
    if out.suffix.lower() == ".txt":
        rules.write_rules(sheet, claim_file(out, force), lang)
        return None
    seasons = Episodes(study.seed, Stream.TEST, 0, EVIDENCE_SEASONS)
    evidence = _with_stored_counts(
        rule_evidence(process, sheet, seasons, lang), sheet, Path(path), lang
    )
    caption = _CAPTIONS[lang].format(study=study.name, seed=study.seed, seasons=seasons.count)
    rules.write_rules(sheet, claim_file(out, force), lang, evidence.to_dict("records"), caption)
    return evidence


def _with_stored_counts(
    evidence: pd.DataFrame, sheet: rules.RuleSheet, path: Path, lang: str
) -> pd.DataFrame:
    """Add what `explore --thorough` found beside the file, if these are still its very rules."""
    stored_path = path.with_name("evidence.csv")
    if not stored_path.is_file():
        return evidence
    try:
        stored = pd.read_csv(stored_path, dtype=str, usecols=["text", "found_again"], nrows=1000)
    except ValueError:  # not from a thorough run
        return evidence
    printer = rules.Printer(sheet.vocabulary)
    texts = [printer.rule(rule, rank) for held in sheet.stages for rank, rule in enumerate(held)]
    is_same = stored["text"].tolist() == texts
    # In words, since a spreadsheet would read 3/4 as a date.
    counts = stored["found_again"] + f" {_OUT_OF[lang]} {OTHER_SEEDS}"
    return evidence.assign(found_again=counts) if is_same else evidence
