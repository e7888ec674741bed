"""Files written in place, until results are written through the atomic writer."""

from pathlib import Path

from weather.climate import Climate, climate_toml
from weather.record import Record, record_csv
from weather.scenario import Scenario, scenario_toml


def save_climate(climate: Climate, path: Path) -> None:
    path.write_bytes(climate_toml(climate).encode())


def save_scenario(scenario: Scenario, path: Path) -> None:
    path.write_bytes(scenario_toml(scenario).encode())


def write_weather(record: Record, path: Path) -> None:
    path.write_bytes(record_csv(record).encode())
