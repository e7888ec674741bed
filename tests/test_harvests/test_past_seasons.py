import numpy as np
import pandas as pd
import pytest

import weather
import xitek
from crop_model import Input
from xitek.advice.fields import RealFields
from xitek.farm import read_fields
from xitek.harvests import PastSeasons


@pytest.fixture(scope="module")
def record(setting):
    """From September 2020 to 20 July 2022."""
    seasons = weather.generate_seasons(setting.problem.climate, 1, 0, 0, 2)
    names = {"tmin": "tmin_c", "tmax": "tmax_c", "rain": "rain_mm", "radiation": "radiation_mj_m2"}
    days = {ours: getattr(seasons, name)[:365].T.ravel() for ours, name in names.items()}
    days = pd.DataFrame(days, pd.date_range("2020-09-01", periods=730), dtype=float)
    return weather.Record(days[:"2022-07-20"], 48.4)


def test_a_replay_is_the_simulation_of_that_year(setting, record, tmp_path):
    record.days.to_csv(file := tmp_path / "days.csv", index_label="date")
    doses = {"20/02": 50, "25/03": 90}
    study = xitek.revise("default", field={"yield_objective_q_ha": 80})
    simulated = xitek.simulate(nitrogen=doses, weather=file, climate="chartres", study=study)
    rows = [{"field": "A", "harvest_year": year, "nitrogen": doses} for year in (2019, 2021, 2022)]
    real = RealFields.of(read_fields(rows).seasons, setting)
    past = PastSeasons.of(real.seasons, real.process.problem, record)
    assert [each.harvest_year for each in past.seasons] == [2021, 2022]
    assert ["2022" in past.notes[0], "2019" in past.notes[1]] == [True, True]
    # A simulation waits for workable days.
    assert past.harvested().crop.yield_q_ha[0] == pytest.approx(simulated["yield_q_ha"][0], abs=1.5)


def test_every_dose_is_spread_however_it_is_recorded(replayed):
    cells = [
        {"nitrogen": "20/02=40 25/03=80"},
        {"qt_N1": 40, "qt_N2": 80},
        {"qt_N2": 120, "date_N2": "J_1cm + 5"},
        {"nitrogen": 0},
        {},
    ]
    rows = [{"field": f"F{rank}", "nitrogen": None} | own for rank, own in enumerate(cells)]
    crop = replayed(rows).harvested().crop
    assert crop.applied(Input.NITROGEN) == pytest.approx([120, 120, 120, 0, 180])
    assert np.ptp(crop.yield_q_ha[:3]) < 3


def test_a_soil_test_is_compared_over_its_own_depth_and_then_sets_the_soil(replayed):
    cells = [{"reliquat": 20}, {"reliquat": 90}, {"reliquat 0-30": 20}]
    past = replayed([{"field": f"F{rank}", "nitrogen": 0} | own for rank, own in enumerate(cells)])
    crop, simulated = past.run(past.planned().crop)
    assert simulated[0] == simulated[1] > 1.5 * simulated[2]
    assert np.ptp(crop.yield_q_ha) == 0
    poor, rich, shallow = past.harvested().crop.yield_q_ha
    assert poor < min(shallow, rich)


def test_a_stage_that_was_seen_sets_development_unless_it_is_absurd(replayed):
    days = [None, "12/04", "05/02"]
    past = replayed([{"field": f"F{rank}", "J_1cm": day} for rank, day in enumerate(days)])
    usual, seen, absurd = past.harvested().crop.ear_1cm_day
    assert seen == pytest.approx(223, abs=1)
    assert usual == absurd != seen


def test_only_a_field_recorded_as_unsprayed_lacks_the_usual_fungicides(replayed):
    crop = replayed([{"field": "A"}, {"field": "B", "qt_T2": 0}]).harvested().crop
    assert crop.yield_q_ha[0] > crop.yield_q_ha[1]


def test_a_sample_does_not_depend_on_its_parts(replayed, known, monkeypatch):
    rows = [{"field": f"F{rank}", "reliquat": 20 * rank or None, "INN": 0.9} for rank in range(3)]
    terms, believed = [None, known(0.4), known(water=-0.5)], np.array([1, 0, 1, 1, 1], dtype=bool)
    whole = replayed(rows).sampled(terms, believed)
    monkeypatch.setattr("xitek.harvests.replay.PART_SEASONS", 2)
    np.testing.assert_equal(replayed(rows).sampled(terms, believed), whole)
