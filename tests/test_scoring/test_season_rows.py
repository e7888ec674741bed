"""What a row of seasons.csv holds, for generated seasons and for real years."""

import numpy as np
import pandas as pd
import pytest

import rules
import weather
import xitek
from xitek.process import Episodes, Stream
from xitek.runtime.parallel import Workers
from xitek.runtime.progress import Silent
from xitek.scoring.cells import Cell, cells_of
from xitek.scoring.grid import score_cells
from xitek.study.setting import resolve

RULES = """
ÉTAPE semis
TOUJOURS date_semis = 15/10 ET variete = Apache ET densite = 250
ÉTAPE N1
TOUJOURS date_N1 = 20/02 ET qt_N1 = 40
ÉTAPE N2
SI pluie_prevue >= 10 ALORS date_N2 = J_1cm ET qt_N2 = 60
SINON date_N2 = J_1cm ET qt_N2 = 30
ÉTAPE N3
TOUJOURS qt_N3 = 40
ÉTAPE recolte
TOUJOURS humidite_recolte = 15
"""
IRRIGATION = "ÉTAPE irrigation\nSI deficit >= 50 ALORS qt_eau = 30\nSINON qt_eau = 0\n"


def scored(study, text, seed=1):
    setting, tables = resolve(study), []
    sheet = rules.parse_rules(text, xitek.WheatProcess(setting.problem).vocabulary)
    cell = cells_of(setting, [])[-1]
    cell = Cell(cell.problem, {"fixed": xitek.RulePolicy(sheet)}, listed=("fixed",))
    grid = score_cells(
        [cell], Episodes(seed, Stream.TEST, 0, 200), Workers(), Silent(), tables.append
    )
    return grid.summary.iloc[0], pd.concat(tables)


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    """Three years of made-up daily weather."""
    days = weather.generate_seasons(weather.load_climate("chartres"), 5, 0, 0, 4)
    names = {"tmin": "tmin_c", "tmax": "tmax_c", "rain": "rain_mm", "radiation": "radiation_mj_m2"}
    columns = {name: getattr(days, own)[:365].T.ravel() for name, own in names.items()}
    dates = pd.date_range("2020-09-01", periods=4 * 365)
    path = tmp_path_factory.mktemp("weather") / "station.csv"
    pd.DataFrame(columns, dates).round(1).to_csv(path, index_label="date")
    return str(path)


def test_a_decision_stands_beside_the_reading_of_its_own_stage():
    _, rows = scored(xitek.load_study(), RULES)
    assert list(rows.qt_N2) == list(np.where(rows.pluie_prevue_N2 >= 10, 60, 30))
    assert (rows.pluie_prevue_N2 != rows.pluie_prevue_N3).mean() > 0.8


def test_each_visit_of_a_repeated_stage_has_its_columns():
    _, rows = scored(xitek.load_study("irrigated"), RULES + IRRIGATION)
    turns_mm, deficits = (rows.filter(regex=rf"^{name}_\d+$") for name in ("qt_eau", "deficit"))
    assert list(turns_mm.sum(axis=1)) == list(rows.irrigation_mm)
    assert rows.irrigation_mm.mean() > 10
    assert (deficits.to_numpy()[turns_mm > 0] >= 50).all()


def test_a_real_year_is_simulated_at_the_median_whatever_the_seed(record):
    one, other = (
        xitek.simulate(nitrogen={"01/03": 120}, weather=record, latitude=48.4, seed=seed)
        for seed in (1, 2)
    )
    pd.testing.assert_frame_equal(one, other)
    assert one.yield_q_ha.nunique() == len(one) == 3


def test_a_real_year_is_simulated_on_each_field(record):
    fields = [{"field": "A", "soil": "craie"}, {"field": "B", "soil": "limon-profond"}]
    study = xitek.revise(field={"fields": fields})
    rows = xitek.simulate(study=study, weather=record, latitude=48.4)
    alone = xitek.simulate(soil="craie", weather=record, latitude=48.4)
    assert list(rows.field) == ["A", "B"] * 3
    assert list(rows.yield_q_ha[::2]) == list(alone.yield_q_ha)


def test_comparisons_average_the_draws_of_a_real_year_and_count_it_once(record):
    study = xitek.revise(weather={"files": [record], "latitude": 48.4, "climate": "chartres"})
    (summary, rows), (_, again) = (scored(study, RULES, seed) for seed in (1, 2))
    pd.testing.assert_frame_equal(rows, again)
    assert summary.seasons == len(rows) == 3
    assert summary.margin_eur_ha == pytest.approx(rows.margin_eur_ha.mean())
    assert rows.qt_N2.between(30, 60, inclusive="neither").any()
