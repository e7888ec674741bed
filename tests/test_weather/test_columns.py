"""What a column holds: as its name says, as a legend says, or as the user says."""

import re

import numpy as np
import pytest

from weather import WeatherError

NAN = np.nan


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        pytest.param(
            "STATIONS_ID;MESS_DATUM; RSK; SDK; TXK; TNK; TGK\n 44;20210601;-999; 9.5;22;11;7",
            [11, 22, NAN, NAN, 9.5],
            id="DWD",
        ),
        pytest.param(
            "24-28 TX : max in 0.1 &#176;C\n\nSTAID, SOUID, DATE, TX, Q_TX\n1,2,20210101, -99,0",
            [NAN, -9.9, NAN, NAN],
            id="ECA&D",
        ),
        pytest.param(
            "# STN,YYYYMMDD,TN (0.1 C),Q,RH\n260,20210601,110,2400,-1", [11, NAN, 0, 24], id="KNMI"
        ),
        pytest.param(
            "date,tavg,tmin,tmax,prcp,snow,tsun\n2021-06-01,15,11,22,1,30,570",
            [11, 22, 1, NAN, 9.5],
            id="Meteostat",
        ),
        pytest.param(
            "DE-date,tmin,tmax,globrad,precip\n,C_deg,C_deg,J/cm²,mm\n21.06.2021,11,22,2400,1",
            [11, 22, 1, 24],
            id="MONICA",
        ),
        pytest.param(
            "@DATE  SRAD  TMAX  TMIN  RAIN\n21152e 24.0E 22.0a 11.0   1.0",
            [11, 22, 1, 24],
            id="DSSAT's flags",
        ),
        pytest.param(
            "year,yday,dayl (s),srad (W/m^2)\n2021,152,50000,480",
            [NAN, NAN, NAN, 24],
            id="a mean over daylight",
        ),
        pytest.param(
            "DATE;RR;PRELIQ;PRENEI\n20210101;6;1;5",
            [NAN, NAN, 6, NAN],
            id="a total beside rain and snow",
        ),
        pytest.param(
            "Date;Rayonnement (h)\n2021-06-01;9,5",
            [NAN, NAN, NAN, NAN, 9.5],
            id="the unit has the last word",
        ),
        pytest.param(
            "Date;Tmin;P (hPa)\n2021-06-01;11;1013", [11, NAN, NAN, NAN], id="pressure is not rain"
        ),
        pytest.param(
            "Date;Tmin sol;Tmax\n2021-06-01;7;22",
            [NAN, 22, NAN, NAN],
            id="the ground is not the air",
        ),
        pytest.param("date,rain\n2021-06-01,Tr", [NAN, NAN, 0, NAN], id="a trace"),
        pytest.param("date,rain\n2021-06-01,-0.003", [NAN, NAN, 0, NAN], id="a model's rounding"),
    ],
)
def test_a_day_is_read_as_its_header_means_it(read, content, expected):
    np.testing.assert_allclose(read(content).days.iloc[0], expected)


def test_a_strange_row_of_units_does_not_hide_the_dates(read):
    content = "day,month,year,tmin\n[dd),mm,yyyy,°C\n21,6,2021,11\n"
    assert read(content).days["tmin"].tolist() == [11]


def test_an_unused_column_is_listed_and_the_user_can_say_what_it_holds(read):
    content = "date,tmin,tmax,rain,strahl,wind\n2021-06-01,11,22,1,2400,3\n"
    assert "Columns not used: strahl, wind." in read(content).notes
    told = read(content, columns=["strahl=radiation (J/cm2)"])
    assert (told.days.iloc[0].tolist(), told.notes) == ([11, 22, 1, 24], ())


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("quand;a;b\n21/06/2021;11;22\n", ["quand=date", "A=tmin", "b=tmax"]),
        ("2021-06-21,16,110,220\n", ["1=date", "3=tmin (1/10 °C)", "4=tmax (0.1 C)"]),
        ("date,tmin,TN,tmax,rain\n2021-06-21,3,11,22,x\n", ["TN=tmin", "rain=ignore"]),
    ],
)
def test_any_table_can_be_read_without_editing_it(read, content, columns):
    np.testing.assert_allclose(read(content, columns=columns).days, [[11, 22, NAN, NAN]])


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("strahl", "does not say what a column holds"),
        ("strahl=wind", "one of date, time"),
        ("strahl=radiation (mm)", "'mm' is not known for radiation"),
        ("stral=radiation", "no column 'stral'. Its columns are: date, tmin, strahl"),
    ],
)
def test_a_wrong_statement_is_refused(read, entry, message):
    with pytest.raises(WeatherError, match=message):
        read("date,tmin,strahl\n2021-06-01,11,2400\n", columns=entry)


@pytest.mark.parametrize("rain_scale", [10, 1 / 25.4, 1e-3, 1 / 86400])
def test_following_the_advice_on_units_gives_the_true_values(read, days, rain_scale):
    days = days.loc["2001"]
    other = (days * [1, 10, rain_scale, 100]).assign(tmin=days["tmin"] + 273.15)
    with pytest.raises(WeatherError) as refusal:
        read(other)
    advised = re.findall(r"holds, as '(.*?)'", str(refusal.value))
    np.testing.assert_allclose(read(other, columns=advised).days, days, atol=1e-3)


def test_a_daily_running_total_is_refused_and_no_unit_is_advised(read, days):
    days = days.loc["2001"]
    with pytest.raises(WeatherError, match="running total") as refusal:
        read(days.assign(rain=days["rain"].groupby(days.index.month).cumsum()))
    assert "unit" not in str(refusal.value).partition("column")[2]


@pytest.mark.parametrize(
    ("content", "spread"),
    [
        ("Jour;Janvier;Février;Mars\n1;0;2,5;0\n2;1;0;0\n", "months"),
        ("Jour;2020;2021\n01/01;0;2,5\n02/01;1;0\n", "years"),
    ],
)
def test_a_wide_table_is_called_so(read, content, spread):
    with pytest.raises(WeatherError, match=f"has {spread} in columns.*one row a day"):
        read(content)


@pytest.mark.parametrize(
    "line", ["Longitude, latitude: 1.5, 48.46", "lat/lon 48.46 1.5", "Lon 1,5 Lat 48,46"]
)
def test_the_longitude_is_not_taken_for_the_latitude(read, line):
    assert read(f"{line}\ndate;tmin\n2021-06-01;11\n").latitude_deg == 48.46


def test_a_decimal_comma_that_shifts_a_row_is_refused(read):
    rows = ["date,tmin,rain,note", "2021-06-01,11,0", "2021-06-02,12,5,3", "2021-06-03,9,0"]
    with pytest.raises(WeatherError, match=r"line 3.*decimal commas"):
        read("\n".join(rows))
