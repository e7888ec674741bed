"""A study with its names and files resolved: weather read, climate fitted, field described."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import crop_model
import weather
from xitek.errors import InputError
from xitek.study.field import field_of
from xitek.study.model import Study
from xitek.wheat import WheatProblem

CURRENT = "current"


@dataclass(frozen=True)
class Setting:
    """`record` is the real weather, if any; `notes` say what was done with it."""

    study: Study
    problem: WheatProblem
    record: weather.Record | None
    notes: tuple[str, ...]


def resolve(study: Study) -> Setting:
    source, parameters = study.weather, study.field.parameters
    field = field_of(study.field)
    scenarios = scenarios_named(source.scenarios) or (None,)
    files = [Path(name) for name in source.files]
    record = weather.read_weather(files, source.station, source.latitude) if files else None
    if record is not None and source.climate is None:
        climate = weather.fit_climate(record, files[0].name.split(".")[0])
    else:
        climate = weather.load_climate(source.climate or weather.DEFAULT_CLIMATE)
    problem = WheatProblem(
        climate=climate,
        scenarios=scenarios,
        field=field,
        parameters=crop_model.load_parameters(Path(parameters) if parameters else None),
        stages=study.stages,
        ranges=study.ranges,
        regulation=study.regulation,
        measurement_error=study.measurement_error,
        prices=study.prices,
        goal=study.goal,
    )
    notes = (*record.notes, *climate.notes) if record is not None else ()
    return Setting(study, problem, record, tuple(dict.fromkeys(notes)))


def scenarios_named(names: Sequence[str]) -> tuple[weather.Scenario | None, ...]:
    loaded = (None if name.lower() == CURRENT else weather.load_scenario(name) for name in names)
    scenarios = tuple(dict.fromkeys(loaded))
    if len({scenario_name(scenario) for scenario in scenarios}) < len(scenarios):
        raise InputError(f"two of the scenarios {', '.join(names)} share a name: rename one")
    return scenarios


def scenario_name(scenario: weather.Scenario | None) -> str:
    return CURRENT if scenario is None else scenario.name
