"""A study beside the problem that it states."""

from dataclasses import dataclass

import weather
from xitek.fields import inline_rows, read_fields
from xitek.study.model import Study
from xitek.wheat import WheatProblem


@dataclass(frozen=True)
class Setting:
    """`record` is the real weather, if any; `notes` are on it, and on doubtful keys."""

    study: Study
    problem: WheatProblem
    record: "weather.Record | None"
    notes: tuple[str, ...]


def resolve(study: Study) -> Setting:
    problem, record, notes = study.resolved()
    if study.field.fields is not None:  # held as rows, so that the study can be stored without it
        rows = inline_rows(read_fields(study.field.fields))
        study = study.model_copy(update={"field": study.field.model_copy(update={"fields": rows})})
    return Setting(study, problem, record, tuple(dict.fromkeys((*study.doubts(), *notes))))
