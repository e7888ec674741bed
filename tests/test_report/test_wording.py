import pytest

import xitek
from xitek.analyses.alternatives import Alternative
from xitek.analyses.behaviour import Behaviour
from xitek.language import Language
from xitek.report.descriptions import described_alternative


def test_built_in_questions_are_translated_and_a_users_own_is_kept():
    for question in xitek.list_studies()["question"]:
        assert Language("en")(question) == question != Language("fr")(question)
    assert Language("fr")("Why {not}?") == "Why {not}?"


def test_numbers_follow_the_language():
    assert Language("en").number(-1234.56, 1) == "−1,234.6"
    assert Language("fr").number(1234.56, 1, signed=True) == "+1\u202f234,6"
    assert Language("en").number(-0.01, 1) == "0.0"


@pytest.mark.parametrize(
    ("changes", "line"),
    [
        ({}, "The same as the rules: nothing leaner was found."),
        ({"qt_N1": 0}, "No N1 dose."),
        ({"densite": 150}, "150 seeds/m² (−100)."),
    ],
)
def test_an_alternative_is_described_by_what_it_changes(changes, line):
    means = {"densite": 250, "date_N1": 180, "qt_N1": 40}
    stages = xitek.WheatProcess(xitek.load_study().problem()).declared
    traits = {d.variable.name: d.trait for stage in stages for d in stage.decisions}
    own, best = Behaviour(traits, means | changes, {}, {}), Behaviour(traits, means, {}, {})
    assert described_alternative(Alternative("front", None, own, best), Language("en")) == line
