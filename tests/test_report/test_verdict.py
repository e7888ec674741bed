import pytest

from xitek.estimate import Estimate
from xitek.language import Language
from xitek.report.score_lines import overridden_lines, suspect_lines

SAY = Language("en")


@pytest.mark.parametrize(
    ("practice", "fixed", "named"),
    [(40, 40, ""), (60, 10, "practice"), (10, 60, "the best fixed plan")],
)
def test_a_gain_over_5_percent_of_either_baselines_margin_is_doubted(practice, fixed, named):
    gains = {"practice": Estimate(practice, 1), "fixed": Estimate(fixed, 1)}
    lines = suspect_lines(gains, {"practice": 1000, "fixed": -1000}, SAY)
    assert [line.startswith(f"Beware: the gain over {named}") for line in lines] == [True] * bool(
        named
    )


def test_only_decisions_that_are_often_overridden_are_named():
    (line,) = overridden_lines({"first": 0.01, "second": 0.4}, SAY)
    assert "second in 40\u00a0% of seasons" in line
    assert "first" not in line
