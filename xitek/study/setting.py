"""A study with its names and files resolved: weather read, climate fitted, field described."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import TypeAdapter, ValidationError

import crop_model
import weather
from rules.names import fold
from xitek.errors import InputError
from xitek.study.model import Described, FieldSection, Study
from xitek.study.reading import load_study, nearest, revise
from xitek.wheat import WheatProblem

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Thing = TypeVar("Thing", bound="DataclassInstance")
Paths = str | Path | Sequence[str | Path]

CURRENT = "current"


@dataclass(frozen=True)
class Setting:
    """`record` is the real weather, if any; `notes` say what was done with it."""

    study: Study
    problem: WheatProblem
    record: weather.Record | None
    notes: tuple[str, ...]


def listed(paths: Paths | None) -> list[str]:
    if isinstance(paths, str | Path):
        return [str(paths)]
    return [str(path) for path in paths or ()]


def with_options(
    study: Study | str | Path | None,
    *,
    climate: str | Path | None = None,
    weather: Paths | None = None,
    latitude: float | None = None,
    station: str | None = None,
    soil: str | None = None,
    seed: int | None = None,
) -> Study:
    """The study under a command's options. A climate or weather given replaces its own."""
    study = load_study(study)
    source: dict[str, Any] = {}
    if climate or weather:
        source = {"climate": climate and str(climate), "files": listed(weather)}
        if study.weather.files:  # their position is not the new weather's
            source |= {"latitude": None, "station": None}
    source |= given(latitude=latitude, station=station)
    return revise(study, weather=source, field=given(soil=soil), **given(seed=seed))


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def resolve(study: Study) -> Setting:
    source, parameters = study.weather, study.field.parameters
    field = _field(study.field)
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


def _field(section: FieldSection) -> crop_model.Field:
    varieties = tuple(
        described(variety, crop_model.VARIETIES, "field.varieties") for variety in section.varieties
    )
    if len({fold(variety.name) for variety in varieties}) < len(varieties):
        raise InputError("field.varieties names a variety twice: give each its own name")
    return crop_model.Field(
        described(section.soil, crop_model.SOILS, "field.soil"),
        described(section.previous_crop, crop_model.PREVIOUS_CROPS, "field.previous_crop"),
        varieties,
        section.disease_control,
        section.weed_pressure,
    )


def described(description: Described, built_in: Mapping[str, Thing], key: str) -> Thing:
    """A built-in soil, crop or variety by name, or the user's own from a table of figures."""
    if isinstance(description, str):
        for name, thing in built_in.items():
            if fold(name) == fold(description):
                return thing
        raise InputError(f"{key}: {description} is unknown{nearest(description, built_in)}")
    kind = type(next(iter(built_in.values())))
    figures = {name.lower(): value for name, value in description.items()}
    if "based_on" in figures:
        base = dataclasses.asdict(described(str(figures.pop("based_on")), built_in, key))
        figures = {**base, "name": f"{base['name']} modified", **figures}
    known = [field.name for field in dataclasses.fields(kind)]
    for name in figures.keys() - set(known):
        raise InputError(f"unknown key {key}.{name}{nearest(name, known)}")
    try:
        return TypeAdapter(kind).validate_python(figures)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join([key, *map(str, first["loc"])])
        mend = ": give it, or start from based_on" if first["type"] == "missing" else ""
        raise InputError(f"{place}: {first['msg'].removeprefix('Value error, ')}{mend}") from None
