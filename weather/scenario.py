"""Climate scenarios: monthly changes applied to generated and real weather alike."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field, model_validator

from weather import stored
from weather.errors import WeatherError
from weather.notes import Note
from weather.seasons import DAY_INDEX, Seasons
from weather.warming import CO2_PPM, WARMING_C, Period, at_middle_of
from weather.year import MONTH_OF_DAY, Floats, daily_curve

# France at +4 °C against 1976–2005, quoted second-hand from summaries of Météo-France's work.
# Scaling it to other levels, and a cosine between winter and summer, are assumed.
PATTERN_WARMING_C = WARMING_C[2100] - WARMING_C[1990.5]
SUMMER_EXTRA_WARMING_C = 1.0
WINTER_RAIN_PCT, SUMMER_RAIN_PCT = 15.0, -20.0
MOST_LIKELY_CHANGE_C = 7


def _by_month(value: object) -> object:
    if not isinstance(value, list | tuple):
        return [value] * 12
    if len(value) != 12:
        raise WeatherError(
            "give one number, or twelve from January to December, not {count}", count=len(value)
        )
    return value


Degrees = Annotated[tuple[Annotated[float, Field(ge=-20, le=20)], ...], BeforeValidator(_by_month)]
Percent = Annotated[
    tuple[Annotated[float, Field(ge=-100, le=300)], ...], BeforeValidator(_by_month)
]
_UNCHANGED = (0.0,) * 12


class Scenario(stored.StoredModel):
    """Changes from a climate's own period, by month. They add to those of a warming level."""

    name: Annotated[str, Field(min_length=1)]
    warming_level_c: Annotated[float, Field(ge=0, le=8)] | None = None
    temperature_change_c: Degrees = _UNCHANGED
    rain_change_pct: Percent = _UNCHANGED
    radiation_change_pct: Percent = _UNCHANGED
    co2_ppm: Annotated[float, Field(ge=200, le=2000)] | None = None

    @model_validator(mode="after")
    def _has_its_own_name(self) -> Self:
        if self.name in ("current", "real-years"):
            raise WeatherError(
                "results already use the name '{name}'; set another `name`", name=self.name
            )
        return self

    @property
    def warnings(self) -> tuple[Note, ...]:
        """Questions about values that are allowed, but are more likely slips."""
        asked = {}
        for key in ("rain_change_pct", "radiation_change_pct"):
            changes = np.array(getattr(self, key))
            if np.abs(changes).max() < 2 and (changes % 1).any():
                asked[key] = Note(
                    "is in per cent, and changes almost nothing. Is it a fraction or a ratio? A "
                    "fifth less is -20."
                )
            elif changes.min() >= 50:
                asked[key] = Note(
                    "adds half or more in every month. Is it a share of normal? 80 % of normal is "
                    "-20."
                )
        if abs(np.mean(self.temperature_change_c)) > MOST_LIKELY_CHANGE_C:
            asked["temperature_change_c"] = Note(
                "is over {most} °C. Is it a temperature rather than a change?"
            ).format(most=MOST_LIKELY_CHANGE_C)
        if self.warming_level_c is not None and self.warming_level_c < WARMING_C[2005.5]:
            asked["warming_level_c"] = Note(
                "counts from pre-industrial times, so it is cooler than 1991–2020. Did you mean "
                "temperature_change_c?"
            )
        return tuple(
            Note("Scenario {name}: {key} {warning}", name=self.name, key=key, warning=warning)
            for key, warning in asked.items()
        )

    def warming_c(self, climate: Period) -> float:
        """How much warmer than the climate's own period the year is, on average."""
        return float(self.monthly_changes(climate)[0].mean())

    def monthly_changes(self, climate: Period) -> tuple[Floats, Floats, Floats]:
        """Twelve temperature changes [°C], rain ratios and radiation ratios for this climate."""
        to_come_c = 0.0
        if self.warming_level_c is not None:
            so_far_c = at_middle_of(climate.first_year, climate.last_year, WARMING_C)
            to_come_c = self.warming_level_c - so_far_c
        # -1 on average over December–February, +1 over June–August.
        summer = -np.cos(2 * np.pi * np.arange(12) / 12)
        summer /= summer[5:8].mean()
        share = to_come_c / PATTERN_WARMING_C
        warming_c = to_come_c + share * SUMMER_EXTRA_WARMING_C * summer / 2
        rain_pct = share * (WINTER_RAIN_PCT * (1 - summer) + SUMMER_RAIN_PCT * (1 + summer)) / 2
        return (
            warming_c + self.temperature_change_c,
            (1 + rain_pct / 100) * (1 + np.array(self.rain_change_pct) / 100),
            1 + np.array(self.radiation_change_pct) / 100,
        )


BUILT_IN_SCENARIOS = {
    f"tracc-{year}": Scenario(
        name=f"tracc-{year}", warming_level_c=WARMING_C[year], co2_ppm=CO2_PPM[year]
    )
    for year in (2030, 2050, 2100)
}


def shift_weather(
    weather: NDArray[np.float32],
    day_index: NDArray[np.int64],
    climate: Period,
    scenario: Scenario | None,
) -> None:
    """Apply a scenario, in place, to [(tmin, tmax, rain, radiation), day, season]."""
    if scenario is None:
        return
    warming_c, rain_ratio, radiation_ratio = scenario.monthly_changes(climate)
    month = MONTH_OF_DAY[day_index]
    weather[:2] += daily_curve(warming_c)[day_index, None].astype(np.float32)
    weather[2] *= rain_ratio[month, None].astype(np.float32)
    weather[3] *= radiation_ratio[month, None].astype(np.float32)


def as_seasons(
    weather: NDArray[np.float32], latitude_deg: float, climate: Period, scenario: Scenario | None
) -> Seasons:
    """Seasons from [(tmin, tmax, rain, radiation), day, season], changed in place by a scenario."""
    shift_weather(weather, DAY_INDEX, climate, scenario)
    co2_ppm = (scenario and scenario.co2_ppm) or climate.co2_ppm
    warming_c = scenario.warming_c(climate) if scenario else 0.0
    tmin_c, tmax_c, rain_mm, radiation = weather
    return Seasons(tmin_c, tmax_c, rain_mm, radiation, latitude_deg, co2_ppm, warming_c)


def load_scenario(name_or_path: str | Path | Mapping[str, Any]) -> Scenario:
    """A built-in scenario, a TOML file of monthly changes, or the table of such a file."""
    if isinstance(name_or_path, Mapping):
        return stored.from_table(Scenario, name_or_path, "weather.scenarios")
    if built_in := BUILT_IN_SCENARIOS.get(str(name_or_path).lower()):
        return built_in
    if not Path(name_or_path).is_file():
        raise WeatherError(
            "No scenario is named '{name}', and there is no such file. The built-in scenarios are "
            "{names}."
        ).format(name=name_or_path, names=BUILT_IN_SCENARIOS)
    return stored.load(Scenario, Path(name_or_path))


def scenario_toml(scenario: Scenario) -> str:
    return stored.as_toml(scenario, "An XITEK scenario. Lists run from January to December.")
