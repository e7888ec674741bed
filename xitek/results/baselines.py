"""Baselines that a results folder already holds, so that they are not searched again."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import rules
from xitek.errors import MISTAKES
from xitek.sheets.carried import carried_lines, differences, parse_carried
from xitek.sheets.opening import folder_of
from xitek.sheets.reading import read_rule_file
from xitek.storage.checkpoint import Checkpoint, key_of
from xitek.storage.digests import build_digest
from xitek.storage.manifest import read_manifest
from xitek.study.setting import Setting, resolve
from xitek.wheat import WheatProcess

Sheets = dict[str, rules.RuleSheet]


def stored_baselines(setting: Setting, near: Iterable[Path]) -> Sheets | None:
    """Those beside one of the rule files `near`, if a search would find the very same."""
    for folder in dict.fromkeys(map(folder_of, near)):
        with suppress(*MISTAKES):
            if sheets := _stored_in(folder, setting):
                return sheets
    return None


def _stored_in(folder: Path, setting: Setting) -> Sheets | None:
    manifest, problem = read_manifest(folder), setting.problem
    rivals = (name for lever in problem.active_levers for name in lever.rivals(problem.site))
    names = {name: f"{name}.txt" for name in ("practice", "fixed", *rivals)}
    is_intact = all(
        n in manifest.digests and not manifest.is_changed(folder, n) for n in names.values()
    )
    if manifest.build_digest != build_digest() or not is_intact:
        return None
    files = {name: read_rule_file(folder / file) for name, file in names.items()}
    then, now = parse_carried(files["fixed"].studies[0], str(folder)), setting.study
    is_same_search = (then.seed, then.search.effort) == (now.seed, now.search.effort)
    if not is_same_search or differences(resolve(then), setting):
        return None
    vocabulary = WheatProcess(setting.problem).vocabulary
    return {name: file.review(vocabulary).runnable_sheet() for name, file in files.items()}


def setting_key(setting: Setting) -> str:
    """Stands for the study, what its files hold, and its fields as they are simulated."""
    return key_of(*carried_lines(setting), repr(setting.problem.farm.parcels))


def checkpoint_baselines(sheets: Sheets, setting: Setting, checkpoint: Checkpoint) -> None:
    texts = {name: rules.format_rules(sheet) for name, sheet in sheets.items()}
    checkpoint.write(setting_key(setting), json.dumps(texts).encode())


def checkpointed_baselines(setting: Setting, checkpoint: Checkpoint) -> Sheets | None:
    """Those that an interrupted run had searched for this very setting."""
    if (texts := checkpoint.read(setting_key(setting), json.loads)) is None:
        return None
    vocabulary = WheatProcess(setting.problem).vocabulary
    return {name: rules.parse_rules(text, vocabulary) for name, text in texts.items()}


def searched_baselines(setting: Setting) -> Sheets:
    from xitek.search.baselines import set_baselines  # the learners are slow to import

    study = setting.study
    return set_baselines(WheatProcess(setting.problem), study.seed, study.search.effort).sheets


def completed(sheet: rules.RuleSheet, setting: Setting, path: Path) -> rules.RuleSheet:
    """The sheet of that file, following practice at any stage that it leaves out."""
    if all(sheet.stages[stage] for stage in sheet.deciding_stages):
        return sheet
    baselines = stored_baselines(setting, [path]) or searched_baselines(setting)
    return sheet.completed_by(baselines["practice"])


def practice_beside(sheet: rules.RuleSheet, process: WheatProcess, seed: int) -> rules.RuleSheet:
    """Practice tuned for a process, with the sheet's own rules at the stages that apply nothing."""
    from xitek.search.practice import practice_for_sheet  # the learners are slow to import

    return practice_for_sheet(process, sheet, seed)
