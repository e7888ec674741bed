"""One day in the field: the processes, in their order.

Each `if` only saves time: a process changes nothing in a season that is outside its period.
"""

from typing import NamedTuple

from crop_model.engine.lanes import Block, equation, highest, lowest
from crop_model.engine.maths import ONE, ZERO, Condition, maximum
from crop_model.inputs import MINERAL_FERTILISERS, ORGANIC_FERTILISERS, Input
from crop_model.processes import (
    accidents,
    atmosphere,
    canopy,
    cover,
    crop_nitrogen,
    disease,
    fertiliser,
    field_work,
    grain,
    harvest,
    pests,
    phenology,
    residues,
    soil_nitrogen,
    stand,
    water,
)
from crop_model.processes.groups import ProcessParameters
from crop_model.state import ROWS, Real

EMERGENCE = ROWS["emergence_day"]
EAR_1CM = ROWS["ear_1cm_day"]
HEADING = ROWS["heading_day"]
ANTHESIS = ROWS["anthesis_day"]
MATURITY = ROWS["maturity_day"]
GRAIN_SET = ROWS["grain_set"]
UNROOTED = ROWS["unrooted_cm"]
LAST_DAY = ROWS["last_day"]
IS_INTERCROP = ROWS["is_intercrop"]
COVERED = ROWS["covered_share"]
RESIDUES = ROWS["residue_c_kg_ha"]
DUE = ROWS["due"]
SURFACE_FERTILISER = ROWS["surface_fertiliser_kg_ha"]
MINERAL = tuple(each.ledger for each in MINERAL_FERTILISERS)
ORGANIC = tuple(each.ledger for each in ORGANIC_FERTILISERS)
SPRAYS = (Input.FUNGICIDE.ledger, Input.REGULATOR.ledger)


class Today(NamedTuple):
    """The earliest and the latest of the days on which the seasons of a block stand."""

    first: Real
    last: Real


@equation
def _some_reached(block: Block, stage_row: int, today: Today) -> Condition:
    return today.last >= lowest(block, stage_row)


@equation
def _not_all_past(block: Block, stage_row: int, today: Today) -> Condition:
    """Whether some of today may come before the stage, in some season."""
    return today.first < highest(block, stage_row) + ONE


@equation
def simulate_day(
    block: Block, today: Today, parameters: ProcessParameters, may_be_due: bool
) -> bool:
    """Run a block through a day. Return whether an input was due: it may be tomorrow too."""
    atmosphere.derive_weather(block, parameters.atmosphere)
    field_work.irrigate(block, parameters.field_work)
    was_due = may_be_due and _apply_inputs(block, parameters)
    is_wheat = block[IS_INTERCROP, 0] == ZERO
    if is_wheat:
        _develop(block, today, parameters)
    elif highest(block, COVERED) > ZERO:
        field_work.sow(block, parameters.field_work)
        cover.establish(block, parameters.cover)
    green = _some_reached(block, EMERGENCE, today) and _not_all_past(block, MATURITY, today)
    _move_soil_water(block, today, parameters)
    if green:
        _transpire(block, is_wheat, parameters)
    _move_soil_nitrogen(block, parameters)
    if green:
        _grow(block, is_wheat, parameters)
        _build_yield(block, today, parameters)
    if _some_reached(block, HEADING, today):
        accidents.lodge(block, parameters.accidents)
        harvest.ripen_and_harvest(block, parameters.ripening)
    if today.last >= block[LAST_DAY, 0]:
        field_work.clear_field(block, parameters.field_work)
    return was_due


@equation
def _is_due(block: Block, inputs: tuple[int, ...]) -> Condition:
    most = ZERO
    for ledger in inputs:
        most = maximum(most, highest(block, DUE + ledger))
    return most > ZERO


@equation
def _apply_inputs(block: Block, parameters: ProcessParameters) -> bool:
    mineral, organic, sprays = (
        _is_due(block, MINERAL),
        _is_due(block, ORGANIC),
        _is_due(block, SPRAYS),
    )
    if mineral or organic or sprays:
        field_work.assess_trafficability(block, parameters.field_work)
    if mineral:
        fertiliser.spread_mineral(block, parameters.fertiliser)
    if organic:
        fertiliser.spread_organic(block, parameters.organic)
    if sprays:
        field_work.spray(block, parameters.field_work)
    return bool(mineral or organic or sprays)


@equation
def _develop(block: Block, today: Today, parameters: ProcessParameters) -> None:
    seeds_waiting = today.first < highest(block, EMERGENCE) + ONE + ONE
    if seeds_waiting:
        field_work.sow(block, parameters.field_work)
        stand.bury_seeds(block, parameters.stand)
        phenology.germinate(block, parameters.phenology)
    if _not_all_past(block, HEADING, today):
        phenology.develop(block, parameters.phenology)
        phenology.elongate(block, parameters.phenology)
    if _some_reached(block, HEADING, today):
        phenology.flower_and_mature(block, parameters.phenology)
    if _not_all_past(block, EAR_1CM, today):
        phenology.start_tillering(block, parameters.phenology)
        pests.accumulate_exposure(block, parameters.pests)
        stand.overwinter(block, parameters.stand)
        stand.tiller(block, parameters.stand)
    if seeds_waiting:
        stand.emerge(block, parameters.stand)
    if _some_reached(block, EAR_1CM, today) and _not_all_past(block, EAR_1CM, today):
        stand.finish_tillering(block, parameters.stand)
        pests.set_pest_loss(block, parameters.pests)
        accidents.form_stem_bases(block, parameters.accidents)


@equation
def _move_soil_water(block: Block, today: Today, parameters: ProcessParameters) -> None:
    water.infiltrate(block, parameters.water)
    water.percolate(block, parameters.water)
    if _not_all_past(block, ANTHESIS, today) and highest(block, UNROOTED) > ZERO:
        water.deepen_roots(block, parameters.water)


@equation
def _transpire(block: Block, is_wheat: bool, parameters: ProcessParameters) -> None:
    if is_wheat:
        canopy.spread_leaves(block, parameters.canopy)
        canopy.intercept_light(block, parameters.canopy)
        water.drown_roots(block, parameters.roots)
    else:
        cover.intercept_light(block, parameters.cover)
    water.transpire(block, parameters.water)


@equation
def _move_soil_nitrogen(block: Block, parameters: ProcessParameters) -> None:
    if highest(block, SURFACE_FERTILISER) > ZERO:
        fertiliser.dissolve(block, parameters.fertiliser)
    soil_nitrogen.assess_microbial_activity(block, parameters.soil_nitrogen)
    soil_nitrogen.mineralise(block, parameters.soil_nitrogen)
    if highest(block, RESIDUES) > ZERO:
        residues.decompose(block, parameters.residues)
    soil_nitrogen.leach(block, parameters.soil_nitrogen)


@equation
def _grow(block: Block, is_wheat: bool, parameters: ProcessParameters) -> None:
    if is_wheat:
        canopy.grow(block, parameters.growth)
    else:
        cover.grow(block, parameters.cover)
    crop_nitrogen.assess_critical_nitrogen(block, parameters.crop_nitrogen)
    crop_nitrogen.assess_nitrogen_supply(block, parameters.crop_nitrogen)
    crop_nitrogen.take_up_nitrogen(block, parameters.crop_nitrogen)


@equation
def _build_yield(block: Block, today: Today, parameters: ProcessParameters) -> None:
    if _some_reached(block, EAR_1CM, today):
        if _not_all_past(block, ANTHESIS, today):
            accidents.lengthen_stems(block, parameters.accidents)
            accidents.freeze_ears(block, parameters.accidents)
        disease.decay_fungicide(block, parameters.fungicide)
        disease.spread_septoria(block, parameters.disease)
        disease.spread_rust(block, parameters.rust)
        disease.renew_leaves(block, parameters.disease)
        if lowest(block, GRAIN_SET) < ONE:
            grain.set_grains(block, parameters.grain_set)
            grain.sterilise_florets(block, parameters.grain_set)
    if _some_reached(block, HEADING, today):
        disease.infect_ears(block, parameters.fusarium)
        grain.scorch_florets(block, parameters.grain_set)
        grain.fill_grains(block, parameters.grain_filling)


@equation
def assess_grain(block: Block, parameters: ProcessParameters) -> None:
    """Work out the grain's figures, which act on nothing and so wait until a season stops."""
    grain.count_grains(block, parameters.grain_set)
    grain.weigh_grains(block, parameters.grain_filling)
    grain.move_nitrogen_to_grains(block, parameters.grain_filling)
