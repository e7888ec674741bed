import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import xitek
from xitek.sheets import open_rules
from xitek.sheets.origin import is_learned
from xitek.sheets.reading import read_rule_file
from xitek.sheets.writing import Export

STORED = Path(__file__).parents[1] / "test_project" / "format_2" / "results"


def learned(path):
    return is_learned(read_rule_file(path), open_rules(path).sheet)


def rewrite(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


@pytest.mark.parametrize("ending", [".txt", ".csv", ".json", ".xlsx"])
@pytest.mark.parametrize("was_learned", [True, False])
def test_every_format_keeps_whether_rules_were_learned(path, ending, was_learned):
    setting, sheet, _ = open_rules(path)
    export = replace(Export.of(sheet, setting, "en"), is_learned=was_learned)
    export.write(stored := path.with_name(f"stored{ending}"))
    xitek.export_rules(stored, again := path.with_name("again.txt"), lang="fr")
    assert learned(stored) == learned(again) == was_learned


def test_a_changed_figure_makes_rules_the_users_and_a_comment_does_not(path):
    setting, sheet, _ = open_rules(path)
    replace(Export.of(sheet, setting), is_learned=True).write(path, force=True)
    rewrite(path, "ÉTAPE N3\n", "ÉTAPE N3\n# vu avec Paul\n")
    assert learned(path)
    rewrite(path, "INN < 0,8", "INN < 0,85")
    assert not learned(path)


def test_sheets_of_a_folder_that_has_no_fingerprints(tmp_path):
    folder = Path(shutil.copytree(STORED, tmp_path / "run"))
    shutil.copy(folder / "rules.txt", folder / "copy.txt")
    found = [learned(folder / f"{name}.txt") for name in ("rules", "copy", "fixed", "practice")]
    assert found == [True, True, True, False]
    rewrite(
        folder / "rules.txt", "TOUJOURS humidite_recolte = 15", "TOUJOURS humidite_recolte = 16"
    )
    assert not learned(folder / "rules.txt")


def test_away_from_its_folder_such_a_sheet_is_known_by_its_ranges(tmp_path):
    sheet = Path(shutil.copy(STORED / "rules.txt", tmp_path))
    assert learned(sheet)
    assert not learned(Path(shutil.copy(STORED / "practice.txt", tmp_path)))
