import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import weather
import xitek
from xitek.advice.ensemble import warmed_to
from xitek.wheat.calendar import season_day
from xitek.wheat.outlook import QUANTITIES

DOSES = {"20/02": 50, "01/04": 90, "05/05": 40}
NO_ERRORS = {"remaining_errors": dict.fromkeys(xitek.load_parameters().remaining_errors, 0)}
EXACT_MODEL = xitek.revise(field={"parameters": NO_ERRORS})


def ranges(found):
    return {row.quantity: (row.p10, row.p50, row.p90) for row in found.table.itertuples()}


def test_without_a_date_today_is_the_last_day_of_the_weather(days, saved):
    path = saved(days["2011":"2012-03-20"])
    options = {"climate": "chartres", "seasons": 64}
    dated, undated = (xitek.outlook(path, today, **options) for today in ("2012-03-20", None))
    assert (undated.notes, ranges(undated)) == (dated.notes, ranges(dated))


def test_weather_after_today_changes_nothing(days, saved, path):
    # Not through the fitted climate, and not through faults that quality control would find.
    other = days.copy()
    other.loc["2012-03-21":, ["tmin", "tmax"]] += 6
    other.loc["2012-03-21":"2012-06-30", "rain"] = 0
    other.loc["2012-03-21":"2012-05-01", "radiation"] = days.radiation["2012-03-20"]
    first, *others = (
        xitek.outlook(saved(each), "2012-03-20", rules=path, latitude=48.5, seasons=64)
        for each in (days[:"2012-03-20"], days, other)
    )
    assert "fitted" in first.notes[1]
    for each in others:
        assert (each.notes, each.next_decisions) == (first.notes, first.next_decisions)
        pd.testing.assert_frame_equal(each.table, first.table)


def test_ranges_narrow_to_the_replayed_season(outlook):
    found = [
        ranges(outlook(day, nitrogen=DOSES, study=EXACT_MODEL))
        for day in ("2011-12-01", "2012-04-20", "2012-08-20")
    ]
    widths = [season_day(r["J_epiaison"][2]) - season_day(r["J_epiaison"][0]) for r in found]
    assert widths[0] > widths[1] > widths[2] == 0
    replayed = xitek.simulate(nitrogen=DOSES, weather=outlook.path, climate="chartres").iloc[-1]
    for stage in ("J_1cm", "J_epiaison", "J_maturite"):
        assert found[-1][stage][1] == replayed[stage]


def test_a_range_holds_eight_seasons_in_ten(outlook, monkeypatch):
    ranks = replace(QUANTITIES["yield_q_ha"], read=lambda seasons: np.arange(1.0, 101))
    monkeypatch.setitem(QUANTITIES, "yield_q_ha", ranks)
    assert ranges(outlook("2012-03-20", seasons=100, study=EXACT_MODEL))["yield_q_ha"] == (
        10,
        50,
        90,
    )


def test_ranges_hold_the_models_error_and_narrow_with_measurements(outlook):
    def widths(measured=None, **options):
        found = ranges(outlook("2012-05-05", measured, nitrogen=DOSES, seasons=2000, **options))
        days = season_day(found["J_epiaison"][2]) - season_day(found["J_epiaison"][0])
        return np.array([days, *(np.ptp(found[name]) for name in ("yield_q_ha", "protein_pct"))])

    blind, errors = widths(), xitek.load_parameters().remaining_errors
    # Eight normal errors in ten span 2.56 SD, and independent errors add as squares.
    remaining_q_ha = 2.56 * errors["field_grain_yield_dry_t_ha"] * 10 / 0.85
    assert blind[1] >= 0.97 * np.hypot(remaining_q_ha, widths(study=EXACT_MODEL)[1])
    informed = widths({"J_derniere_feuille": "02/05", "reliquat": 50, "INN": 0.95})
    assert informed[0] < blind[0]
    assert informed[2] < blind[2]


def test_continuations_are_as_warm_as_their_year():
    normals = weather.load_climate("chartres")  # of 1991–2020, 0.7 °C under France's 2030 level
    rise_c = np.subtract(warmed_to(2030, normals).monthly.tmin_c, normals.monthly.tmin_c)
    assert rise_c == pytest.approx([0.7] * 12)


def test_measurements_correct_the_crop(outlook):
    def on_15_april(**measured):
        return ranges(outlook("2012-04-15", measured, nitrogen={"20/02": 40}))

    poor, rich = on_15_april(reliquat=15), on_15_april(reliquat=110)
    assert poor["INN"][2] < rich["INN"][0]
    assert poor["yield_q_ha"][1] + 5 < rich["yield_q_ha"][1]
    assert on_15_april(INN=0.95)["INN"][1] == pytest.approx(0.95, abs=0.02)
    early, late = on_15_april(J_1cm="20/03"), on_15_april(J_1cm="10/04")
    assert (early["J_1cm"], late["J_1cm"]) == (("20/03",) * 3, ("10/04",) * 3)
    assert season_day(early["J_epiaison"][1]) < season_day(late["J_epiaison"][1])


def test_a_stage_far_from_the_models_is_questioned(outlook):
    notes = outlook("2012-05-20", {"J_1cm": "10/05"}, seasons=64).notes
    assert any("would have dated J_1cm" in note for note in notes)


def test_weather_that_stops_early_is_named(days, saved):
    found = xitek.outlook(saved(days["2011":"2012-02-10"]), "2012-03-20", seasons=64)
    assert any("stops on 2012-02-10, 39 days before" in note for note in found.notes)


def test_doses_by_stage_by_date_and_in_a_cell_are_the_same_doses(outlook):
    fields = [
        {"field": "option"},
        {"field": "cell", "apports d'azote": "20/02=50 ; 01/04=90"},
        {"field": "stages", "qt_N1": 50, "date_N1": "20/02"},
        {"field": "none", "nitrogen": "non"},
    ]
    fields[2] |= {"qt_N2": 90, "date_N2": "01/04"}
    table = outlook("2012-04-20", fields=fields, nitrogen={"20/02": 50, "01/04": 90}).table
    *same, unfertilised = table[table.quantity == "yield_q_ha"].p50
    assert len(set(same)) == 1
    assert unfertilised < same[0] - 10


@pytest.mark.parametrize(
    ("today", "doses", "stage"),
    [
        ("2011-09-10", {}, "semis"),
        ("2012-02-10", {}, "N1"),
        ("2012-03-10", {"20/02": 40}, "N2"),
        ("2012-04-20", {"20/02": 40, "05/04": 80}, "N3"),
        ("2012-06-15", DOSES, "recolte"),
        ("2012-08-30", DOSES, None),
    ],
)
def test_the_next_decision_follows_the_calendar_and_the_doses(outlook, path, today, doses, stage):
    found = outlook(today, {"objectif": 85}, rules=path, nitrogen=doses, seasons=64)
    assert found.decisions.stage.tolist() == [stage] * bool(stage)


def test_the_next_decision_is_the_advice_and_says_what_is_predicted(outlook, path):
    seen = {"objectif": 70, "variete": "Apache", "reliquat": 60, "qt_N1": 50, "J_1cm": "30/03"}
    found = outlook("2012-04-02", seen | {"N_sol": 70}, rules=path)
    advice, (decision,) = (
        xitek.advise(path, "N2", seen | {"N_sol": 70}),
        found.decisions.itertuples(),
    )
    assert {"date_N2": decision.date_N2, "qt_N2": decision.qt_N2} == advice.decisions
    assert "Predicted" not in decision.note
    assert "N_sol = " in outlook("2012-04-02", seen, rules=path).decisions.note[0]

    options = found.options
    assert options.qt_N2.max() == min(100, advice.balance[-1].value // 10 * 10 - 50)
    assert min(map(season_day, options.date_N2.dropna())) == season_day("02/04")
    assert options[options.advised].gain_eur_ha.tolist() == [0]
    assert np.all(options.gain_high - options.gain_low < options.margin_high - options.margin_low)


def test_the_yield_objective_follows_the_outlooks_climate(outlook, path, tmp_path):
    (tmp_path / "south.toml").write_text('[weather]\nclimate = "toulouse"\n', encoding="utf-8")
    south, north = (
        xitek.advise(path, "N1", {"reliquat": 40}, study=study).balance[-1].value
        for study in (tmp_path / "south.toml", "default")
    )
    found = outlook("2012-02-10", {"reliquat": 40}, rules=path, climate="toulouse", seasons=64)
    assert found.decisions.balance_kg_ha.item() == south < north - 20
    assert "simulated in the climate toulouse" in found.decisions.note.item()


def test_a_decision_is_never_dated_before_its_stage_opens(outlook, path, edit):
    edit("J_1cm + 5", "J_1cm")
    found = outlook("2012-03-05", {"objectif": 85}, rules=path, nitrogen={"20/02": 40}, seasons=64)
    (decision,) = found.decisions.itertuples()
    assert (decision.stage, decision.opens) == ("N2", decision.date_N2)


@pytest.mark.parametrize(
    "record",
    [
        {"nitrogen": "12/03=40"},
        {"qt_N1": 40, "date_N1": "12/03"},
    ],
)
def test_no_dose_is_advised_or_offered_inside_the_wait_after_the_first(outlook, path, record):
    seen = {"objectif": 85, "J_1cm": "13/03", "N_sol": 50} | record
    found = outlook("2012-03-14", seen, rules=path, seasons=64)
    assert found.decisions.date_N2.item() == "19/03"
    assert min(map(season_day, found.options.date_N2.dropna())) == season_day("19/03")


def test_the_wait_also_follows_a_first_dose_that_is_only_assumed(outlook, path, edit):
    edit("25/02", "15/03")
    seen = {"objectif": 85, "reliquat": 40, "J_1cm": "15/03", "N_sol": 50}
    decisions = outlook("2012-03-16", seen, rules=path, seasons=64).decisions
    assert decisions.date_N2.item() == "22/03"


def test_a_first_dose_with_no_date_leaves_the_wait_unchecked_and_says_so(outlook, path):
    seen = {"objectif": 85, "J_1cm": "13/03", "N_sol": 50, "qt_N1": 40}
    found = outlook("2012-03-14", seen, rules=path, seasons=64)
    assert "give date_N1" in found.decisions.note.item()
    assert any("assumed" in note and "date_N1" in note for note in found.notes)


def test_the_fertiliser_holds_for_doses_by_stage_too(outlook):
    def protein(record, **options):
        return ranges(outlook("2012-06-01", record, **options))["protein_pct"]

    dated = {"qt_N1": 60, "date_N1": "20/02", "qt_N2": 100, "date_N2": "01/04"}
    by_date = protein({}, nitrogen={"20/02": 60, "01/04": 100}, fertiliser="solution")
    assert protein(dated, fertiliser="solution") == by_date < protein(dated)
    undated = {"qt_N1": 60, "qt_N2": 100}
    own = undated | {"engrais_N1": "solution", "engrais_N2": "solution"}
    assert protein(undated, fertiliser="solution") == protein(own) < protein(undated)


def test_a_measurement_corrects_the_crop_on_its_own_day(outlook):
    def inn_today(**measured):
        return ranges(outlook("2012-04-25", measured, nitrogen={"01/04": 100}))["INN"][1]

    assert inn_today(INN=0.5) == pytest.approx(0.5, abs=0.02)
    assert inn_today(INN=0.5, date_INN="30/03") > 0.6  # the dose has fed the crop since
    # After the dose, a test of 20 kg says that the dose is gone from the soil.
    assert inn_today(reliquat=20, date_reliquat="10/04") < inn_today(reliquat=20)
    assert inn_today(INN=0.5, date_INN="30/04") == inn_today()


def test_the_fields_are_the_wheats_of_todays_season(outlook):
    fields = [
        {"field": "A", "harvest_year": 2012, "crop": "blé tendre"},
        {"field": "A", "harvest_year": 2013, "crop": "colza"},
        {"field": "B", "harvest_year": 2012, "crop": "prairie"},
    ]
    found = outlook("2012-03-20", fields=fields, seasons=64)
    medians = found.table.query("quantity == 'yield_q_ha'").set_index("field").p50
    assert (medians["A"] > 0, medians["B"]) == (True, None)
    assert any(note.startswith("B: ") and "not winter wheat" in note for note in found.notes)


def test_a_starved_crop_earns_more_with_each_step_of_the_dose(outlook, path):
    seen = {"objectif": 85, "reliquat": 15, "qt_N1": 0, "N_sol": 15, "J_1cm": "30/03"}
    options = outlook("2012-04-02", seen, rules=path, seasons=64).options
    assert options.query("date_N2 == '02/04' and qt_N2 <= 70").gain_eur_ha.is_monotonic_increasing
    assert options[options.qt_N2 == 0].gain_high.item() < -100


def test_a_repeated_stage_is_visited_today(outlook, path):
    head, _, tail = path.read_text("utf-8").partition("ÉTAPE N1")
    steered = "ÉTAPE N\nSI INN < 0,8 ALORS qt_N = 100\nSINON qt_N = 0\n"
    path.write_text(head + steered + tail[tail.index("ÉTAPE recolte") :], encoding="utf-8")
    seen, doses = {"INN": 0.7, "bilan": 80}, {"25/02": 50}
    found = outlook("2012-04-17", seen, rules=path, study="steered-nitrogen", nitrogen=doses)
    (decision,) = found.decisions.itertuples()
    assert (decision.stage, decision.opens, decision.qt_N) == ("N", "17/04", 80 + 40 - 50)
    doses = {"25/02": 50, "14/04": 30}
    found = outlook("2012-04-17", rules=path, study="steered-nitrogen", nitrogen=doses)
    assert found.decisions.opens.item() == "21/04"  # a week after the last dose


@pytest.mark.parametrize(
    ("today", "observations", "cause"),
    [
        ("20/03", {}, "with its year"),
        ("2015-03-20", {}, "has no weather"),
        ("2012-03-20", {"reliqat": 40}, "did you mean reliquat"),
        ("2012-03-20", {"nitrogen": "40"}, "20/02=40"),
        ("2012-03-20", {"nitrogen": "20/02/2011=40 25/03/2011=100"}, "2011"),
        ("2012-04-20", {"qt_N1": 40, "nitrogen": "20/02=40 05/03=60 30/03=80"}, "contradicts"),
        ("2012-04-20", {"crop": "colza"}, "not winter wheat"),
        ("2012-05-20", {"J_1cm": "01/05", "J_epiaison": "28/04"}, "must come after J_1cm"),
    ],
)
def test_mistakes_are_named(outlook, today, observations, cause):
    with pytest.raises(xitek.InputError, match=cause):
        outlook(today, observations)


def test_the_command_prints_ranges_and_writes_the_plot(outlook, run, tmp_path):
    (tmp_path / "fields.csv").write_text("parcelle;sol\n007;craie\n=$A$1;boulbène\n", "utf-8")
    typed = ["--weather", outlook.path, "--today", "20/03/2012", "--nitrogen", "20/02=40"]
    done = run("outlook", *typed, "--fields", tmp_path / "fields.csv", "--out", tmp_path / "out")
    table = pd.read_csv(io.StringIO(done.stdout), dtype=str)
    assert list(table) == ["field", "quantity", "p10", "p50", "p90"]
    assert table.field.tolist() == ["007"] * 9 + ["'=$A$1"] * 9
    assert (tmp_path / "out" / "outlook.png").read_bytes().startswith(b"\x89PNG")
    assert all(said in done.stderr for said in ("40 kg N/ha in all", "model's own error"))


def test_fields_that_are_alike_are_simulated_once_and_get_what_each_would_alone(outlook, path):
    rows = [
        {"field": "a", "area_ha": 3, "reliquat": 40},
        {"field": "b", "area_ha": 9, "reliquat": 40},
        {"field": "c", "area_ha": 9, "reliquat": 90},
    ]
    together = outlook("2012-02-10", rules=path, fields=rows)
    for row in rows[1:]:
        alone = outlook("2012-02-10", rules=path, fields=[row])
        for name in ("table", "options"):
            own = getattr(together, name).query(f"field == '{row['field']}'")
            assert own.to_numpy().tolist() == getattr(alone, name).to_numpy().tolist()


def test_the_number_of_processes_changes_nothing(outlook, path):
    rows = [{"field": f"f{n}", "reliquat": 30 + 5 * (n % 11)} for n in range(12)]
    one, two = (outlook("2012-02-10", rules=path, fields=rows, lang="fr", jobs=n) for n in (1, 2))
    assert list(one.decisions["field"]) == [row["field"] for row in rows]
    for name in ("table", "decisions", "options"):
        pd.testing.assert_frame_equal(getattr(one, name), getattr(two, name))
    assert (one.notes, one.next_decisions) == (two.notes, two.next_decisions)
