"""What can be read from a batch of seasons, one float64 per season."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from crop_model.engine.lanes import Block
from crop_model.forcing import Forcing
from crop_model.initial import Array
from crop_model.inputs import MINERAL_FERTILISERS, ORGANIC_FERTILISERS, Input
from crop_model.parameters import ByVariant, Parameters
from crop_model.state import ROWS, layer_rows

MARKET_MOISTURE = 0.15
PROTEIN_PER_NITROGEN = 5.7
SOIL_TEST_DEPTH_CM = 90.0
LOG_RISK_PER_FUSARIUM_CLASS = 0.35
NITRATE_MG_L_PER_KG_N_HA_MM = 100 * 62 / 14


def _fourth(values: Array) -> Array:
    """The fourth power, ten times as fast as `values**4`."""
    return np.square(np.square(values))


class StateRow:
    """A reading that is the row of the same name in the state. It is kept once it is read."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, readings: "Readings", owner: type | None = None) -> Array:
        values = vars(readings)[self.name] = readings.read(self.name)
        return values


@dataclass(frozen=True, eq=False)
class Readings:
    """The state of each season on its own morning. An event still to come is on day infinity."""

    forcing: Forcing
    parameters: Parameters
    states: Block

    day = StateRow()
    sowing_day = StateRow()
    emergence_day = StateRow()
    tillering_day = StateRow()
    erect_sheaths_day = StateRow()
    ear_1cm_day = StateRow()
    second_node_day = StateRow()
    flag_leaf_day = StateRow()
    heading_day = StateRow()
    anthesis_day = StateRow()
    maturity_day = StateRow()
    harvest_day = StateRow()
    plants_m2 = StateRow()
    biomass_g_m2 = StateRow()
    lai = StateRow()
    grains_m2 = StateRow()
    crop_n_kg_ha = StateRow()
    grain_n_kg_ha = StateRow()
    grain_moisture_pct = StateRow()
    diseased_share = StateRow()  # of the upper leaves' area
    fusarium_share = StateRow()  # of the grain
    lodged_fraction = StateRow()
    leached_n_kg_ha = StateRow()
    drained_mm = StateRow()
    unmet_demand_mm = StateRow()
    hot_filling_days = StateRow()  # above 25 °C, from anthesis to maturity

    @property
    def by_season(self) -> ByVariant:
        """The parameters of each season, which are those of its variant."""
        return self.parameters.at(self.forcing.variants)

    def read(self, name: str) -> Array:
        """Any variable of `state.Constants` or `state.State`, as [seasons]. Days are whole."""
        values = self.forcing.lane_order.from_blocks(self.states[:, ROWS[name]])
        return np.ceil(values) if name.endswith("_day") else values

    def stage_time(self, stage: str) -> Array:
        """The date of a stage such as "heading", with its fraction: midday is the whole number."""
        return self.forcing.lane_order.from_blocks(self.states[:, ROWS[f"{stage}_day"]]) + 0.5

    def read_layers(self, name: str) -> Array:
        """Any variable of `state.LayerConstants` or `state.LayerState`, as [layers, seasons]."""
        return self.forcing.lane_order.from_blocks(self.states[:, layer_rows(name)])

    def applied(self, input: Input) -> Array:
        """How much has really been applied so far, in the input's unit."""
        return self.forcing.lane_order.from_blocks(self.states[:, ROWS["applied"] + input.ledger])

    def passes(self, input: Input) -> Array:
        """The days on which it was applied. Amounts that fall due together make one pass."""
        return self.forcing.lane_order.from_blocks(self.states[:, ROWS["passes"] + input.ledger])

    @property
    def nitrogen_applied_kg_ha(self) -> Array:
        """Mineral fertiliser, in all its forms."""
        return np.asarray(sum(map(self.applied, MINERAL_FERTILISERS)))

    @property
    def organic_n_applied_kg_ha(self) -> Array:
        """All the nitrogen of slurry, manure and compost, of which the crop gets only a part."""
        return np.asarray(
            sum(
                self.applied(each) * self.by_season[f"organic.{each.name.lower()}_nitrogen"]
                for each in ORGANIC_FERTILISERS
            )
        )

    @property
    def irrigation_n_kg_ha(self) -> Array:
        return self.applied(Input.WATER) * self.read("irrigation_n_kg_ha_mm")

    @property
    def nitrogen_index(self) -> Array:
        """INN as a laboratory finds it, against the published curve and not the season's need."""
        onset_t_ha, exponent, concentration = (
            self.by_season[f"crop_nitrogen.{name}"]
            for name in ("dilution_onset", "dilution_exponent", "critical_concentration")
        )
        biomass_t_ha = self.biomass_g_m2 / 100
        dilution = np.maximum(biomass_t_ha, onset_t_ha) ** -exponent
        critical_kg_ha = 10 * concentration * dilution * biomass_t_ha
        return np.asarray(self.crop_n_kg_ha / (critical_kg_ha + 1e-6))

    @property
    def disease_incidence(self) -> Array:
        """Share of third leaves from the top on which a scout finds septoria (ours)."""
        return self._incidence("lesion_share", "disease")

    @property
    def rust_incidence(self) -> Array:
        """Share of the upper leaves on which a scout finds yellow rust (ours)."""
        return self._incidence("rust_lesion_share", "rust")

    def _incidence(self, row: str, group: str) -> Array:
        lesions = self.read(row) * (1 - self.read("disease_control"))
        return 1 - np.exp(-lesions / self.by_season[f"{group}.visible_severity"])

    @property
    def lodging_risk(self) -> Array:
        """Odds of lodging that can be judged from ear 1 cm to flag leaf: 1 in a lush crop.

        They follow the variety, the stand and its nitrogen, and leave out regulators and storms.
        """
        feeding = self.by_season["accidents.lodging_nitrogen_effect"] * self.read("nitrogen_excess")
        return self.read("lodging_susceptibility") * self.read("stem_weakness") * np.exp(feeding)

    @property
    def fusarium_class(self) -> Array:
        """The risk of DON known before any rain, from 1 to 7, in the manner of the Arvalis grid."""
        risk = self.read("fusarium_inoculum") * self.read("fusarium_susceptibility")
        return np.clip(np.rint(2 + np.log(risk + 1e-6) / LOG_RISK_PER_FUSARIUM_CLASS), 1, 7)

    @property
    def don_ug_kg(self) -> Array:
        """The toxin deoxynivalenol in the grain, in proportion to fusarium (ours)."""
        return self.by_season["quality.toxin_in_blighted_grain"] * self.fusarium_share

    @cached_property
    def soil_mineral_n_kg_ha(self) -> Array:
        """What a soil test finds down to 90 cm, with any fertiliser still on the surface."""
        sampled_cm = SOIL_TEST_DEPTH_CM - self.read_layers("top_cm")
        sampled_share = np.clip(sampled_cm / self.read_layers("thickness_cm"), 0, 1)
        in_soil: Array = (self.read_layers("mineral_n_kg_ha") * sampled_share).sum(axis=0)
        return in_soil + self.read("surface_fertiliser_kg_ha")

    @property
    def available_water_mm(self) -> Array:
        """Water above wilting point in the whole profile."""
        return np.asarray(self.read_layers("water_mm").sum(axis=0))

    @cached_property
    def dry_yield_t_ha(self) -> Array:
        """Dry grain that a combine would bring in; 0 until the crop is mature."""
        missed = self.by_season["quality.lodged_harvest_loss"] * self.lodged_fraction
        grain_g_m2 = self.read("grain_g_m2") * (1 - self.read("shed_share")) * (1 - missed)
        return np.where(np.isfinite(self.maturity_day), grain_g_m2 / 100, 0.0)

    @cached_property
    def yield_q_ha(self) -> Array:
        """The same grain, in quintals at 15 % moisture."""
        return self.dry_yield_t_ha * 10 / (1 - MARKET_MOISTURE)

    @cached_property
    def protein_pct(self) -> Array:
        """Protein in dry grain; 0 where there is no grain."""
        grain_kg_ha = np.maximum(self.read("grain_g_m2") * 10, 1e-6)
        return 100 * PROTEIN_PER_NITROGEN * self.grain_n_kg_ha / grain_kg_ha

    @cached_property
    def feed_grade(self) -> Array:
        """Chance of a downgrade to feed: weathered, shrivelled or over the DON limit (ours)."""
        rain = self.read("rain_on_ripe_grain_mm") / self.by_season["quality.downgrading_rain"]
        full_g_m2 = np.maximum(self.grains_m2 * self.read("max_grain_weight_g"), 1e-6)
        weight = self.read("grain_g_m2") / full_g_m2 / self.by_season["quality.shrivelled_weight"]
        toxin = self.don_ug_kg / self.by_season["quality.toxin_limit"]
        unweathered, wholesome = 1 / (1 + _fourth(rain)), 1 / (1 + _fourth(toxin))
        plump = 1 - 1 / (1 + _fourth(_fourth(weight)))
        return np.where(np.isfinite(self.maturity_day), 1 - unweathered * plump * wholesome, 0.0)

    @property
    def nitrate_mg_l(self) -> Array:
        """Nitrate in all the water that has drained so far; 0 if none has."""
        leached_kg_ha_mm = self.leached_n_kg_ha / np.maximum(self.drained_mm, 1e-6)
        return np.asarray(NITRATE_MG_L_PER_KG_N_HA_MM * leached_kg_ha_mm)

    @property
    def n2o_n_kg_ha(self) -> Array:
        """N₂O so far, by the emission factors of IPCC (2019)."""
        applied_kg_ha = self.nitrogen_applied_kg_ha + self.organic_n_applied_kg_ha
        return (
            self.by_season["losses.direct_n2o"] * applied_kg_ha
            + self.by_season["losses.leached_n2o"] * self.leached_n_kg_ha
            + self.by_season["losses.volatilised_n2o"] * self.read("volatilised_n_kg_ha")
        )
