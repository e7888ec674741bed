import pytest

import xitek
from xitek.learning import LEARNERS, best_fixed_plan, learn


@pytest.fixture(scope="module", params=["default", "steered-nitrogen", "paris-basin"])
def problem(request):
    process = xitek.WheatProcess(xitek.load_study(request.param).problem())
    return process, best_fixed_plan(process, 1, effort=0.05)


@pytest.mark.slow
@pytest.mark.parametrize("name", LEARNERS)
def test_each_learner_runs_on_wheat_with_its_own_settings(problem, name):
    process, fixed = problem
    learned = learn(name, process, 1, episodes=2000, start=fixed)
    # The fixed plans earn 1,050 to 1,260 €/ha.
    assert 0 < learned.curve[-1].validation_mean < 2500
