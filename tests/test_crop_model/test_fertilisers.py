"""What each fertiliser is worth, and where its nitrogen ends."""

import pytest

from crop_model import Input

END = 380


@pytest.fixture(scope="module")
def harvest(bare_field, manage):
    field = bare_field(256)
    return lambda *total, **plan: manage(field, *total, **plan).advance(END)


@pytest.mark.parametrize(
    ("form", "yield_q_ha", "protein"),
    [(Input.UREA, (-1, 0), (-0.35, -0.1)), (Input.SOLUTION, (-4, -1.2), (-0.8, -0.45))],
)
def test_urea_and_solution_against_ammonium_nitrate(
    bare_field, manage, harvest, form, yield_q_ha, protein
):
    """Arvalis finds 0 q and −0.2 point for urea, and −2 to −4 q and −0.5 to −0.75 for solution."""
    crop = manage(bare_field(256), doses={})
    crop = crop.plan(form, 172, 40).plan(form, 207, 100).plan(form, 246, 40).advance(END)
    assert (crop.nitrogen_applied_kg_ha == 180).all()
    assert yield_q_ha[0] < (crop.yield_q_ha - harvest().yield_q_ha).mean() < yield_q_ha[1]
    assert protein[0] < (crop.protein_pct - harvest().protein_pct).mean() < protein[1]


def test_chalk_loses_more_ammonia_than_a_neutral_loam(bare_field, manage):
    loam, chalk = (
        manage(bare_field(soil=soil)).advance(END).read("volatilised_n_kg_ha").mean()
        for soil in ("limon-profond", "craie")
    )
    assert 0.01 < loam / 180 < 0.04
    assert chalk / loam == pytest.approx((8.3 - 5.5) / (7 - 5.5), rel=0.1)


@pytest.mark.parametrize(
    ("product", "day", "low", "high"),
    [
        (Input.SLURRY, 190, 0.45, 0.6),
        (Input.SLURRY, 15, 0.05, 0.3),
        (Input.MANURE, 15, 0.07, 0.15),
        (Input.COMPOST, 15, 0.02, 0.07),
    ],
)
def test_an_organic_product_is_worth_its_usual_share_of_mineral_nitrogen(
    bare_field, manage, product, day, low, high
):
    crop = manage(bare_field(), doses={207: 80})
    alone, mineral, organic = (
        each.advance(END)
        for each in (crop, crop.plan(Input.NITROGEN, 207, 50), crop.plan(product, day, 25))
    )
    recovery = (mineral.crop_n_kg_ha - alone.crop_n_kg_ha).mean() / 50
    worth_kg_ha = (organic.crop_n_kg_ha - alone.crop_n_kg_ha).mean() / recovery
    assert low < worth_kg_ha / organic.organic_n_applied_kg_ha.mean() < high


def test_a_cover_crop_feeds_the_wheat(bare_field, manage):
    bare, covered = (
        manage(bare_field(field={"cover_crop_effect_kg_ha": kg}), 100).advance(END)
        for kg in (0, 20)
    )
    assert 12 < (covered.crop_n_kg_ha - bare.crop_n_kg_ha).mean() < 30


def test_fertiliser_on_dry_ground_waits_for_rain(bare_field, manage):
    def drought(days):
        days["rain_mm"][150:260] = 0
        days["rain_mm"][260] = 25

    crop = manage(bare_field(edit=drought), doses={246: 90})
    assert crop.advance(260).read("surface_fertiliser_kg_ha").mean() > 80
    assert not crop.advance(261).read("surface_fertiliser_kg_ha").any()


def test_a_dose_in_december_one_at_flag_leaf_and_400_kg_all_cost_yield(harvest):
    def loss(*total, **plan):
        return (harvest(200).yield_q_ha - harvest(*total, **plan).yield_q_ha).mean()

    assert 7 < loss(doses={105: 200}) < 20
    assert 7 < loss(doses={246: 200}) < 22
    assert 1 < loss(400) < 9


def test_next_winter_leaches_much_at_caen_and_next_to_nothing_at_clermont(bare_field, manage):
    def share(climate):
        crop = manage(bare_field(climate=climate)).advance(END)
        leached_kg_ha = crop.next_spring.leached_n_kg_ha - crop.leached_n_kg_ha
        return leached_kg_ha.mean() / crop.next_autumn.soil_mineral_n_kg_ha.mean()

    assert share("clermont-ferrand") < 0.07 < share("chartres") < 0.3 < share("caen") < 0.7


def test_nitrous_oxide_follows_the_factors_of_the_ipcc(bare_field, manage):
    crop = manage(bare_field(count=8, climate="caen")).plan(Input.SLURRY, 190, 20).advance(END)
    crop = crop.next_spring
    leached_kg_ha = crop.leached_n_kg_ha
    expected = 0.01 * (180 + 70) + 0.011 * leached_kg_ha + 0.01 * crop.read("volatilised_n_kg_ha")
    assert crop.n2o_n_kg_ha == pytest.approx(expected)
