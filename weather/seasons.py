"""A batch of wheat seasons: 1 September to 15 September of the next year, without 29 February."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from weather.year import MONTH_STARTS, YEAR_DAYS

SEASON_DAYS = 380
FIRST_MONTH = 9
DAY_INDEX = (MONTH_STARTS[FIRST_MONTH - 1] + np.arange(SEASON_DAYS)) % YEAR_DAYS
DAY_OF_YEAR = DAY_INDEX + 1


@dataclass(frozen=True, eq=False)
class Seasons:
    """Daily weather as arrays of [SEASON_DAYS, seasons]."""

    tmin_c: NDArray[np.float32]
    tmax_c: NDArray[np.float32]
    rain_mm: NDArray[np.float32]
    radiation_mj_m2: NDArray[np.float32]
    latitude_deg: float
    co2_ppm: float | NDArray[np.float64]  # or that of each season
    warming_c: float = 0.0  # what a scenario added, on average over the year
