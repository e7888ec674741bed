"""Turns a field, its random draws and its varieties into the first state of the kernel."""

from collections.abc import Mapping, Sequence
from operator import attrgetter
from statistics import NormalDist
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from crop_model.field import Field, Variety
from crop_model.forcing import Forcing
from crop_model.parameters import ByVariant
from crop_model.state import LAYERS, ROWS, STORED_ROWS, layer_rows

Array: TypeAlias = NDArray[np.float64]

# What varies between seasons besides the weather. The group `luck` gives each its spread.
DRAWS = (
    "initial_nitrogen",
    "initial_moisture",
    "mineralisation",
    "growth",
    "weeds",
    "aphids",
    "take_all",
    "disease",
    "storms",
    "fusarium",
    "immobilisation",
    "nitrogen_need",
    "rust",
    "volunteers",
    "residues",
)

LAYER_THICKNESS_CM = 30.0
SOWING_DEPTH_CM = 3.0
REFERENCE_CO2_PPM = 420.0
AMMONIA_LOSS_BY_PH = ((5.5, 8.5), (0.0, 2.0))  # a straight line, as in STICS, and 1 at pH 7
N_KG_HA_MM_PER_NITRATE_MG_L = 0.01 * 14 / 62
TYPICAL_VARIETY = Variety("typical")


def bare_soil(
    forcing: Forcing,
    fields: Sequence[Field],
    parameters: ByVariant,
    draws: Mapping[str, Array],
    first_day: Array,
) -> NDArray[np.float32]:
    """The state [rows, seasons] before sowing. `fields` holds one field, or one per season."""

    def figure(name: str) -> Array:
        return np.array(list(map(attrgetter(name), fields)), dtype=float)

    factor = {name: np.exp(parameters[f"luck.{name}"] * draws[name]) for name in DRAWS}
    humus_kg_ha = np.maximum(
        figure("soil.humus_mineralisation_kg_ha") + figure("soil.extra_mineralisation_kg_ha"), 0
    )
    residues_t_ha = figure("previous_crop.residues_t_ha")
    effect_kg_ha = figure("previous_crop.residue_effect_kg_ha") + figure("cover_crop_effect_kg_ha")
    carbon_kg_ha, nitrogen_kg_ha = previous_residues(residues_t_ha, effect_kg_ha, parameters)
    shares, places = np.unique(parameters["rust.share_of_years"], return_inverse=True)
    rust_from = np.array([NormalDist().inv_cdf(1 - share) for share in shares])[places]
    co2_gain = (forcing.co2_ppm / REFERENCE_CO2_PPM) ** parameters["field.co2_effect"]
    season: dict[str, Array | float] = {
        **{name: np.inf for name in ROWS if name.endswith("_day")},
        "day": first_day,
        "last_day": forcing.days - 1,
        "previous_harvest_day": figure("previous_crop.harvest_day") - 1,
        "residue_c_kg_ha": carbon_kg_ha,
        "residue_n_kg_ha": nitrogen_kg_ha * factor["residues"],
        "returned_straw_share": np.where(
            figure("is_straw_removed"), parameters["residues.stubble_share"], 1
        ),
        "drainage_rate": figure("soil.drainage_rate"),
        "potential_mineralisation_kg_ha": (
            humus_kg_ha * factor["mineralisation"] / parameters["field.normalised_days"]
        ),
        "soil_fertility": figure("soil.fertility_pct") / 100,
        "growth_potential": co2_gain * factor["growth"],
        "alkalinity": np.interp(figure("soil.ph"), *AMMONIA_LOSS_BY_PH),
        "irrigation_n_kg_ha_mm": figure("irrigation_nitrate_mg_l") * N_KG_HA_MM_PER_NITRATE_MG_L,
        "air_dryness": np.exp(parameters["field.drying_with_warming"] * forcing.warming_c),
        "nitrogen_need": factor["nitrogen_need"],
        "immobilisation_factor": factor["immobilisation"],
        "weed_pressure": figure("weed_pressure") * factor["weeds"],
        "aphid_pressure": factor["aphids"],
        "take_all_pressure": figure("previous_crop.take_all_risk") * factor["take_all"],
        "disease_pressure": factor["disease"],
        "disease_control": figure("disease_control"),
        "rust_inoculum": parameters["rust.inoculum"] * factor["rust"] * (draws["rust"] > rust_from),
        "volunteer_factor": factor["volunteers"],
        "fusarium_inoculum": figure("previous_crop.fusarium_risk"),
        "fusarium_pressure": factor["fusarium"],
        "storm_exposure": factor["storms"],
        "root_depth_cm": SOWING_DEPTH_CM,
        "unrooted_cm": figure("soil.depth_cm") - SOWING_DEPTH_CM,
        "shoots_per_plant": 1.0,
        "unscorched_share": 1.0,
        "water_satisfaction": 1.0,
        "attainable_weight_share": 1.0,
        "fertile_share": 1.0,
        "grain_moisture_pct": parameters["ripening.green_moisture"],
        **variety_traits([TYPICAL_VARIETY], parameters),
    }

    depth_cm = figure("soil.depth_cm")
    topsoil_cm = np.minimum(LAYER_THICKNESS_CM, depth_cm / 2)
    subsoil_cm = np.minimum(LAYER_THICKNESS_CM, (depth_cm - topsoil_cm) / (LAYERS - 1))
    top_cm = np.vstack([0 * depth_cm, topsoil_cm + np.arange(LAYERS - 1)[:, None] * subsoil_cm])
    thickness_cm = np.diff(top_cm, axis=0, append=depth_cm[None])
    capacity_mm = figure("soil.available_water_mm") * thickness_cm / depth_cm
    season["capillary_rate"] = np.minimum(figure("soil.capillary_rise_mm_day") / capacity_mm[-1], 1)
    moisture = parameters["field.initial_moisture"] * factor["initial_moisture"]
    moisture = np.minimum(moisture + first_day / parameters["field.autumn_recharge"], 1)
    unreachable_kg_ha = parameters["field.unreachable_nitrogen"] * figure("soil.residual_n_kg_ha")
    # A soil that mineralises more also leaves more behind the previous crop.
    richness = (1 + humus_kg_ha / parameters["field.reference_mineralisation"]) / 2
    mineral_kg_ha = figure("previous_crop.mineral_n_left_kg_ha") * richness
    profile = thickness_cm * np.exp(-top_cm / parameters["field.leftover_depth"])
    layers = {
        "top_cm": top_cm,
        "thickness_cm": thickness_cm,
        "capacity_mm": capacity_mm,
        "bound_water_mm": figure("soil.wilting_point_pct") / 10 * thickness_cm,
        "unreachable_n_kg_ha": unreachable_kg_ha * thickness_cm / depth_cm,
        "root_activity": np.exp(-top_cm / parameters["field.root_activity_depth"]),
        "water_mm": capacity_mm * moisture,
        "mineral_n_kg_ha": mineral_kg_ha * factor["initial_nitrogen"] * profile / profile.sum(0),
    }

    state = np.zeros((STORED_ROWS, forcing.seasons), dtype=np.float32)
    for name, value in season.items():
        state[ROWS[name]] = value
    for name, values in layers.items():
        state[layer_rows(name)] = values
    return state


def previous_residues(
    residues_t_ha: Array, effect_kg_ha: Array, parameters: ByVariant
) -> tuple[Array, Array]:
    """The carbon and nitrogen of the previous crop's residues, in kg/ha (ours).

    Their nitrogen is seldom known, so it follows from the balance's Mr: residues with an Mr of 0
    have an ordinary content, and each kilogram of Mr adds some or takes some away.
    """
    least, most = parameters["residues.least_c_n"], parameters["residues.greatest_c_n"]
    carbon_kg_ha = 1000 * parameters["residues.carbon"] * residues_t_ha
    nitrogen_kg_ha = carbon_kg_ha / parameters["residues.neutral_c_n"]
    nitrogen_kg_ha = nitrogen_kg_ha + parameters["residues.nitrogen_per_effect"] * effect_kg_ha
    nitrogen_kg_ha = np.maximum(nitrogen_kg_ha, carbon_kg_ha / most)
    return np.maximum(carbon_kg_ha, least * nitrogen_kg_ha), nitrogen_kg_ha


def variety_traits(varieties: Sequence[Variety], parameters: ByVariant) -> dict[str, Array]:
    """The kernel's figures for each variety, from its notes and any terms fitted for it."""

    def figure(name: str) -> Array:
        return np.array([getattr(variety, name) for variety in varieties], dtype=float)

    def term(name: str) -> Array:
        return parameters.terms("varieties", [each.name for each in varieties], name)

    def note(name: str) -> Array:
        return figure(name) + term(name) - float(getattr(TYPICAL_VARIETY, name))

    def falling_with(note_name: str, effect: str) -> Array:
        return np.exp(-parameters[f"variety.{effect}"] * note(note_name))

    lateness = falling_with("heading_note", "heading_note_effect")
    ear_1cm = parameters["variety.ear_1cm"] * lateness
    heading = ear_1cm + parameters["variety.ear_1cm_to_heading"] * lateness
    cold_need = falling_with("alternativity_note", "alternativity_effect")
    least_cold_days = parameters["phenology.vernalisation_minimum"] + 1
    traits = {
        "vernalisation_need_days": np.maximum(
            parameters["variety.vernalisation_need"] * cold_need, least_cold_days
        ),
        "ear_1cm_development": ear_1cm * np.exp(term("ear_1cm")),
        "heading_development": heading,
        "max_grain_weight_g": (
            parameters["variety.max_grain_weight"] * figure("thousand_grain_weight_g") / 1000
        ),
        "variety_vigour": figure("vigour_pct") / 100 * np.exp(term("vigour")),
        "protein_aptitude": 1 + parameters["variety.protein_note_effect"] * note("protein_note"),
        "lodging_susceptibility": falling_with("lodging_note", "lodging_note_effect"),
        "disease_susceptibility": falling_with("disease_note", "disease_note_effect"),
        "rust_susceptibility": falling_with("yellow_rust_note", "rust_note_effect"),
        "fusarium_susceptibility": falling_with("fusarium_note", "fusarium_note_effect"),
    }
    return dict(zip(traits, np.broadcast_arrays(*traits.values()), strict=True))
