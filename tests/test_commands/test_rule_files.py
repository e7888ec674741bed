"""A sheet keeps its study wherever it goes, and its faults are told by every command."""

import html
import re
import shutil

import pytest
from openpyxl import load_workbook
from typer.testing import CliRunner

import rules
import xitek
from xitek.advice.usual import usual_sheet
from xitek.cli import app
from xitek.errors import MISTAKES
from xitek.language import Language
from xitek.sheets import open_rules
from xitek.sheets.carried import carried_lines
from xitek.sheets.writing import Export
from xitek.study.setting import resolve
from xitek.wheat import WheatProcess

RULES = """\
ÉTAPE semis
TOUJOURS date_semis = 10/10 ET variete = LG Absalon ET densite = 250
ÉTAPE N1
SI reliquat > 70 ALORS date_N1 = 25/02 ET qt_N1 = 0
SINON date_N1 = 25/02 ET qt_N1 = 50
ÉTAPE N2
TOUJOURS date_N2 = J_1cm ET qt_N2 = 80
ÉTAPE N3
SI INN < 0,8 ALORS qt_N3 = 80
SINON qt_N3 = 40
ÉTAPE recolte
TOUJOURS humidite_recolte = 15
"""
STUDY = """\
name = "la Côte"
[weather]
climate = "site.toml"
scenarios = ["current", "dry.toml", "tracc-2050"]
[field]
soil = {based_on = "craie", name = "ma craie", available_water_mm = 140}
previous_crop = "pois"
parameters = "mine.toml"
[regulation]
max_total_kg_ha = 180
[prices]
wheat_eur_t = 171
"""


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    """Few seasons, and for baselines a plan that needs no search."""

    def lowest_plan(setting):
        words = xitek.WheatProcess(setting.problem).vocabulary
        lowest = {d.name: d.low for stage in words.stages for d in stage.decisions}
        return dict.fromkeys(["practice", "fixed"], rules.plan_sheet(words, lowest, {}))

    monkeypatch.setattr("xitek.api.evaluate.searched_baselines", lowest_plan)
    monkeypatch.setattr("xitek.results.weighing.EVIDENCE_SEASONS", 1024)


@pytest.fixture
def path(tmp_path):
    """Rules with no study."""
    (tmp_path / "mine.txt").write_text(RULES, "utf-8")
    return tmp_path / "mine.txt"


@pytest.fixture
def at_home(tmp_path):
    """Rules beside a study that names a climate, a scenario and parameters of its own."""
    home = tmp_path / "home"
    home.mkdir()
    climate = xitek.load_climate("dijon").model_copy(update={"name": "ma ferme", "co2_ppm": 401})
    xitek.save_climate(climate, home / "site.toml")
    files = {
        "rules.txt": RULES,
        "study.toml": STUDY,
        "dry.toml": "rain_change_pct = -15",
        "mine.toml": "[varieties.Apache]\nvigour = 0.05",
    }
    for name, text in files.items():
        (home / name).write_text(text, "utf-8")
    return home / "rules.txt"


def exported(source, name, **options):
    out = source.parents[1] / name
    xitek.export_rules(source, out, **options)
    return out


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


@pytest.mark.parametrize("ending", ["txt", "csv", "json", "xlsx"])
def test_an_export_carries_all_of_its_study(at_home, ending):
    at_home.write_text(RULES.replace("ÉTAPE N1", "ÉTAPE N1\n# a, b, c, d, e, f, g\n# h"), "utf-8")
    before = open_rules(at_home)
    out = exported(at_home, f"sent.{ending}")
    shutil.rmtree(at_home.parent)
    after = open_rules(out)
    assert after.setting.problem == before.setting.problem
    assert (after.setting.study.name, after.sheet, after.notes) == ("la Côte", before.sheet, ())


@pytest.mark.parametrize("ending", ["txt", "csv", "json", "html"])
def test_an_export_says_how_to_work_out_the_balance(at_home, ending):
    formula = open_rules(at_home).setting.problem.explained(Language("fr"))[0]
    assert formula in html.unescape(exported(at_home, f"sent.{ending}").read_text("utf-8"))


@pytest.mark.parametrize("ending", ["txt", "xlsx"])
def test_an_export_carries_its_table_of_fields(at_home, ending):
    table = "Parcelle;Surface;Sol;Précédent;RU\n007;12,5;craie;blé;\n=Prés;3;;colza;150\n"
    at_home.with_name("fields.csv").write_text(table, "cp1252")
    study = STUDY.replace("[field]", '[field]\nfields = "fields.csv"')
    at_home.with_name("study.toml").write_text(study, "utf-8")
    before, out = open_rules(at_home).setting, exported(at_home, f"sent.{ending}")
    stored = xitek.init_study(before.study, at_home.with_name("again.toml"))
    at_home.with_name("fields.csv").unlink()
    farm = before.problem.farm
    assert [(parcel.name, parcel.area_ha) for parcel in farm.parcels] == [
        ("007", 12.5),
        ("=Prés", 3),
    ]
    assert open_rules(out).setting.problem.farm == xitek.load_study(stored).problem().farm == farm


@pytest.fixture(scope="module")
def long_export():
    """Its study is longer than a cell, and than a line of CSV."""
    names = [f'{"Pré  " * 30}"{rank}" ; = x' for rank in range(400)]
    soil = {"soil": "craie", "available_water_mm": 100, "mineralisation_kg_ha": 50}
    learned = [
        {"field": name, **soil, "years": [2020], "terms": {"mean": [1 / (3 + rank)] * 3}}
        for rank, name in enumerate(names)
    ]
    setting = resolve(xitek.revise(field={"learned": learned}))
    return Export.of(usual_sheet(WheatProcess(setting.problem)), setting), setting.study


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_long_study_is_carried_in_several_cells(long_export, tmp_path, ending):
    export, study = long_export
    export.write(path := tmp_path / f"long.{ending}")
    opened = open_rules(path)
    assert opened.setting.study.field.learned == study.field.learned
    assert rules.format_rules(opened.sheet) == rules.format_rules(export.sheet)


@pytest.mark.parametrize("part", ["part 1/", "part 3/"])
def test_a_long_study_that_has_lost_a_part_is_refused(long_export, tmp_path, part):
    long_export[0].write(path := tmp_path / "long.csv")
    lines = path.read_text("utf-8").splitlines(keepends=True)
    path.write_text("".join(line for line in lines if part not in line), "utf-8")
    with pytest.raises(MISTAKES, match="Export the rules again"):
        open_rules(path)


def test_an_export_is_scored_as_it_was_at_home(at_home):
    out = exported(at_home, "rules.txt")
    here, there = (xitek.evaluate(file, seasons=200, jobs=1).summary for file in (at_home, out))
    assert here.equals(there)
    assert here.nitrogen_kg_ha.max() <= 180


@pytest.mark.parametrize("ending", ["txt", "csv", "json", "md", "html"])
def test_an_export_states_the_cap_at_the_balance_beside_its_dose(at_home, ending):
    text = html.unescape(exported(at_home, f"capped.{ending}").read_text("utf-8"))
    cap = text.index("qt_N2 : la réglementation permet au plus bilan - qt_N1")
    assert text.index("qt_N1 = ") < cap < text.index("INN < 0,8")


@pytest.mark.parametrize("ending", ["html", "md"])
def test_the_page_to_sign_shows_what_the_rules_assume(at_home, ending):
    page = html.unescape(exported(at_home, f"page.{ending}", lang="en").read_text("utf-8"))
    shown = page.partition("The study that these rules")[0]
    facts = ["Soil", "ma craie (140 mm", "Previous crop", "pois", "171", "Regulation", "ma ferme"]
    assert [fact for fact in facts if fact not in shown] == []
    # 0 or 50, then 80, then 40 or 80, under a cap of 180.
    mean, low, high = map(int, re.search(r"(\d+) on average \((\d+) to (\d+)", shown).groups())
    assert 120 <= low <= mean <= high <= 180


def test_the_default_study_is_said_by_every_command(path):
    commands = [
        ["rules", "check", path],
        ["rules", "export", path, "--out", path.with_name("out.txt")],
    ]
    for command in commands:
        assert "the default study is used" in run(*command).stderr
        assert "default study" not in run(*command, "--study", "default").stderr
    assert "the default study is used" in open_rules(path).notes[0]


def test_a_named_study_wins_and_its_differences_are_told(at_home):
    out = exported(at_home, "sent.txt")
    dearer = xitek.revise(at_home.with_name("study.toml"), prices={"wheat_eur_t": 250})
    setting, _, (note,) = open_rules(out, dearer)
    assert setting.study.prices.wheat_eur_t == 250
    assert note.endswith("which changes prices.wheat_eur_t (171 → 250).")


def test_a_strangers_study_beside_an_export_does_not_replace_its_own(at_home):
    out = exported(at_home, "sent.txt")
    xitek.init_study("default", out.with_name("study.toml"))
    setting, _, (note,) = open_rules(out)
    assert setting.study.regulation.max_total_kg_ha == 180
    assert "study.toml is not used" in note


def test_a_bare_file_takes_the_study_beside_it_or_above_its_alternatives(at_home):
    (at_home.parent / "alternatives").mkdir()
    below = shutil.copy(at_home, at_home.parent / "alternatives" / "front-1.txt")
    assert [open_rules(file).setting.study.name for file in (at_home, below)] == 2 * ["la Côte"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[: text.index("#study| prices")], "cut short"),
        (lambda text: text.replace("wheat_eur_t = ", "wheat_eur_t "), "damaged"),
        (
            lambda text: text.replace("| seed =", '| current_rules = "a.txt"\n#study| seed ='),
            "file",
        ),
    ],
)
def test_a_carried_study_that_is_unsound_is_not_passed_over(at_home, change, cause):
    out = exported(at_home, "sent.txt")
    out.write_text(change(out.read_text("utf-8")), "utf-8")
    with pytest.raises(MISTAKES, match=cause):
        open_rules(out)
    assert "passed over" in open_rules(out, "default").notes[0]


def test_a_workbook_keeps_its_study_when_its_first_rule_is_replaced(at_home):
    out = exported(at_home, "sent.xlsx")
    workbook = load_workbook(out)
    cells = [cell.value for cell in workbook.active[2][:4]]
    workbook.active.delete_rows(2)
    workbook.active.insert_rows(2)
    for column, value in enumerate(cells, start=1):
        workbook.active.cell(2, column, value)
    workbook.save(out)
    assert open_rules(out).setting.study.name == "la Côte"


@pytest.mark.parametrize(
    ("old", "new"), [("INN < 0,8", "INN < 90"), ("qt_N3 = 40", "qt_N3 = 40-60")]
)
def test_a_warning_is_shown_by_check_export_and_evaluate(at_home, old, new, caplog):
    at_home.write_text(RULES.replace(old, new), "utf-8")
    checked = run("rules", "check", at_home)
    assert checked.exit_code == 2
    warning = checked.stderr.splitlines()[0]
    assert warning.startswith("Warning: ")
    page = at_home.with_name("page.html")
    assert warning in run("rules", "export", at_home, "--out", page, "--lang", "en").stderr
    assert warning.replace(str(at_home), at_home.name) in html.unescape(page.read_text("utf-8"))
    assert warning in xitek.evaluate(at_home, seasons=2, jobs=1).notes
    assert warning in caplog.messages


def test_a_stage_left_out_follows_practice(path):
    study = xitek.revise("default", stages={"irrigation": True})
    evaluation = xitek.evaluate(path, study, seasons=50, soils="boulbene", jobs=1)
    assert "the usual practice is followed" in evaluation.notes[0]
    played = evaluation.grid[0].cell.strategies
    (stage,) = (rank for rank, held in enumerate(evaluation.sheets["mine"].stages) if not held)
    assert played["mine"].sheet.stages[stage] == played["practice"].sheet.stages[stage] != ()


@pytest.mark.parametrize("ending", ["html", "md", "xlsx"])
def test_a_repeated_stage_is_also_shown_as_a_table(path, ending):
    visits = "ÉTAPE N\nSI INN < 0,7 ET jour_N >= 15/03 ALORS qt_N = 60\nSINON qt_N = 0\n"
    text = RULES[: RULES.index("ÉTAPE N1")] + visits + RULES[RULES.index("ÉTAPE recolte") :]
    path.write_text(text, "utf-8")
    setting, sheet, _ = open_rules(path, "steered-nitrogen")
    Export(sheet, carried_lines(setting)).write(out := path.with_suffix(f".{ending}"))
    if ending == "xlsx":
        assert open_rules(out).sheet == sheet
        _, _, hungry, fed = load_workbook(out).worksheets[1].values
        assert (hungry, fed[1:]) == (("INN < 0,7", "qt_N = 0", "qt_N = 60"), 2 * ("qt_N = 0",))
    else:
        cells = re.sub(r"(</?t[hd]>| ?\| ?)+", "|", out.read_text("utf-8"))
        assert "|INN < 0,7|qt_N = 0|qt_N = 60|" in html.unescape(cells)


def test_check_command(path):
    assert run("rules", "check", path).exit_code == 0
    path.write_text(RULES.replace("qt_N1 = 50", "qt_N1 = 150"), "utf-8")
    done = run("rules", "check", path)
    assert done.exit_code == 2
    assert "line 5: qt_N1 = 150 is out of the study's range" in done.stderr


def test_the_workbook_has_evidence_and_runs_again(path):
    out = path.with_suffix(".xlsx")
    evidence = xitek.export_rules(path, out, lang="en")
    header, *rows = load_workbook(out).active.values
    shares = [row[header.index("Share of years")] for row in rows]
    assert shares == pytest.approx(evidence.fires_share.tolist(), abs=1e-4)
    assert sum(shares) == pytest.approx(5, abs=1e-3), "one rule fires at each of five stages"
    assert {"Reviewer's comment", "Weighed against"} <= set(header)
    assert xitek.check_rules(out).sheet == xitek.check_rules(path).sheet


def test_export_never_overwrites_without_force(path):
    refused = run("rules", "export", path, "--out", path)
    assert (refused.exit_code, "Hint: --force" in refused.stderr) == (2, True)
    assert path.read_text("utf-8") == RULES
    xitek.export_rules(path, path, lang="en", force=True)
    assert "IF INN < 0.8 THEN qt_N3 = 80" in path.read_text("utf-8")
