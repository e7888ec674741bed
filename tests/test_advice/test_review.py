"""The review of past harvests, and what the farm file keeps of it."""

import io
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

import weather
import xitek
from xitek.advice import learning
from xitek.sheets import open_rules
from xitek.sheets.writing import Export

YEARS = range(2007, 2012)
WORK = {"soil": "limon-profond", "previous_crop": "colza", "date_semis": "15/10"}
DOSES = {"nitrogen": "20/02=50 25/03=90 05/05=40"}
RULES = """\
ÉTAPE semis
TOUJOURS date_semis = 01/11 ET variete = Chevignon ET densite = 400
ÉTAPE N1
SI reliquat > 70 ALORS date_N1 = 20/02 ET qt_N1 = 0
SINON date_N1 = 20/02 ET qt_N1 = 50
ÉTAPE N2
TOUJOURS date_N2 = J_1cm ET qt_N2 = 90
ÉTAPE N3
TOUJOURS qt_N3 = 40
ÉTAPE recolte
TOUJOURS humidite_recolte = 15
"""
FREE = xitek.revise(regulation={"programme": "none"})


@pytest.fixture(scope="module")
def station(days, saved):
    return saved(days)


def farm_of(folder, rows):
    xitek.add_to_farm(folder / "farm.db", rows)
    return folder / "farm.db"


@pytest.fixture(scope="module")
def taught(station, tmp_path_factory):
    """A farm whose good field yields what the model expects, and its poor one a third less."""
    rows = [
        {"field": f, "harvest_year": y, **WORK, **DOSES} for f in ("poor", "good") for y in YEARS
    ]
    farm = farm_of(
        tmp_path_factory.mktemp("untaught"), [*rows[:-1], rows[-1] | {"protein_pct": 11}]
    )
    expected = xitek.review_farm(farm, station).table.expected_yield_q_ha
    for row, yield_q_ha in zip(rows, expected, strict=True):
        row["yield_q_ha"] = round(yield_q_ha * (0.67 if row["field"] == "poor" else 1))
    coming = {"harvest_year": 2012, "objectif": 80, "reliquat": 40, "date_semis": "15/10"}
    rows += [{"field": name, **coming, "previous_crop": "colza"} for name in ("poor", "good")]
    farm = farm_of(tmp_path_factory.mktemp("taught"), rows)
    xitek.review_farm(farm, station)
    return farm


@pytest.fixture
def farm(taught, tmp_path):
    (tmp_path / "farm.db").write_bytes(taught.read_bytes())
    return tmp_path / "farm.db"


@pytest.fixture
def rules(tmp_path):
    (tmp_path / "rules.txt").write_text(RULES, encoding="utf-8")
    return tmp_path / "rules.txt"


def potentials(farm):
    return xitek.show_learned(farm).table.set_index("field").potential_pct


def median_yields(outlook, farm, today="2012-03-01"):
    found = outlook(today, fields=farm, nitrogen={"20/02": 50, "25/03": 130})
    table = found.table[found.table.quantity == "yield_q_ha"]
    return dict(zip(table.field, table.p50, strict=True)), " ".join(found.notes)


def test_each_limit_is_found_where_it_was_put(days, saved, tmp_path):
    days = days.copy()
    days.loc["2008-03-01":"2008-07-31", "rain"] *= 0.2
    days.loc["2008-11-01":"2009-03-15", "rain"] *= 3
    rows = [
        {"field": "dry", "harvest_year": 2008, **WORK, **DOSES, "RU": 70},
        {"field": "wet", "harvest_year": 2009, **WORK, **DOSES, "soil": "limon-hydromorphe"},
        {"field": "unfed", "harvest_year": 2010, **WORK, "azote total": 0},
        {"field": "unsprayed", "harvest_year": 2010, **WORK, **DOSES, "qt_T2": 0},
        {"field": "sprayed", "harvest_year": 2010, **WORK, **DOSES},
        {"field": "lush", "harvest_year": 2010, **WORK, "nitrogen": "20/02=300", "densite": 500},
        {"field": "hail", "harvest_year": 2011, **WORK, **DOSES, "yield_q_ha": 40},
    ]
    table = xitek.review_farm(farm_of(tmp_path, rows), saved(days)).table.set_index("field")
    assert list(table.limited_by[["dry", "unfed", "hail"]]) == ["water", "nitrogen", "unknown"]
    assert table.wet_winter_loss_q_ha.idxmax() == "wet"
    assert "a wet winter" in table.note["wet"]
    assert table.lodging_loss_q_ha["lush"] > 5 > table.lodging_loss_q_ha["unfed"]
    assert table.disease_loss_q_ha["unsprayed"] > 2 * table.disease_loss_q_ha["sprayed"]


def test_every_past_season_has_a_row_that_tells_what_was_assumed(station, tmp_path, run):
    (table := tmp_path / "moissons.csv").write_text(
        "Parcelle;Campagne;Culture;Azote total (U);Rdt (q);Prot %\n"
        "A;1990;blé;180;80;\nA;2008;colza;170;38;\nA;2009;blé;;85;11,5\nA;2010;blé;190;;\n"
        "A;2011;blé;185;190;11\nB;2011;;185;88;11\nB;2013;blé;;;\n",
        encoding="cp1252",
    )
    run("farm", "add", tmp_path / "farm.db", table)
    done = run("farm", "review", tmp_path / "farm.db", "--weather", station, "--latitude", "48,5")
    rows = pd.read_csv(io.StringIO(done.stdout))
    causes = [
        *("weather does not cover", "not winter wheat", "180 kg N/ha", "No harvest"),
        *("not believable", "assumed: winter wheat", "Not replayed. No harvest"),
    ]
    assert [cause in note for cause, note in zip(causes, rows.note, strict=True)] == [True] * 7
    assert list(rows.expected_yield_q_ha.notna()) == [0, 0, 1, 1, 1, 1, 0]
    assert "a yield of 190 q/ha" in done.stderr


def test_a_sheet_changes_only_the_nitrogen_and_reads_the_real_reliquat(station, tmp_path, rules):
    season = {"harvest_year": 2010, **WORK, "yield_q_ha": 80}
    as_advised = {"qt_N1": 50, "date_N1": "20/02", "qt_N2": 90, "qt_N3": 40}
    rows = [
        {"field": "same", **season, **as_advised, "reliquat": 69},
        {"field": "rich", **season, **as_advised, "reliquat": 71},
        {"field": "unfed", **season, "nitrogen": "non", "reliquat": 30},
        {"field": "unknown", **season, "reliquat": 30},
    ]
    found = xitek.review_farm(farm_of(tmp_path, rows), station, rules=rules, study=FREE)
    same, rich, unfed, unknown = found.table.itertuples()
    assert (same.rules_doses, rich.rules_doses) == ("N1=50 N2=90 N3=40", "N2=90 N3=40")
    assert same.margin_change_eur_ha == pytest.approx(0, abs=8)  # the days differ a little
    assert rich.protein_change_pct < 0
    assert rich.leaching_change_kg_ha < 0
    assert 100 < unfed.margin_change_low < unfed.margin_change_eur_ha < unfed.margin_change_high
    assert unknown.rules_nitrogen_kg_ha == 180
    assert pd.isna(unknown.margin_change_eur_ha)


def test_an_outlook_uses_what_was_learned_until_it_is_cleared(farm, outlook, run):
    medians, notes = median_yields(outlook, farm)
    assert medians["poor"] < 0.8 * medians["good"]
    assert "learned from the harvests of 2007–2011" in notes
    assert "learned again" not in notes
    assert run("farm", "forget", farm).exit_code == 0
    medians, notes = median_yields(outlook, farm)
    assert (medians["poor"], "learned" in notes) == (medians["good"], False)
    assert len(xitek.read_farm(farm)) == 12


def test_an_outlook_of_a_past_season_knows_no_later_harvest(farm, station):
    found = xitek.outlook(station, "2010-03-01", fields=farm, seasons=20)
    assert "learned from the harvests of 2007–2009" in " ".join(found.notes)


def test_the_balance_is_the_same_with_and_without_learning(farm, rules):
    xitek.add_to_farm(farm, [{"field": "poor", "harvest_year": 2013, "previous_crop": "colza"}])
    taught = xitek.plan(rules, farm).table
    xitek.forget_learned(farm)
    untaught = xitek.plan(rules, farm).table
    assert list(taught.balance_kg_ha) == list(untaught.balance_kg_ha)
    assert ["was learned" in table.note[0] for table in (taught, untaught)] == [True, False]


def test_a_study_of_a_farm_file_holds_what_was_learned_and_so_do_its_sheets(farm, rules, tmp_path):
    setting = learning.resolve_with_lessons(xitek.revise(field={"fields": str(farm)}))
    assert setting.problem.farm.parcels[0].terms.factors()["growth"][1] < 0.95
    assert "was learned" in " ".join(setting.notes)
    assert "learned again" not in " ".join(setting.notes)
    Export.of(open_rules(rules).sheet, setting).write(tmp_path / "carried.txt", force=True)
    farm.unlink()
    assert open_rules(tmp_path / "carried.txt").setting.problem.farm == setting.problem.farm
    rows = [{"field": "poor", "soil": "craie", "reliquat": 40}]
    advice = xitek.advise_fields(tmp_path / "carried.txt", "N1", rows)
    assert "another soil" in advice.table.note[0]
    assert "was learned" not in " ".join(advice.notes)


def test_weather_with_no_latitude_takes_that_of_the_studys_climate(days, saved, tmp_path):
    farm = farm_of(tmp_path, [{"field": "A", "harvest_year": 2011, **DOSES, "yield_q_ha": 70}])
    study = xitek.revise(weather={"climate": "toulouse"})
    notes = " ".join(xitek.review_farm(farm, saved(days["2010-09":"2011-08"]), study=study).notes)
    assert "climate toulouse" in notes
    assert f"{weather.load_climate('toulouse').latitude_deg:.1f}° north" in notes


def test_a_latitude_without_its_weather_is_not_passed_over(farm, rules, run):
    said = "No weather file is given, so these are not used: latitude."
    assert said in xitek.review_farm(farm, latitude=44).notes
    assert said in xitek.plan(rules, farm, study=FREE, latitude=44).notes
    assert said in run("simulate", "--latitude", 44, "--seasons", 1).stderr


def test_a_total_below_the_doses_is_named_as_unused(station, tmp_path):
    row = {"harvest_year": 2011, **DOSES, "yield_q_ha": 80}
    rows = [{"field": str(total), "cumul_N": total, **row} for total in (150, 180)]
    short, whole = xitek.review_farm(farm_of(tmp_path, rows), station).table.note
    assert "30 kg N/ha more than its total" in short
    assert "total" not in whole


def test_simulate_and_export_use_what_the_studys_farm_file_has_learned(farm, rules, tmp_path):
    study = xitek.revise(field={"fields": str(farm)})
    table = xitek.simulate(nitrogen={"25/03": 180}, study=study, seasons=200)
    yields_q_ha = table.groupby("field").yield_q_ha.mean()
    assert yields_q_ha["poor"] < 0.9 * yields_q_ha["good"]
    xitek.export_rules(rules, tmp_path / "sent.txt", study=study)
    assert open_rules(tmp_path / "sent.txt").setting.problem.farm.parcels[0].terms


def test_the_weathers_columns_are_not_asked_of_the_fields_in_another_climate(days, saved, rules):
    station = saved(days["2010":].rename(columns={"rain": "flotte"}))
    found = xitek.evaluate(
        rules,
        xitek.revise(search={"effort": 0.01}),
        climates=["chartres", "dijon"],
        fields=[{"field": "A", "soil": "craie"}],
        weather=station,
        latitude=48.5,
        columns=["flotte=rain (mm)"],
        seasons=16,
        jobs=1,
    )
    assert set(found.summary.climate) == {"chartres", "dijon"}
    assert "No weather file" not in " ".join(found.notes)


def test_learning_follows_a_merge_its_undoing_and_a_new_model(farm, monkeypatch):
    before = potentials(farm)
    rows = [{"field": "poor", "harvest_year": year, "yield_q_ha": 90} for year in YEARS]
    xitek.add_to_farm(farm, rows)
    assert "learned again" in xitek.show_learned(farm).notes[0]
    assert "learned again" not in " ".join(xitek.show_learned(farm).notes)
    assert potentials(farm)["poor"] > before["poor"] + 5
    assert "follows the records" in xitek.undo_farm(farm).notes[1]
    assert potentials(farm).equals(before)
    monkeypatch.setattr(learning, "build_digest", lambda: "another")
    assert "learned again" in xitek.show_learned(farm).notes[0]


def test_a_harvest_without_weather_is_named_until_its_days_are_added(days, saved, tmp_path):
    rows = [{"field": "A", "harvest_year": y, **DOSES, "yield_q_ha": 80} for y in (2010, 2011)]
    farm = farm_of(tmp_path, rows[:1])
    xitek.review_farm(farm, saved(days[:"2010-10-31"]))
    xitek.add_to_farm(farm, rows[1:])
    assert "Nothing is learned from the harvests of 2011" in xitek.show_learned(farm).notes[1]
    found = xitek.review_farm(farm, saved(days["2010-11-01":]))
    assert found.table.expected_yield_q_ha.notna().all()
    assert xitek.review_farm(farm).table.equals(found.table)


def test_blank_days_do_not_erase_the_weather_that_is_kept(days, saved, farm):
    before, blank = xitek.review_farm(farm).table, days.copy()
    blank.loc[:"2009-12-31"] = None
    assert xitek.review_farm(farm, saved(blank)).table.equals(before)


def test_a_farm_file_that_another_program_is_writing_is_still_used(farm, monkeypatch):
    before = potentials(farm)
    monkeypatch.setattr(learning, "build_digest", lambda: "another")
    monkeypatch.setattr(learning, "KEEPING_WAIT_S", 0)
    with closing(sqlite3.connect(farm)) as other:
        other.execute("BEGIN IMMEDIATE")
        found = xitek.show_learned(farm)
    assert "could not be kept" in found.notes[1]
    assert list(found.table.potential_pct) == list(before)


def test_a_short_record_far_from_the_studys_climate_takes_the_nearest(days, saved, tmp_path):
    farm = farm_of(tmp_path, [{"field": "A", "harvest_year": 2011, **DOSES, "yield_q_ha": 70}])
    latitude = weather.load_climate("toulouse").latitude_deg
    found = xitek.review_farm(farm, saved(days["2010-09":"2011-08"]), latitude=latitude)
    assert "climate toulouse" in " ".join(found.notes)


@pytest.mark.parametrize(
    ("row", "has_weather", "cause"),
    [
        ({"harvest_year": 2011}, True, "holds no harvest"),
        ({"harvest_year": 2011, "yield_q_ha": 80}, False, "give the daily weather"),
        ({"harvest_year": 1990, "yield_q_ha": 80}, True, "harvests of 1990 are not replayed"),
        ({"harvest_year": 2011, "yield_q_ha": 40, "crop": "colza"}, True, "winter wheat"),
    ],
)
def test_what_cannot_be_reviewed_is_refused_with_its_cause(
    station, tmp_path, row, has_weather, cause
):
    farm = farm_of(tmp_path, [{"field": "A", **row}])
    with pytest.raises(xitek.InputError, match=cause):
        xitek.review_farm(farm, station if has_weather else None)
    assert "learned nothing" in xitek.show_learned(farm).notes[0]


def test_a_poor_field_is_told_to_expect_less_next_season(farm):
    described, learned, (if_poorer, if_richer) = xitek.review_farm(farm).next_seasons["poor"]
    assert if_poorer > learned.nitrogen_kg_ha > if_richer
    assert learned.yield_q_ha == pytest.approx(0.67 * described.yield_q_ha, rel=0.15)
    assert 100 < described.nitrogen_kg_ha < 260
