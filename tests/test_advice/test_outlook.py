import io

import numpy as np
import pandas as pd
import pytest

import weather
import xitek
from xitek.advice.skies import warmed_to
from xitek.wheat.calendar import season_day

DOSES = {"20/02": 50, "01/04": 90, "05/05": 40}


@pytest.fixture(scope="module")
def days():
    """Generated years, up to the harvest of 2012."""
    days = weather.generate_record(weather.load_climate("chartres"), 12, seed=3).days
    return days.set_axis(pd.date_range(end="2012-12-31", periods=len(days), name="date"))


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    def save(days):
        path = tmp_path_factory.mktemp("weather") / "station.csv"
        days.round(1).to_csv(path)
        return path

    return save


@pytest.fixture(scope="module")
def outlook(days, saved):
    path = saved(days["2011":])

    def of(today, observations=None, **options):
        options = {"climate": "chartres", "seasons": 128} | options
        return xitek.outlook(path, today, observations, **options)

    of.path = path
    return of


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
        ranges(outlook(day, nitrogen=DOSES)) for day in ("2011-12-01", "2012-04-20", "2012-08-20")
    ]
    widths = [season_day(r["J_epiaison"][2]) - season_day(r["J_epiaison"][0]) for r in found]
    assert widths[0] > widths[1] > widths[2] == 0
    replayed = xitek.simulate(nitrogen=DOSES, weather=outlook.path, climate="chartres").iloc[-1]
    for stage in ("J_1cm", "J_epiaison", "J_maturite"):
        assert found[-1][stage][1] == replayed[stage]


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
        {"field": "stages", "nitrogen": "non", "qt_N1": 50, "date_N1": "20/02"},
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


@pytest.mark.parametrize(
    ("today", "observations", "cause"),
    [
        ("20/03", {}, "with its year"),
        ("2015-03-20", {}, "has no weather"),
        ("2012-03-20", {"reliqat": 40}, "did you mean reliquat"),
        ("2012-03-20", {"nitrogen": "40"}, "20/02=40"),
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
    assert table.field.tolist() == ["007"] * 6 + ["'=$A$1"] * 6
    assert (tmp_path / "out" / "outlook.png").read_bytes().startswith(b"\x89PNG")
    assert all(said in done.stderr for said in ("40 kg N/ha in all", "model's own error"))
