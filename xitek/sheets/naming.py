"""The rules that a user asks to score, each under a name of its own."""

from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path

import rules
from xitek.errors import InputError
from xitek.sheets.reading import RuleFile, read_rule_file, split_rule_text
from xitek.study.options import Paths, listed

Strategies = Paths | Mapping[str, str | rules.RuleSheet]

MAX_RULE_FILES = 50


def named_files(strategies: Strategies, taken: Collection[str]) -> dict[str, RuleFile]:
    """The rule files by name, avoiding those `taken` by the baselines."""
    given = strategies if isinstance(strategies, Mapping) else listed(strategies)
    if not 1 <= len(given) <= MAX_RULE_FILES:
        raise InputError("give 1 to {most} rule files", most=MAX_RULE_FILES)
    if not isinstance(given, Mapping):
        paths = _name_paths(list(dict.fromkeys(map(Path, given))), taken)
        return {name: read_rule_file(path) for name, path in paths.items()}
    for name in given.keys() & set(taken):
        raise InputError(
            "{name} is the name of a baseline: call that strategy something else", name=name
        )
    # A sheet is read again, since its varieties may stand in another order in this study.
    return {
        name: split_rule_text(own if isinstance(own, str) else rules.format_rules(own), name)
        for name, own in given.items()
    }


def _name_paths(paths: Collection[Path], taken: Collection[str]) -> dict[str, Path]:
    """The files by their stem, or by as much more of their path as tells them apart."""
    spellings = [
        (path.stem, path.name, f"{path.resolve().parent.name}/{path.stem}", path.as_posix())
        for path in paths
    ]
    uses = Counter([*taken, *(name for names in spellings for name in set(names))])
    return {
        next((name for name in names if uses[name] == 1), f"./{path.as_posix()}"): path
        for names, path in zip(spellings, paths, strict=True)
    }
