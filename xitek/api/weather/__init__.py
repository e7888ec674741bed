"""What the `xitek weather` commands do: fit, generate, list and check climates."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

import weather
from weather import Climate as Climate
from weather import Record as Record
from weather import Scenario as Scenario
from weather import WeatherError
from weather import load_climate as load_climate
from weather import load_scenario as load_scenario
from weather import read_weather as read_weather
from weather.basins import basin_named
from xitek.language import Language, translated
from xitek.storage.files import write_file

DEFAULT_SEED = 1
Files = Sequence[str | Path] | str | Path


def as_climate(climate: Climate | str | Path) -> Climate:
    return climate if isinstance(climate, Climate) else load_climate(climate)


def one_scenario(name_or_path: str | Path, climate: Climate) -> Scenario:
    """A scenario, or a single member of an ensemble."""
    first, *others = members = weather.load_scenarios(name_or_path, climate)
    if others:
        raise WeatherError(
            "{name} is an ensemble, and one series needs one scenario. Name one file of a folder, "
            "or a member as in {example}. The members are {members}.",
            name=name_or_path,
            example="tracc-2050-models/CNRM-CM5_ALADIN63",
            members=[each.member for each in members],
        )
    return first


def fit_climate(
    files: Files | Record,
    *,
    name: str | None = None,
    latitude_deg: float | None = None,
    station: str | None = None,
    columns: Sequence[str] | str | None = None,
    years: tuple[int, int] | None = None,
    like: Climate | str | Path | None = None,
    basin: str | None = None,
) -> Climate:
    """Fit a climate on daily weather, or on one Météo-France sheet of normals.

    Parameters
    ----------
    columns
        What unknown columns hold, each as "strahl=radiation (J/cm2)".
    years
        The first and last year of daily weather to use; by default its last 30.
    like
        The climate that lends its daily structure to a sheet of normals; by default `paris`.
    basin
        The site's river basin, as "seine", which chooses the members of the built-in ensembles.
    """
    in_basin = {"basin": None if basin is None else basin_named(basin)}
    if isinstance(files, Record):
        record, name = files, name or "site"
    else:
        paths = [Path(files)] if isinstance(files, str | Path) else [Path(file) for file in files]
        if len(paths) == 1 and weather.is_normals_sheet(paths[0]):
            if (latitude_deg, station, years) != (None, None, None):
                raise WeatherError(
                    "{file} is a sheet of normals, which fixes the latitude, the station and the "
                    "years. Leave those options out."
                ).format(file=paths[0])
            donor = None if like is None else as_climate(like)
            climate = weather.fit_normals(paths[0], name or paths[0].stem, donor)
            return climate.model_copy(update=in_basin)
        record = read_weather(paths, station, latitude_deg, columns)
        name = name or paths[0].stem
    if like is not None:
        raise WeatherError(
            "like is for a sheet of normals. Leave it out for daily weather.", "like"
        )
    climate = weather.fit_climate(record, name, years)
    on_reading = (note for note in record.notes if note not in record.faults)
    return climate.model_copy(update={"notes": (*on_reading, *climate.notes), **in_basin})


def save_climate(climate: Climate, path: str | Path, *, force: bool = False) -> None:
    """Write a climate as TOML. An existing file is replaced only with `force`."""
    write_file(path, weather.climate_toml(climate, Language("fr")), force)


def generate_weather(
    climate: Climate | str | Path,
    years: int,
    *,
    seed: int = DEFAULT_SEED,
    scenario: Scenario | str | Path | None = None,
) -> pd.DataFrame:
    """An unbroken daily series by date: tmin and tmax [°C], rain [mm], radiation [MJ/m²]."""
    climate = as_climate(climate)
    if isinstance(scenario, str | Path):
        scenario = one_scenario(scenario, climate)
    return weather.generate_record(climate, years, seed, scenario).days


def list_climates(lang: str = "en") -> pd.DataFrame:
    """The built-in climates, with their yearly means and their origin."""
    climates = map(load_climate, weather.built_in_climates())
    return pd.DataFrame(
        {
            "name": climate.name,
            "years": f"{climate.first_year}–{climate.last_year}",
            "latitude_deg": round(climate.latitude_deg, 2),
            "basin": climate.basin,
            "temperature_c": round(sum(climate.monthly.tmin_c + climate.monthly.tmax_c) / 24, 1),
            "rain_mm": round(sum(climate.monthly.rain_mm)),
            "origin": translated(climate.origin, lang),
        }
        for climate in climates
    )
