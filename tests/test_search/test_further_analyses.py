import pandas as pd
import pytest

import rules
import xitek
from xitek.learning import Diverged
from xitek.search import policies
from xitek.search.baselines import set_baselines

SMALL = {"effort": 0.05, "seasons": 2000, "learners": ["rollout"], "jobs": 1}


@pytest.mark.slow
def test_alternatives_trace_the_front_and_find_other_kinds(tmp_path):
    xitek.explore(alternatives=4, out=tmp_path, **SMALL)
    summary = pd.read_csv(tmp_path / "summary.csv", index_col="strategy")
    best, front = summary.loc["rules"], summary.filter(like="front", axis=0)
    others = summary.filter(like="different", axis=0)
    assert (len(front), len(others)) == (2, 2)
    assert front.nitrogen_kg_ha.min() <= best.nitrogen_kg_ha - 40
    assert front.margin_eur_ha.is_monotonic_decreasing
    assert others.margin_eur_ha.min() > 0.97 * best.margin_eur_ha

    fronts = pd.read_csv(tmp_path / "fronts.csv")
    assert fronts[fronts.front == "nitrogen_kg_ha"].nitrogen_kg_ha.is_monotonic_decreasing

    files = sorted((tmp_path / "alternatives").iterdir())
    again = xitek.evaluate(files, jobs=1)
    assert len({sheet.heading for sheet in again.sheets.values()}) == 4
    scores = again.summary.set_index("strategy").score_eur_ha
    assert list(scores) == pytest.approx(list(summary.score_eur_ha[scores.index]), abs=1e-3)


@pytest.mark.slow
def test_a_thorough_and_robust_exploration(tmp_path):
    study = xitek.revise(
        stages={"observations": ["N_sol", "humidite"]}, measurement_error={"soil_n_kg_ha": 0}
    )
    scenarios = ["current", "tracc-2100"]
    options = SMALL | {"effort": 0.2, "lang": "fr", "out": tmp_path}
    run = xitek.explore(study, scenarios=scenarios, thorough=True, **options)
    worth = run.thorough.observation_worth.set_index("observation").worth_eur_ha
    assert worth["N_sol"] > 0.3 > abs(worth["humidite"])  # grain moisture is seen too late
    assert list(run.thorough.scenario_gains.scenario) == scenarios
    assert run.evidence.found_again.between(0, 4).all()
    exported = xitek.export_rules(tmp_path / "rules.txt", tmp_path / "review.csv")
    assert list(exported.found_again) == [f"{count} sur 4" for count in run.evidence.found_again]
    page = (tmp_path / "report.html").read_text("utf-8")
    for section in ("observation_worth", "scenario_gains", "scenarios", "trust"):
        assert f'id="{section}"' in page
    assert xitek.open_results(tmp_path).process.problem.scenarios == run.process.problem.scenarios


def test_the_run_goes_on_past_a_diverged_learner_and_says_first_when_learning_loses(
    monkeypatch, tmp_path
):
    learn_together = policies.learn_together

    def diverging(names, *arguments):
        if "q" in names:
            raise Diverged("q diverged")
        return learn_together(names, *arguments)

    def starved(process, solution, seed, effort):
        return rules.set_decision(solution.strategy.sheet, "qt_N2", 0)

    monkeypatch.setattr(policies, "learn_together", diverging)
    monkeypatch.setattr("xitek.api.exploring.with_ranges", starved)
    practice = tmp_path / "today.txt"
    baselines = set_baselines(xitek.WheatProcess(xitek.load_study().problem()), 1, 0.02)
    practice.write_text(xitek.format_rules(baselines.practice), "utf-8")
    study = xitek.revise(current_rules=str(practice))
    run = xitek.explore(study, **SMALL | {"learners": ["q", "cma"], "effort": 0.02})
    assert "q diverged" in run.notes
    assert list(run.summary.strategy[:5]) == ["practice", "fixed", "current_rules", "cma", "rules"]
    assert run.verdict[0].startswith("Learning lost")
    assert "your current rules" in run.verdict[0]
