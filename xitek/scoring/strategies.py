"""The rule sheets that a user asks to score, each under a name of its own."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import rules
from xitek.errors import InputError
from xitek.scoring.tally import BASELINES
from xitek.study.options import Paths, listed

Strategies = Paths | Mapping[str, str | rules.RuleSheet]


def named_sheets(
    strategies: Strategies, vocabulary: rules.Vocabulary
) -> dict[str, rules.RuleSheet]:
    if not isinstance(strategies, Mapping):
        files = _named(list(dict.fromkeys(map(Path, listed(strategies)))))
        return {name: rules.read_rules(path, vocabulary) for name, path in files.items()}
    for name in strategies.keys() & set(BASELINES):
        raise InputError(f"{name} is the name of a baseline: call that strategy something else")
    # A sheet is read again, since its varieties may stand in another order in this study.
    return {
        name: rules.parse_rules(
            s if isinstance(s, str) else rules.format_rules(s), vocabulary, name
        )
        for name, s in strategies.items()
    }


def _named(paths: Sequence[Path]) -> dict[str, Path]:
    """A file goes by its stem, or by as much more of its path as tells it apart."""
    spellings = [
        (path.stem, path.name, f"{path.resolve().parent.name}/{path.stem}", path.as_posix())
        for path in paths
    ]
    uses = Counter([*BASELINES, *(name for names in spellings for name in set(names))])
    return {
        next((name for name in names if uses[name] == 1), f"./{path.as_posix()}"): path
        for names, path in zip(spellings, paths, strict=True)
    }
