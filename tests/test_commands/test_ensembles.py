"""Ensembles of scenarios: their rows, verdict and report, and grids that resume."""

import shutil

import numpy as np
import pandas as pd
import pytest

import weather
import xitek
from xitek.api import evaluate as evaluating
from xitek.results.baselines import searched_baselines
from xitek.study.setting import resolve

RULES = """
ÉTAPE semis
TOUJOURS date_semis = 15/10 ET variete = Chevignon ET densite = 250
ÉTAPE N1
TOUJOURS date_N1 = 01/03 ET qt_N1 = 40
ÉTAPE N2
TOUJOURS date_N2 = J_1cm ET qt_N2 = 80
ÉTAPE N3
TOUJOURS qt_N3 = 40
ÉTAPE recolte
TOUJOURS humidite_recolte = 16
"""
QUICK = xitek.revise(search={"effort": 0.02})
MEMBERS = {
    "dry": "rain_change_pct = -50",
    "hot-summer": "temperature_change_c = [0, 0, 0, 0, 0, 5, 5, 5, 0, 0, 0, 0]",
    "only-co2": "co2_ppm = 700",
    "warm": "temperature_change_c = 3\nco2_ppm = 700",
}
SEASONS = 256
SOILS = ["craie", "limon-profond"]


def write_ensemble(folder, members):
    folder.mkdir(exist_ok=True)
    for name, changes in members.items():
        (folder / f"{name}.toml").write_text(f'name = "{name}"\n{changes}\n', "utf-8")
    return folder


@pytest.fixture(scope="module")
def baselines():
    return searched_baselines(resolve(QUICK))


@pytest.fixture(scope="module")
def searches(baselines):
    """The soils whose baselines were asked for. All get the same, which are searched once."""
    soils = []

    def search(setting):
        soils.append(setting.problem.farm.soil_label)
        return baselines

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(evaluating, "searched_baselines", search)
        yield soils


@pytest.fixture(scope="module")
def ensemble(tmp_path_factory):
    return write_ensemble(tmp_path_factory.mktemp("scenarios") / "ours", MEMBERS)


def evaluate(scenarios, text=RULES, **options):
    options = {"seasons": SEASONS, "jobs": 1} | options
    return xitek.evaluate({"own": text}, QUICK, scenarios=scenarios, **options)


@pytest.fixture(scope="module")
def evaluation(ensemble, searches):
    return evaluate(ensemble, per_season=True)


@pytest.fixture(scope="module")
def own(evaluation):
    rows = evaluation.summary.query("strategy == 'own'")
    return rows.set_index(rows.scenario.str.removeprefix("ours/"))


def test_each_member_has_its_rows(own):
    assert list(own.index) == ["current", *MEMBERS]
    assert list(own.ensemble.fillna("")) == ["", *4 * ["ours"]]
    assert own.warming_c["warm"] == pytest.approx(3)


def test_a_member_scores_the_same_alone_as_when_it_shares_its_weather(own, ensemble, searches):
    shared = evaluate(ensemble, soils=["craie", "limon-profond"]).summary
    rows = shared.query("strategy == 'own' and soil == 'limon-profond'")
    pd.testing.assert_frame_equal(rows.set_index(own.index), own, check_exact=True)


def test_the_course_of_the_season_follows_the_climate(own):
    today = own.loc["current"]
    assert 75 < today.ear_1cm_day_of_year < today.heading_day_of_year < 160
    assert 160 < today.maturity_day_of_year < 210
    assert 10 < today.heading_day_of_year - own.heading_day_of_year["warm"] < 25
    assert own.hot_filling_days["hot-summer"] > 1.5 * today.hot_filling_days
    assert own.hot_filling_days["only-co2"] == pytest.approx(today.hot_filling_days, rel=0.01)
    assert own.water_deficit_mm["dry"] > 1.5 * today.water_deficit_mm


def test_without_its_co2_a_member_that_changes_nothing_else_is_today(own):
    today, raised = own.loc["current"], own.loc["only-co2"]
    assert raised.yield_q_ha > 1.1 * today.yield_q_ha
    assert raised.yield_without_co2_q_ha == pytest.approx(today.yield_q_ha)
    assert raised.margin_without_co2_eur_ha == pytest.approx(today.margin_eur_ha)
    assert raised.bad_year_share_without_co2 == pytest.approx(0.1, abs=0.002)
    assert np.isnan(own.yield_without_co2_q_ha["dry"])


def test_a_bad_year_is_below_todays_threshold(evaluation, own):
    margins = evaluation.seasons.query("strategy == 'own'").groupby("scenario", sort=False)
    threshold = margins.get_group("current").margin_eur_ha.quantile(0.1)
    counted = margins.margin_eur_ha.agg(lambda each: (each < threshold).mean())
    assert list(own.bad_year_share) == pytest.approx(list(counted), abs=0.01)
    assert own.bad_year_share["dry"] > 0.2


def test_the_verdict_sums_the_members_up(evaluation, own):
    gains = own.gain_vs_practice[1:]
    (line,) = (each for each in evaluation.verdict if "beats practice in" in each)
    figures = f"{gains.median():+.1f} €/ha ({gains.min():+.1f} to {gains.max():+.1f})"
    assert f"in {(gains > 0).sum()} of the 4 members" in line
    assert figures.replace("-", "−") in line
    assert "Without the effect of CO₂" in line
    assert len(evaluation.verdict) < 8
    assert set(evaluation.figures()) >= {"members"}


def test_several_places_are_counted_and_another_variety_is_warned_of(ensemble, searches):
    grid = evaluate(ensemble, RULES.replace("Chevignon", "Apache"), soils=SOILS, seasons=64)
    members = grid.summary.query("strategy == 'own' and ensemble == 'ours'")
    never = (members.groupby("soil").gain_vs_practice.max() <= 0).sum()
    assert f"in none on {never}." in " ".join(grid.verdict)
    assert "in 2 of the 2 places, the baselines sow another variety" in " ".join(grid.verdict)


class Stopper:
    """Progress that presses Ctrl-C as the second group of cells comes back."""

    def __init__(self, stops=True):
        self.stops, self.notes = stops, []

    def advance(self, step, done):
        if self.stops and step.startswith("Scoring") and done > 0.5:
            raise KeyboardInterrupt

    def note(self, text):
        self.notes.append(text)


@pytest.fixture
def interrupted(ensemble, searches, tmp_path, monkeypatch):
    """A way to run again a grid of ten cells, of which seven were finished."""
    monkeypatch.setattr(evaluating, "write_summary_and_report", lambda *_: None)
    own = shutil.copytree(ensemble, tmp_path / "ours")
    with pytest.raises(KeyboardInterrupt):
        evaluate(own, soils=SOILS, out=tmp_path / "grid", progress=Stopper())
    assert not (tmp_path / "grid").exists()
    searches.clear()

    def again(**changes):
        progress = Stopper(stops=False)
        resumed = evaluate(own, soils=SOILS, out=tmp_path / "grid", progress=progress, **changes)
        searched = list(searches)
        afresh = evaluate(own, soils=SOILS, **changes)
        pd.testing.assert_frame_equal(resumed.summary, afresh.summary, check_exact=True)
        assert resumed.verdict == afresh.verdict
        assert sorted(path.name for path in tmp_path.iterdir()) == ["grid", "ours"]
        return " ".join(note for note in progress.notes if "Resuming" in note), searched

    return again


def test_an_interrupted_grid_resumes_from_its_finished_cells(interrupted):
    note, searched = interrupted()
    assert "7 of the 10 cells" in note
    assert searched == []


def test_only_the_cells_of_an_edited_member_are_scored_again(interrupted, tmp_path):
    write_ensemble(tmp_path / "ours", {"dry": "rain_change_pct = -40"})
    assert "5 of the 10 cells" in interrupted()[0]


@pytest.mark.parametrize(
    ("changes", "searched"),
    [({"text": RULES.replace("80", "70")}, []), ({"seasons": 200}, []), ({"seed": 7}, SOILS)],
)
def test_no_cell_is_reused_under_other_inputs(interrupted, changes, searched):
    assert interrupted(**changes) == ("", searched)


def test_damaged_cells_are_scored_again(interrupted, tmp_path):
    for path in tmp_path.glob(".xitek-unfinished-*/*"):
        path.write_bytes(path.read_bytes().replace(b"5", b"6"))
    assert interrupted() == ("", SOILS)


def test_each_climate_gets_the_members_of_its_basin(searches):
    member = "tracc-2100-models/CNRM-CM5_ALADIN63"
    summary = evaluate(member, climates=["lille", "toulouse"], seasons=64).summary
    assert "ensemble" not in summary  # as the member comes alone
    for name, row in summary.query("scenario == @member").groupby("climate").first().iterrows():
        climate = weather.load_climate(name)
        assert row.warming_c == weather.load_scenarios(member, climate)[0].warming_c(climate)


@pytest.mark.slow
def test_an_exploration_of_an_ensemble_reopens_and_says_what_pays(tmp_path):
    folder = write_ensemble(tmp_path / "ours", {n: MEMBERS[n] for n in ("dry", "warm")})
    options = {"effort": 0.05, "seasons": 1024, "learners": "rollout", "jobs": 1}
    run = xitek.explore(scenarios=folder, out=tmp_path / "run", lang="fr", **options)
    shutil.rmtree(folder)
    results = xitek.open_results(tmp_path / "run")
    assert results.setting.problem.scenarios == run.setting.problem.scenarios
    assert list(results.summary.scenario.unique()) == ["current", "ours/dry", "ours/warm"]
    assert [each.scenario for each in run.adapted] == ["current", "ours"]
    pd.testing.assert_frame_equal(results.practice_changes, run.practice_changes, atol=1e-4)
    changes = results.practice_changes.set_index(["decision", "shift", "scenario"]).gain_eur_ha
    # A warm autumn lets the crop be sown later.
    assert changes["date_semis", 10, "ours/warm"] > changes["date_semis", 10, "current"]
    by_co2 = run.practice_changes.eval("gain_eur_ha != gain_without_co2_eur_ha")
    assert set(run.practice_changes.scenario[by_co2]) == {"ours/warm"}
    assert any("Dans certaines" in line for line in run.verdict)
    page = (tmp_path / "run" / "report.html").read_text("utf-8")
    places = [page.index(f'id="{name}"') for name in ("rules", "climate", "changes", "learning")]
    assert places == sorted(places)
    assert page.index("<details") < page.index('id="learning_curves"')
    again = xitek.evaluate(tmp_path / "run" / "rules.txt", jobs=1).summary
    stored, fresh = (each.query("strategy == 'rules'") for each in (run.summary, again))
    assert list(fresh.gain_vs_practice) == pytest.approx(list(stored.gain_vs_practice))
