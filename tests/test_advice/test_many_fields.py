import io
import itertools

import numpy as np
import openpyxl
import pandas as pd
import pytest

import crop_model
import xitek
from xitek import advise_fields
from xitek.advice.suitability import Choice, Suitability
from xitek.extraction.rule_policy import RulePolicy
from xitek.farm import read_year
from xitek.process import Episodes, Stream, begin, rollout
from xitek.sheets import open_rules
from xitek.wheat import WheatProblem, WheatProcess

TABLE = """\
parcelle;surface;sol;précédent;variété;objectif;reliquat;qt_N1;N_sol;J_1cm;commune
007;12,5;Limon profond;blé;Complice;85;45;50;80;28/03;Auneau
=1+1;4;craie;pois;;50;140;0;60;02/04;
Les Prés;3;craie;colza;;80;40;50;;;
"""


@pytest.fixture
def fields(tmp_path):
    (tmp_path / "fields.csv").write_text(TABLE, encoding="utf-8")
    return tmp_path / "fields.csv"


def test_a_field_that_lacks_an_observation_gets_a_note_and_the_others_advice(path, fields, run):
    done = run("advise", path, "--stage", "N2", "--fields", fields)
    table = pd.read_csv(io.StringIO(done.stdout), dtype=str, keep_default_na=False)
    assert list(table) == ["field", "date_N2", "qt_N2", "balance_kg_ha", "rule", "note"]
    assert table.iloc[:, :3].to_numpy().tolist() == [
        ["007", "02/04", "80"],
        ["'=1+1", "", "0"],
        ["Les Prés", "", ""],
    ]
    assert ("balance" in table.note[1], "N_sol" in table.note[2]) == (True, True)
    assert "commune" in done.stderr


def test_an_impossible_observation_names_its_row(path, fields):
    fields.write_text(TABLE.replace(";140;", ";1400;"), encoding="utf-8")
    with pytest.raises(xitek.InputError, match=r"line 3 .* reliquat = 1400"):
        advise_fields(path, "N2", fields)


def test_a_name_that_looks_like_a_workbooks_escape_reads_back_as_it_was(path, tmp_path):
    rows = [{"field": "a_x000D_b", "reliquat": 40, "qt_N1": 40, "J_1cm": "28/03", "N_sol": 50}]
    plan = advise_fields(path, "N2", rows).save(tmp_path / "plan.xlsx")
    assert advise_fields(path, "N3", plan, {"INN": 1}).table.field.tolist() == ["a_x000D_b"]


@pytest.mark.parametrize("lang", ["en", "fr"])
def test_the_workbook_is_a_plan_and_the_next_stages_table(path, fields, tmp_path, lang):
    advice = advise_fields(path, "N2", fields, lang=lang)
    plan, balance, _ = openpyxl.load_workbook(advice.save(tmp_path / "plan.xlsx")).worksheets
    assert [(cell.value, cell.data_type) for cell in plan["A"][1:3]] == [
        ("007", "s"),
        ("=1+1", "s"),
    ]
    assert [cell.value for cell in plan[2][4:7]] == ["02/04", 80, 80 * 12.5]
    assert balance[2][-1].value == advice.table.balance_kg_ha[0]
    later = advise_fields(path, "N3", tmp_path / "plan.xlsx", {"INN": 1}).table
    pd.testing.assert_frame_equal(later[["field", "balance_kg_ha"]], advice.table.iloc[:, [0, 3]])
    with pytest.raises(xitek.InputError, match="already exists"):
        advice.save(tmp_path / "plan.xlsx")


@pytest.mark.parametrize("lang", ["en", "fr"])
def test_totals_follow_a_dose_that_is_corrected_in_the_plan(path, fields, tmp_path, lang):
    first = advise_fields(path, "N2", fields, lang=lang).save(tmp_path / "first.xlsx")
    workbook = openpyxl.load_workbook(first)
    workbook.active["F2"] = 60
    workbook.save(first)
    advice = advise_fields(path, "N3", first, {"INN": 1}, lang=lang)
    headers, row, *_ = openpyxl.load_workbook(advice.save(tmp_path / "next.xlsx")).active.values
    second = [cell for header, cell in zip(headers, row, strict=True) if "qt_N2" in header]
    assert second == [60, 60 * 12.5]
    assert len(set(headers)) == len(headers)
    assert not any("qt_N" in note for note in advice.notes)  # our own totals are not "unread"


@pytest.mark.parametrize("lang", ["en", "fr"])
def test_every_soil_and_previous_crop_reads_back_from_the_plan(path, tmp_path, lang):
    kinds = list(zip(itertools.cycle(crop_model.SOILS), crop_model.PREVIOUS_CROPS))
    rows = [{"field": crop, "soil": soil, "previous_crop": crop} for soil, crop in kinds]
    plan = advise_fields(path, "recolte", rows, lang=lang).save(tmp_path / "plan.xlsx")
    read = [season.description for season in read_year(plan).seasons]
    assert [(each["soil"], each["previous_crop"]) for each in read] == kinds


def test_a_plan_for_a_field_that_had_no_dose_reads_back(path, tmp_path):
    row = {"field": "A", "nitrogen": "non", "N_sol": 50, "J_1cm": "28/03", "bilan": 130}
    plan = advise_fields(path, "N2", [row]).save(tmp_path / "plan.xlsx")
    (later,) = advise_fields(path, "N3", plan, {"INN": 1}).table.itertuples()
    assert (later.qt_N3, "to have it checked" in later.note) == (130 - 100, False)


def test_only_the_winter_wheats_of_the_year_get_a_dose(path, tmp_path, run):
    table = "parcelle;récolte;culture;reliquat\nA;2026;BTH;90\nA;2027;BTH;30\nB;2027;colza;30\n"
    (tmp_path / "fields.csv").write_text(table, encoding="utf-8")
    assert run("farm", "add", tmp_path / "farm.db", tmp_path / "fields.csv").exit_code == 0
    for name in ("fields.csv", "farm.db"):
        typed = ["advise", path, "--stage", "N1", "--fields", tmp_path / name, "objectif=80"]
        latest, earlier = (
            pd.read_csv(io.StringIO(run(*typed, *year).stdout)) for year in ([], ["--year", 2026])
        )
        assert (latest.qt_N1[0], earlier.qt_N1.tolist()) == (50, [0])
        assert pd.isna(latest.qt_N1[1])
        assert "not winter wheat" in latest.note[1]


def test_an_unread_column_is_named_beside_its_default_and_can_be_mapped(path):
    rows = [{"field": "A", "Terre": "craie", "reliquat": 40, "objectif": 80}]
    unread, mapped = (advise_fields(path, "N1", rows, columns=c) for c in ([], ["Terre=sol"]))
    assert all(word in " ".join(unread.notes) for word in ("Terre", "Deep loam"))
    on_chalk = xitek.advise(path, "N1", {"sol": "craie", "reliquat": 40, "objectif": 80})
    assert mapped.table.balance_kg_ha.item() == on_chalk.balance[-1].value
    assert mapped.table.balance_kg_ha.item() != unread.table.balance_kg_ha.item()


def test_advice_is_what_the_simulation_applies(path):
    setting, sheet, _ = open_rules(path)
    process = WheatProcess(setting.problem)
    start = begin(process, Episodes(1, Stream.TEST, 0, 64))
    known = rollout(process, RulePolicy(sheet), start).known
    seen = {name: known[name] for name in ("reliquat", "qt_N1", "qt_N2", "INN")}
    table = advise_fields(path, "N3", pd.DataFrame({"field": range(64), **seen})).table
    assert table.note.str.contains("does not allow").any()
    assert table.qt_N3.tolist() == known["qt_N3"].tolist()


def test_many_reserves_share_few_simulations_and_a_field_alone_gets_the_same(path, monkeypatch):
    simulated, ordinary_crop = [], WheatProblem._ordinary_crop
    monkeypatch.setattr(
        WheatProblem, "_ordinary_crop", lambda *a: simulated.append(a) or ordinary_crop(*a)
    )
    monkeypatch.setattr(Suitability, "choose", lambda self, _: Choice(self.sheet.rules))
    rows = [{"field": mm, "RU": mm, "reliquat": 40} for mm in np.linspace(61, 149, 300)]
    rows[-1]["variete"] = "Soissons"
    balances = advise_fields(path, "N1", rows).table.balance_kg_ha
    assert len(simulated) == 5  # at 60, 80, 100, 125 and 150 mm
    assert balances[0] < balances[298]
    assert xitek.advise(path, "N1", rows[100]).balance[-1].value == balances[100]
