"""Rules read under the right study, with all that their user should be told.

The study is the first of these: the one named; for rules that come from a results folder and
still lie in it, its study.toml, which users edit; the one that the rules carry; a study.toml
beside them; the default.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import rules
from weather import Note
from xitek.errors import MISTAKES, InputError
from xitek.language import joined
from xitek.sheets.carried import differences, parse_carried
from xitek.sheets.reading import RuleFile, read_rule_file
from xitek.storage.folders import STUDY
from xitek.storage.manifest import read_manifest
from xitek.study import Study, load_study
from xitek.study.setting import Setting, resolve
from xitek.wheat import WheatProcess

StudyName = Study | str | Path | None
Resolve = Callable[[Study], Setting]


class OpenedRules(NamedTuple):
    """A sheet with its study. `notes` say which study that is, and give the rules' warnings.

    A stage that the file leaves out has no rule in `sheet`: see `RuleSheet.completed_by`.
    """

    setting: Setting
    sheet: rules.RuleSheet
    notes: tuple[str, ...]


def open_rules(
    path: str | Path, study: StudyName = None, resolved: Resolve = resolve
) -> OpenedRules:
    """A rule file and its study, or an `InputError` that names each faulty line."""
    file = read_rule_file(path)
    setting, notes = choose_setting([file], study, resolved)
    return OpenedRules(setting, *runnable(file, setting, notes))


def current_rules(setting: Setting) -> tuple[dict[str, rules.RuleSheet], tuple[str, ...]]:
    """The user's own baseline by name, if the study has one, and its notes."""
    if setting.study.current_rules is None:
        return {}, ()
    sheet, notes = runnable(read_rule_file(setting.study.current_rules), setting)
    return {"current_rules": sheet}, notes


def review(file: RuleFile, setting: Setting) -> tuple[rules.Review, list[str]]:
    """The findings, and what there is to say of the file itself."""
    found = file.review(WheatProcess(setting.problem).vocabulary)
    return found, [
        Note(
            "Warning: {source} is an old .xls, in which a rule that is struck out cannot be seen, "
            "and still applies. Delete such rules."
        ).format(source=file.source)
    ] * file.hides_strikes


def left_out(sheet: rules.RuleSheet) -> list[str]:
    return [sheet.vocabulary.stages[i].name for i in sheet.deciding_stages if not sheet.stages[i]]


def runnable(
    file: RuleFile, setting: Setting, study_notes: Sequence[str] = ()
) -> tuple[rules.RuleSheet, tuple[str, ...]]:
    """The sheet and every note. Errors come with `study_notes`, as the study may be their cause."""
    found, notes = review(file, setting)
    try:
        sheet = found.runnable_sheet()
    except rules.RuleError as error:
        raise rules.RuleError(
            joined("\n", [error, *study_notes]), "study" if study_notes else "bad-rules"
        ) from None
    if stages := left_out(sheet):
        notes.append(
            Note("{source} has no rule for {stages}, where the usual practice is followed.").format(
                source=file.source, stages=", ".join(stages)
            )
        )
    warnings = (f for f in found.findings if f.severity is rules.Severity.WARNING)
    return sheet, (*study_notes, *notes, *(Note("Warning: {finding}", finding=f) for f in warnings))


def choose_setting(
    files: Sequence[RuleFile], named: StudyName, resolved: Resolve = resolve
) -> tuple[Setting, tuple[str, ...]]:
    """One study for all the files: the one named, or else that of the first file to have one.

    `resolved` lets a command lay its options over the study that is chosen.
    """
    notes: list[str] = []
    owns: list[tuple[RuleFile, Setting]] = []
    load = cache(lambda path: resolved(load_study(path)))  # files often share a folder
    for file in files:
        try:
            own = (
                _own_setting(file, resolved, load, notes)
                if named is None
                else _carried_setting(file, resolved)
            )
        except MISTAKES as error:
            if named is None and not owns:
                raise
            notes.append(
                Note("{source}: a study that cannot be read is passed over ({cause}).").format(
                    source=file.source, cause=error
                )
            )
        else:
            owns += [(file, own)] if own else []
    setting = owns[0][1] if owns and named is None else resolved(load_study(named))
    if named is None and not owns:
        place = {"soil": setting.problem.farm.soil_label, "climate": setting.problem.climate.name}
        notes.append(
            Note(
                "{source} carries no study and has no study.toml beside it, so the default study "
                "is used (soil {soil}, climate {climate}). Name the study if the rules were "
                "written for another.",
                source=files[0].source,
                **place,
            )
        )
    for file, own in owns:
        notes += _if_other(file, own, setting)
    return setting, (*notes, *setting.notes)


def _own_setting(
    file: RuleFile, resolved: Resolve, load: Callable[[Path], Setting], notes: list[str]
) -> Setting | None:
    """A file's own study: the one carried or the one beside. The other only adds to `notes`."""
    if file.path is None or not (beside := folder_of(file.path) / STUDY).is_file():
        return _carried_setting(file, resolved)
    is_first = not file.studies or _is_at_home(file, file.path)
    chosen = load(beside) if is_first else _carried_setting(file, resolved)
    try:
        other = _carried_setting(file, resolved) if is_first else load(beside)
    except MISTAKES as error:
        notes.append(
            Note("{source}: a study that cannot be read is passed over ({cause}).").format(
                source=file.source, cause=error
            )
        )
        return chosen
    if chosen is None or other is None:
        return chosen
    if is_first:
        notes += _if_other(file, other, chosen)
    elif keys := ", ".join(differences(chosen, other)):
        names = {"source": file.source, "own": chosen.study.name, "beside": beside}
        notes.append(
            Note(
                "{source} is read under the study that it carries, {own}. {beside} is not used: "
                "it would change {keys}.",
                keys=keys,
                **names,
            )
        )
    else:
        return other  # the same question, with its real years and current rules too
    return chosen


def _is_at_home(file: RuleFile, path: Path) -> bool:
    """Whether it is one of a results folder's files, or a copy or an export of one left there."""
    folder = folder_of(path)
    with suppress(*MISTAKES):
        if path.resolve().relative_to(folder).as_posix() in read_manifest(folder).files:
            return True
        theirs = read_rule_file(folder / "fixed.txt").studies
        return [parse_carried(s, "") for s in file.studies] == [
            parse_carried(s, "") for s in theirs
        ]
    return False


def _carried_setting(file: RuleFile, resolved: Resolve) -> Setting | None:
    if not file.studies:
        return None
    source = Note("the study in {source}", source=file.source)
    try:
        study, *others = (parse_carried(text, source) for text in file.studies)
        if any(other != study for other in others):
            raise InputError("{source} is not the same on all rows", source=source)
    except MISTAKES as error:
        raise rules.RuleError(
            "{cause}. Export the rules again, or name the study", "study", cause=error
        ) from None
    return resolved(study)


def _if_other(file: RuleFile, own: Setting, used: Setting) -> Iterator[Note]:
    if own is not used and (keys := ", ".join(differences(own, used))):
        names = {"source": file.source, "own": own.study.name, "used": used.study.name}
        yield Note(
            "{source} was written for the study {own}, but is read under the study {used}, which "
            "changes {keys}.",
            keys=keys,
            **names,
        )


def folder_of(path: Path) -> Path:
    """Where a study.toml would lie, which for an exploration's alternatives is one level up."""
    folder = path.resolve().parent
    is_below = folder.name == "alternatives" and not (folder / STUDY).exists()
    return folder.parent if is_below else folder
