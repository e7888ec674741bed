"""Print torchcrop's LINTUL-5 wheat seasons per CPU second, with water and nitrogen."""

import time

import torch
from torchcrop import CropParameters, Lintul5Model

SEASONS, DAYS, SOWING_DAY_OF_YEAR = 4096, 290, 288

torch.set_num_threads(1)
day_of_year = (SOWING_DAY_OF_YEAR - 1 + torch.arange(DAYS)) % 365 + 1.0
summer = -torch.cos(2 * torch.pi * (day_of_year - 10) / 365)
mean_c, ones = 11 + 8 * summer, torch.ones(DAYS)
# Day of year; mean, lowest and highest °C; MJ/m²; mm; kPa; m/s.
columns = [day_of_year, mean_c, mean_c - 4, mean_c + 4, 12 + 9 * summer, 1.8 * ones, ones, 3 * ones]
weather = torch.stack(columns, dim=1).repeat(SEASONS, 1, 1)
fertiliser_g_m2 = torch.zeros(SEASONS, DAYS, 3)
fertiliser_g_m2[:, [130, 165, 205], 0] = 6.0
model = Lintul5Model(crop_params=CropParameters(crop_name="wheat"))


def batch() -> float:
    started = time.process_time()
    with torch.inference_mode():
        output = model(weather, start_doy=SOWING_DAY_OF_YEAR, fertilizer=fertiliser_g_m2)
    assert output.biomass.max() > 0
    return SEASONS / (time.process_time() - started)


print(max(batch() for _ in range(2)))
