"""Seasons that the wheat model simulates in a CPU second, from sowing to harvest.

Run: python benchmarks/kernel.py
"""

import statistics
import time

import numpy as np

import crop_model
import weather

BATCH = 1024
SOWING_DAY = 44  # 15 October
DOSES_KG_HA = {172: 40, 205: 100, 245: 40}


def seasons_per_cpu_second(batches: int = 8, repeats: int = 15) -> float:
    """The median rate over `repeats` passes, planning and reading the yield included.

    Weather is prepared beforehand, as it is for the peers. Each batch has its own.
    """
    unsown = [_unsown(index) for index in range(batches)]
    rates = []
    for _ in range(repeats):
        started = time.process_time()
        for crop in unsown:
            _yield_q_ha(crop)
        rates.append(batches * BATCH / (time.process_time() - started))
    return statistics.median(rates)


def _unsown(index: int) -> crop_model.Crop:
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


def _yield_q_ha(crop: crop_model.Crop) -> float:
    crop = crop.plan_sowing(SOWING_DAY, 0, 250).plan_harvest(0, 15)
    for day, dose_kg_ha in DOSES_KG_HA.items():
        crop = crop.plan(crop_model.Input.NITROGEN, day, dose_kg_ha)
    return float(crop.advance(weather.SEASON_DAYS).yield_q_ha.mean())


if __name__ == "__main__":
    print(f"{seasons_per_cpu_second():,.0f} seasons a CPU second, sowing to harvest")
