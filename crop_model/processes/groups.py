"""The groups of parameters that the kernel takes."""

from typing import NamedTuple

from crop_model.processes.atmosphere import Atmosphere
from crop_model.processes.canopy import Canopy, Growth
from crop_model.processes.crop_nitrogen import CropNitrogen
from crop_model.processes.field_work import FieldWork
from crop_model.processes.grain import GrainFilling, GrainSet
from crop_model.processes.harvest import Ripening
from crop_model.processes.hazards import Accidents, Disease, Pests
from crop_model.processes.phenology import Phenology
from crop_model.processes.soil_nitrogen import Fertiliser, SoilNitrogen
from crop_model.processes.stand import Stand
from crop_model.processes.water import Water


class Processes(NamedTuple):
    """The parameters of each process. Each group is the table of that name in parameters.toml."""

    atmosphere: Atmosphere
    field_work: FieldWork
    phenology: Phenology
    stand: Stand
    canopy: Canopy
    water: Water
    fertiliser: Fertiliser
    soil_nitrogen: SoilNitrogen
    pests: Pests
    disease: Disease
    accidents: Accidents
    growth: Growth
    crop_nitrogen: CropNitrogen
    grain_set: GrainSet
    grain_filling: GrainFilling
    ripening: Ripening
