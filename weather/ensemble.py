"""Ensembles: several scenarios for one future, each from its own climate model."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from weather import stored
from weather.basins import FRANCE
from weather.climate import Climate
from weather.errors import WeatherError
from weather.quarters import ratios_through_quarters, through_quarters
from weather.scenario import (
    BUILT_IN_ENSEMBLES,
    BUILT_IN_SCENARIOS,
    CURRENT,
    Scenario,
    load_scenario,
)
from weather.warming import CO2_PPM, WARMING_C, warming_level_of

BUILT_IN_FOLDER = Path(__file__).parent / "ensembles"
MAX_SCENARIOS = 200


def _built_in_members(ensemble: str, climate: Climate) -> tuple[Scenario, ...]:
    """The files hold changes by quarter, with temperatures above those of 1991–2020."""
    basin = climate.basin or FRANCE
    members = tomllib.loads((BUILT_IN_FOLDER / f"{basin}.toml").read_text("utf-8"))[ensemble]
    already_c = warming_level_of(climate) - WARMING_C[2005.5]

    def by_month(key: str, quarterly: list[float]) -> list[float]:
        if key.endswith("_c"):
            monthly = through_quarters(quarterly) - already_c
        else:
            monthly = 100 * (ratios_through_quarters(1 + np.array(quarterly) / 100) - 1)
        return [round(value, 2) for value in monthly.tolist()]

    return tuple(
        Scenario.model_validate(
            {
                "name": f"{ensemble}/{member}",
                "ensemble": ensemble,
                "basin": basin,
                "co2_ppm": CO2_PPM[BUILT_IN_ENSEMBLES[ensemble]],
                **{key: by_month(key, quarterly) for key, quarterly in changes.items()},
            }
        )
        for member, changes in members.items()
    )


def _members_in(folder: Path) -> tuple[Scenario, ...]:
    """The folder's scenarios, by file name. Hidden files are the system's, and are passed over."""
    ensemble = folder.resolve().name
    files = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~")))
    files = [file for file in files if file.suffix.lower() == ".toml"]
    if not 1 <= len(files) <= MAX_SCENARIOS:
        raise WeatherError(
            "An ensemble is a folder of 1 to {most} scenario files, named *.toml, and {folder} "
            "holds {count}."
        ).format(folder=folder, count=len(files), most=MAX_SCENARIOS)
    members: dict[str, tuple[Path, Scenario]] = {}
    for file in files:
        scenario = stored.load(Scenario, file)
        name = f"{ensemble}/{scenario.member}"
        if name in members:
            raise WeatherError(
                "{file} and {other} are both named '{name}'. Give each its own `name`."
            ).format(file=members[name][0], other=file, name=scenario.member)
        members[name] = file, scenario.model_copy(update={"name": name, "ensemble": ensemble})
    return tuple(scenario for _, scenario in members.values())


def is_built_in_scenario(name: str) -> bool:
    """Whether this names today's climate, or a built-in scenario, ensemble or member: no file."""
    name = name.lower()
    is_of_ensemble = name.partition("/")[0] in BUILT_IN_ENSEMBLES and not name.endswith(".toml")
    return name == CURRENT or name in BUILT_IN_SCENARIOS or is_of_ensemble


def load_scenarios(
    name_or_path: str | Path | Mapping[str, Any], climate: Climate
) -> tuple[Scenario, ...]:
    """The members of a built-in ensemble or of a folder, for this climate; or else one scenario.

    A built-in member is named as in "tracc-2050-models/CNRM-CM5_ALADIN63".
    """
    if isinstance(name_or_path, Mapping):
        return (load_scenario(name_or_path),)
    name = Path(name_or_path).as_posix() if isinstance(name_or_path, Path) else name_or_path
    ensemble, _, member = name.lower().partition("/")
    if is_built_in_scenario(name) and ensemble in BUILT_IN_ENSEMBLES:
        members = _built_in_members(ensemble, climate)
        if chosen := tuple(each for each in members if member in ("", each.member.lower())):
            return chosen
        raise WeatherError("No member is named '{name}'. Those of {ensemble} are {names}.").format(
            name=name_or_path, ensemble=ensemble, names=[each.member for each in members]
        )
    if name and not is_built_in_scenario(name) and Path(name).is_dir():
        return _members_in(Path(name))
    return (load_scenario(name_or_path),)
