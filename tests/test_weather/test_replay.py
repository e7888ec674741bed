import pickle

import numpy as np
import pandas as pd
import pytest

import weather
from weather import Record, WeatherError
from weather.year import day_length_h, extraterrestrial_mj_m2
from xitek.language import translated
from xitek.storage.tables import csv_text


def test_the_sun_matches_fao_56_examples_8_and_9():
    third_of_september = 245
    assert extraterrestrial_mj_m2(-20)[third_of_september] == pytest.approx(32.2, abs=0.05)
    assert day_length_h(-20)[third_of_september] == pytest.approx(11.7, abs=0.05)


def test_five_days_are_filled_and_six_are_not(days):
    days.loc[["2001-09-10", "2001-09-16"], "tmax"] = [30, 36]
    days = days.drop(pd.date_range("2001-09-11", periods=5))
    days.loc["2003-02-01":"2003-02-06", "rain"] = np.nan
    replay = weather.replay_seasons(Record(days.loc["2001-09":"2004-09-15"], 48))
    assert replay.harvest_years == (2002, 2004)
    assert replay.seasons.tmax_c[9:16, 0].tolist() == [30, 31, 32, 33, 34, 35, 36]
    assert "filled, on 5 days" in replay.notes[0]
    assert "longer than 5 days: harvest 2003." in replay.notes[-1]
    assert "récolte 2003" in translated(pickle.loads(pickle.dumps(replay.notes[-1])), "fr")


def test_a_record_may_end_on_31_august(days):
    replay = weather.replay_seasons(Record(days.loc["2001-09":"2002-08"], 48))
    np.testing.assert_allclose(replay.seasons.tmax_c[365:, 0], days.tmax["2002-08-17":"2002-08-31"])
    assert replay.notes == (
        "Harvest 2002: 1–15 September is missing, and repeats the end of August.",
    )


def test_radiation_comes_from_sunshine_first_then_from_the_range(tmp_path, days):
    days = days.loc["2001":"2002"].assign(radiation=np.nan, sunshine=np.nan, tmax=days.tmin + 16)
    days.loc["2001-09-03", "sunshine"] = 0
    replay = weather.replay_seasons(Record(days, 48))
    top_mj_m2 = extraterrestrial_mj_m2(48)[245]
    assert replay.seasons.radiation_mj_m2[2, 0] == pytest.approx(0.25 * top_mj_m2)
    assert replay.seasons.radiation_mj_m2[367, 0] == pytest.approx(0.15 * 4 * top_mj_m2)
    assert "sunshine hours on 1 " in replay.notes[0]
    assert "temperature range on 729 " in replay.notes[1]

    (tmp_path / "stored.csv").write_text(csv_text(days.reset_index(), lang="fr"), "utf-8")
    again = weather.replay_seasons(weather.read_weather(tmp_path / "stored.csv", latitude_deg=48))
    np.testing.assert_allclose(again.seasons.radiation_mj_m2, replay.seasons.radiation_mj_m2, 1e-6)


def test_estimated_radiation_follows_the_station_s_own_days(days):
    gappy = days.assign(radiation=days["radiation"].where(days.index.year > 2015))
    true, estimated = (weather.replay_seasons(Record(d, 48.46)).seasons for d in (days, gappy))
    assert estimated.radiation_mj_m2[:, :14].mean() == pytest.approx(
        true.radiation_mj_m2[:, :14].mean(), rel=0.03
    )


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda days: Record(days.loc["2001"], 48), "no whole season"),
        (lambda days: Record(days), "latitude is needed"),
        (lambda days: Record(days.assign(rain=np.nan), 48), "has no rain"),
    ],
)
def test_what_cannot_be_replayed_says_why(days, spoil, message):
    with pytest.raises(WeatherError, match=message):
        weather.replay_seasons(spoil(days))
