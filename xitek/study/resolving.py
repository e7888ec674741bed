"""From a study's names and files to a problem: weather read, climate fitted, field described."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import crop_model
import weather
from xitek.errors import InputError
from xitek.study.field import field_of
from xitek.study.sections import FieldSection, WeatherSection
from xitek.wheat import WheatProblem
from xitek.wheat.farm import Farm
from xitek.wheat.goal import Goal
from xitek.wheat.lever import Lever

CURRENT = "current"


class Resolved(NamedTuple):
    problem: WheatProblem
    record: weather.Record | None
    notes: tuple[str, ...]


def resolved(
    source: WeatherSection,
    field: FieldSection,
    levers: tuple[Lever, ...],
    goal: Goal,
    unmeasured: frozenset[str],
) -> Resolved:
    farm = Farm((field_of(field),))
    scenarios = scenarios_named(source.scenarios) or (None,)
    files = [Path(name) for name in source.files]
    record = weather.read_weather(files, source.station, source.latitude) if files else None
    if record is not None and source.climate is None:
        climate = weather.fit_climate(record, files[0].name.split(".")[0])
    else:
        climate = weather.load_climate(source.climate or weather.DEFAULT_CLIMATE)
    parameters = crop_model.load_parameters(Path(field.parameters) if field.parameters else None)
    problem = WheatProblem(climate, scenarios, farm, parameters, levers, goal, unmeasured)
    notes = (*record.notes, *climate.notes) if record is not None else ()
    return Resolved(problem, record, notes)


def scenarios_named(names: Sequence[str]) -> tuple[weather.Scenario | None, ...]:
    loaded = (None if name.lower() == CURRENT else weather.load_scenario(name) for name in names)
    scenarios = tuple(dict.fromkeys(loaded))
    if len({scenario_name(scenario) for scenario in scenarios}) < len(scenarios):
        raise InputError(f"two of the scenarios {', '.join(names)} share a name: rename one")
    return scenarios


def scenario_name(scenario: weather.Scenario | None) -> str:
    return CURRENT if scenario is None else scenario.name
