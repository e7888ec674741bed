"""From a study's names and files to a problem: weather read, climate fitted, field described."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import weather
from xitek.errors import InputError
from xitek.fields import FieldRow, farm_notes, farm_of, read_fields
from xitek.storage.parameters import load_parameters, parameters_from_table
from xitek.study.field import field_of
from xitek.study.sections import FieldSection, Stored, WeatherSection
from xitek.wheat import WheatProblem
from xitek.wheat.farm import Farm, Parcel
from xitek.wheat.goal import Goal
from xitek.wheat.lever import Lever

CURRENT = "current"
MAX_STUDY_FIELDS = 2000


class Resolved(NamedTuple):
    problem: WheatProblem
    record: "weather.Record | None"
    notes: tuple[str, ...]
    field_rows: tuple[FieldRow, ...] | None


def resolved(
    source: WeatherSection,
    field: FieldSection,
    levers: tuple[Lever, ...],
    goal: Goal,
    unmeasured: frozenset[str],
) -> Resolved:
    rows = None if field.fields is None else read_fields(field.fields, "field.fields")
    farm, farm_doubts = _farm(field, rows)
    scenarios = scenarios_named(source.scenarios) or (None,)
    record, climate = _weather(source)
    if isinstance(field.parameters, dict):
        parameters = parameters_from_table(field.parameters, "field.parameters")
    else:
        parameters = load_parameters(field.parameters)
    problem = WheatProblem(climate, scenarios, farm, parameters, levers, goal, unmeasured)
    notes = (*(record.notes if record else ()), *climate.notes) if source.files else ()
    doubts = (*farm_doubts, *doubts_on(scenarios), *parameters.notes)
    return Resolved(problem, record, (*notes, *doubts), rows)


def _weather(source: WeatherSection) -> tuple["weather.Record | None", weather.Climate]:
    """The daily weather, if there is any, and the climate."""
    files = [Path(name) for name in source.files]
    if not files:
        return None, weather.load_climate(source.climate or weather.DEFAULT_CLIMATE)
    reading, name = (source.station, source.latitude, source.columns), files[0].name.split(".")[0]
    if any(file.is_file() and weather.is_normals_sheet(file) for file in files):
        if files[1:] or source.climate or any(reading):
            raise InputError(
                "a sheet of normals is a whole climate: give no other weather file, climate, "
                "station or latitude with it"
            )
        return None, weather.fit_normals(files[0], name)
    record = weather.read_weather(files, *reading)
    if source.climate is None:
        return record, weather.fit_climate(record, name)
    return record, weather.load_climate(source.climate)


def _farm(section: FieldSection, rows: tuple[FieldRow, ...] | None) -> tuple[Farm, list[str]]:
    if rows is None:
        return Farm((Parcel(field_of(section)),)), []
    if len(rows) > MAX_STUDY_FIELDS:
        raise InputError(
            "fields: a study is limited to {most:,}, and this one has {count:,}. Keep a sample of "
            "them: the rules can then advise them all",
            "fields",
        ).format(most=MAX_STUDY_FIELDS, count=len(rows))
    farm = farm_of(rows, field_of(section))
    return farm, [*farm_notes(rows, farm)]


def scenarios_named(names: Sequence[Stored]) -> tuple[weather.Scenario | None, ...]:
    loaded = (
        None if str(name).lower() == CURRENT else weather.load_scenario(name) for name in names
    )
    scenarios = tuple(dict.fromkeys(loaded))
    if len({scenario_name(scenario) for scenario in scenarios}) < len(scenarios):
        shown = ", ".join(map(scenario_name, scenarios))
        raise InputError("two of the scenarios {names} share a name: rename one", names=shown)
    return scenarios


def doubts_on(scenarios: Sequence[weather.Scenario | None]) -> list[str]:
    return [doubt for scenario in scenarios if scenario for doubt in scenario.doubts]


def scenario_name(scenario: weather.Scenario | None) -> str:
    return CURRENT if scenario is None else scenario.name
