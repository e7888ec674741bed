"""Seasons that the wheat model simulates in a CPU second, from sowing to harvest.

Run: python benchmarks/kernel.py

A season is run unbroken, as a fixed plan is, and stopped at each decision, as a strategy is.
"""

import statistics
import time
from collections.abc import Callable

import numpy as np

import crop_model
import weather
from crop_model import Crop, Event, Input

BATCH = 1024
SOWING_DAY = 44  # 15 October
END = weather.SEASON_DAYS
DOSES_KG_HA = {172: 40, 205: 100, 245: 40}
DOSES_AT_STAGES_KG_HA = {Event.EAR_1CM: 100, Event.FLAG_LEAF: 40}
FIVE_STOPS = (Event.EAR_1CM, Event.FLAG_LEAF, Event.MATURITY)  # with sowing and late winter
EIGHT_STOPS = tuple(event for event in Event if event is not Event.HARVEST)


def unbroken(crop: Crop) -> Crop:
    for day, dose_kg_ha in DOSES_KG_HA.items():
        crop = crop.plan(Input.NITROGEN, day, dose_kg_ha)
    return crop.advance(END)


def stopped_at(events: tuple[Event, ...]) -> Callable[[Crop], Crop]:
    def run(crop: Crop) -> Crop:
        crop = crop.advance(172).plan(Input.NITROGEN, 0, 40)
        for event in events:
            crop = crop.advance(END, event)
            if event in DOSES_AT_STAGES_KG_HA:
                crop = crop.plan(Input.NITROGEN, 0, DOSES_AT_STAGES_KG_HA[event])
        return crop.advance(END)

    return run


def seasons_per_cpu_second(
    *runs: Callable[[Crop], Crop], batches: int = 8, repeats: int = 15
) -> list[float]:
    """Each run's median rate over `repeats` passes, planning and reading the yield included.

    Weather is prepared beforehand, as it is for the peers. Each batch has its own.
    """
    unsown = [_unsown(index) for index in range(batches)]
    rates: list[list[float]] = [[] for _ in runs]
    for _ in range(repeats):
        for run, own in zip(runs, rates, strict=True):
            started = time.process_time()
            for crop in unsown:
                run(crop.plan_sowing(SOWING_DAY, 0, 250).plan_harvest(0, 15)).yield_q_ha.mean()
            own.append(batches * BATCH / (time.process_time() - started))
    return [statistics.median(own) for own in rates]


def _unsown(index: int) -> Crop:
    days = weather.generate_seasons(weather.load_climate("chartres"), 1, 0, index * BATCH, BATCH)
    forcing = crop_model.prepare_forcing(
        days.tmin_c,
        days.tmax_c,
        days.rain_mm,
        days.radiation_mj_m2,
        weather.DAY_OF_YEAR,
        days.latitude_deg,
        days.co2_ppm,
    )
    field = crop_model.Field(
        crop_model.SOILS["limon-profond"],
        crop_model.PREVIOUS_CROPS["colza"],
        (crop_model.VARIETIES["Rubisko"],),
        disease_control=0.8,
    )
    rng = np.random.default_rng(index)
    draws = {name: rng.normal(size=BATCH) for name in crop_model.DRAWS}
    return crop_model.start(forcing, field, crop_model.load_parameters(), draws).advance(SOWING_DAY)


if __name__ == "__main__":
    whole, five, eight = seasons_per_cpu_second(
        unbroken, stopped_at(FIVE_STOPS), stopped_at(EIGHT_STOPS)
    )
    print(f"{whole:,.0f} seasons a CPU second, sowing to harvest")
    print(f"{five:,.0f} with five decisions, which cost {whole / five:.2f} times as much")
    print(f"{eight:,.0f} with eight decisions, which cost {whole / eight:.2f} times as much")
