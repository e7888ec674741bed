import io

import numpy as np
import pandas as pd
import pytest

from xitek.storage.tables import csv_text, excel_csv, read_csv, write_csv

TABLE = pd.DataFrame(
    {
        "name, or not": ['a "b", c', "=1+1", None],
        "season": [1, -2, 3],
        "dose": [1 / 3, np.nan, -120.0],
        "day": [np.inf, 2.00004, -1.5],
        "date": pd.to_datetime(["2024-03-01", None, "1999-12-31"]),
        "failed": [True, False, True],
    }
)


def test_each_kind_of_cell():
    assert csv_text(TABLE).splitlines() == [
        '"name, or not",season,dose,day,date,failed',
        '"a ""b"", c",1,0.3333,inf,2024-03-01,True',
        "'=1+1,-2,,2.0,,False",
        ",3,-120.0,-1.5,1999-12-31,True",
    ]
    assert (
        csv_text(TABLE[["season", "dose"]], header=False, digits=2) == "1,0.33\n-2,\n3,-1.2e+02\n"
    )
    assert csv_text(TABLE[["season", "dose"]][:0]) == "season,dose\n"


def test_french_has_the_marks_of_a_french_excel_and_leaves_text_alone():
    table = TABLE.assign(note=["3.1", "a;b", ""])
    assert csv_text(table, lang="fr").splitlines() == [
        '\N{BOM}"name, or not";season;dose;day;date;failed;note',
        '"a ""b"", c";1;0,3333;inf;2024-03-01;True;3.1',
        '\'=1+1;-2;;2,0;;False;"a;b"',
        ";3;-120,0;-1,5;1999-12-31;True;",
    ]
    assert excel_csv(table, "fr") == csv_text(table, lang="fr")
    assert excel_csv(table, "en") == "\N{BOM}" + csv_text(table)


def test_both_languages_read_back_the_same(tmp_path):
    for lang in ("en", "fr"):
        (tmp_path / lang).write_text(csv_text(TABLE, lang=lang), "utf-8")
    pd.testing.assert_frame_equal(read_csv(tmp_path / "fr"), read_csv(tmp_path / "en"))
    assert read_csv(tmp_path / "fr")["dose"][0] == 0.3333


def test_a_long_table_reads_back_to_four_decimals():
    random = np.random.default_rng(0)
    values = random.normal(size=(60_000, 3)) * 10.0 ** random.integers(-6, 7, (60_000, 3))
    file = io.StringIO()
    write_csv(pd.DataFrame(values), file)
    read = pd.read_csv(io.StringIO(file.getvalue())).to_numpy()
    assert np.abs(read - values).max() == pytest.approx(0.00005, rel=0.01)
