import math
import re

import pytest

import xitek
from xitek.app.editing.form import label_key
from xitek.language.labels import LABELS

STUDIES = list(xitek.list_studies()["study"])


def all_keys(key):
    for part in key.parts:
        yield part
        yield from all_keys(part)


def keys_of(study=None, lang="en"):
    return {key.name: key for key in all_keys(xitek.study_form(study, lang))}


def test_every_key_and_built_in_study_has_its_words():
    named = [name for name in keys_of() if not name.startswith("prices.observations_eur_ha.")]
    assert [name for name in named if label_key(name) not in LABELS["key"]] == []
    assert [name for name in STUDIES if name not in LABELS["study"]] == []


def test_a_key_without_words_goes_by_its_name_and_docstring(monkeypatch):
    monkeypatch.delitem(LABELS["key"], "seed")
    seed = keys_of(lang="fr")["seed"]
    assert seed.label == "seed"
    assert seed.help == "The same seed gives the same seasons and the same results."


def test_keys_come_with_what_their_levers_declare():
    keys = keys_of(lang="fr")
    price, sowing = keys["prices.nitrogen_eur_kg"], keys["ranges.date_semis"]
    assert (price.kind, price.unit, price.shown) == ("number", "€/kg N", ("1,2",))
    assert (sowing.kind, sowing.is_range, sowing.shown) == ("date", True, ("20/09", "15/12"))
    assert keys["stages.irrigation"].kind == "flag"
    assert keys["stages.nitrogen"].many
    assert "hauts-de-france" in keys["regulation.programme"].choices
    assert keys["field.soil"].choices["craie"] == "Craie"


@pytest.mark.parametrize("lang", ["en", "fr"])
@pytest.mark.parametrize("name", STUDIES)
def test_a_form_sent_back_untouched_gives_its_study(name, lang):
    typed = {key.name: key.shown for key in xitek.study_form(name, lang).leaves()}
    filled = xitek.fill_study(name, typed, lang)
    assert (filled.study, filled.errors, filled.warnings) == (xitek.load_study(name), {}, {})


def test_ticked_boxes_keep_the_studys_order():
    varieties = xitek.load_study().field.varieties
    filled = xitek.fill_study(None, {"field.varieties": varieties[::-1]})
    assert filled.study.field.varieties == varieties


def test_a_soil_of_the_users_own_figures_is_kept():
    study = xitek.revise(field={"soil": {"based_on": "craie", "name": "Le Haut"}})
    typed = {key.name: key.shown for key in xitek.study_form(study).leaves()}
    assert xitek.fill_study(study, typed).study == study


@pytest.mark.parametrize(
    ("name", "typed", "lang", "value"),
    [
        ("prices.nitrogen_eur_kg", [" 1,45 "], "fr", 1.45),
        ("prices.nitrogen_eur_kg", ["1,125"], "fr", 1.125),
        ("prices.nitrogen_eur_kg", ["1.45"], "fr", 1.45),
        ("search.test_seasons", ["30,000"], "en", 30_000),
        ("search.test_seasons", ["30\u202f000"], "fr", 30_000),
        ("ranges.date_N2", ["−10", "20"], "fr", (-10, 20)),
        ("ranges.date_semis", ["1/10", "1.12"], "fr", (30, 91)),
        ("regulation.max_dose_kg_ha", ["inf"], "fr", math.inf),
        ("regulation.max_dose_kg_ha", [""], "fr", None),
        ("regulation.capped_by_balance", ["false"], "fr", False),
        ("stages.nitrogen", ["N1", "N2"], "en", ("N1", "N2")),
    ],
)
def test_values_are_read_as_people_type_them(name, typed, lang, value):
    table, key = name.split(".")
    assert getattr(getattr(xitek.fill_study(None, {name: typed}, lang).study, table), key) == value


def test_each_fault_stands_beside_its_key_in_the_users_language():
    typed = {
        "prices.wheat_eur_t": ["190 €"],
        "prices.pass_eur_ha": [""],
        "prices.seed_eur_kg": ["1.200"],
        "field.cau": ["0,2"],
        "field.soil": ["tourbe"],
        "field.varieties": [],
        "ranges.date_semis": ["31/11", "15/12"],
        "ranges.densite": ["300", "200"],
        "goal.limits.2.quantity": ["protein_pct"],
        "field.manure.1.product": ["slurry"],
    }
    filled = xitek.fill_study(None, typed, "fr")
    starts = {
        "prices.wheat_eur_t": "Saisissez un nombre",
        "prices.pass_eur_ha": "Indiquez une valeur",
        "prices.seed_eur_kg": "Écrivez les milliers",
        "field.cau": "Il faut au moins 0,5",
        "field.soil": "Choisissez dans la liste",
        "field.varieties": "Choisissez-en au moins 1",
        "ranges.date_semis": "31/11 n'est pas une date",
        "ranges.densite": "La plage finit avant",
        "goal.limits.2": "Remplir soit",
        "field.manure.1.t_ha": "Indiquez une valeur",
    }
    assert filled.study is None
    assert {name: text[: len(starts[name])] for name, text in filled.errors.items()} == starts


def test_contradictions_and_doubts_name_keys_by_their_labels():
    crossed = xitek.fill_study(None, {"prices.protein_ceiling_pct": ["10"]}).errors
    message = "“Protein bonus stops at (%)” is below “Reference protein (%)”"
    assert crossed == {"prices.protein_ceiling_pct": message}
    slip = xitek.fill_study(None, {"prices.wheat_eur_t": ["19"]})
    assert slip.study.prices.wheat_eur_t == 19
    assert slip.warnings["prices.wheat_eur_t"].startswith("Is “Wheat price” really 19 €/t?")


def test_each_contradiction_has_its_box_and_warnings_show_beside_errors():
    typed = {
        "ranges.qt_N1": ["0", "45"],
        "ranges.qt_N2": ["0", "95"],
        "field.cau": ["0,2"],
        "prices.wheat_eur_t": ["19"],
    }
    filled = xitek.fill_study(None, typed, "fr")
    assert filled.errors.keys() == {"ranges.qt_N1", "ranges.qt_N2", "field.cau"}
    assert "Premier apport" in filled.errors["ranges.qt_N1"]
    assert "Premier apport" not in filled.errors["ranges.qt_N2"]
    assert not re.search(r"ranges\.|\bthe\b|\bof\b", " ".join(filled.errors.values()))
    assert filled.warnings.keys() == {"prices.wheat_eur_t"}


def test_limits_are_added_and_removed_by_their_rows():
    row = {"quantity": ["yield_q_ha"], "at_least": ["70"], "share_of_years": [""]}
    added = {f"goal.limits.3.{key}": typed for key, typed in row.items()}
    blanked = {f"goal.limits.0.{key}": [""] for key in row}
    (limit,) = xitek.fill_study("milling-protein", added | blanked).study.goal.limits
    assert (limit.quantity, limit.at_least, limit.share_of_years) == ("yield_q_ha", 70, None)


@pytest.mark.parametrize(
    ("table", "key", "content", "french"),
    [
        ("weather", "files", "bonjour", "pas un fichier météo reconnu"),
        ("weather", "files", "date,tmin,tmax,rain\n2020-01-01,1,5,0", "la latitude, par exemple"),
        ("field", "fields", "a;b\n1;2", "n'a pas de colonne parcelle"),
        ("field", "fields", "parcelle;sol\nA;crai", "ligne 2 (A) : « crai » est inconnu"),
        ("field", "fields", "parcelle;surface\nA;-2", "donner de 0,001 à"),
    ],
)
def test_common_faults_of_files_are_told_in_french(tmp_path, table, key, content, french):
    (tmp_path / "a.csv").write_text(content, encoding="utf-8")
    study = xitek.fill_study(None, {f"{table}.{key}": [str(tmp_path / "a.csv")]}).study
    with pytest.raises(xitek.InputError) as error:
        xitek.describe_site(study)
    assert french in xitek.translated(str(error.value), "fr").replace("\u00a0", " ")


def test_what_was_understood_of_weather(tmp_path):
    path = tmp_path / "station.csv"
    days = xitek.generate_weather("chartres", 12)
    days.to_csv(path)
    study = xitek.revise(weather={"files": [str(path)], "latitude": 48.5})
    facts = xitek.describe_site(study).facts
    assert f"on {len(days):,} days" in facts["Your weather"]
    assert facts["Climate"].startswith("Station, ")
    assert xitek.study_files(study) == [path]
