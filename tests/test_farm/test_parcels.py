import pytest

import crop_model
import xitek
from xitek.farm import cells_of, farm_of, obstacle, parcel_notes, read_season
from xitek.study.options import with_options
from xitek.study.setting import resolve
from xitek.wheat.levers import Nitrogen

USUAL, LEVERS = xitek.load_study().problem().field, xitek.load_study().levers


def parcel_of(**cells):
    season = read_season(cells)
    (parcel,) = farm_of([season], USUAL).parcels
    return parcel, " ".join(parcel_notes(season, parcel, LEVERS))


def test_half_the_reserve_is_half_the_depth():
    soil, chalk = parcel_of(sol="craie", RU="90 mm")[0].field.soil, crop_model.SOILS["craie"]
    assert (soil.name, soil.available_water_mm) == ("craie", 90)
    assert soil.depth_cm == pytest.approx(chalk.depth_cm * 90 / chalk.available_water_mm)


@pytest.mark.parametrize(
    ("manure", "kg_ha", "said"),
    [
        ("lisier 30", 30 * 3.5 * 0.55, ""),
        ("lisier 30 automne", 30 * 3.5 * 0.1, "dated 10/09"),
        ("lisier 30 20/08", 30 * 3.5 * 0.1, ""),
        ("lisier 80 kg N", 80 * 0.55, "total nitrogen"),
        ("lisier de bovins 30", 30 * 3.2 * 0.5, "3.2 kg N/t"),
        ("fumier de volailles 6 t 01/03", 6 * 22 * 0.45, "22 kg N/t"),
        ("boues de station 10", 10 * 10 * 0.2, "10 kg N/t"),
        ("lisier 30 01/03 N=4,2 NH4=3 Keq=0,6", 30 * 4.2 * 0.6, "Keq 0.6"),
        ("lisier 30 m³ à 5 kg N/m³, le 01/03", 30 * 5 * 0.55, "5 kg N/t"),
        ("fumier de cheval 20 t, 6 u/t, Keq 15 %", 20 * 6 * 0.15, "fumier de cheval"),
    ],
)
def test_each_organic_product_has_its_own_worth(manure, kg_ha, said):
    parcel, notes = parcel_of(effluent=manure)
    (spreading,) = Nitrogen.among(LEVERS).spreadings(parcel)
    assert spreading.effective_kg_ha == pytest.approx(kg_ha)
    assert said in notes if said else not notes
    season = read_season({"effluent": manure})
    assert read_season(cells_of(season)) == season


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"culture": "PPH"}, "not winter wheat: Grassland"),
        ({"culture": "blé dur d'hiver"}, "not winter wheat: Durum"),
        ({"effluent": "boues liquides 10 N=3"}, "boues liquides"),
        ({"effluent": "compost de fientes 3"}, "compost de fientes"),
        ({"précédent": "jachère"}, "after Fallow"),
        ({"précédent": "œillette"}, "after œillette"),
    ],
)
def test_what_cannot_be_worked_out_is_named(cells, cause):
    assert cause in obstacle(read_season(cells))


def test_a_previous_crop_that_the_model_lacks_has_a_stand_in_of_the_same_effect():
    parcel, notes = parcel_of(precedent="petit pois")
    assert parcel.field.previous_crop.residue_effect_kg_ha == 20
    assert "Canning peas or beans, counts as" in notes


def test_a_reliquat_of_one_layer_is_questioned():
    assert "only the top 30 cm" in parcel_of(**{"Reliquat (0-30 cm)": 14})[1]
    assert not parcel_of(**{"Reliquat (0-60 cm)": 34})[1]


@pytest.mark.parametrize(
    ("soil", "cause"), [("crai", "did you mean craie"), ("argile profonde", "boulbene.* RU")]
)
def test_an_unknown_soil_is_refused(soil, cause):
    with pytest.raises(xitek.InputError, match=cause):
        parcel_of(sol=soil)


def test_a_study_names_the_rows_and_the_columns_that_it_leaves_out(written):
    path = written("Nom;Ha;Terre;Culture;RSH|A;3;craie;BTH;40|B;;craie;blé;|Le Pré;5;craie;PPH;")
    setting = resolve(with_options(None, fields=path))
    parcels, notes = setting.problem.farm.parcels, " ".join(setting.notes)
    assert [(p.name, p.area_ha, p.field) for p in parcels] == [("A", 3, USUAL), ("B", 3, USUAL)]
    for said in ("not read: Terre", "the soil Deep loam", "study: Le Pré", "such as B", "reliquat"):
        assert said in notes

    setting = resolve(with_options(None, {"columns": ["Terre=sol"]}, fields=path))
    assert setting.problem.farm.soil_label == "craie"
    assert resolve(setting.study).problem.farm == setting.problem.farm  # it needs no file now


def test_a_studys_own_rows_may_date_manure_in_any_year():
    rows = [{"field": "a", "manure": "lisier 30 01/03/2011"}, {"field": "b", "manure": 20}]
    farm = xitek.revise(xitek.load_study(), field={"fields": rows}).problem().farm
    spread = [
        (s.product, s.t_ha, s.day)
        for p in farm.parcels
        for s in Nitrogen.among(LEVERS).spreadings(p)
    ]
    assert spread == [("slurry", 30, 181), ("manure", 20, 9)]
