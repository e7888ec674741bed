import pandas as pd
import pytest

from xitek import InputError, predict_trials, read_trials, score_trials

TABLES = ("plots", "applications", "observations")
WEATHER = "weather/made_up.csv"


def errors_of(source):
    return score_trials(source).errors


def test_french_spreadsheet_exports_give_the_same_result(folder):
    expected = errors_of(folder)
    for name in TABLES:
        path = folder / f"{name}.csv"
        table = pd.read_csv(path)
        for column in table.filter(like="date"):
            table[column] = pd.to_datetime(table[column]).dt.strftime("%d/%m/%Y")
        table = table.iloc[:, ::-1].rename(columns=lambda title: title.replace("_", " ").upper())
        text = "Essais de blé\r\n\r\n" + table.to_csv(sep=";", decimal=",", index=False) + ";;;\r\n"
        path.write_bytes(text.encode("cp1252"))
    pd.testing.assert_frame_equal(errors_of(folder), expected)


def test_weather_saved_again_as_a_workbook_is_still_found(folder):
    expected, path = errors_of(folder), folder / WEATHER
    pd.read_csv(path).to_excel(path.with_suffix(".xlsx"), index=False)
    path.unlink()
    pd.testing.assert_frame_equal(errors_of(folder), expected)


@pytest.mark.parametrize("weather_sheet", ["made_up", "made_up.csv", None])
def test_a_workbook_gives_the_same_result(folder, tmp_path, weather_sheet):
    path = (tmp_path if weather_sheet else folder) / "trials.xlsx"
    sheets = {name.title(): f"{name}.csv" for name in TABLES}
    if weather_sheet:
        sheets[weather_sheet] = WEATHER
    with pd.ExcelWriter(path) as workbook:
        for title, file in sheets.items():
            table = pd.read_csv(folder / file)
            for column in table.filter(like="date"):
                table[column] = pd.to_datetime(table[column])
            table.to_excel(workbook, sheet_name=title, index=False, startrow=1)
    pd.testing.assert_frame_equal(errors_of(path), errors_of(folder))


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (
            "applications.csv",
            "demo-2021-N100",
            "dmeo-2021-N100",
            "line 2.*nearest is 'demo-2021-N",
        ),
        ("applications.csv", "2021-03-25", "2022-03-25", "line 2.*after this plot's harvest"),
        ("applications.csv", "2021-03-25", "2021-09-10", "line 2.*after the harvest"),
        ("applications.csv", "2021-03-25", "2020-03-25", "line 2.*before"),
        ("applications.csv", "2021-03-25", "", "line 2.*day of spreading"),
        ("applications.csv", "nitrogen,100", "potash,100", "line 2.*nitrogen, irrigation"),
        ("applications.csv", "nitrogen,100", "nitrogen,-100", "line 2.*between 0 and 500"),
        ("applications.csv", "nitrogen,100", "nitrogen,lots", "line 2.*not a number"),
        ("applications.csv", "amount", "quantity", "no column 'amount'"),
        (
            "observations.csv",
            "value\n",
            "value\ndemo-2021-N000,,grain_yield_dry_t_ha,55\n",
            "line 2.*q/ha",
        ),
        (
            "observations.csv",
            "value\n",
            "value\ndemo-2021-N000,,protein_pct,1.9\n",
            "line 2.*nitrogen",
        ),
        (
            "observations.csv",
            "value\n",
            "value\ndemo-2021-N000,,heading,140\n",
            "line 2.*only a date",
        ),
        ("observations.csv", "value\n", "value\ndemo-2021-N000,,height,80\n", "line 2.*not one of"),
        ("observations.csv", "value\n", "value\ndemo-2021-N000,2020-09-20,lai,1\n", "line 2.*sown"),
        ("plots.csv", "demo-2021-N100", "demo-2021-N000", "line 3.*already used"),
        ("plots.csv", "made_up.csv", "../plots.csv", "line 2.*no weather"),
        ("plots.csv", "2020-10-14", "2020-06-10", "line 2.*September and April"),
        ("plots.csv", ",120,180,", ",1.2,180,", "line 2.*soil_depth_cm"),
        ("plots.csv", "organic_n_pct", "organic_pct", "organic_pct.*organic_n_pct"),
        (
            "plots.csv",
            "notes\n",
            "notes\nold,,,,48,made_up.csv,,1990-10-14\n",
            "line 2.*2020-09-01",
        ),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(folder, edit, file, old, new, message):
    edit(file, old, new)
    with pytest.raises(InputError, match=f"{file}.*{message}"):
        score_trials(folder)


def test_a_dose_after_a_dated_harvest_is_refused(folder, edit):
    edit("observations.csv", "N100,,grain_yield", "N100,2021-07-20,grain_yield")
    edit("applications.csv", "2021-03-25", "2021-07-21")
    with pytest.raises(InputError, match=r"applications.csv, line 2.*harvest"):
        predict_trials(folder)


def drop_weather(folder, first, last):
    days = pd.read_csv(folder / WEATHER)
    days[~days["date"].between(first, last)].to_csv(folder / WEATHER, index=False)


@pytest.mark.parametrize(
    ("first", "last", "line"), [("2023-06-01", "2024", 8), ("2022-03-01", "2022-03-20", 5)]
)
def test_weather_that_breaks_off_before_maturity_is_refused(folder, first, last, line):
    drop_weather(folder, first, last)
    with pytest.raises(InputError, match=f"plots.csv, line {line}.*{first}"):
        predict_trials(folder)


def test_weather_is_needed_only_from_sowing_to_maturity_and_short_gaps_are_filled(folder):
    whole = score_trials(folder).pairs["simulated"].to_numpy()
    for first, last in (("2020", "2020-10-13"), ("2023-08", "2024"), ("2022-01-03", "2022-01-05")):
        drop_weather(folder, first, last)
    cut = score_trials(folder)
    assert cut.pairs["simulated"].to_numpy() == pytest.approx(whole, rel=0.1)
    assert any("3 missing days" in note for note in cut.notes)


def test_three_columns_are_enough_and_the_defaults_are_stated(folder):
    (folder / "observations.csv").unlink()
    plots = pd.read_csv(folder / "plots.csv")[["plot", "weather", "sowing_date"]]
    plots.assign(variety="Inconnue", previous_crop="quinoa").to_csv(
        folder / "plots.csv", index=False
    )
    prediction = predict_trials(folder)
    assert (
        prediction.table.query("variable == 'grain_yield_dry_t_ha'")["value"].between(3, 12).all()
    )
    for word in ("latitude", "seed rate", "deep", "organic N", "Inconnue", "quinoa"):
        assert any(word in note for note in prediction.notes)
    with pytest.raises(InputError, match="no observations"):
        score_trials(folder)


def test_a_missing_table_of_applications_is_not_taken_for_no_fertiliser(folder):
    (folder / "applications.csv").unlink()
    with pytest.raises(InputError, match="header alone"):
        predict_trials(folder)
    (folder / "applications.csv").write_text("plot,date,input,amount\n", encoding="utf-8")
    yields = predict_trials(folder).table.query("variable == 'grain_yield_dry_t_ha'")["value"]
    assert yields.nunique() == 3


def rewrite(path, change):
    change(pd.read_csv(path)).to_csv(path, index=False)


@pytest.mark.parametrize(
    ("name", "moisture_pct", "per_dry_t"),
    [("yield_q_ha", None, 10 / 0.85), ("yield_q_ha", 20, 12.5), ("yield_t_ha", 0, 1)],
)
def test_a_yield_may_be_given_as_weighed(folder, name, moisture_pct, per_dry_t):
    expected, rows = errors_of(folder), pd.read_csv(folder / "observations.csv")
    is_yield = rows["variable"] == "grain_yield_dry_t_ha"
    rows.loc[is_yield, "value"] *= per_dry_t
    rows.loc[is_yield, ["variable", "moisture_pct"]] = [name, moisture_pct]
    rows.to_csv(folder / "observations.csv", index=False)
    pd.testing.assert_frame_equal(errors_of(folder), expected)


def test_tonnes_called_quintals_are_refused(folder):
    rewrite(folder / "observations.csv", lambda t: t.replace("grain_yield_dry_t_ha", "yield_q_ha"))
    with pytest.raises(InputError, match=r"line 2.*yield_t_ha"):
        score_trials(folder)


def test_a_repeated_application_is_questioned(folder):
    assert not any("twice" in note for note in predict_trials(folder).notes)
    rewrite(folder / "applications.csv", lambda rows: pd.concat([rows.head(1), rows]))
    (note,) = (note for note in predict_trials(folder).notes if "twice" in note)
    assert "applications.csv, line 3" in note


def test_a_stray_quote_swallows_no_row(folder):
    expected, path = errors_of(folder), folder / "applications.csv"
    header, *lines = path.read_text(encoding="utf-8").splitlines()
    remarks = [',"', *[","] * (len(lines) - 1)]
    path.write_text("\n".join([f"{header},remark", *map(str.__add__, lines, remarks)]), "utf-8")
    try:
        pd.testing.assert_frame_equal(errors_of(folder), expected)
    except InputError as error:
        assert "line 2" in str(error)  # noqa: PT017


def test_a_season_with_a_stuck_thermometer_is_left_out_with_a_note(folder):
    days = pd.read_csv(folder / WEATHER)
    days.loc[days["date"].between("2022-03-01", "2022-05-01"), ["tmin", "tmax"]] = [4.2, 11.3]
    days.to_csv(folder / WEATHER, index=False)
    score = score_trials(folder)
    assert set(score.pairs["trial"]) == {"demo-2021", "demo-2023"}
    assert any("harvest 2022 are left out" in note for note in score.notes)


def test_a_weather_column_can_be_named_by_the_user(folder):
    expected = errors_of(folder)
    rewrite(folder / WEATHER, lambda t: t.assign(xq=t.pop("radiation") * 100))
    told = read_trials(folder, ["xq=radiation (J/cm2)"])
    pd.testing.assert_frame_equal(errors_of(told), expected, atol=1e-3)


@pytest.mark.parametrize("written", ["05/10/{}", "10/05/{}"])
def test_a_date_is_not_ambiguous_if_only_one_reading_is_a_sowing_date(folder, written):
    def sown_on(pattern):
        plots = pd.read_csv(folder / "plots.csv")
        dates = [pattern.format(int(trial[-4:]) - 1) for trial in plots["trial"]]
        plots.assign(sowing_date=dates, start_date=dates).to_csv(folder / "plots.csv", index=False)
        return read_trials(folder).plots[["sowing_date", "start_date"]]

    pd.testing.assert_frame_equal(sown_on(written), sown_on("{}-10-05"))
    with pytest.raises(InputError, match="ambiguous"):
        sown_on("11/10/{}")


@pytest.fixture
def one_plot(folder):
    """Reads a trial of one plot, with more columns and its applications."""
    sown = pd.read_csv(folder / "plots.csv").sowing_date[0]

    def read(applications, header="", cells="", columns=None):
        tables = {
            "plots": f"Parcelle;Météo;Date de semis;{header}\nA;made_up.csv;{sown};{cells}",
            "applications": applications.format(autumn=sown[:4]),
            "observations": "plot,date,variable,value",
        }
        for name, text in tables.items():
            (folder / f"{name}.csv").write_text(text, encoding="utf-8")
        return read_trials(folder, columns)

    return read


def test_units_and_french_headers_are_read_as_in_a_fields_table(one_plot):
    spread = "Parcelle;Date;Intrant;Dose;Unité\nA;{autumn}-11-02;irrigation;300;m3/ha"
    trials = one_plot(spread, "RU (cm);Profondeur du sol (m);Ton", "15;1,2;22", ["Ton=clay_pct"])
    plot = trials.plots.loc["A"]
    assert (plot.available_water_mm, plot.soil_depth_cm, plot.clay_pct) == (150, 120, 22)
    assert list(trials.applications.amount) == [30]


def test_a_row_of_units_is_used_and_a_total_is_named(one_plot):
    rows = "A;{autumn}-11-02;irrigation;3\nA;{autumn}-11-09;irrigation;20 mm\nTotal;;;23"
    trials = one_plot(f"plot;date;input;amount\n;;;cm\n{rows}")
    assert list(trials.applications.amount) == [30, 20]
    assert "totals, and are left out: 5" in " ".join(trials.notes)


@pytest.mark.parametrize(
    ("spread", "header", "cause"),
    [
        ("amount (kg N/ha)\nA;{autumn}-09-02;slurry;80", "", "line 2.* is in kg N/ha"),
        ("amount\nA;{autumn}-08-20;nitrogen;30", "", "Only manure"),
        ("amount", "mineral_n (mg/kg)", "is in mg/kg"),
    ],
)
def test_a_unit_or_a_date_that_cannot_be_used_is_refused(one_plot, spread, header, cause):
    with pytest.raises(InputError, match=cause):
        one_plot(f"plot;date;input;{spread}", header)


def test_manure_on_the_stubble_counts_as_spread_when_the_season_opens(one_plot):
    august, september = (
        one_plot(f"plot;date;input;amount\nA;{{autumn}}-{day};fumier;30")
        for day in ("08-20", "09-01")
    )
    assert "simulated on 1 September" in " ".join(august.notes)
    pd.testing.assert_frame_equal(predict_trials(august).table, predict_trials(september).table)
