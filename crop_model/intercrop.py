"""The field after the wheat: its straw, a cover or none, and the winter that follows."""

from collections.abc import Mapping
from enum import IntEnum

import numpy as np

from crop_model.engine.lanes import Block
from crop_model.forcing import FOLLOWING_FROM_DAY, WINTER_DAYS, YEAR_DAYS
from crop_model.initial import SOWING_DEPTH_CM
from crop_model.parameters import ByVariant
from crop_model.state import ROWS, STORED_ROWS, layer_rows

# Days of `Forcing.following`.
AUTUMN_DAY = YEAR_DAYS + 75 - FOLLOWING_FROM_DAY  # 15 November
DESTRUCTION_DAY = YEAR_DAYS + 153 - FOLLOWING_FROM_DAY  # 1 February
SPRING_DAY = YEAR_DAYS + WINTER_DAYS - FOLLOWING_FROM_DAY  # 1 April

_EVENTS = [name for name, row in ROWS.items() if name.endswith("_day") and row < STORED_ROWS]
_OF_THE_PLANTS = (
    *("biomass_g_m2", "grain_g_m2", "stunting_g_m2", "recent_growth_g_m2", "soil_shading"),
    *("crop_n_kg_ha", "grain_n_kg_ha", "root_n_kg_ha", "nitrogen_index", "covered_share"),
    *("germination_degree_days", "vegetative_degree_days", "elongation", "grain_set"),
    *("filling", "ear_growth_g_m2", "filling_growth_g_m2", "late_n_kg_ha", "critical_n_kg_ha"),
)


class Cover(IntEnum):
    """What grows between the wheat's harvest and the end of winter."""

    BARE = 0
    VOLUNTEERS = 1
    SOWN = 2


def stubble(harvested: Block, parameters: ByVariant) -> Block:
    """The states once the grain is gone and the straw is dug in, with the cover's sowing planned.

    Their days are those of `Forcing.following`.
    """
    wheat = _rows(harvested)
    states = _dug_in(harvested, wheat["returned_straw_share"], parameters)
    field = _rows(states)
    field["day"][:] = np.maximum(wheat["day"] - FOLLOWING_FROM_DAY, 0)
    field["is_intercrop"][:] = 1
    field["planned_sowing_day"][:] = field["day"] + wheat["cover_delay_days"] - 1
    volunteers = np.minimum(parameters["cover.volunteer_share"] * wheat["volunteer_factor"], 1)
    field["covered_share"][:] = np.where(
        wheat["cover"] == Cover.VOLUNTEERS, volunteers, wheat["cover"] == Cover.SOWN
    )
    return states


def destroyed(covered: Block, parameters: ByVariant) -> Block:
    """The states once the cover is dug in."""
    return _dug_in(covered, np.float32(1), parameters)


def _rows(states: Block) -> Mapping[str, Block]:
    return {name: states[:, row] for name, row in ROWS.items() if row < STORED_ROWS}


def _dug_in(standing: Block, shoot_share: Block | np.float32, parameters: ByVariant) -> Block:
    """The states with no plants: roots and that share of the shoots, less grain, are residues."""
    states = standing.copy()
    field = _rows(states)
    shoots_g_m2 = shoot_share * (field["biomass_g_m2"] - field["grain_g_m2"])
    buried_g_m2 = shoots_g_m2 + parameters["residues.root_mass"] * field["biomass_g_m2"]
    field["residue_c_kg_ha"][:] += 10 * parameters["residues.carbon"] * buried_g_m2
    shoots_kg_ha = shoot_share * (field["crop_n_kg_ha"] - field["grain_n_kg_ha"])
    field["residue_n_kg_ha"][:] += shoots_kg_ha + field["root_n_kg_ha"]

    field["unrooted_cm"][:] += field["root_depth_cm"] - SOWING_DEPTH_CM
    field["root_depth_cm"][:] = SOWING_DEPTH_CM
    states[:, layer_rows("root_weight")] = 0
    states[:, [ROWS[name] for name in _OF_THE_PLANTS]] = 0
    states[:, ROWS["due"] : ROWS["applied"]] = 0
    states[:, [ROWS[name] for name in _EVENTS]] = np.inf
    field["previous_harvest_day"][:] = -1
    return states
