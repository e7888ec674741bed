"""Fits are judged on one long generated series, by statistics written apart from the fit's own."""

import numpy as np
import pandas as pd
import pytest

import weather
from weather import Record, WeatherError

TOLERANCES = pd.Series(
    {"rain SD": 0.12, "winter SD": 0.12, "spring SD": 0.15, "dry": 0.10, "rain": 0.04, "sun": 0.04}
)


def statistics(days):
    days = days[days.groupby(days.index.year)["rain"].transform("count") > 350]
    temperature = (days["tmin"] + days["tmax"]) / 2

    def detrended_sd(*months):
        yearly = temperature[days.index.month.isin(months)].resample("YS").mean().dropna()
        year = yearly.index.year
        return (yearly - np.polyval(np.polyfit(year, yearly, 1), year)).std()

    dry = days["rain"] < 0.2
    spell = dry.groupby([days.index.year, (~dry).cumsum()]).sum()
    return pd.Series(
        {
            "rain SD": days["rain"].groupby(days.index.year).sum().std(),
            "winter SD": detrended_sd(1, 2),
            "spring SD": detrended_sd(3, 4, 5, 6),
            "dry": spell.groupby(level=0).max().mean(),
            "rain": days["rain"].mean(),
            "sun": days["radiation"].mean(),
        }
    )


def assert_as_variable(climate, days):
    real = statistics(days.loc[str(climate.first_year) : str(climate.last_year)])
    ratios = statistics(weather.generate_record(climate, 1500, seed=1).days) / real
    assert (abs(ratios - 1) < TOLERANCES).all(), ratios


@pytest.mark.parametrize(
    ("site", "latitude_deg", "years"),
    [
        ("wageningen", 51.97, (1979, 2008)),
        ("paris_montsouris", 48.82, (1995, 2024)),
        ("montreuil_bellay_era5", 47.25, (1971, 2000)),
    ],
)
def test_real_series_are_as_variable_once_generated(reference_data, site, latitude_deg, years):
    path = reference_data / "weather" / "series" / f"{site}.csv"
    record = weather.read_weather(path, latitude_deg=latitude_deg)
    climate = weather.fit_climate(record, site)
    assert (climate.first_year, climate.last_year) == years
    assert_as_variable(climate, record.days)


@pytest.mark.parametrize("stretch", [0.75, 1.5])
def test_the_fit_follows_years_that_vary_less_or_more(days, stretch):
    yearly = days.groupby(days.index.year).transform("mean")
    days["rain"] *= (yearly["rain"] / days["rain"].mean()) ** (stretch - 1)
    days["rain"] = days["rain"].where(days["rain"] == 0, days["rain"].clip(lower=0.2))
    for column in ("tmin", "tmax"):
        days[column] += (stretch - 1) * (yearly["tmax"] - days["tmax"].mean())
    assert_as_variable(weather.fit_climate(Record(days, 48.5), "x"), days)


def test_the_fit_settles_when_winters_vary_much_and_springs_little(days):
    for months, stretch in (((1, 2), 1.5), ((3, 4, 5, 6), 0.8)):
        period = days.index.month.isin(months)
        yearly = days[period].groupby(days.index.year[period])[["tmin", "tmax"]].transform("mean")
        days.loc[period, ["tmin", "tmax"]] += (stretch - 1) * (yearly - yearly.mean())
    climate = weather.fit_climate(Record(days, 48.5), "x")
    ratios = statistics(weather.generate_record(climate, 1500, seed=1).days) / statistics(days)
    assert ratios[["winter SD", "spring SD"]].tolist() == pytest.approx([1, 1], abs=0.07)


def test_warming_moves_the_mean_and_is_not_variability(days):
    steady = weather.fit_climate(Record(days, 48.5), "x")
    days[["tmin", "tmax"]] += 0.2 * (days.index.year.to_numpy()[:, None] - 2001)
    warming = weather.fit_climate(Record(days, 48.5), "x")
    assert np.allclose(np.subtract(warming.monthly.tmin_c, steady.monthly.tmin_c), 2.9, atol=0.01)
    assert np.allclose(warming.monthly.temperature_sd_c, steady.monthly.temperature_sd_c, atol=0.01)
    assert np.allclose(
        warming.persistence.temperature.season_weight,
        steady.persistence.temperature.season_weight,
        atol=0.02,
    )
    assert "mean of 2001–2030" in warming.notes[0]


def test_scattered_gaps_do_not_bias_the_fit(days):
    gappy = days.mask(np.random.default_rng(0).random(days.shape) < 0.03)
    climate = weather.fit_climate(Record(gappy, 48.5), "x")
    assert any("uses what exists" in note for note in climate.notes)
    assert_as_variable(climate, days)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda days: Record(days.loc[:"2004"], 48), "too short.*FICHECLIM"),
        (lambda days: Record(days), "latitude is needed"),
        (lambda days: Record(days, -48), "Check the latitude"),
        (lambda days: Record(days[days.index.month != 8], 48), "month 8"),
    ],
)
def test_what_cannot_be_fitted_says_why(days, spoil, message):
    with pytest.raises(WeatherError, match=message):
        weather.fit_climate(spoil(days), "x")
