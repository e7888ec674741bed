"""Set a climate's generated years beside real ones: the weather, and the wheat that it grows."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

import crop_model
import weather
from weather import comparison
from weather.year import Floats
from xitek.api.weather import DEFAULT_SEED, Files, as_climate
from xitek.language import Language, Note
from xitek.wheat.sources import forcing_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

YIELD = "wheat yield (q/ha)"
GENERATED_SEASONS = 6144
# One ordinary plan, in days since 1 September: sown on 15/10, fed on 20/02, 25/03 and 01/05.
SOWING_DAY, SEEDS_M2, HARVEST_MOISTURE_PCT = 44, 250, 15
NITROGEN_KG_HA = {172: 40, 205: 90, 242: 50}


@dataclass(frozen=True, eq=False)
class ClimateCheck:
    """`table` has a row per statistic; `real` and `generated` have each quantity's years."""

    climate: weather.Climate
    source: str
    table: pd.DataFrame
    real: dict[str, Floats]
    generated: dict[str, Floats]
    years: comparison.ClimateComparison
    notes: tuple[weather.Note, ...]

    def plot(self, lang: str = "en") -> "Figure":
        from xitek.api.weather.plot import plot_check

        return plot_check(self._heading, self.years, self.real, self.generated, Language(lang))

    @property
    def _heading(self) -> Note:
        first, last = self.years.years
        heading = Note("Climate {name} against {source}, {first}–{last}")
        return heading.format(name=self.climate.name, source=self.source, first=first, last=last)

    def __str__(self) -> str:
        return self.text()

    def text(self, lang: str = "en") -> str:
        """The table, for a reader."""
        say = Language(lang)
        titles = f"{say('real'):>8}{say('generated'):>11}{say('ratio'):>8}   {say('by chance')}"
        lines = [say(self._heading), f"{'':66}{titles}"]
        for row in self.table.to_dict("records"):
            statistic, quantity = (say(row[n], context="table") for n in ("statistic", "quantity"))
            label = say("{statistic} of {quantity}", statistic=statistic, quantity=quantity)
            figures = f"{row['observed']:8.2f}{row['generated']:11.2f}{row['ratio']:8.2f}   "
            lines.append(
                f"{label + ' *' * row['fitted']:66}{say.digits(figures)}"
                + say("{low:.2f} to {high:.2f}", low=row["low"], high=row["high"])
                + ("" if row["within_sampling_error"] else say("  OUTSIDE"))
            )
        lines.append(say("By chance: where 19 in 20 generated records of the same length fall."))
        lines.append(say("* Matched by design if the climate was fitted on these very years."))
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return self.table.round(2).to_html(index=False)


def _yields_q_ha(seasons: weather.Seasons, soil: crop_model.Soil) -> Floats:
    """Only the weather differs between seasons: soil, pests and plan are the typical ones."""
    varieties = (crop_model.VARIETIES["Rubisko"],)
    field = crop_model.Field(soil, crop_model.PREVIOUS_CROPS["colza"], varieties, 0.8)
    crop = crop_model.start(forcing_of(seasons), field, crop_model.load_parameters(), {})
    crop = crop.plan_sowing(SOWING_DAY, 0, SEEDS_M2).plan_harvest(0, HARVEST_MOISTURE_PCT)
    for day, dose_kg_ha in NITROGEN_KG_HA.items():
        crop = crop.plan(crop_model.Input.NITROGEN, day, dose_kg_ha)
    return crop.advance(weather.SEASON_DAYS).yield_q_ha


def check_climate(
    climate: weather.Climate | str | Path,
    files: Files | weather.Record,
    *,
    station: str | None = None,
    latitude_deg: float | None = None,
    columns: Sequence[str] | str | None = None,
    years: tuple[int, int] | None = None,
    soil: str = "limon-profond",
    seed: int = DEFAULT_SEED,
) -> ClimateCheck:
    """Compare over `years`, by default those that the climate and the files share."""
    climate = as_climate(climate)
    if soil not in crop_model.SOILS:
        raise weather.WeatherError(
            "No soil is named '{soil}': use {soils}.", soil=soil, soils=crop_model.SOILS
        )
    record = files
    if not isinstance(record, weather.Record):
        record = weather.read_weather(record, station, latitude_deg, columns)
    compared = comparison.compare(climate, record, seed, years)
    real = comparison.yearly_quantities(compared.real)
    generated = comparison.yearly_quantities(compared.generated)

    replay = weather.replay_seasons(record, climate, harvest_years=compared.years)
    drawn = weather.generate_seasons(climate, seed, 0, 0, GENERATED_SEASONS)
    real[YIELD] = _yields_q_ha(replay.seasons, crop_model.SOILS[soil])
    generated[YIELD] = _yields_q_ha(drawn, crop_model.SOILS[soil])
    statistics = (*comparison.STATISTICS, (YIELD, "mean", False), (YIELD, "SD", False))
    table = pd.DataFrame(
        comparison.compare_quantity(real[quantity], generated[quantity], quantity, how, fitted)
        for quantity, how, fitted in statistics
    )
    notes = tuple(dict.fromkeys(record.notes + replay.notes))
    return ClimateCheck(climate, record.source, table, real, generated, compared, notes)
