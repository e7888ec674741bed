import gzip
import zipfile
from datetime import datetime

import openpyxl
import pandas as pd
import pytest

from weather import WeatherError, read_weather
from weather.errors import TableError
from weather.tables import csv_rows, files, parse_dates, parse_numbers, read_text, workbook_rows

TIDY = "date,tmin,tmax,rain,radiation\n2020-01-31,-1.5,7.5,0,3.25\n2020-02-01,2,9,12.4,\n"
FRENCH = (
    "Date;Température mini (°C);Température maxi (°C);Précipitations (mm);Rayonnement (J/cm²)\r\n"
    "31/01/2020;-1,5;7,5;0;325\r\n01/02/2020;2;9;12,4;\r\n"
)


def column(*cells):
    return pd.Series(cells, index=range(2, 2 + len(cells)), name="x", dtype=object)


def save_workbook(path, *sheets):
    workbook = openpyxl.Workbook()
    for rows in sheets:
        sheet = workbook.create_sheet()
        for row in rows:
            sheet.append(row)
        sheet.cell(row=50, column=2).number_format = "0.0"  # a formatted empty row
    workbook.save(path)
    return path


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(FRENCH.encode("cp1252"), id="French Excel"),
        pytest.param(FRENCH.encode("utf-8-sig"), id="CSV UTF-8"),
        pytest.param(FRENCH.replace(";", "\t").encode("utf-16"), id="Unicode text"),
        pytest.param(FRENCH.replace("²", "2").encode("mac_roman"), id="Macintosh"),
        pytest.param(gzip.compress(TIDY.encode()), id="gzip"),
        pytest.param(TIDY.replace("\n", "\r"), id="carriage returns"),
        pytest.param(TIDY.replace(",\n", ",NA\n").replace(",", "  "), id="blanks"),
        pytest.param(f"Météo, ferme\n\n{TIDY},,,,\nTotal,,,12.4,\nLu le 2/2\n", id="title, total"),
        pytest.param(TIDY + TIDY, id="two exports end to end"),
        pytest.param(TIDY.replace("12.4", "12.4 mm").replace(",\n", ",-999\n"), id="unit in cell"),
        pytest.param(
            '"RG","Pluie","T°C max","TN","Jour"\n,"12,4","9","2",1 févr. 2020\n'
            '"3,25","0","7,5","−1,5",31 janv. 2020\n',
            id="quoted, in another order",
        ),
        pytest.param(
            "Année;Mois;Jour;tmin;tmax;rain;radiation\n;;;1/10 °C;K;cm;kJ/m2\n"
            "2020;1;31;-15;280.65;0;3 250\n2020;2;1;20;282.15;1.24;\n",
            id="a row of units",
        ),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, content):
    expected = pd.DataFrame(
        {"tmin": [-1.5, 2], "tmax": [7.5, 9], "rain": [0, 12.4], "radiation": [3.25, None]},
        index=pd.DatetimeIndex(["2020-01-31", "2020-02-01"], name="date").as_unit("s"),
    )
    pd.testing.assert_frame_equal(read(content).days, expected)


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d.%m.%y",
        "%y-%m-%d",
        "%Y%m%d",
        "%d%m%Y",
        "%Y%j",
        "jeudi %d mars %Y",
        "Mar %d, %Y",
        "%d-Mar-%y",
        "%Y-%m-%dT00:00:00Z",
        "%d/%m/%Y 06:00",
    ],
)
def test_date_spellings(spelling):
    days = [datetime(2020, 3, day) for day in (11, 12, 13)]
    assert parse_dates(column(*(day.strftime(spelling) for day in days)), "f").tolist() == days


def test_spreadsheet_serial_numbers_are_dates():
    assert parse_dates(column("36526", "36527.0"), "f").dt.day_of_year.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (("01/02/2020", "05/07/2020"), "line 2.*day or month first"),
        (("2021-02-28", "2021-02-29"), "line 3.*not a date"),
        (("13/01/2020", "14/01/2020", "01/15/2020"), "line 4.*not written like the others"),
        (("2020-12-01 00:00:00", "13/01/2020"), "day and month swapped"),
    ],
)
def test_doubtful_dates_are_refused(cells, message):
    with pytest.raises(TableError, match=message):
        parse_dates(column(*cells), "f")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (("1,234", "0,5"), [1.234, 0.5]),
        (("1,234.5", "950"), [1234.5, 950]),
        (("1.234,5", "950"), [1234.5, 950]),
        (("1\u202f234,5", "'7"), [1234.5, 7]),
    ],
)
def test_decimal_and_thousands_marks(cells, expected):
    assert parse_numbers(column(*cells), "f").tolist() == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("date;radiation (J/cm2)\n2020-01-01;950\n2020-01-02;1,234", "line 3.*ambiguous"),
        (TIDY.replace("12.4,", "12,4,5"), "line 3.*decimal commas"),
        (TIDY.replace(",", " "), "line 3: 4 values for 5 columns"),
        (TIDY.replace("2020-01-31", ""), "line 2: this row has no date"),
        (TIDY + "2020-02-01,3,9,12.4,\n", "2020-02-01 has two values of tmin.*line 3.*line 4"),
        (TIDY.replace("tmax", "TN"), "both 'tmin' and 'TN'"),
        (TIDY.replace("radiation", "radiation (mol/m2)"), "unit 'mol/m2' is not known"),
        ("date,a,b\n2020-01-01,1,2\n", "not in a weather format.*date, a, b"),
        ("1 2 3\n4 5 6\n", "not in a weather format"),
        ("", "not in a weather format"),
        ("date,tmin\n", "no day of weather"),
        (gzip.compress(TIDY.encode(), mtime=0)[:-12], "damaged gzip"),
        (b"\xd0\xcf\x11\xe0 old", "not a readable workbook"),
        (b"PK\x03\x04 cut short", "not a readable workbook"),
    ],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(WeatherError, match=message):
        read(content)


def test_a_workbook_with_a_sheet_a_year_and_numbers_as_text(tmp_path):
    first = [["Ferme"], [], ["Date", "Tmin"], [datetime(2019, 12, 31), "1,5"]]
    second = [["Tmin", "Date"], [2.5, "2020-01-01"]]
    days = read_weather(save_workbook(tmp_path / "a.xlsx", [["Lisez-moi"]], first, second)).days
    assert days["tmin"].to_dict() == {datetime(2019, 12, 31): 1.5, datetime(2020, 1, 1): 2.5}


def test_a_workbook_names_the_row_of_its_bad_cell(tmp_path):
    rows = [["date", "rain"], [datetime(2020, 1, 1), 0], [], [datetime(2020, 1, 2), "panne"]]
    with pytest.raises(WeatherError, match="line 4, column 'rain': 'panne'"):
        read_weather(save_workbook(tmp_path / "a.xlsx", rows))


@pytest.mark.parametrize(
    ("limit", "message"), [("MAX_ROWS", "lines"), ("MAX_LINE_CHARACTERS", "in a line")]
)
def test_text_limits(read, monkeypatch, limit, message):
    monkeypatch.setattr(files, limit, 20)
    with pytest.raises(WeatherError, match=f"over the limit.*{message}"):
        read(gzip.compress(10 * TIDY.encode()))


def test_packed_files_are_weighed_before_they_are_opened(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", "a" * 2000)
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"a" * 2000))
    for reader, name in ((workbook_rows, "a.xlsx"), (read_text, "a.gz")):
        with pytest.raises(TableError, match="over the limit of 1 kB"):
            reader(tmp_path / name, max_bytes=1000)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text", ["é", "°C", "À É", "Sidéral", "é;è;à;ç;€;œ\n", "°;°;²;²\n", "1;2\n" * 200 + "août"]
)
def test_short_french_texts_come_back_as_typed(tmp_path, text, encoding):
    (tmp_path / "a").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_text(tmp_path / "a") == text


@pytest.mark.parametrize(
    "remarks", [('"gel', "", ""), ('"gel', "", '"sec"'), ('"', '"', ""), ('"gel', "", 'fin"')]
)
def test_a_stray_quote_never_swallows_rows(remarks):
    text = "jour;pluie;note\n" + "".join(f"{day};0;{note}\n" for day, note in enumerate(remarks))
    with pytest.raises(TableError, match="f, line 2: a quote"):
        list(csv_rows(text, ";", "f"))


def test_a_quoted_remark_may_span_lines():
    rows = csv_rows('jour,pluie,note\n1,0,"gel,\npuis neige, vent"\n2,0,5" de neige\n', ",", "f")
    assert list(rows)[1:] == [
        (2, ["1", "0", "gel,\npuis neige, vent"]),
        (4, ["2", "0", '5" de neige']),
    ]


def test_a_plausible_reading_settles_day_and_month():
    def is_autumn(days):
        return (pd.DatetimeIndex(days).month >= 9).all()

    dates = parse_dates(column("05/10/2019", "05/10/2020"), "f", is_autumn)
    assert dates.tolist() == [datetime(2019, 10, 5), datetime(2020, 10, 5)]
