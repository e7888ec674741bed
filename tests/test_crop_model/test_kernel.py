import numpy as np
import pytest

import crop_model
from crop_model import Event, Input, ParameterError

END = 380


def everything(crop):
    return crop.forcing.lane_order.from_blocks(crop.states)


def test_resuming_changes_nothing(bare_field, manage):
    crop = manage(bare_field())
    resumed = crop.advance(np.arange(96) * 2)
    for event in Event:
        resumed = resumed.advance(250, event).advance(END, event)
    assert np.array_equal(everything(resumed), everything(crop.advance(END)))


def test_seasons_that_are_on_different_days_each_live_their_own(bare_field, manage):
    crop = manage(bare_field(count=6))
    weekly = crop.advance([170, 171, 185, 200, 230, 375])
    for _ in range(31):
        weekly = weekly.advance(weekly.day + 7)
    assert np.array_equal(everything(weekly), everything(crop.advance(END)))


def test_weather_is_read_back_in_the_order_of_its_seasons():
    rng, count = np.random.default_rng(1), 150
    tmin_c, rain_mm = rng.normal(5, 3, (END, count)), rng.integers(0, 9, (END, count))
    days = (tmin_c, tmin_c + 8, rain_mm, 10 + 0 * rain_mm)
    forcing = crop_model.prepare_forcing(*days, np.arange(END), 48, 420)
    assert forcing.read("rain_mm", 3).tolist() == rain_mm[3].tolist()
    weeks_mm = [rain_mm[2 * season :][:7, season].sum() for season in range(count)]
    assert forcing.total("rain_mm", 2 * np.arange(count), 7).tolist() == weeks_mm
    at_once = forcing.with_days("rain_mm", slice(3, 5), lambda days: days.sum(-1, keepdims=True))
    assert at_once.read("rain_mm", 4).tolist() == (rain_mm[3] + rain_mm[4]).tolist()
    assert at_once.read("rain_mm", 5).tolist() == rain_mm[5].tolist()


def test_each_season_has_the_days_of_its_own_latitude(manage):
    tmin_c = np.full((END, 3), [6.0, 2.0, 4.0])
    days = (tmin_c, tmin_c + 8, 2 + 0 * tmin_c, 10 + 0 * tmin_c)
    soil, previous = crop_model.SOILS["craie"], crop_model.PREVIOUS_CROPS["ble"]
    field = crop_model.Field(soil, previous, (crop_model.VARIETIES["Apache"],), 0.8)

    def heading_days(latitude_deg):
        forcing = crop_model.prepare_forcing(*days, np.arange(END) + 244, latitude_deg, 420)
        crop = crop_model.start(forcing, field, crop_model.load_parameters(), {})
        return manage(crop).advance(END, Event.HEADING).stage_time("heading")

    each_alone = np.array([heading_days(latitude) for latitude in (35, 45, 55)])
    assert len(set(each_alone[:, 0])) == 3
    assert heading_days(np.array([35, 45, 55])).tolist() == each_alone.diagonal().tolist()


def test_a_dose_planned_on_the_way_acts_as_one_planned_from_the_start(bare_field, manage):
    early = manage(bare_field(), doses={207: 100}).advance(END)
    late = manage(bare_field(), doses={}).advance(207).plan(Input.NITROGEN, 100, 100).advance(END)
    assert np.array_equal(everything(early), everything(late))


@pytest.mark.parametrize("input", Input)
def test_only_what_is_applied_before_harvest_is_counted(bare_field, manage, input):
    crop = manage(bare_field(count=4), doses={})
    planned = crop.plan(input, [200, 200, np.inf, 375], [2, 0, 2, 2]).plan(input, 240, [1, 0, 0, 0])
    last = planned.advance(END)
    assert last.applied(input).tolist() == [3, 0, 0, 0]
    assert last.passes(input).tolist() == [2, 0, 0, 0]
    assert np.array_equal(everything(last)[:, 1:], everything(crop.advance(END))[:, 1:])


def test_a_missing_draw_is_the_median_and_an_unknown_one_is_refused(bare_field):
    crop = bare_field(count=2)
    field = crop_model.Field(
        crop_model.SOILS["craie"],
        crop_model.PREVIOUS_CROPS["ble"],
        (crop_model.VARIETIES["Apache"],),
        0.8,
    )

    def started(draws):
        return everything(crop_model.start(crop.forcing, field, crop.parameters, draws))

    drawn, median = started({"growth": [0, 1]}), started(dict.fromkeys(crop_model.DRAWS, 0))
    assert (drawn != median).any(axis=0).tolist() == [False, True]
    with pytest.raises(ParameterError, match="grwoth is not a random draw"):
        started({"grwoth": 1})


def test_a_batch_equals_its_seasons_run_singly(bare_field, manage):
    sowing = 20 + np.arange(96)
    batch = everything(manage(bare_field(), sowing=sowing).advance(END))
    for index in range(96):
        alone = manage(bare_field(pick=[index]), sowing=sowing[index]).advance(END)
        assert np.array_equal(everything(alone)[:, 0], batch[:, index])


@pytest.mark.parametrize("event", list(Event)[:-1])
def test_a_season_stops_the_morning_after_its_event_and_sees_no_later_weather(
    bare_field, manage, event
):
    stopped = manage(bare_field()).advance(END, event)
    assert np.array_equal(stopped.day, stopped.read(event.value) + 1)

    def spoil(days):
        for values in days.values():
            values[np.arange(END)[:, None] >= stopped.day] = 30

    spoilt = manage(bare_field(edit=spoil)).advance(END, event)
    assert np.array_equal(everything(spoilt), everything(stopped))


def test_a_deadline_comes_before_an_event_and_time_never_runs_back(bare_field, manage):
    winter = manage(bare_field()).advance(120, Event.EAR_1CM)
    assert (winter.day == 120).all()
    assert np.isinf(winter.ear_1cm_day).all()
    assert np.array_equal(everything(winter.advance(50)), everything(winter))


def test_branching_leaves_the_trunk_as_it_was(bare_field, manage):
    trunk = manage(bare_field()).advance(200)
    before = everything(trunk)
    trunk.plan(Input.NITROGEN, 0, 80).plan_harvest(350, 14).with_soil_mineral_n(5).advance(END)
    assert np.array_equal(everything(trunk), before)


@pytest.mark.parametrize("soil", crop_model.SOILS)
@pytest.mark.parametrize("total", [0, 300])
def test_water_and_nitrogen_balances_close(bare_field, manage, soil, total):
    first = bare_field(soil=soil, climate="strasbourg", field={"irrigation_nitrate_mg_l": 50})
    last = manage(first, total).plan(Input.WATER, 260, 40)
    for input in (Input.UREA, Input.SOLUTION, Input.SLURRY, Input.MANURE):
        last = last.plan(input, 190, total / 10)
    last = last.advance(END)

    def total_of(*names):
        return sum(last.read(name) for name in names)

    water_out = total_of("evaporated_mm", "transpired_mm", "drained_mm") + last.available_water_mm
    water_in = first.available_water_mm + total_of("water_received_mm", "risen_mm")
    assert water_out == pytest.approx(water_in, abs=0.01)

    # Organic nitrogen counts as mineralised once it is released.
    ammonium_kg_ha = total / 10 * (2.5 + 1)
    supplied = last.nitrogen_applied_kg_ha + ammonium_kg_ha + last.irrigation_n_kg_ha
    supplied += total_of("mineralised_n_kg_ha", "seed_n_kg_ha")
    sinks = ("crop", "root", "litter", "leached", "immobilised", "volatilised", "denitrified")
    found = total_of("surface_fertiliser_kg_ha", *(f"{sink}_n_kg_ha" for sink in sinks))
    before, after = (crop.read_layers("mineral_n_kg_ha") for crop in (first, last))
    assert found + after.sum(axis=0) == pytest.approx(supplied + before.sum(axis=0), abs=0.01)
    assert after.min() >= 0
    assert last.read_layers("water_mm").min() >= 0
    assert (last.grain_n_kg_ha <= last.crop_n_kg_ha).all()


def test_the_trace_shows_every_dose_and_ends_as_the_season_does(bare_field, manage):
    crop = manage(bare_field(count=3))
    daily, last = crop_model.trace(crop, END), crop.advance(END)
    for season, harvest_day in enumerate(last.harvest_day.astype(int)):
        spread = np.nan_to_num(daily["fertiliser_kg_ha"][:, season])
        assert spread[spread > 0].tolist() == [40, 100, 40]
        assert daily["biomass_g_m2"][harvest_day, season] == last.biomass_g_m2[season]
        assert np.isnan(daily["lai"][harvest_day + 1 :, season]).all()
    assert np.nansum(daily["leaching_kg_ha"], axis=0) == pytest.approx(last.leached_n_kg_ha)


def test_work_waits_for_the_rain_to_stop_except_in_a_trial(bare_field, manage):
    def wet_week(days):
        days["rain_mm"][:60] = 0
        days["rain_mm"][44:48] = 4

    assert (manage(bare_field(edit=wet_week)).advance(60).sowing_day == 48).all()
    trial = bare_field(edit=wet_week, exact_dates=True)
    assert (manage(trial).advance(60).sowing_day == 44).all()


def test_a_crop_that_never_ripens_fails_on_the_last_day(bare_field, manage):
    def chill(days):
        days["tmin_c"] -= 10
        days["tmax_c"] -= 10

    crop = manage(bare_field(edit=chill)).advance(1000)
    assert (crop.harvest_day == END - 1).all()
    assert (crop.yield_q_ha == 0).all()


@pytest.mark.parametrize(
    ("name", "value"),
    [("radiation_mj_m2", 0), ("rain_mm", 411), ("tmin_c", -40), ("tmax_c", 50), ("rain_mm", 0)],
)
@pytest.mark.parametrize("seeds", [0, 250])
def test_extreme_weather_gives_finite_results(bare_field, manage, name, value, seeds):
    def extreme_fortnight(days):
        days["tmax_c"][100:107] = days["tmin_c"][100:107]
        for season in range(96):
            days[name][4 * season : 4 * season + 14, season] = value

    crop = manage(bare_field(edit=extreme_fortnight), seeds=seeds).advance(END)
    for reading in ("yield_q_ha", "protein_pct", "feed_grade", "n2o_n_kg_ha", "nitrogen_index"):
        assert np.isfinite(getattr(crop, reading)).all()
        assert getattr(crop, reading).min() >= 0
    assert crop.yield_q_ha.any() == (seeds > 0)


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        (lambda crop: crop.plan(Input.NITROGEN, 200, -10), "Nitrogen in kg N/ha"),
        (lambda crop: crop.plan(Input.NITROGEN, np.nan, 10), "NaN"),
        (lambda crop: crop.plan_sowing(44, 1, 250), "variety_index"),
        (lambda crop: crop.plan_sowing(44, 0, 250).advance(150).plan_sowing(160, 0, 250), "sown"),
    ],
)
def test_an_impossible_plan_is_refused(bare_field, plan, message):
    with pytest.raises(ParameterError, match=message):
        plan(bare_field())
