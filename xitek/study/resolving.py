"""From a study's names and files to a problem: weather read, climate fitted, field described."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import weather
from weather import CURRENT
from xitek.errors import InputError
from xitek.farm import FieldTable
from xitek.language import Note
from xitek.storage.parameters import load_parameters, parameters_from_table
from xitek.study.parcels import study_farm
from xitek.study.sections import FieldSection, FileOrTable, WeatherSection
from xitek.wheat import WheatProblem
from xitek.wheat.field_terms import site_notes
from xitek.wheat.goal import Goal
from xitek.wheat.lever import Lever


class Resolved(NamedTuple):
    problem: WheatProblem
    record: "weather.Record | None"
    notes: tuple[str, ...]
    field_rows: tuple[dict[str, Any], ...] | None
    field_table: FieldTable | None


def resolved(
    source: WeatherSection,
    field: FieldSection,
    levers: tuple[Lever, ...],
    goal: Goal,
    unmeasured: frozenset[str],
) -> Resolved:
    farm, farm_warnings, rows, table = study_farm(field, levers)
    record, climate = _weather(source)
    scenarios = scenarios_named(source.scenarios, climate) or (None,)
    if isinstance(field.parameters, dict):
        parameters = parameters_from_table(field.parameters, "field.parameters")
    else:
        parameters = load_parameters(field.parameters)
    problem = WheatProblem(climate, scenarios, farm, parameters, levers, goal, unmeasured)
    notes: tuple[str, ...] = (*(record.notes if record else ()), *climate.notes)
    if not source.files:
        notes = unused_reading(source.latitude, source.station, source.columns)
    warnings = (*farm_warnings, *warnings_on(scenarios, climate), *parameters.notes)
    warnings += (*site_notes([parcel.name for parcel in farm.parcels], parameters),)
    return Resolved(problem, record, (*notes, *warnings), rows, table)


def unused_reading(
    latitude: float | None, station: str | None, columns: object = ()
) -> tuple[Note, ...]:
    """A note on those of the weather's options that are given, when it has no file to read."""
    given = {"latitude": latitude is not None, "station": station, "columns": columns}
    note = Note("No weather file is given, so these are not used: {names}.")
    names = [name for name, is_given in given.items() if is_given]
    return (note.format(names=names),) if names else ()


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


def scenarios_named(
    names: Sequence[FileOrTable], climate: weather.Climate
) -> tuple[weather.Scenario | None, ...]:
    """These scenarios, with each ensemble's members for this climate in the ensemble's place."""
    loaded = (
        (None,) if str(name).lower() == CURRENT else weather.load_scenarios(name, climate)
        for name in names
    )
    scenarios = tuple(dict.fromkeys(chain.from_iterable(loaded)))
    if len(scenarios) > weather.MAX_SCENARIOS:
        raise InputError(
            "{count} scenarios are given, members of ensembles included, and the limit is {most}"
        ).format(count=len(scenarios), most=weather.MAX_SCENARIOS)
    if len({scenario_name(scenario) for scenario in scenarios}) < len(scenarios):
        shown = ", ".join(map(scenario_name, scenarios))
        raise InputError("two of the scenarios {names} share a name: rename one", names=shown)
    return scenarios


def with_ensembles_by_name(
    scenarios: Sequence[weather.Scenario | None], climate: weather.Climate
) -> list[weather.Scenario | str | None]:
    """The scenarios as a study stores them. A built-in ensemble, or a member of one, is only
    named, so that another climate gets that of its own basin.
    """
    entries: list[weather.Scenario | str | None] = [*scenarios]
    for name in weather.BUILT_IN_ENSEMBLES.keys() & {each and each.ensemble for each in scenarios}:
        members = weather.load_scenarios(name, climate)
        is_whole = set(members) <= set(scenarios)
        names: dict[object, str] = {each: name if is_whole else each.name for each in members}
        entries = [names.get(entry, entry) for entry in entries]
    return list(dict.fromkeys(entries))


def warnings_on(
    scenarios: Sequence[weather.Scenario | None], climate: weather.Climate
) -> list[str]:
    warnings = (scenario.warnings_for(climate) for scenario in scenarios if scenario)
    return list(dict.fromkeys(chain.from_iterable(warnings)))


def scenario_name(scenario: weather.Scenario | None) -> str:
    return CURRENT if scenario is None else scenario.name
