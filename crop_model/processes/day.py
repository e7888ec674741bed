"""One day in the field: the processes, in their order.

Each `where` only saves time. A process changes nothing in a season that is outside its period,
since it may reach one that shares a vector with a season that is inside.
"""

from functools import reduce

from crop_model.engine.lanes import Seasons, ledger_of
from crop_model.engine.maths import ONE, ZERO, Condition, awaited, maximum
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
from crop_model.processes.stages import is_today, not_past, reached
from crop_model.state import OneSeason

SPRAYS = (Input.FUNGICIDE, Input.REGULATOR)


def simulate_day(seasons: Seasons, may_be_due: Seasons, parameters: ProcessParameters) -> Seasons:
    """Run seasons through a day. Return those in which an input was due: it may be tomorrow too."""
    seasons.run(atmosphere.derive_weather, parameters.atmosphere)
    seasons.run(field_work.irrigate, parameters.field_work)
    due = _apply_inputs(may_be_due, parameters)
    wheat = seasons.where(lambda s: s.is_intercrop == ZERO)
    intercrop = seasons.without(wheat)
    _establish_wheat(wheat, parameters)
    intercrop.run(field_work.sow, parameters.field_work)
    intercrop.where(lambda s: s.covered_share > ZERO).run(cover.establish, parameters.cover)
    _move_soil_water(seasons, parameters)

    green = seasons.where(lambda s: reached(s.emergence_day, s) & not_past(s.maturity_day, s))
    green_wheat, green_cover = green.without(intercrop), green.without(wheat)
    green_wheat.run(canopy.spread_leaves, parameters.canopy)
    green_wheat.run(canopy.intercept_light, parameters.canopy)
    green_wheat.run(water.drown_roots, parameters.roots)
    green_cover.run(cover.intercept_light, parameters.cover)
    green.run(water.transpire, parameters.water)
    _move_soil_nitrogen(seasons, parameters)
    green_wheat.run(canopy.grow, parameters.growth)
    green_cover.run(cover.grow, parameters.cover)
    green.run(crop_nitrogen.assess_critical_nitrogen, parameters.crop_nitrogen)
    green.run(crop_nitrogen.assess_nitrogen_supply, parameters.crop_nitrogen)
    green.run(crop_nitrogen.take_up_nitrogen, parameters.crop_nitrogen)
    _build_yield(green_wheat.where(lambda s: reached(s.ear_1cm_day, s)), parameters)

    headed = wheat.where(lambda s: reached(s.heading_day, s))
    headed.run(accidents.lodge, parameters.accidents)
    headed.where(lambda s: s.filling > ZERO).run(harvest.ripen_and_harvest, parameters.ripening)
    seasons.where(lambda s: s.day >= s.last_day).run(field_work.clear_field, parameters.field_work)
    return due


def _is_due(season: OneSeason, *inputs: Input) -> Condition:
    return reduce(maximum, (ledger_of(season, each.ledger).due for each in inputs)) > ZERO


def _apply_inputs(seasons: Seasons, parameters: ProcessParameters) -> Seasons:
    due = seasons.where(lambda s: _is_due(s, *MINERAL_FERTILISERS, *ORGANIC_FERTILISERS, *SPRAYS))
    due.run(field_work.assess_trafficability, parameters.field_work)
    mineral = due.where(lambda s: _is_due(s, *MINERAL_FERTILISERS))
    mineral.run(fertiliser.spread_mineral, parameters.fertiliser)
    organic = due.where(lambda s: _is_due(s, *ORGANIC_FERTILISERS))
    organic.run(fertiliser.spread_organic, parameters.organic)
    due.where(lambda s: _is_due(s, *SPRAYS)).run(field_work.spray, parameters.field_work)
    return due


def _establish_wheat(wheat: Seasons, parameters: ProcessParameters) -> None:
    young = wheat.where(lambda s: not_past(s.ear_1cm_day, s))
    seeds = wheat.where(lambda s: not_past(s.emergence_day + ONE, s))
    unsown = seeds.where(lambda s: awaited(s.sowing_day))
    unsown.run(field_work.sow, parameters.field_work)
    unsown.run(stand.bury_seeds, parameters.stand)
    seeds.run(phenology.germinate, parameters.phenology)

    unheaded = wheat.where(lambda s: awaited(s.heading_day))
    unheaded.run(phenology.develop, parameters.phenology)
    rising = unheaded.where(lambda s: phenology.is_rising(s, parameters.phenology))
    rising.run(phenology.elongate, parameters.phenology)
    headed = wheat.where(lambda s: reached(s.heading_day, s))
    headed.run(phenology.flower_and_mature, parameters.phenology)

    young.run(phenology.start_tillering, parameters.phenology)
    young.run(pests.accumulate_exposure, parameters.pests)
    young.run(stand.overwinter, parameters.stand)
    young.run(stand.tiller, parameters.stand)
    seeds.run(stand.emerge, parameters.stand)
    at_ear_1cm = young.where(lambda s: is_today(s.ear_1cm_day, s))
    at_ear_1cm.run(stand.finish_tillering, parameters.stand)
    at_ear_1cm.run(pests.set_pest_loss, parameters.pests)
    at_ear_1cm.run(accidents.form_stem_bases, parameters.accidents)


def _move_soil_water(seasons: Seasons, parameters: ProcessParameters) -> None:
    seasons.run(water.infiltrate, parameters.water)
    seasons.run(water.percolate, parameters.water)
    rooting = seasons.where(lambda s: not_past(s.anthesis_day, s) & (s.unrooted_cm > ZERO))
    rooting.run(water.deepen_roots, parameters.water)


def _move_soil_nitrogen(seasons: Seasons, parameters: ProcessParameters) -> None:
    dressed = seasons.where(lambda s: s.surface_fertiliser_kg_ha > ZERO)
    dressed.run(fertiliser.dissolve, parameters.fertiliser)
    seasons.run(soil_nitrogen.assess_microbial_activity, parameters.soil_nitrogen)
    seasons.run(soil_nitrogen.mineralise, parameters.soil_nitrogen)
    seasons.where(lambda s: s.residue_c_kg_ha > ZERO).run(residues.decompose, parameters.residues)
    seasons.run(soil_nitrogen.leach, parameters.soil_nitrogen)


def _build_yield(stems: Seasons, parameters: ProcessParameters) -> None:
    """What befalls a green wheat from ear 1 cm."""
    unset = stems.where(lambda s: s.grain_set < ONE)
    unset.run(accidents.lengthen_stems, parameters.accidents)
    frozen = unset.where(lambda s: s.tmin_c < parameters.accidents.ear_frost_onset)
    frozen.run(accidents.freeze_ears, parameters.accidents)
    stems.run(disease.decay_fungicide, parameters.fungicide)
    stems.run(disease.spread_septoria, parameters.disease)
    stems.where(lambda s: s.rust_inoculum > ZERO).run(disease.spread_rust, parameters.rust)
    stems.run(disease.renew_leaves, parameters.disease)
    unset.run(grain.set_grains, parameters.grain_set)
    unset.run(grain.sterilise_florets, parameters.grain_set)

    ears = stems.where(lambda s: reached(s.heading_day, s))
    tender = ears.where(lambda s: s.filling < parameters.fusarium.susceptible_filling)
    tender.run(disease.infect_ears, parameters.fusarium)
    ears.where(lambda s: s.flowering_share > ZERO).run(grain.scorch_florets, parameters.grain_set)
    ears.run(grain.fill_grains, parameters.grain_filling)


def assess_grain(seasons: Seasons, parameters: ProcessParameters) -> None:
    """Work out the grain's figures, which act on nothing and so wait until a season stops."""
    seasons.run(grain.count_grains, parameters.grain_set)
    seasons.run(grain.weigh_grains, parameters.grain_filling)
    seasons.run(grain.move_nitrogen_to_grains, parameters.grain_filling)
