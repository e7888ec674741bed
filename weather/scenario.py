"""Climate scenarios: monthly changes applied to generated and real weather alike."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from weather import stored
from weather.basins import BASINS, FRANCE, Basin
from weather.climate import Climate
from weather.errors import WeatherError
from weather.notes import Note
from weather.quarters import ratios_through_quarters, through_quarters
from weather.warming import CO2_PPM, WARMING_C, Period, at_middle_of, warming_level_of
from weather.year import Floats

# France at +4 °C against 1976–2005, quoted second-hand from summaries of Météo-France's work.
# Scaling it to other levels, and a cosine between winter and summer, are assumed. Stored scenarios
# rest on this pattern, so it must not change.
PATTERN_WARMING_C = WARMING_C[2100] - WARMING_C[1990.5]
SUMMER_EXTRA_WARMING_C = 1.0
WINTER_RAIN_PCT, SUMMER_RAIN_PCT = 15.0, -20.0
# Spring and autumn at the same level: medians of ten DRIAS models at one cell of the Médoc.
SPRING_RAIN_PCT, AUTUMN_RAIN_PCT = 11.0, -8.0
AUTUMN_EXTRA_WARMING_C = 1.2  # over spring's
MOST_LIKELY_CHANGE_C = 7
MOST_LIKELY_INTENSITY_RATIO = 3
SAME_PERIOD_C = 0.3
CURRENT = "current"  # the climate as it is
RAINY_DAY_MM = 1.0  # from which a day counts in `wet_days_change_pct`
BUILT_IN_ENSEMBLES = {"tracc-2050-models": 2050, "tracc-2100-models": 2100}  # and their horizons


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

    migrations = (dict,)  # format 2 only adds keys

    name: Annotated[str, Field(min_length=1)]
    ensemble: Annotated[str, Field(min_length=1)] | None = None  # of which it is a member
    basin: Basin | None = None  # for which it was made
    reference_years: tuple[int, int] | None = None  # from which its changes were measured
    warming_level_c: Annotated[float, Field(ge=0, le=8)] | None = None
    temperature_change_c: Degrees = _UNCHANGED
    tmin_change_c: Degrees | None = None
    tmax_change_c: Degrees | None = None
    temperature_sd_change_pct: Percent | None = None
    rain_change_pct: Percent = _UNCHANGED
    wet_days_change_pct: Percent | None = None  # without it, the same days get more or less rain
    radiation_change_pct: Percent = _UNCHANGED
    co2_ppm: Annotated[float, Field(ge=200, le=2000)] | None = None
    notes: tuple[stored.Text, ...] | None = None  # on how it was made

    @model_validator(mode="after")
    def _has_its_own_name(self) -> Self:
        if self.name in (CURRENT, "real-years"):
            raise WeatherError(
                "results already use the name '{name}'; set another `name`", name=self.name
            )
        return self

    @property
    def member(self) -> str:
        """Its name within its ensemble."""
        return self.name.removeprefix(f"{self.ensemble}/")

    @property
    def range_change_c(self) -> Floats:
        """How much more the days warm than the nights, by month."""
        tmin_c, tmax_c = self.tmin_change_c or _UNCHANGED, self.tmax_change_c or _UNCHANGED
        return np.asarray(np.subtract(tmax_c, tmin_c))

    @property
    def _mean_change_c(self) -> Floats:
        apart_c = np.add(self.tmin_change_c or _UNCHANGED, self.tmax_change_c or _UNCHANGED)
        return np.asarray(self.temperature_change_c + apart_c / 2)

    def ratios(self, key: str) -> Floats:
        """The twelve changes of a key in per cent, as ratios."""
        return np.asarray(1 + np.array(getattr(self, key) or _UNCHANGED) / 100)

    @property
    def warnings(self) -> tuple[Note, ...]:
        """Questions about values that are allowed, but are more likely slips."""
        asked = {}
        for key in (key for key in Scenario.model_fields if key.endswith("_pct")):
            changes = np.array(getattr(self, key) or _UNCHANGED)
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
        rain, wet_days = self.ratios("rain_change_pct"), self.ratios("wet_days_change_pct")
        if self.wet_days_change_pct and (rain > MOST_LIKELY_INTENSITY_RATIO * wet_days).any():
            asked["wet_days_change_pct"] = Note(
                "leaves the month's rain to few days, which become storms. Should rain_change_pct "
                "fall too?"
            )
        if abs(np.mean(self._mean_change_c)) > MOST_LIKELY_CHANGE_C:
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

    def warnings_for(self, climate: Climate) -> tuple[Note, ...]:
        """Its warnings, and those on using it with this climate."""
        notes = [*self.warnings]
        if self.basin == FRANCE and self.ensemble in BUILT_IN_ENSEMBLES and climate.basin is None:
            notes.append(
                Note(
                    "The climate {climate} names no river basin, so {ensemble} takes the mean of "
                    "France. To name one, fit a climate with its basin, or add a line such as "
                    'basin = "seine" at the top of its file. The basins are {basins}.'
                ).format(climate=climate.name, ensemble=self.ensemble, basins=BASINS)
            )
        elif self.basin not in (None, FRANCE, climate.basin) and climate.basin:
            notes.append(
                Note(
                    "{name} was made for the basin {basin}, and the climate {climate} is in {own}."
                ).format(
                    name=self.ensemble or self.name,
                    basin=self.basin,
                    climate=climate.name,
                    own=climate.basin,
                )
            )
        if self.reference_years:
            gap_c = warming_level_of(climate) - at_middle_of(*self.reference_years, WARMING_C)
            if abs(gap_c) > SAME_PERIOD_C:
                notes.append(
                    Note(
                        "{name} counts from {start}–{end}, and the climate {climate} is of "
                        "{first}–{last}, so their temperatures together are off by about "
                        "{gap_c:+.1f} °C. For that climate, make the scenario against its years."
                    ).format(
                        name=self.ensemble or self.name,
                        start=self.reference_years[0],
                        end=self.reference_years[1],
                        climate=climate.name,
                        first=climate.first_year,
                        last=climate.last_year,
                        gap_c=gap_c,
                    )
                )
        return tuple(notes)

    def warming_c(self, climate: Period) -> float:
        """How much warmer than the climate's own period the year is, on average."""
        return float(self.monthly_changes(climate)[0].mean())

    def monthly_changes(self, climate: Period) -> tuple[Floats, Floats, Floats]:
        """Twelve temperature changes [°C], rain ratios and radiation ratios for this climate."""
        to_come_c = 0.0
        if self.warming_level_c is not None:
            to_come_c = self.warming_level_c - warming_level_of(climate)
        # -1 on average over December–February, +1 over June–August.
        summer = -np.cos(2 * np.pi * np.arange(12) / 12)
        summer /= summer[5:8].mean()
        share = to_come_c / PATTERN_WARMING_C
        warming_c = to_come_c + share * SUMMER_EXTRA_WARMING_C * summer / 2
        rain_pct = share * (WINTER_RAIN_PCT * (1 - summer) + SUMMER_RAIN_PCT * (1 + summer)) / 2
        return (
            warming_c + self._mean_change_c,
            (1 + rain_pct / 100) * self.ratios("rain_change_pct"),
            self.ratios("radiation_change_pct"),
        )


def _tracc(horizon: int) -> Scenario:
    """A level's pattern, with the models' spring and autumn in place of the cosine's."""
    share = (WARMING_C[horizon] - WARMING_C[2005.5]) / PATTERN_WARMING_C
    extra_c = share * AUTUMN_EXTRA_WARMING_C / 2
    cosine = 100 + share * (WINTER_RAIN_PCT + SUMMER_RAIN_PCT) / 2
    spring, autumn = ((100 + share * pct) / cosine for pct in (SPRING_RAIN_PCT, AUTUMN_RAIN_PCT))
    rain_pct = 100 * (ratios_through_quarters([1, spring, 1, autumn]) - 1)
    return Scenario(
        name=f"tracc-{horizon}",
        warming_level_c=WARMING_C[horizon],
        temperature_change_c=(through_quarters([0, -extra_c, 0, extra_c]).round(2) + 0.0).tolist(),
        rain_change_pct=rain_pct.round(1).tolist(),
        co2_ppm=CO2_PPM[horizon],
    )


BUILT_IN_SCENARIOS = {each.name: each for each in map(_tracc, (2030, 2050, 2100))}


def load_scenario(name_or_path: str | Path | Mapping[str, Any]) -> Scenario:
    """A built-in scenario, a TOML file of monthly changes, or the table of such a file."""
    if isinstance(name_or_path, Mapping):
        return stored.from_table(Scenario, name_or_path, "weather.scenarios")
    if built_in := BUILT_IN_SCENARIOS.get(str(name_or_path).lower()):
        return built_in
    if (
        str(name_or_path).lower().partition("/")[0] in BUILT_IN_ENSEMBLES
        and not Path(name_or_path).suffix
    ):
        raise WeatherError(
            "'{name}' depends on the climate's basin: use `load_scenarios`.", name=name_or_path
        )
    if not Path(name_or_path).is_file():
        raise WeatherError(
            "No scenario is named '{name}', and there is no such file. The built-in scenarios are "
            "{names}."
        ).format(name=name_or_path, names=[*BUILT_IN_SCENARIOS, *BUILT_IN_ENSEMBLES])
    return stored.load(Scenario, Path(name_or_path))


def scenario_toml(scenario: Scenario, in_french: Callable[[Note], str] | None = None) -> str:
    heading = "An XITEK scenario. Lists run from January to December."
    return stored.as_toml(scenario, heading, in_french)
