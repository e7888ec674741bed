import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rules import (
    NOT_YET,
    Action,
    Condition,
    Kind,
    Operator,
    Rule,
    RuleError,
    RuleSheet,
    Term,
    as_it_runs,
    decide,
    format_rules,
    matches,
    parse_rules,
    tidy,
)
from rules.coverage import find_coverage
from rules.statements import clean_comment
from xitek.language import Language
from xitek.sheets.reading import read_rules
from xitek.sheets.writing import Export

NUMBERS = st.integers(-300_000, 300_000).map(lambda thousandths: thousandths / 1000)
COMMENTS = st.one_of(
    st.text(max_size=12), st.sampled_from(["=A1", "'x", "-1", '"a";b', "#N/A", "007", "_x000D_"])
).map(clean_comment)


def values(vocabulary, variable):
    if variable.kind is Kind.CHOICE:
        return st.integers(0, len(variable.labels) - 1).map(float)
    low, high = vocabulary.span(variable)
    return st.integers(low - 60, high + 60).map(float) if variable.kind is Kind.DATE else NUMBERS


@st.composite
def conditions(draw, vocabulary, stage):
    variable = draw(st.sampled_from(vocabulary.known_at(stage)))
    unordered = [Operator.EQUAL, Operator.DIFFERENT, Operator.WITHIN]
    operator = draw(st.sampled_from(unordered if variable.kind is Kind.CHOICE else list(Operator)))
    value = values(vocabulary, variable)
    value |= st.just(NOT_YET) if variable.kind is Kind.DATE else st.nothing()
    count = 2 if operator is Operator.WITHIN else 1
    return Condition(variable.name, operator, tuple(sorted(draw(value) for _ in range(count))))


@st.composite
def actions(draw, vocabulary, stage, decision):
    constant = draw(values(vocabulary, decision))
    if decision.kind is Kind.CHOICE:
        others = draw(st.lists(values(vocabulary, decision), max_size=3))
        return Action(decision.name, constant, nearly_as_good=tuple(others))
    known = [v for v in vocabulary.known_at(stage) if v.kind is not Kind.CHOICE]
    terms = []
    for variable in draw(st.lists(st.sampled_from(known), max_size=2)):
        origin = values(vocabulary, variable) | (
            st.none() if variable.kind is Kind.NUMBER else st.nothing()
        )
        terms.append(Term(variable.name, draw(NUMBERS), draw(origin)))
    floor = ceiling = None
    if decision.kind is Kind.NUMBER:
        floor, ceiling = (
            draw(st.sampled_from([None, -5.0, 0.0])),
            draw(st.sampled_from([None, 80.5])),
        )
    elif draw(st.booleans()):
        terms.append(Term(draw(st.sampled_from([v.name for v in known if v.kind is Kind.DATE]))))
        constant = float(draw(st.integers(-20, 20)))
    shifts = sorted(draw(st.just(()) | st.tuples(st.integers(-9, 9), st.integers(-9, 9))))
    ends = tuple(tidy(constant + shift) for shift in shifts)
    skip_below = draw(st.sampled_from([None, 30.0])) if decision.resource else None
    action = Action(decision.name, constant, tuple(terms), floor, ceiling, ends, skip_below)
    return as_it_runs(action, decision)


@st.composite
def sheets(draw, vocabulary):
    stages = []
    for stage, words in enumerate(vocabulary.stages):
        tests = st.lists(conditions(vocabulary, stage), min_size=1, max_size=3).map(tuple)
        decided = st.tuples(*(actions(vocabulary, stage, decision) for decision in words.decisions))
        heads = [*draw(st.lists(tests, max_size=2)), ()]
        stages.append(tuple(Rule(head, draw(decided), draw(COMMENTS)) for head in heads))
    return RuleSheet(vocabulary, tuple(stages), draw(COMMENTS))


@pytest.mark.parametrize("lang", ["fr", "en"])
@settings(max_examples=30)
@given(data=st.data())
def test_print_then_parse_is_the_identity(tmp_path_factory, vocabulary, lang, data):
    sheet = data.draw(sheets(vocabulary))
    assert parse_rules(format_rules(sheet, lang), vocabulary) == sheet
    for ending in ("txt", "csv", "json", "xlsx"):
        path = tmp_path_factory.getbasetemp() / f"round-trip.{ending}"
        Export(sheet, (), Language(lang)).write(path, force=True)
        assert read_rules(path, vocabulary) == sheet, ending


VALID = re.findall(
    "[^ ]+",
    "SI N_sol dans [ 0 ; 40 ] ET variete = Apache ALORS date_N2 = J_1cm + 5 [ J_1cm ; J_1cm + 9 ] "
    "ET qt_N2 = 90 - 0,8 * ( N_sol - 50 ) ( min 0 ; max 120 ) [ -10 ; +10 ] \n "
    "SINON date_N2 = 05/04 ET qt_N2 dans [ 0 ; 20 ]",
)
PIECES = [*VALID, *',<>/#"', "ÉTAPE", "N2", "pas encore", "31/02", "9" * 400]
EDITS = st.dictionaries(st.integers(0, len(VALID) - 1), st.sampled_from(["", *PIECES]), max_size=3)
MANGLED = EDITS.map(lambda edits: " ".join(edits.get(i, word) for i, word in enumerate(VALID)))


@settings(max_examples=500)
@given(text=MANGLED | st.text() | st.lists(st.sampled_from(PIECES)).map(" ".join))
def test_any_text_runs_or_gets_a_located_error(vocabulary, text_with, text):
    try:
        sheet = parse_rules(text_with(N2=text), vocabulary, "f")
    except RuleError as error:
        message = str(error)
    else:
        known = {
            v.name: np.array([0, NOT_YET if v.kind is Kind.DATE else 1])
            for v in vocabulary.known_at(2)
        }
        assert np.isfinite(list(decide(sheet, 2, known, 2).values())).all()
        assert format_rules(parse_rules(format_rules(sheet), vocabulary)) == format_rules(sheet)
        return
    assert re.match(r"f, line [1-9]\d*: ", message)


TESTS = st.builds(
    Condition,
    st.sampled_from(["N_sol", "BA_1cm"]),
    st.sampled_from([operator for operator in Operator if operator is not Operator.WITHIN]),
    st.tuples(st.sampled_from([30.0, 40.0, 50.0])),
)


@given(heads=st.lists(st.lists(TESTS, min_size=1, max_size=2), min_size=1, max_size=6))
def test_coverage_agrees_with_trying_every_case(vocabulary, heads):
    soil, biomass = (axis.ravel() for axis in np.meshgrid(*[np.arange(25.0, 60, 5)] * 2))
    left, idle = np.ones(len(soil), dtype=bool), []
    for rank, head in enumerate(heads):
        met = matches(head, vocabulary, {"N_sol": soil, "BA_1cm": biomass}, len(soil))
        idle += [] if (met & left).any() else [rank]
        left &= ~met
    coverage = find_coverage(vocabulary, [Rule(tuple(head), ()) for head in heads])
    assert sorted(coverage.contradictory + coverage.shadowed) == idle
    assert (coverage.uncovered is not None) == left.any()
