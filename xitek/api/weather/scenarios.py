"""Make a scenario from a climate model's files, and open ensembles."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

import weather
from weather import Climate, Record, Scenario
from weather.change_factors import REFERENCE_YEARS
from weather.quarters import QUARTERS, quarterly_mean
from xitek.api.weather import Files, as_climate
from xitek.language import Language
from xitek.storage.files import write_file


def fit_scenario(
    past: Files | Record,
    future: Files | Record | None = None,
    *,
    years: tuple[int, int] | None = None,
    level_c: float | None = None,
    against: tuple[int, int] | None = None,
    name: str = "member",
    co2_ppm: float | None = None,
    station: str | None = None,
    latitude_deg: float | None = None,
    columns: Sequence[str] | str | None = None,
) -> Scenario:
    """A scenario of the changes between a climate model's own past and future daily weather.

    Parameters
    ----------
    future
        Not needed if `past` holds both periods.
    years, level_c
        The future's first and last year; or France's warming above pre-industrial times, for
        the 20 years in which one of the 17 models of the TRACC reaches it.
    against
        The years from which the changes count; by default 1976–2005. Those of the climate that
        will be used are best.
    co2_ppm
        By default, that which goes with the warming.
    """
    records = [
        files
        if isinstance(files, Record)
        else weather.read_weather(files, station, latitude_deg, columns)
        for files in (past, future)
        if files is not None
    ]
    against = against or REFERENCE_YEARS
    return weather.fit_scenario(records[0], records[-1], name, years, level_c, against, co2_ppm)


def save_scenario(scenario: Scenario, path: str | Path, *, force: bool = False) -> None:
    """Write a scenario as TOML. An existing file is replaced only with `force`."""
    write_file(path, weather.scenario_toml(scenario, Language("fr")), force)


def load_scenarios(
    name_or_path: str | Path, climate: Climate | str | Path = weather.DEFAULT_CLIMATE
) -> tuple[Scenario, ...]:
    """The members of a built-in ensemble or of a folder, for this climate; or else one scenario."""
    return weather.load_scenarios(name_or_path, as_climate(climate))


def scenario_changes(
    scenario: Scenario | str | Path, climate: Climate | str | Path = weather.DEFAULT_CLIMATE
) -> pd.DataFrame:
    """What a scenario, or each member of an ensemble, changes in each quarter of the year."""
    climate = as_climate(climate)
    members = [scenario] if isinstance(scenario, Scenario) else load_scenarios(scenario, climate)
    tables = []
    for member in members:
        warming_c, rain_ratio, radiation_ratio = member.monthly_changes(climate)
        monthly = {
            "tmin_c": warming_c - member.range_change_c / 2,
            "tmax_c": warming_c + member.range_change_c / 2,
            "temperature_sd_pct": 100 * (member.ratios("temperature_sd_change_pct") - 1),
            "rain_pct": 100 * (rain_ratio - 1),
            "wet_days_pct": 100 * (member.ratios("wet_days_change_pct") - 1),
            "radiation_pct": 100 * (radiation_ratio - 1),
        }
        quarterly = {key: quarterly_mean(values).round(1) + 0.0 for key, values in monthly.items()}
        tables.append(pd.DataFrame({"scenario": member.name, "quarter": QUARTERS, **quarterly}))
    return pd.concat(tables, ignore_index=True)
