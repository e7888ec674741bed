"""Each format on a small made-up file: 1 and 2 March 2021, at latitude 47.5 where it says."""

import gzip

import numpy as np
import pytest

from weather import WeatherError, read_weather

EXPECTED = [[1, 11, 0, 7.2], [-2, 8, 5.08, 3.6]]
PCSE = "## Site\nLongitude = 2; Latitude = 47.5; HasSunshine = {}\nDAY,IRRAD,TMIN,TMAX,VAP,RAIN\n"
FORMATS = {
    "sim2": "LAMBX;LAMBY;DATE;PRENEI_Q;PRELIQ_Q;DLI_Q;SSI_Q;TINF_H_Q;TSUP_H_Q\n"
    "6000;22778;20210302;2;3.08;2500;360;-2;8\n6000;22778;20210301;0;0;2500;720;1;11\n",
    "climatik": "Nom de la demande:x\nRG:RAYONNEMENT GLOBAL (JOULES/CM2)\nPAR:PAR (MJ/M2)\n\n"
    "NUM_POSTE;AN;MOIS;JOUR;PAR;RG;RR;TN;TX;\n1;2021;3;1;3;720;0;1;11;\n1;2021;3;2;2;360;5.08;-2;8;\n",
    "drias": "# Origine : DRIAS\n# Mnemonique 1 : tasminAdjust\n# Unite origine 1 : K\n"
    "# Unite restituee 1 : C\n# Latitude = 47.5 degres\n# Format de la ligne :\n"
    '#  "Date tasminAdjust tasmaxAdjust prtotAdjust rsdsAdjust"\n'
    "#  - tasmaxAdjust : x [K]\n#  - prtotAdjust : x [kg/m2/s]\n#  - rsdsAdjust : x [W/m2]\n"
    "20210301 1 284.15 0 83.3333\n20210302 -2 281.15 5.87963e-05 41.6667\n",
    "stics": "x 2021 3 1 60 1 11 7.2 0.9 0 -999.9 -999.9 330\n"
    "x 2021 3 2 61 -2 8 3.6 0.4 5.08 -999.9 -999.9 330\n",
    "dssat": "*WEATHER\n@ INSI      LAT     LONG\n  XXXX   47.500    2.000\n"
    "@DATE  SRAD  DEWP  TMAX  TMIN  RAIN\n21060   7.2        11.0   1.0   0.0\n"
    "21061   3.6   1.0   8.0  -2.0  5.08\n",
    "apsim": "[weather.met.weather]\n! made up\nlatitude = 47.5 (DECIMAL DEGREES)\n"
    "year day radn maxt mint rain\n() () (MJ/m^2) (oC) (oC) (mm)\n"
    "2021 60 7.2 11 1 0\n2021 61 3.6 8 -2 5.08 ! wet\n",
    "cabo": "* made up\n 2.0 47.5 7. -0.18 -0.55\n-999 2021 60 1 1 1 1 1 1\n"
    "1 2021 60 7200. 1 11 0.9 2 0\n1 2021 61 3 1 1 1 1 1\n1 2021 61 3600. -2 8 0.9 2 5.08\n",
    "pcse": PCSE.format(False) + "202131,7200,1,11,NaN,0\n202132,3600,-2,8,NaN,5.08\n",
    "nasapower": "-BEGIN HEADER-\nLocation: Latitude  47.5   Longitude 2\n"
    "ALLSKY_SFC_SW_DWN   Irradiance (kW-hr/m^2/day)\n-END HEADER-\n"
    "YEAR,DOY,T2M,T2M_MIN,T2M_MAX,PRECTOTCORR,ALLSKY_SFC_SW_DWN\n"
    "2021,60,6,1,11,0,2\n2021,61,3,-2,8,5.08,1\n",
    "openmeteo": "latitude,longitude\n47.5,2\n\ntime,temperature_2m_max (°F),"
    "temperature_2m_min (°F),rain_sum (inch),precipitation_sum (inch),"
    "shortwave_radiation_sum (MJ/m²)\n"
    "2021-03-01,51.8,33.8,0,0,7.2\n2021-03-02,46.4,28.4,0.1,0.2,3.6\n",
}


@pytest.mark.parametrize("name", FORMATS)
def test_format(read, name):
    record = read(FORMATS[name])
    assert [str(day) for day in record.dates.date] == ["2021-03-01", "2021-03-02"]
    np.testing.assert_allclose(record.days, EXPECTED, atol=1e-3)
    # The SIM2 cell lies 77.8 km, or 0.7°, north of its projection's origin at 46.8°.
    latitude_deg = None if name in ("climatik", "stics") else pytest.approx(47.5, abs=0.01)
    assert record.latitude_deg == latitude_deg


@pytest.mark.parametrize(
    "content",
    [PCSE.format(True) + "20210301,6.5,1,11,1,0\n", "2 47.5 7 .18 .55\n1 2021 60 6.5 1 11 1 2 0\n"],
)
def test_sunshine_in_the_radiation_column_is_not_radiation(read, content):
    day = read(content).days.iloc[0]
    assert day["sunshine"] == 6.5
    assert np.isnan(day["radiation"])


def test_an_unpadded_date_is_settled_by_the_row_above_or_refused(read):
    header, row = PCSE.format(False), "2021111,3000,1,11,1,0\n"
    assert str(read(header + "20211031,3000,1,9,1,0\n" + row).dates[-1].date()) == "2021-11-01"
    with pytest.raises(WeatherError, match="2021-01-11 or 2021-11-01"):
        read(header + row)


def test_nasa_radiation_without_its_header_is_not_guessed(read):
    with pytest.raises(WeatherError, match="kWh"):
        read(FORMATS["nasapower"].partition("-END HEADER-")[2])


@pytest.fixture
def department(tmp_path):
    start = "NUM_POSTE;NOM_USUEL;LAT;LON;ALTI;AAAAMMJJ;"
    here, there = "02001001;ST-ÉLOI;47.5;2;9;", "02002001;AILLEURS;49;2;9;"
    contents = [
        f"{start}RR;QRR;TN;QTN;TX;QTX;TNSOL\n{here}20210301;0;1;1;1;11;1;-4\n"
        f"{there}20210301;9;1;;;;;\n",
        f"{start}RR;TN;TX\n{here}20210302;5.08;-2;8\n",
        f"{start}INST;GLOT\n{here}20210301;90;720\n{here}20210302;;360\n",
    ]
    paths = [tmp_path / f"Q_02_{index}.csv.gz" for index in range(3)]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(gzip.compress(content.encode()))
    return paths


@pytest.mark.parametrize("station", ["02001001", "2001001", "st eloi", "éloi", "02001001 ST-ÉLOI"])
def test_meteo_france_files_make_one_series(department, station):
    record = read_weather(department, station)
    np.testing.assert_allclose(record.days.iloc[:, :4], EXPECTED)
    assert (record.days["sunshine"].iloc[0], record.latitude_deg) == (1.5, 47.5)


@pytest.mark.parametrize("station", [None, "Orly", "200"])
def test_stations_are_listed_with_their_coverage(department, station):
    listed = r"(?s)Choose a station.*02002001 AILLEURS +2021-03-01 +2021-03-01 +0 +0 +1 +0"
    with pytest.raises(WeatherError, match=listed):
        read_weather(department, station)
