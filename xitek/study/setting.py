"""A study beside the problem that it states."""

from dataclasses import dataclass

import weather
from xitek.study.model import Study
from xitek.wheat import WheatProblem


@dataclass(frozen=True)
class Setting:
    """`record` is the real weather, if any; `notes` are on it, and on doubtful keys."""

    study: Study
    problem: WheatProblem
    record: weather.Record | None
    notes: tuple[str, ...]


def resolve(study: Study) -> Setting:
    problem, record, notes = study.resolved()
    return Setting(study, problem, record, tuple(dict.fromkeys((*study.doubts(), *notes))))
