"""Each hazard is given the weather that causes it, and the crop is compared with one spared."""

import numpy as np
import pytest

from crop_model import Event, Input

END = 380


def spell(first, last, **weather):
    def edit(days):
        for name, value in weather.items():
            days[name][first:last] = value

    return edit


@pytest.fixture(scope="module")
def grown(bare_field, manage):
    return lambda plan=None, **field: manage(bare_field(**field), **(plan or {})).advance(END)


@pytest.fixture(scope="module")
def usual(grown):
    return grown()


def share_kept(crop, usual, reading="yield_q_ha"):
    return getattr(crop, reading).mean() / getattr(usual, reading).mean()


def test_hardened_wheat_survives_nights_of_minus_22_which_kill_seedlings(grown, usual):
    cold = {"tmin_c": -22, "tmax_c": -8, "rain_mm": 0}
    assert share_kept(grown(edit=spell(140, 145, **cold)), usual, "plants_m2") > 0.9
    assert share_kept(grown(edit=spell(70, 75, **cold)), usual, "plants_m2") < 0.6


def test_snow_saves_a_crop_from_nights_of_minus_32(grown, usual):
    def plants_left(snow_mm):
        cold = spell(140, 145, tmin_c=-32, tmax_c=-15, rain_mm=snow_mm)
        return share_kept(grown(edit=cold), usual, "plants_m2")

    assert plants_left(0) < 0.5 < 0.85 < plants_left(15)


def test_a_frost_kills_ears_in_april_and_none_in_february(grown, usual):
    """Three and a half degrees below the onset, at 5 % a degree."""
    april, february = (grown(edit=spell(day, day + 1, tmin_c=-7)) for day in (240, 160))
    assert share_kept(april, usual, "grains_m2") == pytest.approx(1 - 0.175, abs=0.03)
    assert share_kept(february, usual, "grains_m2") == pytest.approx(1, abs=0.01)


def test_a_wet_spring_drowns_roots_and_denitrifies_most_on_a_soil_that_drains_slowly(grown):
    wet = spell(205, 235, rain_mm=8)
    slow, free = (grown(edit=wet, soil=soil) for soil in ("boulbene", "craie"))
    assert slow.read("root_damage").mean() > 0.1 > 2 * free.read("root_damage").mean()
    assert slow.read("denitrified_n_kg_ha").mean() > 3 * free.read("denitrified_n_kg_ha").mean() > 0


def test_a_wet_winter_thins_the_stand_and_empties_the_soil(bare_field, manage):
    dry, wet = (manage(bare_field(edit=spell(70, 160, rain_mm=mm))).advance(165) for mm in (0.5, 5))
    assert wet.plants_m2.mean() < 0.97 * dry.plants_m2.mean()
    assert wet.leached_n_kg_ha.mean() > 20 > 1 > dry.leached_n_kg_ha.mean()
    assert wet.soil_mineral_n_kg_ha.mean() < 0.6 * dry.soil_mineral_n_kg_ha.mean()


@pytest.mark.parametrize("weather", [{"radiation_mj_m2": 3}, {"rain_mm": 20}])
def test_dull_or_wet_days_abort_florets_at_flowering_and_not_later(grown, usual, weather):
    def fertile(first):
        crop = grown(edit=spell(first, first + 12, **weather))
        return (crop.read("fertile_share") / usual.read("fertile_share")).mean()

    assert fertile(260) < 0.94
    assert fertile(300) == pytest.approx(1, abs=0.002)


def test_hot_afternoons_shrivel_filling_grain(grown):
    mild, hot = (grown(edit=spell(288, 298, tmin_c=40 - t, tmax_c=t)) for t in (25, 35))
    assert mild.maturity_day == pytest.approx(hot.maturity_day, abs=1)
    assert share_kept(hot, mild) < 0.98


def test_a_mild_winter_brings_more_virus_foot_rot_and_foliar_disease(bare_field, manage):
    def at_flag_leaf(tmin_c):
        winter = spell(65, 150, tmin_c=tmin_c, tmax_c=tmin_c + 7)
        return manage(bare_field(edit=winter, disease_control=0)).advance(END, Event.FLAG_LEAF)

    cold, mild = at_flag_leaf(0), at_flag_leaf(7)
    assert mild.read("pest_loss").mean() > cold.read("pest_loss").mean() + 0.04
    assert mild.diseased_share.mean() > 1.5 * cold.diseased_share.mean()


def test_rain_spreads_disease_which_shows_only_after_its_latency(bare_field, manage):
    dry, wet = (
        manage(bare_field(edit=spell(246, 250, rain_mm=mm), disease_control=0)) for mm in (0, 5)
    )

    def ratio(day):
        return share_kept(wet.advance(day), dry.advance(day), "diseased_share")

    assert ratio(247) < 1.03
    assert ratio(266) > 1.2


def test_disease_control_is_the_share_of_the_loss_that_the_usual_programme_prevents(grown):
    none, usual, full = (grown(disease_control=c).yield_q_ha.mean() for c in (0, 0.8, 1))
    assert (usual - none) / (full - none) == pytest.approx(0.8, abs=0.1)


def test_a_spray_never_undoes_past_damage_and_is_best_at_flag_leaf(bare_field, manage):
    crop = manage(bare_field()).without_usual_fungicides()
    sick = crop.advance(285)
    assert (
        sick.plan(Input.FUNGICIDE, 0, 3).advance(295).diseased_share >= sick.diseased_share
    ).all()

    def gain(day, dose=1):
        sprayed = crop.plan(Input.FUNGICIDE, day, dose)
        return (sprayed.advance(END).yield_q_ha - crop.advance(END).yield_q_ha).mean()

    assert gain(150) == 0
    assert gain(248) > 2 * gain(212) > 0
    assert gain(248) > 2 * gain(290) > 0
    assert gain(248) / 2 < gain(248, 0.5) < gain(248)


def test_a_scout_sees_more_lesions_on_a_susceptible_variety(bare_field, manage):
    field = bare_field(varieties=("Apache", "LG Absalon")).without_usual_fungicides()
    susceptible, tolerant = (
        manage(field, variety=index).advance(END, Event.FLAG_LEAF).disease_incidence.mean()
        for index in (0, 1)
    )
    assert 0.1 < tolerant < 0.85 * susceptible < 0.85


def test_rain_at_flowering_after_maize_passes_the_toxin_limit_and_a_spray_halves_it(
    bare_field, manage
):
    def flowering(rain_mm, previous_crop):
        field = bare_field(edit=spell(235, 310, rain_mm=rain_mm), previous_crop=previous_crop)
        return manage(field).without_usual_fungicides().advance(END, Event.HEADING)

    risky = flowering(2.9, "mais-grain")
    last, after_rapeseed = risky.advance(END), flowering(2.9, "colza").advance(END)
    assert (risky.fusarium_class[0], after_rapeseed.fusarium_class[0]) == (5, 2)
    assert last.don_ug_kg.mean() > 1000 > 2 * after_rapeseed.don_ug_kg.mean()
    assert (last.feed_grade[last.don_ug_kg > 1500] > 0.8).all()
    assert not flowering(0, "mais-grain").advance(END).don_ug_kg.any()
    sprayed = risky.plan(Input.FUNGICIDE, risky.day + 3, 1).advance(END)
    assert 0.4 < share_kept(sprayed, last, "don_ug_kg") < 0.65


def test_a_regulator_halves_lodging_if_it_comes_while_stems_grow(bare_field, manage):
    crop = manage(bare_field(), 240)
    lodged, timely, late = (
        crop.plan(Input.REGULATOR, day, 1).advance(END) for day in (np.inf, 225, 285)
    )
    assert 0.4 < share_kept(timely, lodged, "lodged_fraction") < 0.7
    assert timely.yield_q_ha.mean() > lodged.yield_q_ha.mean() + 0.5
    assert np.array_equal(late.yield_q_ha, lodged.yield_q_ha)


def test_the_lodging_risk_seen_at_second_node_foretells_lodging(bare_field, manage):
    seen = manage(bare_field(512), seeds=np.linspace(150, 450, 512)).advance(END, Event.SECOND_NODE)
    lodged = seen.advance(END).lodged_fraction
    high = seen.lodging_risk > np.median(seen.lodging_risk)
    assert lodged[high].mean() > 1.8 * lodged[~high].mean()


def test_a_fresh_spray_both_stops_new_infection_and_delays_lesions(bare_field, manage):
    crop = manage(bare_field(exact_dates=True)).without_usual_fungicides().advance(260)
    bare, sprayed = (crop.plan(Input.FUNGICIDE, 0, dose).advance(262) for dose in (0, 1))

    def rise(*names):
        treated, untreated = (
            sum(each.read(name) - crop.read(name) for name in names).mean()
            for each in (sprayed, bare)
        )
        return treated / untreated

    assert rise("latent_share", "lesion_share") < 0.15
    assert 0.15 < rise("lesion_share") < 0.35


def test_mild_nights_rot_stem_bases_even_when_it_is_too_cold_for_aphids(grown):
    cold, mild = (grown(edit=spell(125, 175, tmin_c=t, tmax_c=t + 2)) for t in (3, 9))
    assert mild.read("pest_loss").mean() > cold.read("pest_loss").mean() + 0.01


def test_warm_nights_cost_growth_at_the_same_mean_temperature(bare_field, manage):
    def growth(tmin_c):
        crop = manage(bare_field(edit=spell(250, 255, tmin_c=tmin_c, tmax_c=32 - tmin_c)))
        return (crop.advance(255).biomass_g_m2 - crop.advance(250).biomass_g_m2).mean()

    assert 0.85 < growth(15) / growth(8) < 0.96


def test_drought_costs_grains_and_leaves_hastens_ripening_and_lowers_the_need_for_nitrogen(
    bare_field, manage
):
    dry = manage(bare_field(edit=spell(190, END, rain_mm=0), soil="argilo-calcaire-superficiel"))
    watered = dry
    for day in range(200, 310, 5):
        watered = watered.plan(Input.WATER, day, 20)
    well_fed = [each.advance(200).with_soil_mineral_n(400) for each in (dry, watered)]
    dry, watered = (each.advance(END) for each in well_fed)
    shortage = dry.read("deficiency_degree_days") - watered.read("deficiency_degree_days")
    assert shortage.mean() > 50
    assert dry.read("unscorched_share").mean() < watered.read("unscorched_share").mean() - 0.03
    assert (watered.stage_time("maturity") - dry.stage_time("maturity")).mean() > 0.8
    assert (dry.read("nitrogen_index") / dry.nitrogen_index).mean() > 1.2


def test_roots_that_take_all_has_rotted_leave_more_water_in_the_soil(grown):
    first, second = (grown(previous_crop=name) for name in ("lin", "ble-paille-enlevee"))
    stress = (second.read("stunting_g_m2") - first.read("stunting_g_m2")).mean()
    assert stress > 15
    assert second.available_water_mm.mean() > first.available_water_mm.mean()


def test_ripe_grain_sheds_while_it_waits(bare_field, manage):
    ripe = manage(bare_field(varieties=("Apache",)), 60, moisture=20)
    prompt, late = ripe.advance(END), ripe.plan_harvest(365, 20).advance(END)
    waited_days = (late.harvest_day - prompt.harvest_day).mean()
    assert 0.001 < (1 - share_kept(late, prompt)) / waited_days < 0.003
