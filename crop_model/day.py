"""One day in the field: the processes, in their order."""

from typing import NamedTuple

from crop_model.atmosphere import Atmosphere, feel_weather
from crop_model.canopy import Canopy, Growth, grow, spread_leaves
from crop_model.crop_nitrogen import CropNitrogen, take_up_nitrogen
from crop_model.field_work import FieldWork, do_field_work
from crop_model.grain import GrainFilling, GrainSet, fill_grains, set_grains
from crop_model.harvest import Ripening, ripen_and_harvest
from crop_model.hazards import (
    Accidents,
    Disease,
    Pests,
    suffer_accidents,
    suffer_disease,
    suffer_pests,
)
from crop_model.lanes import Block, equation
from crop_model.phenology import Phenology, develop
from crop_model.soil_nitrogen import (
    Fertiliser,
    SoilNitrogen,
    dissolve_fertiliser,
    turn_over_nitrogen,
)
from crop_model.stand import Stand, establish
from crop_model.water import Water, infiltrate, transpire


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


@equation
def simulate_day(block: Block, parameters: Processes) -> None:
    feel_weather(block, parameters.atmosphere)
    do_field_work(block, parameters.field_work)
    develop(block, parameters.phenology)
    establish(block, parameters.stand)
    spread_leaves(block, parameters.canopy)
    infiltrate(block, parameters.water)
    transpire(block, parameters.water)
    dissolve_fertiliser(block, parameters.fertiliser)
    turn_over_nitrogen(block, parameters.soil_nitrogen)
    suffer_pests(block, parameters.pests)
    suffer_disease(block, parameters.disease)
    suffer_accidents(block, parameters.accidents)
    grow(block, parameters.growth)
    take_up_nitrogen(block, parameters.crop_nitrogen)
    set_grains(block, parameters.grain_set)
    fill_grains(block, parameters.grain_filling)
    ripen_and_harvest(block, parameters.ripening)
