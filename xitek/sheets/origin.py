"""Whether a rule file holds rules as XITEK learned them, or rules that a user wrote or edited."""

import hashlib
from contextlib import suppress

import rules
from xitek.errors import InputError
from xitek.sheets.carried import LEARNED, carried_content
from xitek.sheets.opening import folder_of
from xitek.sheets.reading import RuleFile, read_rules
from xitek.storage.manifest import read_manifest

NOT_LEARNED = ("practice", "current_rules")  # among the sheets of a results folder


def fingerprint(sheet: rules.RuleSheet) -> str:
    """A digest of what the rules decide, whatever their format, language, comments and ranges."""
    printer, stages = rules.Printer(sheet.vocabulary), rules.without_ranges(sheet).stages
    lines = (printer.rule(rule, rank) for held in stages for rank, rule in enumerate(held))
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:12]


def is_learned(file: RuleFile, sheet: rules.RuleSheet) -> bool:
    """Whether `sheet`, which was read from `file`, is a search's result that nobody has edited.

    Files of 0.2.0 and before carry no fingerprint. In a results folder they are compared with
    its own sheets. Elsewhere, only the ranges that a search adds to its decisions tell.
    """
    with suppress(InputError):
        if file.studies and LEARNED in (carried := carried_content(file.studies[0], file.source)):
            return bool(carried[LEARNED] == fingerprint(sheet))
    with suppress(InputError):
        if file.path and "max_rules =" not in sheet.heading:  # as `rules extract` heads its own
            manifest = read_manifest(folder := folder_of(file.path))
            names = (name for name in manifest.files if name.endswith(".txt"))
            return any(
                fingerprint(read_rules(folder / name, sheet.vocabulary)) == fingerprint(sheet)
                for name in names
                if name.removesuffix(".txt") not in NOT_LEARNED
                and (folder / name).is_file()
                and not manifest.is_changed(folder, name)
            )
    return bool(file.studies) and _has_ranges_of_a_search(sheet)


def _has_ranges_of_a_search(sheet: rules.RuleSheet) -> bool:
    """Whether several stages have ranges, and no figure has been moved out of its own."""
    actions = (action for held in sheet.stages for rule in held for action in rule.actions)
    ranged = [a for a in actions if a.nearly_as_good and not sheet.vocabulary[a.decision].labels]
    stages = {sheet.vocabulary.stage_index(sheet.vocabulary[a.decision]) for a in ranged}
    return len(stages) > 1 and all(
        a.nearly_as_good[0] <= a.constant <= a.nearly_as_good[-1] for a in ranged
    )
