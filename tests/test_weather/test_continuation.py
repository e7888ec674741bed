from datetime import date

import numpy as np
import pandas as pd
import pytest

import weather
from weather import Record, WeatherError

TODAY = date(2004, 3, 20)
DAY = 200  # of the season: 181 days to the end of February, without the 29th, then 19


def continued(days, climate, today=TODAY, first=0, count=8):
    so_far = weather.season_to_date(Record(days), today, climate)
    s = weather.continue_season(so_far, 1, 0, first, count)
    return so_far, np.array([s.tmin_c, s.tmax_c, s.rain_mm, s.radiation_mj_m2])


def test_the_past_is_real_and_the_future_is_drawn(days, chartres):
    so_far, seasons = continued(days.loc["2003-09-01":"2004-03-20"], chartres)
    assert (so_far.harvest_year, so_far.today, so_far.notes) == (2004, DAY, ())
    real = days.loc["2003-09-01":"2004-03-20"].drop(pd.Timestamp("2004-02-29")).to_numpy().T
    np.testing.assert_allclose(seasons[:, : DAY + 1], real[..., None] * np.ones(8), rtol=1e-6)
    assert np.unique(seasons[1, DAY + 1]).size == 8


def test_weather_after_today_changes_nothing(days, chartres):
    days.loc["2004-03-10":"2004-03-20", "radiation"] = np.nan  # estimated, from the past alone
    days.loc["2004-03-19":"2004-03-20", "rain"] = np.nan  # and filled likewise
    spoilt = days.copy()
    spoilt.loc["2004-03-21":] = spoilt.loc["2004-03-21":] * [1, 1.2, 0, 0.5]
    results = [continued(d, chartres) for d in (days, spoilt, days.loc[:"2004-03-20"])]
    for so_far, seasons in results[1:]:
        assert so_far.notes == results[0][0].notes
        np.testing.assert_array_equal(seasons, results[0][1])


def test_a_continuation_depends_only_on_its_index(days, chartres):
    batch = continued(days, chartres, count=300)[1]
    np.testing.assert_array_equal(continued(days, chartres, first=250)[1], batch[..., 250:258])


def test_a_cold_spell_lingers_and_fades(days, chartres):
    cold = days.copy()
    cold.loc["2004-03-15":"2004-03-20", ["tmin", "tmax"]] -= 6
    gap_c = (continued(cold, chartres, count=256)[1] - continued(days, chartres, count=256)[1])[:2]
    tomorrow, in_a_week, in_summer = gap_c.mean(axis=(0, 2))[[DAY + 1, DAY + 7, DAY + 120]]
    assert -6 < tomorrow < -3 < in_a_week < 0
    assert abs(in_summer) < 0.2


def test_rain_is_likelier_after_a_wet_week(days, chartres):
    chances = []
    for rain_mm in ([0] * 6, [4, 9, 2, 6, 3, 8]):
        days.loc["2004-03-15":"2004-03-20", "rain"] = rain_mm
        chances.append(np.mean(continued(days, chartres, count=512)[1][2, DAY + 1] > 0))
    assert chances[1] > chances[0] + 0.2


def test_the_next_days_fall_in_their_ranges_as_often_as_they_should(days, chartres):
    """The generator's own weather, so 80 % ranges must hold 80 %, and be narrower than usual."""
    ranks, widths = [], []
    for today in pd.date_range("2001-10-01", "2010-12-31", freq="53D"):
        so_far, seasons = continued(days.loc[:today].tail(400), chartres, today, count=256)
        tomorrow = seasons[:2, so_far.today + 1].mean(axis=0)
        ranks.append(np.mean(tomorrow < days.loc[today + pd.Timedelta(days=1)].iloc[:2].mean()))
        widths.append(tomorrow.std() / chartres.monthly.temperature_sd_c[today.month - 1])
    assert np.mean(np.abs(np.array(ranks) - 0.5) < 0.4) == pytest.approx(0.8, abs=0.1)
    assert np.mean(widths) < 0.7


def test_weather_that_stops_early_is_named_and_not_made_up_once(days, chartres):
    so_far, seasons = continued(days.loc[:"2004-02-10"], chartres)
    assert "stops on 2004-02-10, 39 days before 2004-03-20" in so_far.notes[0]
    assert so_far.today == DAY
    assert np.unique(seasons[1, DAY]).size == 8


def test_a_blocked_gauge_is_named_and_its_rain_is_drawn(days, chartres):
    days.loc["2003-11-01":"2004-03-20", "rain"] = 0
    so_far, seasons = continued(days, chartres)
    assert "blocked gauge" in so_far.notes[0]
    assert "lacks sound rain" in so_far.notes[-1]
    winter_mm = seasons[2, 61:DAY].sum(axis=0)
    assert winter_mm.min() > 80
    assert np.unique(winter_mm).size == 8
    assert np.ptp(seasons[1, :DAY], axis=-1).max() == 0


@pytest.mark.parametrize(
    ("today", "message"),
    [(date(2040, 3, 1), "no weather between 2039-09-01"), (date(1990, 3, 1), "starts on 2001")],
)
def test_a_day_outside_the_record_is_refused(days, chartres, today, message):
    with pytest.raises(WeatherError, match=message):
        weather.season_to_date(Record(days), today, chartres)
