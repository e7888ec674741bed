"""Programmes as files, and what they say of organic products."""

import numpy as np
import pytest

import xitek
from xitek.language import Language
from xitek.process import Episodes, Stream
from xitek.sheets.carried import carried_lines, parse_carried
from xitek.study.setting import resolve
from xitek.wheat.levers import Nitrogen
from xitek.wheat.levers.nitrogen.products import ORGANIC_PRODUCTS
from xitek.wheat.levers.nitrogen.programme import PROGRAMMES, built_in


def law_of(study):
    return Nitrogen.among(study.levers).law


@pytest.mark.parametrize("name", PROGRAMMES)
def test_a_copy_of_a_programme_is_that_programme_with_every_source(name, tmp_path):
    path = xitek.save_programme(name, tmp_path / "copy.toml", lang="fr")
    assert law_of(xitek.revise(regulation={"programme": path})) == built_in(name).law
    clauses = xitek.list_clauses(path)
    assert clauses.source.all()
    assert set(clauses.status) <= {"read", "copied", "recalled", "assumed"}


def test_an_edited_file_binds_the_study_and_is_carried_whole(tmp_path):
    own = tmp_path / "Bretagne.toml"
    own.write_text(
        'based_on = "strict"\nMAX_DOSE_KG_HA = 70\nn_kg_t = {lisier = 5}\n'
        'cau = {value = 1, status = "read", source = "arrêté {2025}"}',
        "utf-8",
    )
    (tmp_path / "study.toml").write_text('[regulation]\nprogramme = "Bretagne.toml"')
    setting = resolve(xitek.load_study(tmp_path / "study.toml"))
    own.unlink()
    text = "\n".join(carried_lines(setting))
    assert "Bretagne.toml" not in text
    assert (
        xitek.fill_study(setting.study, {"regulation.programme": ["Bretagne *"]}).study
        == setting.study
    )
    for study in (parse_carried(text, ""), xitek.load_study(xitek.init_study(setting.study, own))):
        law, problem = law_of(study), study.problem()
        assert (law.max_dose_kg_ha, law.max_early_kg_ha, law.cau) == (70, 50, 1)
        assert (law.n_kg_t["slurry"], law.n_kg_t["manure"]) == (5, 5.5)
        assert "Bretagne" in problem.described("regulation", Language("en"))
        sources = problem.described("regulation_source", Language("fr"))
        assert "Forme du bilan : arrêté {2025} (lu)." in sources
        assert "sans source (donné par l'utilisateur)" in sources


@pytest.mark.parametrize(
    "line", ['regulation = {programme = "own.toml"}', 'field = {variety_table = "own.toml"}']
)
def test_a_rule_file_cannot_have_another_file_read(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    xitek.save_programme("strict", "own.toml")
    with pytest.raises(xitek.InputError, match=r"rules\.txt: \w+\.\w+ = 'own\.toml'"):
        parse_carried(f"{line}\nformat_version = 2", "rules.txt")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no clause"),
        ("max_dose = 80", "did you mean max_dose_kg_ha"),
        ("cau = 0,9", "line 1"),
        ("cau = 90", "cau: .*1"),
        ("max_dose_kg_ha = nan", "max_dose_kg_ha"),
        ('cau = {value = 1, status = "sure"}', "cau.status"),
        ('cau = {source = "a text"}', "cau.value"),
        ("rf_kg_ha = {crai = 40}", "did you mean craie"),
        ('type_2_banned = ["01/10"]', "first and the last day"),
        ('based_on = "other.toml"', "not a built-in programme"),
    ],
)
def test_a_faulty_file_is_refused_with_its_place(text, cause, tmp_path):
    (path := tmp_path / "own.toml").write_text(text)
    with pytest.raises(xitek.InputError, match=rf"own\.toml: .*{cause}"):
        xitek.revise(regulation={"programme": path})


@pytest.mark.parametrize(
    ("programme", "product", "allowed", "banned"),
    [
        ("strict", "slurry", ["30/09", "01/02", "20/08"], ["01/10", "15/11", "31/01"]),
        ("strict", "manure", ["14/11", "16/01"], ["15/11", "10/12", "15/01"]),
        ("strict", "poultry-manure", ["30/09"], ["20/10"]),
        ("occitanie", "slurry", ["16/01"], ["15/01"]),
        ({"type_2_banned": ["01/07", "31/01"]}, "slurry", ["01/02"], ["20/08", "10/09"]),
        ("none", "slurry", ["10/12"], []),
    ],
)
def test_a_study_refuses_a_banned_date(programme, product, allowed, banned):
    def resolved(date, in_a_row):
        manure = [{"product": product, "t_ha": 5, "date": date}]
        field = {"fields": [{"field": "A", "manure": manure}]} if in_a_row else {"manure": manure}
        return xitek.revise(regulation={"programme": programme}, field=field).resolved()

    for in_a_row in (False, True):
        assert not any("bans" in note for day in allowed for note in resolved(day, in_a_row).notes)
        for date in banned:
            with pytest.raises(xitek.InputError, match=f"on {date}: the programme bans"):
                resolved(date, in_a_row)


def spread(**manure):
    """Seasons of a bare field that has had the product, and what it cost."""
    problem = xitek.revise(field={"manure": [manure] if manure else []}).problem()
    season = problem.bare_fields(Episodes(0, Stream.TEST, 0, 8))
    cost = Nitrogen.among(problem.levers).cost_eur_ha(season.itinerary, problem.farm)
    return season.crop.advance(230), cost


@pytest.mark.parametrize("product", ORGANIC_PRODUCTS)
def test_each_product_is_simulated_with_its_nitrogen_and_paid_by_its_tonnes(product):
    crop, cost_eur_ha = spread(product=product, t_ha=10, n_kg_t=9, keq=0.3)
    assert crop.organic_n_applied_kg_ha == pytest.approx(90, rel=1e-4)
    assert cost_eur_ha == pytest.approx(10 * 3)


def test_ammonium_reaches_the_soil_sooner_than_organic_nitrogen():
    manure = {"product": "manure", "t_ha": 20, "n_kg_t": 5, "date": "01/03"}
    crops = [spread()[0], *(spread(**manure, ammonium_kg_t=kg)[0] for kg in (1, 3))]
    bare, poor, rich = (np.mean(crop.soil_mineral_n_kg_ha) for crop in crops)
    # 40 kg more of ammonium, less what the air, the microbes and the rain take.
    assert bare < poor
    assert 10 < rich - poor < 40


@pytest.mark.parametrize(
    ("manure", "cause"),
    [
        ({"product": "other", "t_ha": 5, "n_kg_t": 8}, "its nitrogen and its Keq"),
        ({"product": "slurry", "t_ha": 5, "n_kg_t": 3, "ammonium_kg_t": 4}, "total nitrogen"),
        ({"product": "droppings", "t_ha": 100}, "3,000 kg N/ha"),
    ],
)
def test_an_analysis_that_cannot_be_is_refused(manure, cause):
    with pytest.raises(xitek.InputError, match=cause):
        xitek.revise(field={"manure": manure})
