"""Run the model on the plots as they were managed, and read what was measured there."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import reduce

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import crop_model
from crop_model import Crop, Field, Parameters
from weather.seasons import DAY_INDEX
from weather.warming import CO2_PPM, at_middle_of
from weather.year import YEAR_DAYS
from xitek.errors import InputError
from xitek.language import Note
from xitek.trials import defaults
from xitek.trials.data import TRIAL_DAYS, Trials, days_after
from xitek.trials.treatments import treatments_of
from xitek.trials.variables import FERTILISERS, INPUTS, STAGES, VARIABLES, YIELD
from xitek.wheat.itinerary import Application, Combining, Itinerary, Seeding

Floats = NDArray[np.float64]
Luck = Mapping[str, float] | None

DAY_OF_YEAR = (DAY_INDEX[0] + np.arange(TRIAL_DAYS)) % YEAR_DAYS + 1
MATURITY_TO_HARVEST_DAYS = 30
AT_MATURITY = np.inf
ANY_MOISTURE_PCT = 100
MAX_SIMULATIONS = 30_000


class Replay:
    """Answers a fixed list of questions (plot, variable, day), for any parameters.

    Each plot is simulated once for each day on which it is read, all in one batch. A question
    without a day is about maturity, so the losses of a late harvest play no part.
    """

    def __init__(self, trials: Trials, questions: pd.DataFrame) -> None:
        self.trials = trials
        stops = questions[["plot", "day"]].fillna({"day": AT_MATURITY})
        lanes = stops.drop_duplicates()
        if len(lanes) > MAX_SIMULATIONS:
            raise InputError(
                "Over {most:,} pairs of plot and date: split the trials.", most=MAX_SIMULATIONS
            )
        self._lane_of_question = stops.groupby(["plot", "day"], sort=False).ngroup().to_numpy()
        self._stop_day = lanes["day"].to_numpy(dtype=float)
        self._asked = questions.reset_index().groupby("variable").indices
        positions = trials.plots.index.get_indexer(pd.Index(lanes["plot"]))
        self._plots = plots = trials.plots.iloc[positions]

        conditions = defaults.conditions_of(trials.plots)
        self.conditions = [conditions[position] for position in positions]
        self.sites = [self.conditions[lane].site for lane in self._lane_of_question]
        self.varieties = [self.conditions[lane].variety for lane in self._lane_of_question]
        tmin_c, tmax_c, rain_mm, radiation_mj_m2 = trials.weather[:, :, positions]
        co2_ppm = [at_middle_of(year, year, CO2_PPM) for year in plots["harvest_year"]]
        self._forcing = crop_model.prepare_forcing(
            tmin_c,
            tmax_c,
            rain_mm,
            radiation_mj_m2,
            DAY_OF_YEAR,
            plots["latitude"].to_numpy(),
            co2_ppm,
        )
        self._site_of_lane = pd.factorize(plots["site"].to_numpy())
        self._first_day = plots["first_day"].to_numpy()
        sowing_day = np.asarray(days_after(plots["sowing_date"], plots["day_zero"]), dtype=float)
        test_day = days_after(plots["start_date"], plots["day_zero"]).to_numpy()
        tested = plots["mineral_n_kg_ha"].notna().to_numpy() & (test_day <= self._stop_day)
        self._soil_test_day = np.where(tested, test_day, 0)
        self._soil_test_kg_ha = np.where(tested, plots["mineral_n_kg_ha"], np.nan)
        self._last_fields: tuple[Parameters, list[Field]] | None = None
        self._has_usual_fungicides = plots["has_usual_fungicides"].to_numpy()
        seeds_m2 = np.asarray(defaults.seeds_m2(plots), dtype=float)
        seeding = Seeding(sowing_day, np.arange(len(plots)), seeds_m2)
        combining = Combining(np.where(self._stop_day < AT_MATURITY, np.inf, 0), ANY_MOISTURE_PCT)
        self._itinerary = Itinerary((seeding, *self._applications(), combining))

    def answers(self, parameters: Parameters, whole_days: bool = True, luck: Luck = None) -> Floats:
        """The model's value for each question. A stage is its day, or infinity if never reached.

        A fit asks for stages in fractions of a day, so that its slopes do not depend on rounding.
        `luck` moves the hidden draws of every plot from their median.
        """
        crop = self._run(parameters, luck)
        values = np.empty(len(self._lane_of_question))
        for name, rows in self._asked.items():
            variable = VARIABLES[str(name)]
            reading = getattr(crop, variable.reading) * variable.scale
            if name in STAGES and not whole_days:
                reading = crop.stage_time(str(name))
            if name == YIELD:  # grain sampled while it fills is not yet a yield
                reading = np.where(
                    self._stop_day < AT_MATURITY, crop.read("grain_g_m2") / 100, reading
                )
            values[rows] = reading[self._lane_of_question[rows]]
        return values

    def simulated(
        self, parameters: Parameters, whole_days: bool = True, luck: Luck = None
    ) -> Floats:
        """The answers, where a stage never reached counts as the last day, a large error."""
        return np.nan_to_num(self.answers(parameters, whole_days, luck), posinf=TRIAL_DAYS)

    def check_season_is_covered(self, parameters: Parameters) -> None:
        """Refuse a plot whose weather ends too soon, or whose work falls outside its season."""
        crop = self._run(parameters)
        plots = self._plots.assign(needed=crop.day, maturity=crop.maturity_day)
        for _, plot in plots[plots["needed"] > plots["end_day"]].iterrows():
            missing = plot["day_zero"] + pd.Timedelta(days=plot["end_day"])
            raise InputError(
                "{place}: '{weather}' does not cover the season. It breaks off on "
                "{missing:%Y-%m-%d}, before this crop is mature or measured: add those days."
            ).format(place=plot["place"], weather=plot["weather"], missing=missing)
        bounds = plots.groupby(level=0).agg(first=("first_day", "min"), ripe=("maturity", "min"))
        work = self.trials.applications.join(bounds, on="plot")
        for faulty, cause in (
            (work["day"] < work["first"], Note("before the plot's weather starts")),
            (work["day"] > work["ripe"] + MATURITY_TO_HARVEST_DAYS, Note("after the harvest")),
        ):
            for _, row in work[faulty].iterrows():
                raise InputError("{place}: {date:%Y-%m-%d} is {cause}. Check it.").format(
                    place=row["place"], date=row["date"], cause=cause
                )

    def _run(self, parameters: Parameters, luck: Luck = None) -> Crop:
        lanes, sites = self._site_of_lane
        supply, growth = (
            parameters.at(None).terms("sites", sites.tolist(), name)[lanes]
            for name in ("nitrogen_supply", "growth")
        )
        crop = crop_model.start(
            self._forcing,
            self._fields(parameters),
            parameters,
            luck or {},
            first_day=self._first_day,
            exact_dates=True,
        ).without_usual_fungicides(~self._has_usual_fungicides)
        # The term on water is in the fields, since it spares those whose water was measured.
        return self._run_to_soil_test(crop.with_site_terms(supply, 0, growth)).advance(
            self._stop_day
        )

    def _run_to_soil_test(self, bare: Crop) -> Crop:
        """The crop on the day of its soil test, with the mineral nitrogen that was found.

        Scaling an earlier dose down with the rest would starve the soil beneath it. So the test
        sets the profile of an unfertilised twin, and the dose keeps what is not yet in the soil.
        A test with no date may have come first, so the dose then keeps all that is left of it.
        """
        crop = self._itinerary.planned(bare).advance(self._soil_test_day)
        is_fertilised = sum(crop.applied(each) for each in FERTILISERS) > 0
        if not np.any(is_fertilised):
            return crop.with_soil_mineral_n(self._soil_test_kg_ha)
        without = reduce(Itinerary.without, FERTILISERS, self._itinerary)
        twin = without.planned(bare).advance(self._soil_test_day)
        own, unfertilised, tested = (
            each.read_layers("mineral_n_kg_ha")
            for each in (crop, twin, twin.with_soil_mineral_n(self._soil_test_kg_ha))
        )
        is_dated = self._plots["is_test_dated"].to_numpy()
        layers = tested + np.where(is_dated, 0, np.maximum(own - unfertilised, 0))
        return crop.with_mineral_n_layers(np.where(np.isnan(self._soil_test_kg_ha), own, layers))

    def _fields(self, parameters: Parameters) -> list[Field]:
        """Each lane's field. Making them takes longer than the seasons, so the last are kept."""
        values = {name: parameters[name] for name in defaults.PARAMETER_NAMES}
        bearing = replace(parameters, values=values, varieties={})
        if self._last_fields is None or self._last_fields[0] != bearing:
            fields = {each: each.field(bearing) for each in set(self.conditions)}
            self._last_fields = bearing, [fields[each] for each in self.conditions]
        return self._last_fields[1]

    def _applications(self) -> Iterator[Application]:
        """Each plot's first application of an input, then its second…, in every lane."""
        rows = self.trials.applications.sort_values(["day", "amount"]).set_index("plot")
        rows = rows.assign(rank=rows.groupby(["plot", "input"]).cumcount())
        for (name, _), nth in rows.groupby(["input", "rank"]):
            lanes = nth[["day", "amount"]].reindex(self._plots.index, fill_value=0.0)
            yield Application(
                INPUTS[str(name)][0], lanes["day"].to_numpy(), lanes["amount"].to_numpy()
            )


def replay_observations(trials: Trials, kind: type[Replay] = Replay) -> tuple[Replay, pd.DataFrame]:
    """The replay of every observation, and a table of them whose `observed` it predicts."""
    rows = trials.observations.reset_index(drop=True)
    if rows.empty:
        raise InputError("These trials have no observations to compare with: add observations.csv.")
    is_stage = rows["variable"].isin(STAGES)
    questions = rows.assign(day=rows["day"].mask(is_stage | rows["at_harvest"]))
    table = rows[["plot", "date", "variable"]].join(treatments_of(trials), on="plot")
    table["at_harvest"] = rows["at_harvest"]
    table["observed"] = rows["value"].mask(is_stage, rows["day"])
    return kind(trials, questions), table
