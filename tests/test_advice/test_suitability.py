"""A sheet on fields unlike those of its study."""

import re
from dataclasses import replace

import pytest

import xitek
from xitek.advice import suitability
from xitek.sheets import open_rules
from xitek.sheets.writing import Export

# It suits a deep loam, and leaves a small balance without its first dose.
RULES = """\
ÉTAPE semis
TOUJOURS date_semis = 15/10 ET variete = Chevignon ET densite = 225
ÉTAPE N1
TOUJOURS date_N1 = 15/03 ET qt_N1 = bilan - 140 (0 sous 25 ; max 50)
ÉTAPE N2
TOUJOURS date_N2 = J_1cm ET qt_N2 = 100
ÉTAPE N3
TOUJOURS qt_N3 = bilan - qt_N1 - qt_N2 (0 sous 25 ; max 60)
ÉTAPE recolte
TOUJOURS humidite_recolte = 15
"""
HOME = {"field": "home", "reliquat": 30}
SHALLOW = {"field": "shallow", "soil": "argilo-calcaire-superficiel", "reliquat": 30}
AFTER_PEAS = {"field": "peas", "previous_crop": "pois", "reliquat": 30}


@pytest.fixture
def learned(tmp_path):
    (path := tmp_path / "rules.txt").write_text(RULES, encoding="utf-8")
    setting, sheet, _ = open_rules(path)
    replace(Export.of(sheet, setting), is_learned=True).write(path, force=True)
    return path


def test_practice_takes_over_only_where_learned_rules_clearly_lose(learned):
    advice = xitek.advise_fields(learned, "N1", [HOME, SHALLOW, AFTER_PEAS])
    home, shallow, peas = advice.table.itertuples()
    assert advice.on_practice == ("shallow",)
    assert "bilan - 140" in home.rule == peas.rule != shallow.rule
    assert shallow.qt_N1 >= 40
    assert ["against practice" in row.note for row in (home, shallow, peas)] == [False, True, True]
    assert "advice of practice" in shallow.note
    alone = xitek.advise(learned, "N1", SHALLOW)
    assert (alone.is_practice, alone.decisions["qt_N1"]) == (True, shallow.qt_N1)
    assert shallow.note.startswith(alone.notes[0])


def test_the_loss_is_what_an_evaluation_finds(learned, tmp_path):
    note = xitek.advise(learned, "N1", SHALLOW).notes[1]
    gain, _, margin = note.partition("earn ")[2].replace("−", "-").split()[:3]
    (tmp_path / "shallow.toml").write_text(
        f'[field]\nsoil = "{SHALLOW["soil"]}"\nvarieties = ["Chevignon"]\n[search]\neffort = 0.1\n',
        encoding="utf-8",
    )
    found = xitek.evaluate(learned, study=tmp_path / "shallow.toml", seasons=1000, jobs=1).summary
    # There, practice also tunes its sowing.
    assert found.gain_vs_practice[found.strategy == "rules"].item() == pytest.approx(
        float(gain), abs=float(margin) + 15
    )


def test_fields_like_the_studys_and_stages_that_apply_nothing_are_not_simulated(
    learned, monkeypatch
):
    monkeypatch.delattr(suitability.Suitability, "_compare")
    rows = [HOME, {**HOME, "field": "a little shallower", "RU": 170}]
    assert xitek.advise_fields(learned, "N1", rows).on_practice == ()
    assert xitek.advise(learned, "recolte", SHALLOW).decisions == {"humidite_recolte": 15}


def test_a_small_reserve_or_another_study_makes_another_kind(learned, tmp_path):
    assert xitek.advise(learned, "N1", HOME | {"RU": 70}).is_practice
    (study := tmp_path / "other.toml").write_text(f'[field]\nsoil = "{SHALLOW["soil"]}"', "utf-8")
    assert xitek.advise(learned, "N1", HOME, study=study).is_practice


def test_manure_makes_another_kind_and_the_gain_has_its_range_over_the_variants(learned):
    rows = [HOME | {"field": str(t_ha), "manure": f"lisier {t_ha}"} for t_ha in (1, 35, 40)]
    trace, one, other = xitek.advise_fields(learned, "N1", rows).table.note
    assert "against practice" not in trace
    assert one.partition("variants")[0] == other.partition("variants")[0]
    found = re.search(r"slurry.* earn (\S+) .* range is (\S+) to (\S+)\.", one.replace("−", "-"))
    gain, low, high = map(float, found.groups())
    assert low < gain < high


def test_in_another_climate_the_studys_own_field_is_checked_too(learned, tmp_path):
    (study := tmp_path / "south.toml").write_text('[weather]\nclimate = "toulouse"', "utf-8")
    assert "against practice" in " ".join(xitek.advise(learned, "N1", HOME, study=study).notes)


def test_the_command_tells_how_to_insist(learned, run):
    typed = ["advise", learned, "--stage", "N1", "reliquat=30", f"sol={SHALLOW['soil']}"]
    held, insisted = run(*typed), run(*typed, "--insist")
    assert "--insist" in held.stderr
    assert "of practice at stage N1" in held.stdout
    assert "bilan - 140" in insisted.stdout
    assert "against practice" in insisted.stdout
    assert insisted.stderr == ""


def test_edited_rules_are_followed_and_their_loss_is_shown(learned):
    text = learned.read_text("utf-8").replace("bilan - 140", "bilan - 141")
    learned.write_text(text, encoding="utf-8")
    shallow, peas = (xitek.advise(learned, "N1", row) for row in (SHALLOW, AFTER_PEAS))
    assert (shallow.is_practice, "bilan - 141" in shallow.rule) == (False, True)
    assert ["against practice" in each.notes[0] for each in (shallow, peas)] == [True, False]


def test_under_a_limit_practice_is_held_to_it_too(learned, tmp_path):
    limit = '[goal]\nlimits = [{quantity = "nitrogen_kg_ha", at_most = 60}]'
    (study := tmp_path / "limited.toml").write_text(limit, encoding="utf-8")
    assert not xitek.advise(learned, "N1", SHALLOW, study=study).is_practice


def test_an_outlook_follows_the_same_choice(learned, outlook):
    held, insisted = (
        outlook("2012-02-10", rules=learned, fields=[SHALLOW], seasons=64, insist=insist)
        for insist in (False, True)
    )
    advice = xitek.advise(learned, "N1", SHALLOW)
    assert (held.on_practice, insisted.on_practice) == (("shallow",), ())
    assert (held.decisions.rule.item(), held.decisions.qt_N1.item()) == (
        advice.rule,
        advice.decisions["qt_N1"],
    )
    assert "advice of practice" in held.decisions.note.item()
    assert insisted.decisions.qt_N1.item() == 0
