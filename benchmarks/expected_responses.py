"""What agronomists expect of French fields, which no trial here measures, and what the model gives.

Run: python benchmarks/expected_responses.py [PARAMETER_FILE]

The shipped values are fitted to stay within the `steered` ranges, and the assumed values of covers
and yellow rust were set by hand to meet theirs. Meeting those is not validation.
Unless stated: a deep loam at Chartres after rapeseed, Rubisko sown on 15 October at 250 seeds/m²,
180 kg N in three passes, and the usual fungicides.
"""

import sys
from dataclasses import replace
from functools import cache, cached_property

import numpy as np
import pandas as pd
from usual_plan import (
    DISEASE_CONTROL,
    HARVEST_MOISTURE_PCT,
    SEEDS_M2,
    SOWING_DAY,
    antithetic_draws,
)

import crop_model
import weather
import xitek
from crop_model import Cover, Crop, Event, Input, Parameters

SEED = 2  # the tests hold the model to the same ranges on other seasons
END = weather.SEASON_DAYS
USUAL_DOSES = {172: 40, 207: 100, 246: 40}
SPRAYS = {Event.SECOND_NODE: 0.6, Event.FLAG_LEAF: 0.8, Event.ANTHESIS: 0.6}
COVER_DELAY_DAYS = 20  # after harvest
SHALLOW_SOIL = "argilo-calcaire-superficiel"

# A response's name, its value, and the lowest and highest expected.
Response = tuple[str, float, float, float]


@cache
def _seasons(climate: str, count: int) -> tuple[crop_model.Forcing, dict[str, np.ndarray]]:
    seasons = weather.generate_seasons(weather.load_climate(climate), SEED, 0, 0, count)
    days = (seasons.tmin_c, seasons.tmax_c, seasons.rain_mm, seasons.radiation_mj_m2)
    forcing = crop_model.prepare_forcing(*days, weather.DAY_OF_YEAR, seasons.latitude_deg, 420)
    return forcing, antithetic_draws(count)


class Experiment:
    """One field, on which any plan meets the same seasons."""

    def __init__(
        self,
        parameters: Parameters,
        count: int,
        climate: str = "chartres",
        soil: str = "limon-profond",
        previous_crop: str = "colza",
    ) -> None:
        usual, tolerant = (crop_model.VARIETIES[name] for name in ("Rubisko", "LG Absalon"))
        varieties = (usual, tolerant, replace(usual, yellow_rust_note=4))
        soil_and_crop = crop_model.SOILS[soil], crop_model.PREVIOUS_CROPS[previous_crop]
        field = crop_model.Field(*soil_and_crop, varieties, DISEASE_CONTROL)
        forcing, draws = _seasons(climate, count)
        self.bare = crop_model.start(forcing, field, parameters, draws)

    @cached_property
    def usual(self) -> Crop:
        return self.plan().advance(END)

    def plan(self, total=180, doses=None, sowing=SOWING_DAY, seeds=SEEDS_M2, variety=0) -> Crop:
        crop = self.bare.plan_sowing(sowing, variety, seeds).plan_harvest(0, HARVEST_MOISTURE_PCT)
        side = min(40, total / 4)
        usual = dict(zip(USUAL_DOSES, (side, total - 2 * side, side), strict=True))
        for day, dose in (doses or usual).items():
            crop = crop.plan(Input.NITROGEN, day, dose)
        return crop

    def harvest(self, *total, **plan) -> Crop:
        if not total and not plan:
            return self.usual
        return self.plan(*total, **plan).advance(END)

    def q(self, *total, **plan) -> float:
        return self.harvest(*total, **plan).yield_q_ha.mean()


def _cv_pct(crop: Crop) -> float:
    return 100 * crop.yield_q_ha.std() / crop.yield_q_ha.mean()


def nitrogen(loam: Experiment) -> list[Response]:
    crops = {total: loam.harvest(total) for total in (0, 140, 180, 220, 300, 400)}
    q, protein, left = (
        {total: getattr(crop, name).mean() for total, crop in crops.items()}
        for name in ("yield_q_ha", "protein_pct", "soil_mineral_n_kg_ha")
    )
    recovered = [
        (crops[180].crop_n_kg_ha - less.crop_n_kg_ha).mean() / 40
        for less in (loam.harvest(doses={**USUAL_DOSES, d: n - 40}) for d, n in USUAL_DOSES.items())
    ]
    two_passes = loam.harvest(doses={172: 40, 207: 140})
    return [
        ("Yield with no nitrogen, q/ha", q[0], 42, 60),
        ("Yield, q/ha", q[180], 85, 98),
        ("Its coefficient of variation, %", _cv_pct(crops[180]), 8, 15),
        ("From 140 to 180 kg N, q/ha", q[180] - q[140], 2.8, 5),
        ("From 180 to 220 kg N, q/ha", q[220] - q[180], 0.6, 2.2),
        ("From 220 to 400 kg N, q/ha", q[400] - q[220], -9, -2),
        ("Protein with no nitrogen, %", protein[0], 7.8, 9.2),
        ("Protein, %", protein[180], 11, 12),
        ("Protein from 140 to 180 kg N", protein[180] - protein[140], 0.5, 0.9),
        ("Protein from 180 to 220 kg N", protein[220] - protein[180], 0.45, 0.85),
        ("Protein from a third pass", protein[180] - two_passes.protein_pct.mean(), 0.27, 0.55),
        ("Yield from a third pass, q/ha", q[180] - two_passes.yield_q_ha.mean(), 0, 2),
        ("Soil N at harvest with no nitrogen, kg/ha", left[0], 21, 40),
        ("Its rise to 140 kg N", left[140] - left[0], -3, 3),
        ("Its rise from 220 to 300 kg N, a kg", (left[300] - left[220]) / 80, 0.27, 0.65),
        ("Recovery of a dose at tillering", recovered[0], 0.42, 0.6),
        ("At ear 1 cm", recovered[1], 0.63, 0.8),
        ("At flag leaf", recovered[2], 0.78, 0.95),
        ("All 180 kg on 15 December, q/ha", loam.q(doses={105: 180}) - q[180], -16, -8),
        ("All at ear 1 cm, q/ha", loam.q(doses={207: 180}) - q[180], -1.6, 0.5),
        ("All at flag leaf, q/ha", loam.q(doses={246: 180}) - q[180], -22, -7),
        ("Denitrified, kg/ha", crops[180].read("denitrified_n_kg_ha").mean(), 4, 18),
        ("Lost as ammonia, kg/ha", crops[180].read("volatilised_n_kg_ha").mean(), 2, 7),
        ("Lodged area, %", 100 * crops[180].lodged_fraction.mean(), 2, 10),
    ]


def sowing(loam: Experiment) -> list[Response]:
    usual = loam.q()
    winter = loam.plan().advance(153)
    flag_leaf = winter.advance(END, Event.FLAG_LEAF)
    last = flag_leaf.advance(END)
    used_mm = last.read("evaporated_mm") + last.read("transpired_mm")
    reliquat = winter.soil_mineral_n_kg_ha
    return [
        ("Sown on 15 September, % of yield", 100 * loam.q(sowing=14) / usual, 85, 97),
        ("On 25 October", 100 * loam.q(sowing=54) / usual, 97, 99.7),
        ("On 25 November at 350 seeds", 100 * loam.q(sowing=85, seeds=350) / usual, 80, 93),
        ("At 100 seeds", 100 * loam.q(seeds=100) / usual, 86, 96),
        ("Water used from sowing to harvest, mm", used_mm.mean(), 380, 520),
        ("Soil N on 1 February, kg/ha", reliquat.mean(), 42, 58),
        ("Nitrogen in the crop then, kg/ha", winter.crop_n_kg_ha.mean(), 8, 25),
        ("INN at flag leaf", flag_leaf.nitrogen_index.mean(), 0.87, 1.05),
        ("Leaf area index at flag leaf", flag_leaf.lai.mean(), 4, 7),
        ("Ear 1 cm, days after 1 March", last.stage_time("ear_1cm").mean() - 181, 22, 33),
        ("Heading, days after 1 May", last.stage_time("heading").mean() - 242, 12, 24),
        ("Harvest, days after 1 July", last.harvest_day.mean() - 303, 14, 28),
    ]


def disease(loam: Experiment) -> list[Response]:
    usual = loam.harvest()
    bare = loam.plan().without_usual_fungicides().advance(190)
    untreated = bare.advance(END).yield_q_ha

    def gain(*stages: Event, share: float = 1) -> float:
        crop = bare
        for stage in stages:
            crop = crop.plan(Input.FUNGICIDE, usual.read(stage.value) + 1, share * SPRAYS[stage])
        return (crop.advance(END).yield_q_ha - untreated).mean()

    loss = usual.yield_q_ha - untreated
    resistant = loam.plan(variety=1).without_usual_fungicides().advance(END).yield_q_ha.mean()
    t1, t2, t3 = SPRAYS
    one = gain(t2)
    return [
        ("Lost with no fungicide, q/ha", loss.mean(), 15, 19),
        ("Its coefficient of variation, %", 100 * loss.std() / loss.mean(), 45, 72),
        (
            "The share that LG Absalon loses",
            (loam.q(variety=1) - resistant) / loss.mean(),
            0.5,
            0.77,
        ),
        ("One spray at flag leaf, q/ha", one, 8, 12.5),
        ("Another at second node, q/ha", gain(t1, t2) - one, 1.2, 3),
        ("A third of that spray, against the whole", gain(t2, share=1 / 3) / one, 0.4, 0.65),
        (
            "With one at flowering, against the usual programme",
            gain(t2, t3) / loss.mean(),
            0.82,
            1.05,
        ),
        ("Grain lost to fusarium, %", 100 * usual.fusarium_share.mean(), 0.5, 3),
    ]


def other_fields(parameters: Parameters, count: int, loam: Experiment) -> list[Response]:
    shallow = Experiment(parameters, count, soil=SHALLOW_SOIL)
    fed = shallow.harvest()
    watered = shallow.plan().plan(Input.WATER, 265, 40).advance(END)
    gain_q_mm = (watered.yield_q_ha - fed.yield_q_ha).mean() / 40
    boulbene = Experiment(parameters, count, soil="boulbene")
    paris = Experiment(parameters, count, climate="paris")
    warmer, late = paris.harvest(), paris.q(sowing=85, seeds=350)
    second_wheat = Experiment(parameters, count, previous_crop="ble").q(220)
    return [
        ("A second wheat given 220 kg N, % of yield", 100 * second_wheat / loam.q(), 87, 93),
        ("Shallow soil: yield with no nitrogen, q/ha", shallow.q(0), 28, 44),
        ("Shallow soil: yield, q/ha", fed.yield_q_ha.mean(), 57, 70),
        ("Shallow soil: its coefficient of variation, %", _cv_pct(fed), 15, 23),
        ("Shallow soil: q/ha a mm in late May", gain_q_mm, 0.17, 0.26),
        ("Shallow soil: from 160 to 200 kg N, q/ha", shallow.q(200) - shallow.q(160), 0.5, 2.8),
        ("Boulbène: from 120 to 160 kg N, q/ha", boulbene.q(160) - boulbene.q(120), 0.5, 3.4),
        ("Paris, which is warmer: protein, %", warmer.protein_pct.mean(), 11, 12.1),
        ("Paris: sown on 25 November, % of yield", 100 * late / warmer.yield_q_ha.mean(), 80, 94),
    ]


def soil_supply(parameters: Parameters, count: int) -> list[Response]:
    def unfed(previous_crop: str, soil: str = "limon-profond", climate: str = "chartres") -> Crop:
        return Experiment(parameters, count, climate, soil, previous_crop).harvest(0)

    def q(*field: str) -> float:
        return unfed(*field).yield_q_ha.mean()

    wheat, baled, peas = (unfed(name) for name in ("ble", "ble-paille-enlevee", "pois"))
    straw_kg_ha = (wheat.crop_n_kg_ha - baled.crop_n_kg_ha).mean()
    return [
        ("With no nitrogen, after wheat, q/ha", wheat.yield_q_ha.mean(), 34, 52),
        ("After peas", peas.yield_q_ha.mean(), 48, 66),
        ("Its uptake with straw dug in, against baled, kg/ha", straw_kg_ha, -24, -8),
        ("Shallow soil with no nitrogen, after wheat, q/ha", q("ble", SHALLOW_SOIL), 15, 28),
        ("After sunflower", q("tournesol", SHALLOW_SOIL), 22, 36),
        ("The same at Toulouse", q("tournesol", SHALLOW_SOIL, "toulouse"), 22, 36),
    ]


def next_winter(parameters: Parameters, count: int, loam: Experiment) -> list[Response]:
    north = Experiment(parameters, count, "lille", "limon-moyen").harvest()
    bare_kg_ha = loam.harvest().next_autumn.soil_mineral_n_kg_ha.mean()
    return [
        ("Soil N on 15 November, bare, kg/ha", bare_kg_ha, 60, 95),
        (
            "Medium loam at Lille, bare: nitrate, mg/L",
            north.next_spring.nitrate_mg_l.mean(),
            38,
            85,
        ),
    ]


def covers(parameters: Parameters, count: int) -> list[Response]:
    bare = Experiment(parameters, count, "lille", "limon-moyen").harvest()
    sown, volunteers = (
        bare.plan_cover(kind, COVER_DELAY_DAYS) for kind in (Cover.SOWN, Cover.VOLUNTEERS)
    )

    def avoided_pct(crop: Crop) -> float:
        own, usual = (c.next_spring.leached_n_kg_ha - c.leached_n_kg_ha for c in (crop, bare))
        return 100 * (1 - own.mean() / usual.mean())

    left = [crop.next_autumn.soil_mineral_n_kg_ha.mean() for crop in (bare, volunteers, sown)]
    lost_mm = (bare.next_spring.drained_mm - sown.next_spring.drained_mm).mean()
    return [
        ("Medium loam at Lille: soil N on 15 November, bare", left[0], 50, 95),
        ("Under volunteers", left[1], 30, 65),
        ("Under a cover sown 20 days after harvest", left[2], 20, 50),
        ("That cover's shoots, t/ha", sown.next_autumn.biomass_g_m2.mean() / 100, 1, 3),
        ("The next winter's leaching that it avoids, %", avoided_pct(sown), 36, 75),
        ("That volunteers avoid", avoided_pct(volunteers), 20, 52),
        ("Drainage that the cover takes, mm", lost_mm, 10, 45),
    ]


def yellow_rust(parameters: Parameters, count: int) -> list[Response]:
    healthy = replace(parameters, values={**parameters.values, "rust.inoculum": 0})
    rusted, spared = Experiment(parameters, count), Experiment(healthy, count)
    is_struck = rusted.bare.read("rust_inoculum") > 0

    def loss_q_ha(variety: int) -> np.ndarray:
        with_rust, without = (
            each.plan(variety=variety).without_usual_fungicides().advance(END).yield_q_ha
            for each in (rusted, spared)
        )
        return (without - with_rust)[is_struck]

    susceptible = loss_q_ha(2)
    return [
        ("Yellow rust, untreated: q/ha lost at note 4 when it comes", susceptible.mean(), 15, 28),
        ("At worst", susceptible.max(), 45, 80),
        ("At note 7", loss_q_ha(0).mean(), 1, 7),
    ]


def steered(parameters: Parameters, count: int) -> list[Response]:
    """The responses that the fit holds within their ranges."""
    loam = Experiment(parameters, count)
    return [
        *(*nitrogen(loam), *sowing(loam), *disease(loam), *other_fields(parameters, count, loam)),
        *(*soil_supply(parameters, count), *next_winter(parameters, count, loam)),
    ]


def table(parameters: Parameters, count: int = 2048) -> pd.DataFrame:
    every = [row for part in (steered, covers, yellow_rust) for row in part(parameters, count)]
    rows = pd.DataFrame(every, columns=["response", "model", "low", "high"])
    return rows.assign(
        missed=np.where(rows["model"].between(rows["low"], rows["high"]), "", "missed")
    )


if __name__ == "__main__":
    print(table(xitek.load_parameters(*sys.argv[1:])).round(2).to_string(index=False))
