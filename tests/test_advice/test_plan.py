import io
import re

import openpyxl
import pandas as pd
import pytest

import xitek
from xitek.farm import read_year
from xitek.farm.amounts import PRODUCTS

RULES = """\
ÉTAPE semis
TOUJOURS date_semis = 10/10 ET variete = LG Absalon ET densite = 250
ÉTAPE N1
SI reliquat > 70 ALORS date_N1 = 25/02 ET qt_N1 = 0
SINON date_N1 = 25/02 ET qt_N1 = 40
ÉTAPE N2
TOUJOURS date_N2 = J_1cm + 5 ET qt_N2 = bilan - qt_N1 - 40 (0 sous 30 ; max 100)
ÉTAPE N3
SI INN < 0,7 ALORS qt_N3 = 80
SI INN > 1,3 ALORS qt_N3 = 0
SINON qt_N3 = 40
ÉTAPE recolte
TOUJOURS humidite_recolte = 15
"""
FIELD = {"field": "A", "harvest_year": 2027, "area_ha": 10, "objectif": 80, "reliquat": 40}


@pytest.fixture
def sheet(path):
    path.write_text(RULES, encoding="utf-8")
    return path


def passes(sheet, **cells):
    (field,) = xitek.plan(sheet, [FIELD | cells]).fields
    return [(p.stage, p.status, p.nitrogen_kg_ha, p.low_kg_ha, p.high_kg_ha) for p in field.passes]


def test_in_february_every_dose_is_planned_or_has_its_range(sheet):
    # 40, then 170 - 40 - 40. A low INN asks for 80, which the balance and its allowance leave.
    assert passes(sheet, bilan=170) == [
        ("N1", "planned", 40, 40, 40),
        ("N2", "planned", 90, 90, 90),
        ("N3", "steered", 40, 0, 80),
    ]


def test_a_plan_does_not_count_on_the_allowance(sheet):
    sheet.write_text(RULES.replace("INN < 0,7", "INN < 1,25"), encoding="utf-8")
    assert passes(sheet, bilan=170)[-1] == ("N3", "steered", 40, 0, 80)
    assert passes(sheet, bilan=170, INN=0.8)[-1] == ("N3", "planned", 80, 80, 80)


def test_a_steered_dose_widens_the_range_of_the_next(path):
    rules = path.read_text("utf-8").replace("SI INN < 0,8 ALORS qt_N3 = 80\nSINON", "TOUJOURS")
    path.write_text(rules.replace("qt_N3 = 40", "qt_N3 = 130 - qt_N2 (max 80)"), encoding="utf-8")
    _, second, third = passes(path, bilan=250)
    assert (second[1], *second[3:]) == ("steered", 40, 100)  # 100 - 0.6 × (150 - 50) at the least
    assert third[1:] == ("steered", min(130 - second[2], 80), 30, 80)


@pytest.mark.parametrize("reliquat", [20, 60, 90])
def test_each_planned_dose_is_what_advise_gives(sheet, reliquat):
    known = {"objectif": 85, "reliquat": reliquat, "sol": "craie"}
    later = {"N1": {}, "N2": {"J_1cm": "28/03"}, "N3": {"INN": 0.65}}
    table = xitek.plan(sheet, [{"field": "A", "J_1cm": "28/03", "INN": 0.65} | known]).table
    assert set(table.status) == {"planned"}
    for stage, seen in later.items():
        advice = xitek.advise(sheet, stage, known := known | seen)
        known[f"qt_{stage}"] = dose = advice.decisions[f"qt_{stage}"]
        assert table.nitrogen_kg_ha[table.stage == stage].tolist() == [dose] * bool(dose)
    assert table.date[table.stage == "N2"].item() == "02/04"
    assert set(table.balance_kg_ha) == {advice.balance[-1].value}


def test_what_is_done_stands_and_the_rest_follows_from_it(sheet):
    done, second, _ = passes(sheet, bilan=170, nitrogen="18/02=50")
    assert (done[:3], second[:3]) == (("N1", "done", 50), ("N2", "planned", 80))
    assert [each[0] for each in passes(sheet, bilan=170, qt_N3=0)] == ["N1", "N2"]
    table = xitek.plan(sheet, [FIELD | {"bilan": 100, "qt_N2": 120}]).table
    assert table.stage.tolist() == ["N2"]  # the first dose is past, and the balance is spent
    assert "20 kg N/ha above the balance" in table.note[0]
    assert "the cap on each dose" in table.note[0]


def test_a_name_is_enough_and_what_stands_in_is_marked(sheet):
    plan = xitek.plan(sheet, [{"field": "A"}, {"field": "B", "crop": "colza"}])
    wheat, rape = plan.table[plan.table.field == "A"], plan.table.iloc[-1]
    assert 120 < wheat.nitrogen_kg_ha.sum() <= wheat.balance_kg_ha[0]
    assert all(words in wheat.note[0] for words in ("no legal standing", "is not measured"))
    assert pd.isna(rape.nitrogen_kg_ha)
    assert "not winter wheat" in rape.note
    assert "simulated: no legal standing" in plan.page()
    assert plan.orders == ()


def test_a_fields_plan_depends_on_no_other_field(sheet):
    rows = [{"field": soil, "soil": soil} for soil in ("craie", "limon-profond")]
    both, alone = (xitek.plan(sheet, fields).table for fields in (rows, rows[:1]))
    pd.testing.assert_frame_equal(both[both.field == "craie"], alone)


def test_a_repeated_stage_is_planned_visit_by_visit(tmp_path):
    (path := tmp_path / "visits.txt").write_text(
        RULES[: RULES.index("ÉTAPE N1")]
        + "ÉTAPE N\nSI stade >= 37 ET INN < 0,9 ALORS qt_N = bilan - cumul_N (max 80)\n"
        "SI stade >= 37 ALORS qt_N = bilan - cumul_N - 30 (max 80)\n"
        "SI stade >= 30 ALORS qt_N = 120 - cumul_N\nSINON qt_N = 40 - cumul_N\n"
        + RULES[RULES.index("ÉTAPE recolte") :],
        encoding="utf-8",
    )
    row = FIELD | {"bilan": 190, "nitrogen": "20/02=40"}
    (field,) = xitek.plan(path, [row], study="steered-nitrogen").fields
    first, main, last = field.passes[:3]
    assert [(p.status, p.nitrogen_kg_ha) for p in (first, main)] == [("done", 40), ("planned", 80)]
    assert (last.status, last.low_kg_ha, last.high_kg_ha) == ("steered", 40, 70)
    assert first.date < main.date < last.date
    assert field.total_kg_ha <= 190
    row |= {"nitrogen": "20/02=40 28/03=80", "INN": "08/05=0.8", "stade": 39}
    last = xitek.plan(path, [row], study="steered-nitrogen").table.iloc[2]
    assert (last.date, last.status, last.nitrogen_kg_ha) == ("08/05", "planned", 70)


def test_amounts_in_product_and_what_is_left_to_order(sheet):
    assert [round(each.amount(100)) for each in PRODUCTS.values()] == [299, 370, 217, 256]
    cells = {"bilan": 170, "nitrogen": "20/02=40 ammonitrate 27", "engrais_N3": "urée"}
    plan = xitek.plan(sheet, [FIELD | cells], fertiliser="solution 39")
    assert "Ammonium nitrate 27: 148 kg/ha" in plan.table.note[0]
    assert plan.orders == (
        ("solution", "L", *[round(900 / 0.39)] * 3, 900),
        ("uree", "kg", round(400 / 0.46), 0, round(800 / 0.46), 400),
    )
    with pytest.raises(xitek.InputError, match="fertiliser is unknown"):
        xitek.plan(sheet, [FIELD], fertiliser="potash")


def test_the_page_holds_the_laws_items_in_plain_french(sheet):
    cells = {"field": "<b>Semis", "Îlot": "12", "date_semis": "12/10/2026", "qt_N1": 40}
    cells |= {"date_N1": "20/02/2027", "manure": "lisier 20 15/02/2027 N=4 Keq=0.5"}
    page = xitek.plan(sheet, [FIELD | cells, {"field": "B"}], lang="fr").page()
    assert "<b>" not in page
    text = " ".join(re.sub(r"<style.*</style>|<[^>]+>", " ", page, flags=re.DOTALL).split())
    plan, record = text.split("Cahier d&#39;épandage")
    for item in ("Îlot : 12", "10 ha", "12/10/2026", "Ouverture du bilan", "Irrigation prévue"):
        assert item in plan
    assert "20 m³ 200 m³ 80 40" in plan  # total and effective nitrogen
    assert "pas certifié" in plan
    assert "20/02/2027 10 Ammonitrate 33,5 33,5 kg N/100 kg 119 kg 40 400" in record
    assert not re.search(r"\w_\w|\b(SI|ALORS|SINON|TOUJOURS|N[123])\b|limon-profond", text)


@pytest.mark.parametrize("lang", ["en", "fr"])
def test_the_workbook_reads_back_and_its_totals_follow_the_doses(sheet, tmp_path, lang):
    rows = [FIELD | {"bilan": 170, "Lieu-dit": "Bas"}, FIELD | {"field": "=1+1", "area_ha": None}]
    plan = xitek.plan(sheet, rows, lang=lang)
    path = plan.save(tmp_path / "plan.xlsx")
    pd.testing.assert_frame_equal(xitek.plan(sheet, path, lang=lang).table, plan.table)
    workbook = openpyxl.load_workbook(path)
    assert all(c.data_type != "f" for page in workbook for row in page.rows for c in row)
    fields = workbook.worksheets[-1]
    fields.cell(2, [cell.value for cell in fields[1]].index("qt_N1") + 1, 50)
    workbook.save(path)
    assert xitek.plan(sheet, path).orders[0].nitrogen_kg == (170 - 50) * 10


def printed_points(page):
    """The size of its type, once its printed columns are fitted across A4."""
    last = re.findall("[A-Z]+", page.print_area.rpartition(":")[2]) if page.print_area else []
    columns = [c for c in page.column_dimensions.values() if not last or c.index <= last[0]]
    width_pt = sum((7 * column.width + 5) * 0.75 for column in columns if len(column.index) == 1)
    paper_pt = (842 if page.page_setup.orientation == "landscape" else 595) - 0.8 * 72
    return page["A3"].font.sz * min(paper_pt / width_pt, 1)


def test_both_workbooks_print_legibly_and_only_one_is_called_a_plan(sheet):
    rows = [
        FIELD | {"field": f"La Haute Borne {n}", "sol": "craie", "objectif": None} for n in "12"
    ]
    plan, stage = (
        openpyxl.load_workbook(io.BytesIO(each.workbook()))
        for each in (
            xitek.plan(sheet, rows, lang="fr"),
            xitek.advise_fields(sheet, "N1", rows, lang="fr"),
        )
    )
    assert min(map(printed_points, (*plan.worksheets[:-1], *stage.worksheets))) >= 8
    assert plan.sheetnames[0] == "Plan de fumure"
    assert "Plan de fumure" not in stage.sheetnames


def test_the_command_prints_a_row_for_each_pass(sheet, tmp_path, run):
    pd.DataFrame([FIELD]).to_csv(fields := tmp_path / "fields.csv", index=False)
    lines = run("plan", sheet, "--fields", fields, "bilan=170").stdout.splitlines()
    assert lines[0] == "field,stage,date,nitrogen_kg_ha,status,balance_kg_ha,note"
    assert lines[1].startswith("A,N1,25/02,40,planned,170,")
    assert len(lines) == 4
    assert run("plan", sheet, "--fields", fields, "--out", tmp_path / "plan.pdf").exit_code == 2


def harvests(name, soil, yields, **cells):
    return [
        {"field": name, "harvest_year": year, "soil": soil, "yield_q_ha": value} | cells
        for year, value in yields.items()
    ]


FIVE = dict(zip(range(2022, 2027), (60, 70, 74, 78, 99), strict=True))
NOW = {"field": "A", "harvest_year": 2027, "soil": "craie"}


@pytest.mark.parametrize(
    ("past", "expected"),
    [
        pytest.param(harvests("B", "craie", FIVE), 74, id="less the highest and the lowest"),
        pytest.param(harvests("B", "craie", FIVE | {2021: 20}), 74, id="only five years"),
        pytest.param(
            harvests("B", "craie", {2021: 50, 2022: 60, 2023: 70, 2025: 80, 2026: 90}),
            70,
            id="a sixth year for a gap",
        ),
        pytest.param(
            harvests("B", "craie", FIVE) + harvests("C", "limon-profond", dict.fromkeys(FIVE, 95)),
            74,
            id="its own soil",
        ),
        pytest.param(
            harvests("B", "boulbene", FIVE, area_ha=30)
            + harvests("C", "limon-profond", dict.fromkeys(FIVE, 94), area_ha=10),
            (3 * 74 + 94) / 4,
            id="the whole farm, by area",
        ),
        pytest.param(harvests("A", "craie", FIVE, objectif=90), 74, id="before an old objective"),
        pytest.param(harvests("B", "craie", FIVE, crop="colza"), None, id="no other crop"),
        pytest.param(harvests("B", "craie", {2025: 70, 2026: 80}), None, id="too few"),
    ],
)
def test_the_yield_objective_is_the_laws(past, expected):
    (season,) = read_year([*past, NOW]).seasons
    assert season.description.get("yield_objective_q_ha") == expected


def test_plan_and_advise_take_the_same_harvests_unless_an_objective_is_given(sheet):
    rows = [*harvests("B", "craie", FIVE), NOW | {"reliquat": 40}]
    typed = xitek.advise(sheet, "N1", {"sol": "craie", "reliquat": 40, "objectif": 74})
    for made in (xitek.plan(sheet, rows), xitek.advise_fields(sheet, "N1", rows)):
        assert made.table.balance_kg_ha[0] == typed.balance[-1].value
        assert "harvests of 2022–2026 on this soil" in made.table.note[0]
    (season,) = read_year(rows, {"objectif": 90}).seasons
    assert season.description["yield_objective_q_ha"] == 90
    assert "above the law's, 74" in season.notes[0]


def test_a_pass_that_an_ordinary_year_skips_is_provided_for_if_the_balance_has_room(sheet):
    sheet.write_text(
        RULES.replace("INN > 1,3", "INN > 0,1").replace("0,7", "0,05"), encoding="utf-8"
    )
    assert passes(sheet, bilan=220)[-1] == ("N3", "steered", 40, 0, 80)
    assert passes(sheet, bilan=140, qt_N1=40, qt_N2=100)[-1] == ("N3", "steered", 0, 0, 40)


def test_once_all_is_spread_the_page_says_so_and_has_no_order(sheet):
    page = xitek.plan(sheet, [FIELD | {"qt_N1": 40, "qt_N2": 80, "qt_N3": 40}]).page()
    assert "No dose is left to spread." in page
    assert "To order" not in page


def test_a_warning_on_the_rules_is_in_french(sheet):
    sheet.write_text(RULES.replace("qt_N3 = 80", "qt_N3 = 200"), encoding="utf-8")
    (warning,) = (note for note in xitek.plan(sheet, [FIELD], lang="fr").notes if "200" in note)
    assert "ligne" in warning
    assert "range" not in warning
