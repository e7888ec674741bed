import dataclasses
import pickle

import numpy as np
import pytest

import crop_model
import weather
from rules import plan_sheet
from xitek import Episodes, RulePolicy, Stream, WheatProcess, begin, check_process, revise, rollout
from xitek.process import play
from xitek.scoring.playing import play_one
from xitek.wheat.calendar import season_day
from xitek.wheat.farm import Farm, Parcel
from xitek.wheat.sources import Generated, Replayed
from xitek.wheat.stages import Observation

SEASONS = Episodes(1, Stream.TEST, 0, 128)
PLAN = {
    "date_semis": season_day("15/10"),
    "variete": 0,
    "densite": 250,
    "date_N1": season_day("20/02"),
    "qt_N1": 40,
    "date_N2": 5,
    "qt_N2": 90,
    "qt_N3": 40,
    "humidite_recolte": 16,
    "date_recolte": 14,
    "qt_eau": 20,
}


def process_of(study="default", **changes):
    return WheatProcess(revise(study, **changes).problem())


def policy_of(process, **changes):
    return RulePolicy(plan_sheet(process.vocabulary, PLAN | changes))


def under(process, source):
    return WheatProcess(dataclasses.replace(process.problem, source=source))


def skies_of(process, episodes=SEASONS):
    return Generated().weather(process.problem.climate, [None], episodes)


def replayed(skies):
    return Replayed(weather.RealSeasons(skies, tuple(range(SEASONS.count)), ()), is_drawn=True)


@pytest.mark.parametrize("study", ["default", "1998"])
def test_the_process_keeps_the_protocol(study):
    process = process_of(study)
    check_process(process)
    end = rollout(process, policy_of(process), begin(process, SEASONS))
    outcomes = end.state.outcomes
    assert end.earned == pytest.approx(outcomes["score_eur_ha"])
    assert end.state.crop.nitrogen_applied_kg_ha == pytest.approx(outcomes["nitrogen_kg_ha"])


def test_1998_has_its_own_stages_and_spaces():
    names = {
        stage.name: ([v.name for v in stage.observations], [v.name for v in stage.decisions])
        for stage in process_of("1998").stages
    }
    assert list(names) == ["semis", "N1", "N2", "recolte"]
    assert names["semis"] == (["date_libre"], ["variete", "densite"])
    assert names["N1"][0] == ["J_tallage", "Nb_pieds", "bilan"]
    assert names["recolte"][1] == ["date_recolte"]


@pytest.mark.parametrize(
    ("study", "stage"),
    [
        *(("default", s) for s in range(5)),
        *(("1998", s) for s in range(4)),
        *((revise(stages={"irrigation": True}), s) for s in (3, 5, 10)),
    ],
)
def test_weather_after_a_decision_changes_nothing_that_it_saw(study, stage):
    process = process_of(study, measurement_error={"forecast_skill": 0})
    policy, skies = policy_of(process), skies_of(process)
    before = rollout(process, policy, begin(under(process, replayed(skies)), SEASONS), until=stage)

    other = skies_of(process, dataclasses.replace(SEASONS, seed=2))
    is_future = np.arange(weather.SEASON_DAYS)[:, None] >= before.state.crop.day
    spliced = dataclasses.replace(
        skies,
        **{
            name: np.where(is_future, getattr(other, name), getattr(skies, name))
            for name in ("tmin_c", "tmax_c", "rain_mm", "radiation_mj_m2")
        },
    )
    after = rollout(process, policy, begin(under(process, replayed(spliced)), SEASONS), until=stage)

    np.testing.assert_equal(dict(after.known), dict(before.known))
    ends = [rollout(process, policy, position).earned for position in (before, after)]
    assert (ends[0] != ends[1]).mean() > 0.9


def test_a_season_depends_on_its_index_and_stream_alone():
    process = process_of(weather={"scenarios": ["current", "tracc-2100"]})
    policy = policy_of(process)
    whole = play_one(process, policy, Episodes(1, Stream.TEST, 1000, 50)).score_eur_ha
    part = play_one(process, policy, Episodes(1, Stream.TEST, 1023, 3)).score_eur_ha
    assert list(part) == list(whole[23:26])
    for stream in (Stream.TRAINING, Stream.VALIDATION):
        other = play_one(process, policy, Episodes(1, stream, 1000, 50)).score_eur_ha
        assert not set(other) & set(whole)


def test_ranges_step_and_regulation_bind_and_are_counted():
    process = process_of(regulation={"programme": "simple-caps"})
    greedy = policy_of(process, densite=900, qt_N1=76, qt_N2=200, qt_N3=100)
    played = play_one(process, greedy, SEASONS, with_known=True)
    applied = {name: set(played.known[name]) for name in ("densite", "qt_N1", "qt_N2", "qt_N3")}
    assert applied == {"densite": {450}, "qt_N1": {80}, "qt_N2": {120}, "qt_N3": {60}}
    changed = {name for name, flags in played.changed.items() if flags.any()}
    assert changed == {"densite", "qt_N2", "qt_N3"}


def test_sowing_waits_for_the_field_in_a_window_that_crosses_new_year():
    ranges = {"date_libre": ["10/12", "10/01"], "date_semis": ["20/12", "15/01"]}
    process = process_of(ranges=ranges)
    early, late = (
        play_one(
            process, policy_of(process, date_semis=season_day(day)), SEASONS, with_known=True
        ).known
        for day in ("01/11", "25/01")
    )
    assert list(early["date_semis"]) == list(np.maximum(early["date_libre"], season_day("20/12")))
    assert set(late["date_semis"]) == {season_day("15/01")}
    assert np.isinf(late["J_tallage"]).all()


def test_no_dose_is_spread_before_the_legal_day():
    process = process_of(stages={"nitrogen": ["N2"]}, regulation={"spreading_from": "30/04"})
    opened = rollout(process, policy_of(process), begin(process, SEASONS), until=1)
    assert opened.state.crop.day.min() == season_day("30/04")


def test_measurements_carry_the_studys_error():
    process = process_of(measurement_error={"inn_bias_sd": 0})
    many = Episodes(1, Stream.TEST, 0, 2048)
    at_n3 = rollout(process, policy_of(process), begin(process, many), until=3)
    errors = at_n3.known["INN"] - at_n3.state.crop.nitrogen_index
    assert errors.mean() == pytest.approx(0, abs=0.005)
    assert errors.std() == pytest.approx(0.05, rel=0.06)


def test_the_crop_is_credited_at_maturity():
    process = process_of()
    policy = policy_of(process)
    at_n3 = rollout(process, policy, begin(process, SEASONS), until=3)
    ripe = play(process, at_n3, {"qt_N3": np.full(SEASONS.count, 40.0)})
    end = rollout(process, policy, ripe)
    assert at_n3.earned.max() < 0
    assert ripe.earned.mean() == pytest.approx(end.earned.mean(), rel=0.1)


def test_wheat_that_never_ripens_is_a_loss_and_not_a_dropped_row(tmp_path):
    (tmp_path / "ice.toml").write_text('name = "ice"\ntemperature_change_c = -10', "utf-8")
    process = process_of(weather={"scenarios": [str(tmp_path / "ice.toml")]})
    outcomes = play_one(process, policy_of(process), SEASONS).outcomes
    assert outcomes["crop_failed"].sum() == SEASONS.count
    assert outcomes["margin_eur_ha"].max() < -150
    assert not outcomes["protein_pct"].any()


def test_an_observation_is_taken_only_if_read_and_is_the_same_whenever_it_is(monkeypatch):
    process, taken, measure = process_of(), [], Observation.measure

    def noted(self, season, occasion):
        taken.append(self.variable.name)
        return measure(self, season, occasion)

    monkeypatch.setattr(Observation, "measure", noted)
    end = rollout(process, policy_of(process), begin(process, SEASONS))
    assert "N_sol" not in taken
    at_n2 = rollout(process, policy_of(process), begin(process, SEASONS), until=2)
    assert end.known["N_sol"].tolist() == at_n2.known["N_sol"].tolist()
    assert end.known["N_sol"] is end.known["N_sol"]
    assert taken.count("N_sol") == 2


def test_a_pickled_process_leaves_its_bank_behind():
    process = process_of()
    process.start(Episodes(1, Stream.TRAINING, 0, 1024))
    assert len(pickle.dumps(process)) < 200_000


def test_narrow_batches_fill_the_bank_by_the_lanes_that_they_take(monkeypatch):
    monkeypatch.setattr("xitek.wheat.process.BANK_SEASONS", 1024)
    process = process_of()
    # Each has 16 variants, which take a block of 64 lanes each: the bank has room for three.
    batches = list(Episodes(1, Stream.VALIDATION, 0, 256).batches(64))
    crops = [process.start(batch).crop for batch in batches]
    assert process.start(batches[1]).crop is crops[1]
    assert process.start(batches[0]).crop is not crops[0]


def test_seasons_fall_on_fields_by_area_and_are_those_of_their_own_field():
    alone = [process_of(field={"soil": soil}) for soil in ("craie", "boulbene")]
    farm = Farm(
        tuple(Parcel(p.problem.field, area_ha=ha) for p, ha in zip(alone, (30, 10), strict=True))
    )
    both = WheatProcess(dataclasses.replace(alone[0].problem, farm=farm))
    seasons = Episodes(1, Stream.TEST, 0, 1024)
    index = both.start(seasons).field_index
    assert index.mean() == pytest.approx(0.25, abs=0.04)
    scores = [play_one(p, policy_of(both), seasons).score_eur_ha for p in (both, *alone)]
    assert list(scores[0]) == list(np.choose(index, scores[1:]))


def test_one_more_draw_in_the_model_moves_no_other(monkeypatch):
    process = process_of()
    before = process.problem.bare_fields(SEASONS).crop.soil_mineral_n_kg_ha
    monkeypatch.setattr(crop_model, "DRAWS", tuple(reversed(crop_model.DRAWS)))
    assert list(process.problem.bare_fields(SEASONS).crop.soil_mineral_n_kg_ha) == list(before)


def test_a_season_far_down_the_stream_is_the_same_in_any_batch():
    process, far = process_of(), 10**12
    whole, last = (
        play_one(process, policy_of(process), Episodes(1, Stream.TEST, first, count)).score_eur_ha
        for first, count in ((far, 8), (far + 7, 1))
    )
    assert whole[-1] == last[0]


def test_a_played_process_on_a_users_own_soil_can_be_sent_to_a_worker():
    process = process_of(field={"soil": {"based_on": "craie", "available_water_mm": 160}})
    seasons = Episodes(1, Stream.TEST, 0, 8)
    here = play_one(process, policy_of(process), seasons)
    there = play_one(pickle.loads(pickle.dumps(process)), policy_of(process), seasons)
    assert list(there.score_eur_ha) == list(here.score_eur_ha)
