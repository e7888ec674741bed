"""Everything known about one season on one day: what is given, what changes, and the day's rates.

Each name is one row of float32 numbers, with a column per season. Days count from the first
day of the weather, and an event that has not happened yet is on day infinity. Stages fall on
fractions of days: see `processes/stages.py`.
"""

from typing import TypeAlias

import numpy as np

from crop_model.inputs import Input

Real: TypeAlias = np.float32

LAYERS = 4


class Constants:
    """What no process changes."""

    last_day: Real
    deadline_day: Real  # only while the kernel runs
    is_intercrop: Real  # 1 in every season of a batch, once the wheat has been cleared

    # Work
    keeps_exact_dates: Real  # 1 in a trial, whose work was done whatever the weather
    planned_sowing_day: Real
    seeds_m2: Real
    planned_harvest_day: Real
    harvest_moisture_pct: Real
    returned_straw_share: Real
    cover: Real  # an `intercrop.Cover`
    cover_delay_days: Real  # after harvest

    # The field, its climate and its random draws
    previous_harvest_day: Real
    drainage_rate: Real
    capillary_rate: Real  # share of the deepest layer's deficit that rises into it in a day
    potential_mineralisation_kg_ha: Real
    alkalinity: Real  # loss of ammonia, against that from a neutral soil
    irrigation_n_kg_ha_mm: Real
    air_dryness: Real
    soil_fertility: Real
    growth_potential: Real  # from CO₂ and chance
    nitrogen_need: Real  # against the critical dilution curve
    immobilisation_factor: Real
    weed_pressure: Real
    aphid_pressure: Real
    take_all_pressure: Real
    disease_pressure: Real
    disease_control: Real
    rust_inoculum: Real  # 0 in most seasons
    fusarium_inoculum: Real  # from the previous crop
    fusarium_pressure: Real
    storm_exposure: Real
    volunteer_factor: Real

    # The variety
    vernalisation_need_days: Real
    ear_1cm_development: Real
    heading_development: Real
    max_grain_weight_g: Real
    variety_vigour: Real
    protein_aptitude: Real
    lodging_susceptibility: Real
    disease_susceptibility: Real
    rust_susceptibility: Real
    fusarium_susceptibility: Real


class State:
    """What is carried from one day to the next."""

    day: Real

    # Development
    sowing_day: Real
    emergence_day: Real
    tillering_day: Real
    erect_sheaths_day: Real
    ear_1cm_day: Real
    second_node_day: Real
    flag_leaf_day: Real
    heading_day: Real
    anthesis_day: Real
    maturity_day: Real
    harvest_day: Real
    germination_degree_days: Real
    vegetative_degree_days: Real  # from emergence to ear at 1 cm
    degree_days_since_heading: Real
    vernalisation_days: Real
    development: Real  # degree days slowed by short days and want of cold
    elongation: Real  # 0 at ear 1 cm, 1 at heading
    flowered_share: Real  # of the florets
    grain_set: Real  # 0 at anthesis, 1 when grains start to fill
    filling: Real  # 0 when grains start to fill, 1 at maturity

    # Stand and canopy
    plants_m2: Real
    covered_share: Real  # of the ground, under a cover crop or volunteers
    snow_cm: Real
    shoots_per_plant: Real
    stand_vigour: Real
    biomass_g_m2: Real
    stunting_g_m2: Real  # growth lost to drought and to a poor soil
    recent_growth_g_m2: Real
    formed_lai: Real
    unscorched_share: Real
    lai: Real  # green
    soil_shading: Real  # the most light ever intercepted: dead leaves still shade the soil

    # Water
    root_depth_cm: Real
    unrooted_cm: Real  # of soil below the roots
    root_damage: Real  # share of growth lost to waterlogging and take-all
    surface_deficit_mm: Real
    surface_wetness: Real
    free_water_mm: Real
    waterlogging: Real
    topsoil_moisture: Real
    water_satisfaction: Real
    water_received_mm: Real
    evaporated_mm: Real
    transpired_mm: Real
    unmet_demand_mm: Real  # what the canopy would have transpired besides, given enough water
    drained_mm: Real
    risen_mm: Real

    # Nitrogen
    surface_fertiliser_kg_ha: Real
    surface_ammonia_source_kg_ha: Real  # the ammonium nitrate that would lose as much ammonia
    manure_n_kg_ha: Real  # organic, and still to be released
    residue_c_kg_ha: Real
    residue_n_kg_ha: Real
    microbial_n_kg_ha: Real  # from residues, and still to be released
    humified_n_kg_ha: Real  # from residues, for good
    crop_n_kg_ha: Real  # in shoots
    late_n_kg_ha: Real  # of which taken up since flag leaf
    critical_n_kg_ha: Real
    nitrogen_index: Real
    seed_n_kg_ha: Real
    mineralised_n_kg_ha: Real  # less what the microbes of residues took
    immobilised_n_kg_ha: Real
    volatilised_n_kg_ha: Real
    denitrified_n_kg_ha: Real
    leached_n_kg_ha: Real
    litter_n_kg_ha: Real
    root_n_kg_ha: Real

    # Grain
    ear_growth_g_m2: Real
    deficiency_degree_days: Real
    grains_m2: Real
    filling_growth_g_m2: Real
    attainable_weight_share: Real
    hot_filling_days: Real
    grain_g_m2: Real
    grain_n_kg_ha: Real
    grain_moisture_pct: Real
    days_ripe: Real
    rain_on_ripe_grain_mm: Real
    shed_share: Real

    # Hazards
    aphid_days: Real
    autumn_degree_days: Real
    mild_degree_days: Real
    pest_loss: Real
    leaf_fungicide: Real  # label doses left
    ear_fungicide: Real
    latent_share: Real  # of the upper leaves, as are the next six
    sporulating_share: Real
    lesion_share: Real  # sporulating or dead, were there no usual programme
    rust_latent_share: Real
    rust_sporulating_share: Real
    rust_lesion_share: Real
    diseased_share: Real  # the lesions of both diseases, under the field's usual programme
    fusarium_share: Real  # of the grain
    low_light_stress: Real  # of the last days, from 0 to 1
    fertile_share: Real  # of the florets
    nitrogen_excess: Real  # nitrogen index, less 1, as it stood at flag leaf
    stem_weakness: Real
    regulator_dose: Real
    lodged_fraction: Real


class Weather:
    tmin_c: Real
    tmax_c: Real
    rain_mm: Real
    radiation_mj_m2: Real


class Rates:
    """What is worked out anew each day before it is used, and is not kept."""

    daylength_h: Real
    tmean_c: Real
    degree_days: Real
    reference_et_mm: Real
    trafficable: Real  # 1 if a tractor can go out
    irrigation_mm: Real
    development_rate: Real
    flowering_share: Real  # of the florets, that open today
    root_health: Real
    sap_flow: Real  # to the grain: 1 until maturity, then fading
    microbial_activity: Real
    leaf_protection: Real
    leaf_cure: Real
    ear_protection: Real
    leaf_area: Real  # index, lesions included
    green_share: Real
    interception: Real
    growth_g_m2: Real


class OneSeason(Constants, State, Weather, Rates):
    """The field, its crop and the work planned on it."""


class LayerConstants:
    top_cm: Real
    thickness_cm: Real
    capacity_mm: Real  # between wilting point and field capacity
    bound_water_mm: Real  # below wilting point: it dilutes nitrate, but roots cannot take it
    unreachable_n_kg_ha: Real
    root_activity: Real  # relative to the topsoil's


class LayerState:
    water_mm: Real  # above wilting point
    root_weight: Real  # rooted share × root activity
    mineral_n_kg_ha: Real


class LayerRates:
    outflow_mm: Real
    reachable_n_kg_ha: Real


class Layer(LayerConstants, LayerState, LayerRates):
    """One of the LAYERS slices of soil, numbered from the surface."""


class Ledger:
    """The account of one `Input`, in its own unit."""

    due: Real  # and waiting for a workable day
    applied: Real
    passes: Real


def _rows(season: type, layer: type) -> list[str]:
    return [*season.__annotations__, *(n for n in layer.__annotations__ for _ in range(LAYERS))]


WEATHER_NAMES = tuple(Weather.__annotations__)
_CONSTANTS = _rows(Constants, LayerConstants)
_LEDGERS = [name for name in Ledger.__annotations__ for _ in Input]
_STORED = _CONSTANTS + _rows(State, LayerState) + _LEDGERS
ROW_NAMES = (*_STORED, *WEATHER_NAMES, *_rows(Rates, LayerRates))

CONSTANT_ROWS, STORED_ROWS = len(_CONSTANTS), len(_STORED)
ROWS = {name: ROW_NAMES.index(name) for name in ROW_NAMES}  # of a layer's variable, the topsoil's


def layer_rows(name: str) -> slice:
    return slice(ROWS[name], ROWS[name] + LAYERS)
