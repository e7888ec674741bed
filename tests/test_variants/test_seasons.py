from dataclasses import replace

import numpy as np
import pytest

import rules
import weather
import xitek
from crop_model import DEFINITIONS, VARIANT_COUNT, Input
from xitek.analyses.assumptions import main_assumptions
from xitek.extraction.rule_policy import RulePolicy
from xitek.process import Episodes, Stream
from xitek.scoring.playing import play_one
from xitek.study.setting import resolve
from xitek.wheat import WheatProcess
from xitek.wheat.assumptions import INN_BIAS, theme_of
from xitek.wheat.sources import Generated, scenario_ranks

SEASONS = Episodes(1, Stream.TEST, 0, 1280)
PLAN = {
    "variete": 0,
    "date_semis": 50,
    "densite": 250,
    "date_N1": 175,
    "qt_N1": 40,
    "date_N2": 0,
    "qt_N2": 80,
    "qt_N3": 40,
}


def problem_of(**changes):
    return resolve(xitek.revise("default", **changes)).problem


def plan(problem, **changes):
    vocabulary = WheatProcess(problem).vocabulary
    lowest = {d.name: d.low for stage in vocabulary.stages for d in stage.decisions}
    return rules.plan_sheet(vocabulary, lowest | PLAN | changes, {})


def played(problem, seasons=SEASONS):
    return play_one(WheatProcess(problem), RulePolicy(plan(problem)), seasons, with_known=True)


def harvest(problem):
    crop = problem.bare_fields(SEASONS).crop.plan_sowing(50, 0, 250).plan(Input.NITROGEN, 200, 160)
    ripe = crop.advance(400)
    return np.array([ripe.yield_q_ha, ripe.nitrogen_index, ripe.next_spring.leached_n_kg_ha])


def test_a_season_grows_as_it_would_under_its_variant_alone():
    problem = problem_of()
    named = replace(problem.parameters, varieties={problem.farm.varieties[0].name: {}})
    together, variants = harvest(problem), problem.variants(SEASONS)
    for number in (1, VARIANT_COUNT):
        alone = harvest(replace(problem, parameters=named.variant(number)))
        own = variants == number
        assert together[:, own] == pytest.approx(alone[:, own], rel=1e-5, abs=1e-4)
        assert (together[0, ~own] != alone[0, ~own]).mean() > 0.99


def test_a_season_does_not_depend_on_its_batch():
    problem = problem_of()
    whole, part = played(problem), played(problem, replace(SEASONS, first=1001, count=50))
    assert list(part.variants) == list(whole.variants[1001:1051])
    assert list(part.score_eur_ha) == list(whole.score_eur_ha[1001:1051])


def members(count, ensemble="ours"):
    return [weather.Scenario(name=f"{ensemble}/{n}", ensemble=ensemble) for n in range(count)]


@pytest.mark.parametrize("scenarios", [1, 2, 3, 4, 15, 16, 17, 20])
def test_every_variant_meets_every_scenario_about_as_often(scenarios):
    seasons = replace(SEASONS, count=20 * 1024)
    ranks = scenario_ranks(members(scenarios), np.arange(seasons.count))
    assert np.ptp(np.bincount(ranks)) <= 1
    pairs = problem_of().variants(seasons) * scenarios + ranks
    counts = np.unique(pairs, return_counts=True)[1]
    assert len(counts) == VARIANT_COUNT * scenarios
    assert counts.min() > 0.5 * counts.mean()


def test_an_ensemble_weighs_as_much_as_a_lone_scenario():
    ranks = scenario_ranks([None, *members(4)], np.arange(800))
    assert list(np.bincount(ranks)) == [400, 100, 100, 100, 100]


def test_a_pooled_season_has_the_weather_of_its_own_member():
    climate, seasons = weather.load_climate("chartres"), replace(SEASONS, first=1000, count=40)
    scenarios = weather.load_scenarios("tracc-2100-models", climate)
    pooled = Generated().weather(climate, scenarios, seasons)
    for place, rank in enumerate(scenario_ranks(scenarios, 1000 + np.arange(5))):
        alone = Generated().weather(climate, [scenarios[rank]], seasons)
        assert list(pooled.rain_mm[:, place]) == list(alone.rain_mm[:, place])
        assert list(pooled.tmax_c[:, place]) == list(alone.tmax_c[:, place])
        assert pooled.warming_c[place] == alone.warming_c


def test_the_balance_does_not_give_the_variant_away():
    own = played(problem_of())
    need_kg_ha = own.known["bilan"] + own.known["reliquat"] / 0.9  # the same but for rounding
    # A quintal more of objective would add over 3 kg.
    assert np.ptp([need_kg_ha[own.variants == n].mean() for n in np.unique(own.variants)]) < 2


def test_each_variant_reads_inn_with_its_own_bias():
    def reading(**keys):
        return played(problem_of(measurement_error=keys)).known["INN"]

    true, variants = reading(inn_bias_sd=0), problem_of().variants(SEASONS)
    assert reading(inn_bias_sd=0, inn_bias=0.1) - true == pytest.approx(0.1, abs=0.011)
    gaps = reading(inn_bias_sd=0.1) - true
    biases = [gaps[variants == number] for number in range(1, VARIANT_COUNT + 1)]
    assert max(map(np.ptp, biases)) < 0.011
    assert np.std([*map(np.mean, biases)]) == pytest.approx(0.1, abs=0.005)


def test_simulate_is_one_model(tmp_path):
    (tmp_path / "one.toml").write_text("[luck]\ngrowth = " + str(DEFINITIONS["luck.growth"].value))
    study = xitek.revise("default", field={"parameters": str(tmp_path / "one.toml")})
    assert resolve(study).problem.variants(SEASONS) is None
    options = {"nitrogen": {"01/04": 150}, "seasons": 40}
    assert xitek.simulate(study=study, **options).equals(xitek.simulate(**options))


def test_every_parameter_of_a_field_has_a_theme():
    assert {name.partition(".")[0] for name in DEFINITIONS if not theme_of(name)} == {
        "trial_defaults"
    }


def test_a_rule_on_inn_depends_on_its_bias_and_a_fixed_dose_does_not():
    problem = problem_of(measurement_error={"inn_bias_sd": 0.3}, regulation={"programme": "none"})
    fixed = plan(problem)
    text = rules.format_rules(fixed, "en").replace(
        "ALWAYS qt_N3 = 40", "IF INN < 0.9 THEN qt_N3 = 60\nELSE qt_N3 = 0"
    )
    steered, few = rules.parse_rules(text, fixed.vocabulary), replace(SEASONS, count=1024)
    assert next(iter(main_assumptions(problem, steered, fixed, few))) == INN_BIAS
    assert INN_BIAS not in main_assumptions(problem, plan(problem, qt_N3=0), fixed, few)
    assert main_assumptions(problem.on_one_model(), steered, fixed, few) == {}
