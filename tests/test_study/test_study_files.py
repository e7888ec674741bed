import pytest

import xitek
from xitek import InputError, load_study, revise
from xitek.study.reading import MAX_STUDY_BYTES, built_in_names
from xitek.study.setting import resolve

OWN = """\
question = "Blé après pois, à Épernon"
[field]
soil = {based_on = "craie", name = "Côte", available_water_mm = 120}
varieties = ["sideral", {name = "Ma variété", heading_note = 7.5}]
[ranges]
qt_N1 = [0, 60]
"""


def study_from(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "study.toml"
    path.write_bytes(text.encode(encoding))
    return load_study(path)


@pytest.mark.parametrize("name", built_in_names())
def test_init_writes_the_study_it_was_given(tmp_path, name):
    assert load_study(xitek.init_study(name, tmp_path / "s.toml")) == load_study(name)


def test_init_keeps_an_existing_file(tmp_path):
    path = xitek.init_study("1998", tmp_path / "s.toml")
    with pytest.raises(InputError, match="already exists"):
        xitek.init_study("default", path)
    assert load_study(path).name == "1998"


def test_own_soils_and_varieties(tmp_path):
    study = study_from(tmp_path, OWN)
    field = study.problem().field
    assert (field.soil.name, field.soil.available_water_mm) == ("Côte", 120)
    assert [variety.name for variety in field.varieties] == ["Sidéral", "Ma variété"]
    assert load_study(xitek.init_study(study, tmp_path / "again.toml")) == study


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (OWN, "utf-8-sig"),
        (OWN, "utf-16"),
        (OWN, "cp1252"),
        (OWN.replace("\n", "\r\n"), "utf-8"),
        (OWN.replace("\n", "\r").replace(" =", "\N{NO-BREAK SPACE}="), "utf-8"),
        (OWN.replace("[ranges]", "\n\n[Ranges]").replace("qt_N1", "QT_n1"), "utf-8"),
    ],
)
def test_a_study_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    assert study_from(tmp_path, text, encoding) == study_from(tmp_path, OWN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[prices]\nweat_eur_t = 200", "unknown key prices.weat_eur_t: did you mean wheat_eur_t"),
        ('[weather]\nclimate = ""', "weather.climate"),
        ("[prises]", "did you mean prices"),
        ("wheat_eur_t = 200", r"belongs under \[prices\]"),
        ("[prices]\nseed = 2", "belongs at the top"),
        ("[prices]\nnitrogen_eur_kg = 1,2", "line 2.*decimals take a point"),
        ("[prices]\nwheat_eur_t = nan", "prices.wheat_eur_t"),
        ("[prices]\nwheat_eur_t = 0.19", "prices.wheat_eur_t = 0.19"),
        ("[ranges]\nqt_N1 = [80, 0]", "ranges.qt_N1.*ends before it starts"),
        ("[ranges]\nqt_N1 = 80", r"ranges.qt_N1.*\[lowest, highest\]"),
        ("[ranges]\nqt_N1 = [0, 75]", "ranges.qt_N1.*ranges.dose_step_kg_ha"),
        ('[ranges]\ndate_N1 = ["02/15", "03/15"]', r"ranges.date_N1\[1\].*day/month"),
        ('[ranges]\ndate_semis = ["20/09", "01/10"]', "ranges.date_libre.*ranges.date_semis"),
        ('[regulation]\nspreading_from = "01/04"', "regulation.spreading_from.*ranges.date_N1"),
        ("[ranges]\nqt_N2 = [130, 150]", "ranges.qt_N2.*regulation.max_dose_kg_ha"),
        ('[stages]\nobservations = ["NDVI"]', r"stages.observations\[1\]"),
        ('[field]\nsoil = "limon-profon"', "field.soil.*did you mean limon-profond"),
        ('[field]\nsoil = {based_on = "craie", ru = 3}', "unknown key field.soil.ru"),
        ('[field]\nsoil = {name = "x"}', "field.soil.depth_cm.*based_on"),
        ('[field]\nvarieties = ["Apache", "APACHE"]', "twice"),
        ('[[goal.limits]]\nquantity = "protein_pct"', r"goal.limits\[1\].*at_least"),
        ('[[goal.limits]]\nquantity = "protein_pct"\natleast = 1', "did you mean at_least"),
        (
            "[regulation]\nprogramme = 'simple-caps'\n[ranges]\nqt_N2 = [100, 120]\n"
            '[[goal.limits]]\nquantity = "nitrogen_kg_ha"\nat_most = 80',
            r"goal.limits\[1\].*ranges.qt_N2",
        ),
        (
            '[goal]\nlimits = [{quantity = "protein_pct", at_least = 12}, '
            '{quantity = "protein_pct", at_most = 11}]',
            r"goal.limits\[1\].*goal.limits\[2\]",
        ),
        ("[search]\ntest_seasons = 1_000_000_000", "search.test_seasons"),
        ("[search]\nepisodes = 1_000_000_000_000", "search.episodes"),
        ("", "is empty"),
        ("# to do\n", "is empty"),
        ('[[goal.limits]]\nquantity = "protein"\nat_least = 11', "did you mean protein_pct"),
        ('[[goal.limits]]\nquantity = "irrigation_mm"\nat_least = 30', "stages.irrigation"),
        ("format_version = 4", "upgrade XITEK"),
        pytest.param("#" * (MAX_STUDY_BYTES + 1), "not a study file", id="oversized"),
    ],
)
def test_a_mistake_is_named_by_its_place(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        study_from(tmp_path, text).problem()


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("[prices]\nwheat_eur_t = 19", "Is prices.wheat_eur_t really 19 €/t?"),
        ("[prices]\nnitrogen_eur_kg = 0.12", "prices.nitrogen_eur_kg"),
        ("[field]\nyield_objective_q_ha = 8.5", "field.yield_objective_q_ha"),
        ("[measurement_error]\nplants_pct = 0.1", "measurement_error.plants_pct"),
        ('[[goal.limits]]\nquantity = "yield_q_ha"\nat_least = 9', "(yield_q_ha) really 9 q/ha?"),
    ],
)
def test_a_slip_of_unit_is_questioned(tmp_path, text, question):
    (note,) = resolve(study_from(tmp_path, text)).notes
    assert question in note


@pytest.mark.parametrize("name", built_in_names())
def test_no_built_in_study_is_questioned(name):
    assert resolve(load_study(name)).notes == ()


def test_paths_are_relative_to_the_study_file(tmp_path):
    study = study_from(tmp_path, "[weather]\nfiles = ['météo\\a.csv']\nclimate = 'dijon'")
    assert study.weather.files == (str(tmp_path / "météo" / "a.csv"),)
    assert study.weather.climate == "dijon"


def test_a_study_of_format_2_may_hold_the_first_names_of_learner_settings(tmp_path):
    text = "format_version = 2\n[search.settings.r]\nwander = 0.1\nstep = 0.3\nrho_step = 0.4\n"
    assert study_from(tmp_path, text + "trace = 0.5").search.settings["r"] == {
        "off_policy_share": 0.1,
        "learning_rate": 0.3,
        "rho_learning_rate": 0.4,
        "trace_decay": 0.5,
    }


def test_a_study_of_format_1_keeps_the_defaults_of_its_day(tmp_path):
    old = "format_version = 1\n[regulation]\nmax_dose_kg_ha = 100\n"
    old += "[search.settings.q]\nsame_luck = false\nbins = 4\n"
    study = study_from(tmp_path, old)
    assert (tmp_path / "study.toml").read_text() == old
    assert study.format_version == 3
    assert study.search.settings == {"q": {"common_random_numbers": False, "bins": 4}}
    assert (study.regulation.max_dose_kg_ha, study.regulation.max_total_kg_ha) == (100, 260)
    assert study.stages.nitrogen == ("N1", "N2", "N3")


def test_a_column_is_named_in_the_study(tmp_path):
    table = xitek.generate_weather("dijon", years=3)
    radiation = next(name for name in table if name.startswith("rad"))
    measured = table.pop(radiation)
    table.assign(strahl=100 * measured).to_csv(tmp_path / "w.csv")
    text = "[weather]\nclimate = 'dijon'\nfiles = ['w.csv']\nlatitude = 47\n"
    assert any("strahl" in note for note in resolve(study_from(tmp_path, text)).notes)
    record = resolve(study_from(tmp_path, text + "columns = ['strahl=radiation (J/cm2)']")).record
    assert record.days[radiation].mean() == pytest.approx(measured.mean(), rel=1e-3)


def test_a_doubtful_scenario_is_questioned(tmp_path):
    (tmp_path / "dry.toml").write_text("rain_change_pct = -0.2")
    (note,) = resolve(study_from(tmp_path, "[weather]\nscenarios = ['dry.toml']")).notes
    assert "rain_change_pct" in note


def test_revise_changes_only_what_it_is_given():
    study = revise("1998", prices={"wheat_eur_t": 150})
    assert (study.prices.wheat_eur_t, study.prices.nitrogen_eur_kg) == (150, 0.45)
