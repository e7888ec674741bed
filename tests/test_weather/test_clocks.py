"""Days are those of the site, whatever clock or calendar the file was written with."""

import numpy as np
import pandas as pd
import pytest

from weather import WeatherError, read_weather

DAYS = pd.date_range("2026-03-27", periods=5)  # summer time starts on the 29th
MIDNIGHTS = DAYS.tz_localize("Europe/Paris").tz_convert("UTC")
OFFSET = "latitude,longitude,utc_offset_seconds\n48.4,1.5,3600\n\n"


@pytest.fixture
def read(tmp_path):
    def read(stamps, rain=0, above=""):
        table = pd.DataFrame({"date": stamps, "tmin": 2, "tmax": 9, "rain": rain})
        (tmp_path / "w.csv").write_text(above + table.to_csv(index=False), "utf-8", newline="")
        return read_weather(tmp_path / "w.csv")

    return read


@pytest.mark.parametrize(
    ("stamps", "above", "is_noted"),
    [
        (MIDNIGHTS, "", True),
        (MIDNIGHTS.strftime("%Y-%m-%dT%H:%M:%S.000Z"), "", True),
        (MIDNIGHTS.tz_localize(None), "", True),
        (DAYS.tz_localize("Europe/London").tz_convert("UTC"), "", True),
        (MIDNIGHTS.as_unit("s").asi8, "", True),
        (MIDNIGHTS.as_unit("s").asi8, OFFSET, True),
        (DAYS.as_unit("s").asi8 - 3600, OFFSET, False),
        (DAYS.as_unit("s").asi8 - 9 * 3600, OFFSET.replace("3600", "32400"), False),
        (DAYS, OFFSET, False),
        (DAYS.tz_localize("Europe/Paris"), "", False),
        (DAYS.strftime("%Y-%m-%d 06:00Z"), "", False),
        (DAYS.strftime("%Y-%m-%d 23:59Z"), "", False),
        (DAYS.strftime("%Y-%m-%d 23:00"), "", True),
    ],
)
def test_daily_rows_keep_their_local_date(read, stamps, above, is_noted):
    record = read(stamps, above=above)
    assert list(record.dates) == list(DAYS)
    assert any("midnight" in note for note in record.notes) == is_noted


@pytest.mark.parametrize("zone", ["UTC", "Europe/Paris"])
@pytest.mark.parametrize("reset_hour", [0, 1, 7])
def test_a_downpour_does_not_hide_the_reset_of_a_running_total(read, zone, reset_hour):
    utc = pd.date_range("2026-03-20", periods=24 * 20, freq="h", tz="UTC")
    rain = pd.Series(np.isin(utc.hour, [10, 11, 12, 13, 14]) * 1.0)
    rain[(utc.hour == reset_hour) & np.isin(utc.day, [23, 26, 3])] = [4, 5, 12]
    totals = rain.groupby(np.cumsum(utc.hour == reset_hour)).cumsum()
    local = utc.tz_convert(zone).tz_localize(None)
    expected = rain.groupby(local.normalize()).sum()
    assert read(local, totals).days["rain"][1:-1].tolist() == expected[1:-1].tolist()


def test_a_calendar_of_360_days_is_named_and_a_slip_is_not_taken_for_one(read):
    model = [f"2050{month:02}{day:02}" for month in (1, 2, 3) for day in range(1, 31)]
    assert "360 days" in read(model).notes[0]
    with pytest.raises(WeatherError, match="is not a date"):
        read(["2050-01-31", "2050-02-30"])


def test_drias_cells_are_placed_and_chosen_by_their_lambert_coordinates(tmp_path):
    head = "# DRIAS\n# Format de la ligne :\n"
    head += "# Date LambertX LambertY tasminAdjust tasmaxAdjust prtotAdjust\n"
    head += "# tasminAdjust : tn [K]\n# tasmaxAdjust : tx [K]\n# prtotAdjust : rr [kg/m2/s]\n"
    rows = (f"{day:%Y%m%d};600000;{y};275;283;0\n" for y in (2200000, 2385000) for day in DAYS)
    (tmp_path / "w.txt").write_text(head + "".join(rows), "utf-8")
    # The projection's origin is at 46.8° north.
    assert read_weather(tmp_path / "w.txt", "600000_2200000").latitude_deg == pytest.approx(46.8)
