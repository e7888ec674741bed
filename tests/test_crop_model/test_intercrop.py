"""Residues before the wheat, and the field after it."""

from dataclasses import replace

import numpy as np
import pytest

import crop_model
from crop_model import PREVIOUS_CROPS, SOILS, Cover

END = 380


def soil_n(crop):
    """All that the soil holds of the nitrogen that the model follows."""
    pools = ("residue_n", "microbial_n", "humified_n", "surface_fertiliser")
    organic = sum(crop.read(f"{pool}_kg_ha") for pool in pools)
    return organic + crop.read_layers("mineral_n_kg_ha").sum(axis=0)


@pytest.mark.parametrize("cover", Cover)
@pytest.mark.parametrize("soil", ["limon-profond", "sable", "limon-hydromorphe"])
def test_balances_close_from_one_september_to_the_spring_after_harvest(
    bare_field, manage, soil, cover
):
    """With no humus to release any, all nitrogen comes from the residues, seed and fertiliser."""
    shipped = crop_model.load_parameters()
    inert = replace(shipped, values={**shipped.values, "field.normalised_days": np.inf})
    first = bare_field(count=8, soil=soil, climate="caen", previous_crop="ble", parameters=inert)
    harvest = manage(first, 240).plan_cover(cover, 10).advance(END)
    last = harvest.next_spring

    def total(*names):
        return sum(last.read(name) for name in names)

    water_out = total("evaporated_mm", "transpired_mm", "drained_mm") + last.available_water_mm
    water_in = first.available_water_mm + total("water_received_mm", "risen_mm")
    assert water_out == pytest.approx(water_in, abs=0.02)

    sinks = ("litter", "leached", "immobilised", "volatilised", "denitrified")
    lost = total(*(f"{sink}_n_kg_ha" for sink in sinks)) + harvest.grain_n_kg_ha
    supplied = last.nitrogen_applied_kg_ha + total("seed_n_kg_ha")
    assert soil_n(last) + lost == pytest.approx(soil_n(first) + supplied, abs=0.02)
    assert last.read_layers("mineral_n_kg_ha").min() >= 0


def test_a_cover_catches_more_than_volunteers_which_catch_more_than_nothing(bare_field, manage):
    harvest = manage(bare_field(256, "lille", "limon-moyen")).advance(END)
    fields = [harvest.plan_cover(cover, 20) for cover in Cover]
    bare, volunteers, sown = (each.next_autumn.soil_mineral_n_kg_ha.mean() for each in fields)
    assert 20 < sown < min(volunteers, 50)
    assert max(volunteers, 50) < bare < 95
    bare, volunteers, sown = (
        (each.next_spring.leached_n_kg_ha - harvest.leached_n_kg_ha).mean() for each in fields
    )
    assert 0.25 * bare < sown < 0.64 * bare
    assert sown < volunteers < bare
    assert (
        fields[Cover.SOWN].next_spring.drained_mm.mean() < fields[0].next_spring.drained_mm.mean()
    )
    assert 35 < fields[Cover.BARE].next_spring.nitrate_mg_l.mean() < 90


def test_a_cover_that_gets_no_rain_takes_nothing(bare_field, manage):
    def drought(days):
        days["rain_mm"][:80] = days["rain_mm"][270:] = 0

    sown = manage(bare_field(count=8, edit=drought)).plan_cover(Cover.SOWN, 30).advance(END)
    assert sown.next_autumn.crop_n_kg_ha.max() < 2  # what the seed brought, at most


def test_nitrogen_mineralises_after_harvest_and_straw_holds_some(bare_field, manage):
    dug_in, baled = (
        manage(bare_field(field={"is_straw_removed": removed})).advance(END)
        for removed in (False, True)
    )
    left, held, free = (
        each.soil_mineral_n_kg_ha.mean() for each in (dug_in, dug_in.next_autumn, baled.next_autumn)
    )
    assert left + 15 < held < free - 3


def test_the_next_winter_is_the_one_given_whatever_the_batch(bare_field, manage):
    def spring(pick, rain_mm):
        bare = bare_field(pick=pick)
        winter = np.zeros((212, 4, bare.forcing.seasons)) + np.array([[3], [9], [rain_mm], [4]])
        bare = replace(bare, forcing=replace(bare.forcing, next_winter=lambda: winter))
        crop = manage(bare).plan_cover(np.arange(96)[pick] % 3, 10).advance(END)
        return crop.next_spring.leached_n_kg_ha - crop.leached_n_kg_ha

    assert np.array_equal(spring(slice(None), 3)[5:9], spring(slice(5, 9), 3))
    assert spring(slice(5, 9), 0).max() < 1 < spring(slice(5, 9), 3).min()


def test_nitrate_is_443_times_the_nitrogen_in_a_millimetre(bare_field, manage):
    last = manage(bare_field(count=4, climate="caen")).advance(END).next_spring
    assert last.nitrate_mg_l == pytest.approx(
        443 * last.leached_n_kg_ha / last.drained_mm, rel=1e-3
    )


@pytest.mark.parametrize(
    ("soil", "previous_crop", "low", "high"),
    [
        ("argilo-calcaire-superficiel", "ble", 14, 28),
        ("argilo-calcaire-superficiel", "tournesol", 21, 36),
        ("limon-profond", "ble", 34, 52),
    ],
)
def test_unfertilised_yields_are_those_of_the_references(
    bare_field, manage, soil, previous_crop, low, high
):
    field = bare_field(512, soil=soil, previous_crop=previous_crop)
    assert low < manage(field, 0).advance(END).yield_q_ha.mean() < high


@pytest.mark.parametrize("soil", SOILS)
def test_every_soil_feeds_a_crop_and_follows_the_effects_of_previous_crops(
    bare_field, manage, soil
):
    crops = [manage(bare_field(64, soil=soil, previous_crop=name), 0) for name in PREVIOUS_CROPS]
    uptake_kg_ha = [crop.advance(END).crop_n_kg_ha.mean() for crop in crops]
    effects_kg_ha = [crop.residue_effect_kg_ha for crop in PREVIOUS_CROPS.values()]
    assert min(uptake_kg_ha) > 25
    assert np.corrcoef(effects_kg_ha, uptake_kg_ha)[0, 1] > 0.85
    assert 0.5 < np.polyfit(effects_kg_ha, uptake_kg_ha, 1)[0] < 1.5
