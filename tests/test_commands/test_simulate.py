import io
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import xitek
from xitek import InputError, WeatherError, simulate

DOSES = {"20/02": 40, "25/03": 100, "05/05": 40}


def test_the_command_prints_one_row_a_season(run_xitek):
    doses = [word for date, dose in DOSES.items() for word in ("--nitrogen", f"{date}={dose}")]
    run = run_xitek("simulate", "--variety", "lg absalon", "--seasons", 5, *doses)
    printed = pd.read_csv(io.StringIO(run.stdout))
    expected = simulate(variety="LG Absalon", nitrogen=DOSES, seasons=5)
    assert list(printed.yield_q_ha) == pytest.approx(list(expected.yield_q_ha), abs=1e-4)
    assert set(printed.nitrogen_kg_ha) == {180}


def test_no_range_or_regulation_binds():
    trial = simulate("05/09", 600, "Soissons", {"15/01": 300}, seasons=20)
    assert set(trial.nitrogen_kg_ha) == {300}
    assert trial.date_semis.mode()[0] == "05/09"


def test_every_dose_shows_in_the_daily_output_of_a_poor_soil():
    trial = {"soil": "argilo-calcaire-superficiel", "seasons": 3}
    days = simulate(nitrogen=DOSES, daily=True, **trial)
    for _, season in days.groupby("season"):
        spread = season.fertiliser_kg_ha[season.fertiliser_kg_ha > 0]
        assert list(spread) == pytest.approx([40, 100, 40])
    assert (simulate(nitrogen=DOSES, **trial).yield_q_ha > simulate(**trial).yield_q_ha + 5).all()


def test_water_is_paid_for():
    trial = {"nitrogen": DOSES, "irrigation": {"10/05": 40, "25/05": 40}, "seasons": 5}
    free = xitek.revise(prices={"water_eur_mm": 0, "irrigation_pass_eur_ha": 0})
    cost = simulate(study=free, **trial).margin_eur_ha - simulate(**trial).margin_eur_ha
    assert list(cost) == pytest.approx([80 * 1.4 + 2 * 18] * 5)


def test_what_is_due_after_the_harvest_is_neither_applied_nor_charged():
    notes = []
    progress = SimpleNamespace(note=notes.append, advance=lambda *_: None)
    trial = {"sowing": "15/09", "climate": "toulouse", "scenario": "tracc-2100", "seasons": 20}
    late = simulate(nitrogen={"30/06": 100}, irrigation={"31/08": 30}, progress=progress, **trial)
    is_cut = late.date_recolte.str.endswith("/06") & (late.date_recolte != "30/06")
    assert is_cut.sum() > 5
    pd.testing.assert_frame_equal(late[is_cut], simulate(**trial)[is_cut])
    assert any("nitrogen was due after the harvest" in note for note in notes)


@pytest.fixture
def yearly_files(tmp_path):
    """2001 to 2003, a file each, with a drought in the spring of 2003."""
    dates = pd.date_range("2001-01-01", "2003-12-31")
    summer = -np.cos(2 * np.pi * (dates.day_of_year - 15) / 365)
    wobble = np.random.default_rng(0).uniform(0, 2, len(dates))
    is_dry = (dates.year == 2003) & (dates.month >= 3) & (dates.month <= 6) & (dates.day != 15)
    days = pd.DataFrame(
        {
            "date": dates,
            "tmin": 6 + 6 * summer - wobble,
            "tmax": 14 + 9 * summer + wobble,
            "rain": np.where(is_dry | (dates.day % 3 > 0), 0, 7 + wobble),
            "radiation": 11 + 8 * summer + wobble,
        }
    )
    for year, table in days.groupby(dates.year):
        table.to_csv(tmp_path / f"{year}.csv", index=False)
    return sorted(tmp_path.iterdir())


def test_real_seasons_run_across_yearly_files_under_their_harvest_year(yearly_files):
    trial = simulate(nitrogen=DOSES, weather=yearly_files, latitude=48).set_index("season")
    assert list(trial.index) == [2002, 2003]
    assert trial.yield_q_ha[2003] < 0.85 * trial.yield_q_ha[2002]
    with pytest.raises(WeatherError, match="1990"):
        simulate(weather=yearly_files, latitude=48, years=(1990, 1995))


def test_a_real_year_is_the_same_whichever_others_are_asked(yearly_files):
    trial = {"nitrogen": DOSES, "weather": yearly_files, "latitude": 48}
    alone = simulate(years=(2003, 2003), **trial)
    assert alone.yield_q_ha.item() == simulate(**trial).yield_q_ha.iloc[-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sowing": "10/15"}, "sowing"),
        ({"sowing": "15/08"}, "sowing"),
        ({"density": float("nan")}, "density"),
        ({"variety": "Apach"}, "did you mean Apache"),
        ({"nitrogen": {"20/02": -40}}, "nitrogen on 20/02"),
        ({"seasons": 10**9}, "seasons"),
        ({"years": (2000, 2001)}, "daily weather"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        xitek.simulate(**options)


def test_sprays_replace_the_usual_programme_and_its_cost(run_xitek):
    def printed(spray):
        run = run_xitek(
            "simulate", "--nitrogen", "25/03=160", "--seasons", 30, "--fungicide", spray
        )
        return pd.read_csv(io.StringIO(run.stdout)).mean(numeric_only=True)

    usual = simulate(nitrogen={"25/03": 160}, seasons=30).mean(numeric_only=True)
    sprayed, bare = printed("05/05=0,8"), printed("none")
    assert [each.fungicide_ift for each in (usual, sprayed, bare)] == pytest.approx([1.3, 0.8, 0])
    assert usual.yield_q_ha > sprayed.yield_q_ha > bare.yield_q_ha + 3
    assert bare.balance_kg_ha == pytest.approx(usual.balance_kg_ha, abs=0.01)
    mixed = run_xitek("simulate", "--fungicide", "none", "--fungicide", "05/05=1")
    assert (mixed.returncode, "both" in mixed.stderr) == (2, True)


def test_a_study_that_decides_its_sprays_is_simulated_with_the_usual_ones():
    trial = simulate(study="low-input", regulator={"15/04": 1}, seasons=5)
    assert (set(trial.fungicide_ift), set(trial.regulator_passes)) == ({1.3}, {1})


def test_seasons_are_spread_over_the_fields_of_a_study_and_named_by_them():
    names = {parcel.name for parcel in xitek.load_study("paris-basin").problem().farm.parcels}
    trial = simulate(study="paris-basin", seasons=60)
    assert 10 < len(set(trial.field) & names) == trial.field.nunique()
    assert "field" not in simulate(seasons=2)
