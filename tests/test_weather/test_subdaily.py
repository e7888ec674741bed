"""Farm stations' exports: three made-up days, with a record every few minutes."""

import numpy as np
import pandas as pd
import pytest

from weather import WeatherError

# 500 W/m² for eight hours is 14.4 MJ/m².
EXPECTED = [[10, 20, 0, 14.4], [11, 21, 6, 14.4], [12, 22, 3, 14.4]]


def records(step_minutes):
    times = pd.date_range("2021-06-13", "2021-06-16", freq=f"{step_minutes}min", inclusive="left")
    day, hour = times.day - 13, times.hour + times.minute / 60
    is_raining = (hour >= 2) & (hour < 5)
    table = pd.DataFrame(index=times)
    table["t"] = day + np.interp(hour, [0, 5, 14, 24], [13, 10, 20, 15]).round(2)
    table["mm"] = (np.array([0, 2, 1])[day] * is_raining * step_minutes / 60).round(5)
    table["w"] = 500 * ((hour >= 8) & (hour < 16))
    table["since_midnight"] = table["mm"].groupby(day).cumsum().round(5)
    table["ever"] = 412 + table["mm"].cumsum().round(5)
    table["last_hour"] = table["mm"].rolling("60min").sum().round(5)
    return table.assign(start=times, end=times + pd.Timedelta(minutes=step_minutes))


def export(table, header, row):
    rows = (row.format(**r, unix=int(r["start"].timestamp())) for r in table.to_dict("records"))
    return "\n".join([header, *rows])


FRENCH = (
    "Date;Heure;Température (°C);Pluie (mm);Rayonnement (W/m²)",
    "{start:%d/%m/%Y;%H:%M};{t};{mm};{w}",
)
EXPORTS = {
    "French": FRENCH,
    "two lines of names, dated by the interval's end": (
        "\t\tTemp\tHi\tLow\t\tRain\tSolar\tHi Solar\tIn \n"
        "Date\tTime\tOut\tTemp\tTemp\tRain\tRate\tRad.\tRad.\tTemp",
        "{end:%d/%m/%y\t%I:%M %p}\t{t}\t{t}\t{t}\t{mm}\t9\t{w}\t900\t19",
    ),
    "a logger's table": (
        '"TOA5","farm"\n"TIMESTAMP","PTemp_C","AirTC_Avg","Rain_mm_Tot","SlrW_Avg"\n'
        '"TS","Deg C","Deg C","mm","W/m^2"\n"","Smp","Avg","Tot","Avg"',
        '"{end}",30,{t},{mm},{w}',
    ),
    "names that span columns": (
        ";Air temperature [°C];;;Solar radiation [W/m2];Precipitation [mm]\n"
        "Date/Time;avg;max;min;avg;sum",
        "{start};{t};{t};{t};{w};{mm}",
    ),
    "serial numbers": (
        '"Date Time, GMT+01:00","Temp, °C (S/N: 1)","Rain, mm (S/N: 2)",'
        '"Solar Radiation, W/m² (S/N: 3)"',
        "{start:%m/%d/%y %I:%M:%S %p},{t},{mm},{w}",
    ),
    "Unix time": ("dateTime,outTemp,rain,radiation", "{unix},{t},{mm},{w}"),
    "rain since midnight": (
        "Time,Temp,Daily Rain(mm),Solar Rad(w/m2)",
        "{start},{t},{since_midnight},{w}",
    ),
    "rain since ever": ("Time,Temp,Total Rain(mm),Solar Rad(w/m2)", "{start},{t},{ever},{w}"),
    "rain of the last hour": ("Date;T;Pluie 1h (mm);RG (W/m2)", "{start};{t};{last_hour};{w}"),
}


@pytest.mark.parametrize("step_minutes", [10, 60])
@pytest.mark.parametrize("name", EXPORTS)
def test_records_are_summed_into_days(read, name, step_minutes):
    record = read(export(records(step_minutes), *EXPORTS[name]))
    assert record.dates.day.tolist() == [13, 14, 15]
    np.testing.assert_allclose(record.days, EXPECTED, atol=0.001)
    assert f"every {step_minutes} minutes" in " ".join(record.notes)


def test_a_day_with_too_few_records_is_missing(read):
    table = records(10)
    table = table.drop(table.loc["2021-06-14 09:00":"2021-06-14 15:00"].index)
    record = read(export(table.drop(pd.Timestamp("2021-06-15 12:00")), *FRENCH))
    np.testing.assert_allclose(record.days, [EXPECTED[0], [np.nan] * 4, EXPECTED[2]], atol=0.001)
    assert "1 day, first on 2021-06-14" in record.notes[0]


def test_overlapping_exports_count_each_record_once(read):
    table = records(10)
    np.testing.assert_allclose(
        read(export(pd.concat([table[:300], table[150:]]), *FRENCH)).days, EXPECTED, atol=0.001
    )


def test_a_change_of_time_step_keeps_the_radiation(read):
    table = pd.concat([records(10).loc[:"2021-06-14"], records(5).loc["2021-06-15"]])
    np.testing.assert_allclose(read(export(table, *FRENCH)).days, EXPECTED, atol=0.001)


def test_two_stations_in_one_column_are_refused(read):
    table = records(60)
    with pytest.raises(WeatherError, match="already has other values"):
        read(export(pd.concat([table, table.assign(t=table["t"] + 1)]), *FRENCH))
