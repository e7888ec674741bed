import string
from typing import get_args

import pytest

import xitek
from xitek.analyses.alternatives import Alternative
from xitek.analyses.behaviour import Behaviour
from xitek.language import Language, texts
from xitek.report.descriptions import described_alternative
from xitek.wheat.goal import Quantity


def blanks(text):
    return {name for _, name, _, _ in string.Formatter().parse(text) if name}


def test_every_text_exists_in_both_languages_with_the_same_blanks():
    for key, text in texts().items():
        assert blanks(text) == blanks(text.fr), key


@pytest.mark.parametrize("study", ["default", "1998"])
def test_every_stage_variable_and_quantity_is_explained(study):
    vocabulary = xitek.WheatProcess(xitek.load_study(study).problem()).vocabulary
    keys = {
        *(f"stage.{stage.name}" for stage in vocabulary.stages),
        *(f"variable.{name}" for name in vocabulary.variables),
        *(f"quantity.{name}" for name in get_args(Quantity)),
    }
    assert keys <= texts().keys()


def test_built_in_questions_are_translated_and_a_users_own_is_kept():
    for question in xitek.list_studies()["question"]:
        assert Language("en").question(question) == question != Language("fr").question(question)
    assert Language("fr").question("Why {not}?") == "Why {not}?"


def test_numbers_follow_the_language():
    assert Language("en").number(-1234.56, 1) == "−1,234.6"
    assert Language("fr").number(1234.56, 1, signed=True) == "+1\u202f234,6"
    assert Language("en").number(-0.01, 1) == "0.0"


@pytest.mark.parametrize(
    ("changes", "line"),
    [
        ({}, "The same as the rules: nothing leaner was found."),
        ({"qt_N1": 0, "date_N1": 150}, "No N1 dose."),
        ({"densite": 150}, "150 seeds/m² (−100)."),
    ],
)
def test_an_alternative_is_described_by_what_it_changes(changes, line):
    means = {"densite": 250, "date_N1": 180, "qt_N1": 40}
    own, best = Behaviour(means | changes, "Apache"), Behaviour(means, "Apache")
    assert described_alternative(Alternative("front", None, own, best), Language("en")) == line
