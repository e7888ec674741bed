"""One day in the field: the processes, in their order.

Each `if` only saves time: a process changes nothing in a season that is outside its period.
"""

from crop_model.engine.lanes import Block, equation, highest, lowest
from crop_model.engine.maths import ZERO
from crop_model.processes import (
    atmosphere,
    canopy,
    crop_nitrogen,
    field_work,
    grain,
    harvest,
    hazards,
    phenology,
    soil_nitrogen,
    stand,
    water,
)
from crop_model.processes.groups import Processes
from crop_model.state import ROWS, Real

EMERGENCE = ROWS["emergence_day"]
EAR_1CM = ROWS["ear_1cm_day"]
HEADING = ROWS["heading_day"]
ANTHESIS = ROWS["anthesis_day"]
LAST_DAY = ROWS["last_day"]
NITROGEN_DUE = ROWS["nitrogen_due"]
FUNGICIDE_DUE = ROWS["fungicide_due"]
MANURE_DUE = ROWS["manure_due"]
SURFACE_FERTILISER = ROWS["surface_fertiliser_kg_ha"]


@equation
def simulate_day(block: Block, today: Real, parameters: Processes) -> None:
    atmosphere.feel_weather(block, parameters.atmosphere)
    _apply_inputs(block, parameters)
    _develop(block, today, parameters)
    canopy.spread_leaves(block, parameters.canopy)
    canopy.intercept_light(block, parameters.canopy)
    _move_water(block, today, parameters)
    _move_soil_nitrogen(block, parameters)
    canopy.grow(block, parameters.growth)
    crop_nitrogen.dilute_nitrogen(block, parameters.crop_nitrogen)
    crop_nitrogen.reach_nitrogen(block, parameters.crop_nitrogen)
    crop_nitrogen.take_up_nitrogen(block, parameters.crop_nitrogen)
    _build_yield(block, today, parameters)
    if today >= block[LAST_DAY, 0]:
        field_work.clear_field(block, parameters.field_work)


@equation
def _apply_inputs(block: Block, parameters: Processes) -> None:
    field_work.irrigate(block, parameters.field_work)
    if highest(block, NITROGEN_DUE) > ZERO:
        field_work.spread_fertiliser(block, parameters.field_work)
    if highest(block, FUNGICIDE_DUE) > ZERO:
        field_work.spray_fungicide(block, parameters.field_work)
    if highest(block, MANURE_DUE) > ZERO:
        field_work.spread_manure(block, parameters.field_work)


@equation
def _develop(block: Block, today: Real, parameters: Processes) -> None:
    seeds_waiting = today <= highest(block, EMERGENCE)
    if seeds_waiting:
        field_work.sow(block, parameters.field_work)
        stand.bury_seeds(block, parameters.stand)
        phenology.germinate(block, parameters.phenology)
    if today <= highest(block, HEADING):
        phenology.develop(block, parameters.phenology)
        phenology.elongate(block, parameters.phenology)
    if today >= lowest(block, HEADING):
        phenology.flower_and_mature(block, parameters.phenology)
    if today <= highest(block, EAR_1CM):
        phenology.start_tillering(block, parameters.phenology)
        stand.overwinter(block, parameters.stand)
        stand.tiller(block, parameters.stand)
    if seeds_waiting:
        stand.emerge(block, parameters.stand)


@equation
def _move_water(block: Block, today: Real, parameters: Processes) -> None:
    water.infiltrate(block, parameters.water)
    water.percolate(block, parameters.water)
    if today <= highest(block, ANTHESIS):
        water.deepen_roots(block, parameters.water)
    water.feel_drought(block, parameters.water)
    water.transpire(block, parameters.water)


@equation
def _move_soil_nitrogen(block: Block, parameters: Processes) -> None:
    if highest(block, SURFACE_FERTILISER) > ZERO:
        soil_nitrogen.dissolve_fertiliser(block, parameters.fertiliser)
    soil_nitrogen.warm_microbes(block, parameters.soil_nitrogen)
    soil_nitrogen.mineralise(block, parameters.soil_nitrogen)
    soil_nitrogen.leach(block, parameters.soil_nitrogen)


@equation
def _build_yield(block: Block, today: Real, parameters: Processes) -> None:
    if today < parameters.pests.autumn_end:
        hazards.catch_pests(block, parameters.pests)
    if today >= lowest(block, EAR_1CM):
        if today <= highest(block, EAR_1CM):
            stand.finish_tillering(block, parameters.stand)
            hazards.suffer_pests(block, parameters.pests)
            hazards.form_stem_bases(block, parameters.accidents)
        hazards.suffer_spring_frost(block, parameters.accidents)
        hazards.suffer_disease(block, parameters.disease)
        grain.set_grains(block, parameters.grain_set)
    if today >= lowest(block, HEADING):
        hazards.lodge(block, parameters.accidents)
        grain.fill_grains(block, parameters.grain_filling)
        harvest.ripen_and_harvest(block, parameters.ripening)


@equation
def assess_grain(block: Block, parameters: Processes) -> None:
    """These follow from the state and act on nothing, so they wait until a season stops."""
    grain.count_grains(block, parameters.grain_set)
    grain.weigh_grains(block, parameters.grain_filling)
    grain.move_nitrogen_to_grains(block, parameters.grain_filling)
