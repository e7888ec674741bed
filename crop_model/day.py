"""One day in the field: the processes, in their order."""

from typing import NamedTuple

from crop_model.atmosphere import Atmosphere, feel_weather
from crop_model.canopy import Canopy, Growth, grow, spread_leaves
from crop_model.crop_nitrogen import CropNitrogen, dilute_nitrogen, take_up_nitrogen
from crop_model.field_work import FieldWork, do_field_work
from crop_model.grain import (
    GrainFilling,
    GrainSet,
    fill_grains,
    move_nitrogen_to_grains,
    set_grains,
)
from crop_model.harvest import Ripening, ripen_and_harvest
from crop_model.hazards import (
    Accidents,
    Disease,
    Pests,
    catch_pests,
    form_stem_bases,
    lodge,
    suffer_disease,
    suffer_pests,
    suffer_spring_frost,
)
from crop_model.lanes import Block, any_lane_within, equation
from crop_model.maths import NOT_YET, ZERO
from crop_model.phenology import Phenology, develop
from crop_model.soil_nitrogen import (
    Fertiliser,
    SoilNitrogen,
    dissolve_fertiliser,
    leach,
    mineralise,
)
from crop_model.stand import Stand, establish, finish_tillering
from crop_model.state import ROWS, Real
from crop_model.water import Water, infiltrate, transpire

EAR_1CM = ROWS["ear_1cm_day"]
HEADING = ROWS["heading_day"]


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
def simulate_day(block: Block, today: Real, parameters: Processes) -> None:
    """Each `if` only saves time: a process does nothing to a season outside its own period."""
    feel_weather(block, parameters.atmosphere)
    do_field_work(block, parameters.field_work)
    develop(block, parameters.phenology)
    if any_lane_within(block, EAR_1CM, today, NOT_YET):
        establish(block, parameters.stand)
    spread_leaves(block, parameters.canopy)
    infiltrate(block, parameters.water)
    transpire(block, parameters.water)
    dissolve_fertiliser(block, parameters.fertiliser)
    mineralise(block, parameters.soil_nitrogen)
    leach(block, parameters.soil_nitrogen)
    grow(block, parameters.growth)
    dilute_nitrogen(block, parameters.crop_nitrogen)
    take_up_nitrogen(block, parameters.crop_nitrogen)
    if today < parameters.pests.autumn_end:
        catch_pests(block, parameters.pests)
    if any_lane_within(block, EAR_1CM, today, today):
        finish_tillering(block, parameters.stand)
        suffer_pests(block, parameters.pests)
        form_stem_bases(block, parameters.accidents)
    if any_lane_within(block, EAR_1CM, ZERO, today):
        suffer_spring_frost(block, parameters.accidents)
        suffer_disease(block, parameters.disease)
        set_grains(block, parameters.grain_set)
    if any_lane_within(block, HEADING, ZERO, today):
        lodge(block, parameters.accidents)
        fill_grains(block, parameters.grain_filling)
        move_nitrogen_to_grains(block, parameters.grain_filling)
        ripen_and_harvest(block, parameters.ripening)
