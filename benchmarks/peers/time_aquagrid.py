"""Print aquagrid's wheat seasons per CPU second, on the Tunis weather of aquacrop."""

import time

import numpy as np
from aquacrop import Crop, Soil
from aquacrop.utils import get_filepath, prepare_weather
from aquagrid.engine.run import run_grid_arrays
from aquagrid.kernels.constants import OF_DRY_YIELD
from aquagrid.params import crop_params_array, initial_water_content, soil_params

SEASONS, DAYS = 2000, 300

days = prepare_weather(get_filepath("tunis_climate.txt")).query("Date >= '1980-10-15'")[:DAYS]
columns = {"tmin": "MinTemp", "tmax": "MaxTemp", "prcp": "Precipitation", "et0": "ReferenceET"}
forcing = {name: np.tile(days[[column]].to_numpy(), SEASONS) for name, column in columns.items()}
wheat, loam = Crop("Wheat", planting_date="10/15"), Soil("Loam")
crop_figures = crop_params_array(wheat, co2_conc=400)
soil_figures, profile = soil_params(loam, zmax=wheat.Zmax)
water = initial_water_content(loam)


def batch() -> float:
    started = time.process_time()
    final, _ = run_grid_arrays(
        **forcing,
        plant_idx=np.zeros(SEASONS, dtype=np.int64),
        cp=crop_figures,
        sp=soil_figures,
        profile=profile,
        th_init=water,
        parallel=False,
    )
    assert final[:, OF_DRY_YIELD].min() > 0
    return SEASONS / (time.process_time() - started)


print(max(batch() for _ in range(4)))  # the first call compiles
