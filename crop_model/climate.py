"""What the model needs to know of a climate, beyond its daily weather."""

import numpy as np
from numpy.typing import NDArray

from crop_model.forcing import Forcing
from crop_model.parameters import Parameters
from crop_model.processes.atmosphere import MM_PER_MJ_M2

WINTER_DAYS = 212  # from 1 September to 31 March


def air_dryness(forcing: Forcing, parameters: Parameters) -> NDArray[np.float64]:
    """The factor by which the drier air of a warmer climate raises evapotranspiration (ours)."""
    return np.exp(parameters["field.drying_with_warming"] * forcing.warming_c)


def winter_surplus_mm(forcing: Forcing, parameters: Parameters) -> NDArray[np.float64]:
    """Each season's rain from September to March, less what a fallow field evaporates."""
    tmin_c, tmax_c, rain_mm, radiation_mj_m2 = np.moveaxis(forcing.blocks[:, :WINTER_DAYS], 2, 0)
    air = parameters.processes.atmosphere
    warmth = np.maximum((tmin_c + tmax_c) / 2 + air.hargreaves_offset, 0)
    grass_mm = air.hargreaves_coefficient * MM_PER_MJ_M2 * (warmth * radiation_mj_m2).sum(axis=1)
    share = parameters["losses.fallow_evaporation"] * air_dryness(forcing, parameters)
    rain, grass = map(forcing.lane_order.from_blocks, (rain_mm.sum(axis=1), grass_mm))
    return rain - share * grass
