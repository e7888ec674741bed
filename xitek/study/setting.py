"""A study beside the problem that it states."""

from dataclasses import dataclass

import weather
from xitek.study.model import Study
from xitek.wheat import WheatProblem


@dataclass(frozen=True)
class Setting:
    """A study with its problem, its real weather (`record`), and `notes` on both."""

    study: Study
    problem: WheatProblem
    record: "weather.Record | None"
    notes: tuple[str, ...]


def resolve(study: Study) -> Setting:
    problem, record, notes, field_rows, _ = study.resolved()
    if field_rows is not None:  # held in the study, so that it can be stored without their file
        field = study.field.model_copy(update={"fields": field_rows, "columns": ()})
        study = study.model_copy(update={"field": field})
    return Setting(study, problem, record, tuple(dict.fromkeys((*study.warnings(), *notes))))
