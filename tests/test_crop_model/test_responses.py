"""What agronomists expect of a deep loam in the Paris basin. These are targets that the model was
set to meet, so passing is not validation."""

import numpy as np
import pytest

from crop_model import Event, Input

END = 380


@pytest.fixture(scope="module", params=["chartres", "paris"])
def harvest(request, bare_field, manage):
    field = bare_field(512, request.param)
    return lambda *arguments, **plan: manage(field, *arguments, **plan).advance(END)


@pytest.fixture(scope="module")
def mean_yield(bare_field, manage):
    def of(plan=None, **field):
        return manage(bare_field(512, **field), **(plan or {})).advance(END).yield_q_ha.mean()

    return of


def test_yield_with_and_without_nitrogen(harvest):
    unfed, fed = harvest(0).yield_q_ha, harvest(180).yield_q_ha
    assert 40 < unfed.mean() < 62
    assert 80 < fed.mean() < 102
    assert 0.07 < fed.std() / fed.mean() < 0.15


def test_the_best_dose_lies_on_a_flat_top(harvest):
    totals = np.arange(60, 320, 20)
    yields = np.array([harvest(total).yield_q_ha.mean() for total in totals])
    best = np.argmax(19 * yields - 1.2 * totals)
    assert 140 <= totals[best] <= 240
    assert 2 < yields[best] - yields[best - 2] < 6
    assert 0 < yields[best + 2] - yields[best] < 2


def test_protein_keeps_rising_past_the_best_dose(harvest):
    protein = {total: harvest(total).protein_pct.mean() for total in (160, 180, 200, 220)}
    assert 11 < protein[180] < 12.2
    assert 0.4 < protein[200] - protein[160] < 0.9
    assert 0.4 < protein[220] - protein[180] < 0.9


def test_residual_nitrogen_is_flat_to_the_best_dose_then_rises(harvest):
    left = {total: harvest(total).soil_mineral_n_kg_ha.mean() for total in (0, 160, 220, 300)}
    assert 20 < left[0] < 45
    assert left[160] - left[0] < 5
    assert 0.25 < (left[300] - left[220]) / 80 < 0.7


@pytest.mark.parametrize(
    ("plan", "low", "high"),
    [
        pytest.param({"sowing": 14}, 0.75, 0.99, id="15 September"),
        pytest.param({"sowing": 85, "seeds": 350}, 0.75, 0.95, id="25 November"),
        pytest.param({"seeds": 100}, 0.82, 0.97, id="100 seeds"),
        pytest.param({"seeds": 400}, 0.95, 1.03, id="400 seeds"),
        pytest.param({"doses": {207: 180}}, 0.98, 1.02, id="one pass"),
    ],
)
def test_relative_yield(harvest, plan, low, high):
    assert low < harvest(**plan).yield_q_ha.mean() / harvest().yield_q_ha.mean() < high


def test_a_third_pass_buys_protein(harvest):
    two = harvest(doses={172: 60, 207: 120}).protein_pct.mean()
    assert 0.25 < harvest().protein_pct.mean() - two < 0.55


def test_later_doses_are_better_recovered(harvest):
    usual = {172: 40, 207: 100, 246: 40}
    uptake = harvest(doses=usual).crop_n_kg_ha.mean()
    tillering, ear_1cm, flag_leaf = (
        (uptake - harvest(doses={**usual, day: dose - 40}).crop_n_kg_ha.mean()) / 40
        for day, dose in usual.items()
    )
    assert 0.4 < tillering < 0.62 < ear_1cm < flag_leaf < 0.95


def test_lodging_rises_with_early_nitrogen_and_density(harvest):
    usual = harvest().lodged_fraction.mean()
    assert harvest(doses={172: 120, 207: 120}).lodged_fraction.mean() > 1.5 * usual
    assert harvest(seeds=450).lodged_fraction.mean() > 1.3 * usual


def test_waiting_for_drier_grain_costs_days_grain_and_quality(harvest):
    damp, dry = harvest(moisture=18), harvest(moisture=13)
    assert (dry.harvest_day >= damp.harvest_day).all()
    assert dry.yield_q_ha.mean() < damp.yield_q_ha.mean()
    assert dry.feed_grade.mean() > damp.feed_grade.mean()
    assert damp.grain_moisture_pct.max() <= 18


def test_the_calendar_and_what_is_seen_on_the_way(bare_field, manage):
    crop = manage(bare_field(512))
    low, high = np.percentile(crop.advance(153).soil_mineral_n_kg_ha, [10, 90])
    assert 28 < low < high < 90
    assert 170 < crop.advance(153).plants_m2.mean() < 215
    assert 0.85 < crop.advance(END, Event.FLAG_LEAF).nitrogen_index.mean() < 1.1
    assert crop.advance(END, Event.MATURITY).grain_moisture_pct.std() > 1
    last = crop.advance(END)
    assert 195 < np.median(last.ear_1cm_day) < 216  # 15 March to 5 April
    assert 251 < np.median(last.heading_day) < 267  # 10 to 26 May
    assert 312 < np.median(last.harvest_day) < 332  # 10 to 30 July


def test_a_shallow_soil_yields_less_varies_more_and_answers_to_irrigation(bare_field, manage):
    deep = manage(bare_field(512)).advance(END)
    planned = manage(bare_field(512, soil="argilo-calcaire-superficiel"))
    shallow = planned.advance(END)
    assert 55 < shallow.yield_q_ha.mean() < 70
    assert shallow.yield_q_ha.std() > deep.yield_q_ha.std()
    assert shallow.leached_n_kg_ha.mean() > deep.leached_n_kg_ha.mean()
    watered = planned.plan(Input.WATER, 265, 40).advance(END)
    assert (watered.yield_q_ha.mean() - shallow.yield_q_ha.mean()) / 40 > 0.15


def test_toulouse_is_earlier_and_prefers_a_later_sowing(bare_field, manage, mean_yield):
    south, north = (
        manage(bare_field(512, place)).advance(END) for place in ("toulouse", "chartres")
    )
    assert 10 < north.maturity_day.mean() - south.maturity_day.mean() < 30
    assert mean_yield({"sowing": 54}, climate="toulouse") > mean_yield(
        {"sowing": 30}, climate="toulouse"
    )


def test_a_second_wheat_loses_about_a_tenth(mean_yield):
    assert 0.87 < mean_yield({"total": 220}, previous_crop="ble") / mean_yield() < 0.93


def test_an_untreated_crop_loses_some_16_quintals_and_a_resistant_one_less(mean_yield):
    def loss(variety):
        return mean_yield(varieties=(variety,)) - mean_yield(
            varieties=(variety,), disease_control=0
        )

    assert 12 < loss("Rubisko") < 22
    assert loss("LG Absalon") < 0.8 * loss("Rubisko")


def test_old_varieties_yield_less(mean_yield):
    assert 1.08 < mean_yield() / mean_yield(varieties=("Soissons",)) < 1.2


def test_blackgrass_rewards_a_later_sowing(mean_yield):
    def gain(weeds):
        return mean_yield({"sowing": 54}, weed_pressure=weeds) - mean_yield(weed_pressure=weeds)

    assert gain(1) < 0 < gain(5)


def test_carbon_dioxide_raises_yield_by_less_than_it_raises_growth(mean_yield):
    assert 1.04 < mean_yield(co2_ppm=600) / mean_yield() < 1.13


def test_the_shallow_soil_is_neither_barren_nor_wildly_thirsty(bare_field, manage):
    field = bare_field(512, soil="argilo-calcaire-superficiel")
    fed = manage(field).advance(END).yield_q_ha
    watered = manage(field).plan(Input.WATER, 265, 40).advance(END).yield_q_ha
    assert 22 < manage(field, 0).advance(END).yield_q_ha.mean() < 40
    assert 0.14 < fed.std() / fed.mean() < 0.24
    assert (watered - fed).mean() / 40 < 0.28


def test_the_best_dose_varies_between_seasons_as_in_long_trials(bare_field, manage):
    field, totals = bare_field(512), np.arange(0, 361, 20)
    margins = np.array([19 * manage(field, n).advance(END).yield_q_ha - 1.2 * n for n in totals])
    assert 35 < totals[margins.argmax(axis=0)].std() < 55
    assert 22 < margins.max(axis=0).mean() - margins.mean(axis=1).max() < 45


def test_a_scenarios_drier_air_raises_water_use(bare_field, manage):
    def demand_mm(warming_c):
        crop = manage(bare_field(warming_c=warming_c)).advance(220)
        return (crop.read("evaporated_mm") + crop.read("transpired_mm")).mean()

    assert 1.02 < demand_mm(3) / demand_mm(0) < 1.08
