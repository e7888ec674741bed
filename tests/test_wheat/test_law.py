"""Each programme's clauses, on fields whose books are typed in. Amounts are in kg N/ha."""

import math

import numpy as np
import pytest

import rules
import xitek
from xitek.language import Language
from xitek.wheat.bounds import bind
from xitek.wheat.calendar import day_month, season_day
from xitek.wheat.levers.nitrogen.programme import PROGRAMMES
from xitek.wheat.season import FieldBook

WIDE = {f"qt_N{rank}": [0, 400] for rank in ("", 1, 2, 3)} | {"date_N1": ["01/01", "15/03"]}
EAR_1CM = season_day("25/03")


def process_of(programme="strict", ranges=WIDE, **changes):
    study = xitek.revise(regulation={"programme": programme}, ranges=ranges, **changes)
    return xitek.WheatProcess(study.problem())


def applied(process, stage, asked=None, **known):
    """What a stage is allowed when it asks for all that it can, and as early as it can."""
    (declared,) = (each for each in process.declared if each.name == stage)
    wanted = {d.name: d.high if d.resource else d.low for d in declared.words.decisions}
    book = FieldBook(process.problem.site, np.zeros(1, int), _arrays(known))
    bound = bind(declared, _arrays(wanted | (asked or {})), book)
    return {name: values.item() for name, values in bound.applied.items()}


def _arrays(values):
    return {name: np.array([value], float) for name, value in values.items()}


# From the table of docs/nitrogen.md, for a balance of 300 and doses in steps of 10.
CLAUSES = {
    #                      opens    N1   N2 alone, N2 after 50, N3 after 50, after 50 + 100, wait
    "strict": ("01/02", 50, 100, 100, 100, 100, 7),
    "national": ("01/02", 300, 300, 250, 250, 150, 0),
    "nouvelle-aquitaine": ("01/02", 50, 100, 110, 110, 150, 7),
    "auvergne-rhone-alpes": ("01/02", 100, 100, 100, 100, 100, 7),
    "centre-val-de-loire": ("01/02", 50, 100, 100, 100, 100, 7),
    "hauts-de-france": ("15/02", 300, 300, 250, 250, 150, 0),
    "occitanie": ("16/01", 100, 100, 100, 100, 150, 7),
    "simple-caps": ("01/02", 120, 120, 120, 120, 110, 0),
    "none": ("01/01", 400, 400, 400, 400, 400, 0),
}


@pytest.mark.parametrize("programme", PROGRAMMES)
def test_every_clause_of_every_programme(programme):
    process, book = process_of(programme), {"bilan": 300, "J_1cm": EAR_1CM, "date_N1": EAR_1CM}
    first = applied(process, "N1", bilan=300)
    alone, second = (applied(process, "N2", **book, qt_N1=kg) for kg in (0, 50))
    thirds = (applied(process, "N3", **book, qt_N1=50, qt_N2=kg)["qt_N3"] for kg in (0, 100))
    found = (first["qt_N1"], alone["qt_N2"], second["qt_N2"], *thirds, second["date_N2"])
    assert (day_month(first["date_N1"]), *found) == CLAUSES[programme]


@pytest.mark.parametrize(
    ("changes", "total"),
    [
        pytest.param({}, 200, id="the balance less 40, on time"),
        pytest.param({"INN": 0.9}, 160, id="not hungry"),
        pytest.param({"INN": math.nan}, 160, id="no reading"),
        pytest.param({"qt_N2": 70}, 160, id="kept short"),
        pytest.param({"qt_N1": 0, "qt_N2": 100}, 160, id="no first dose"),
        pytest.param({"date_N2": 10}, 200, id="the last day on time"),
        pytest.param({"date_N2": 11}, 160, id="a late second dose"),
        pytest.param({"date_N1": EAR_1CM + 11}, 160, id="a late first dose"),
        pytest.param({"date_N2": math.nan}, 200, id="an undated dose counts"),
        pytest.param({"variete": 4, "qt_N2": 60}, 180, id="a reserve of 60, and 80 at most"),
        pytest.param({"bilan": 200, "qt_N1": 50, "qt_N2": 100}, 230, id="all that the law allows"),
        pytest.param({"bilan": 200, "qt_N2": 100}, 200, id="less than the law allows"),
        pytest.param({"bilan": 60, "qt_N1": 0, "qt_N2": 0}, 80, id="too little due for a pass"),
    ],
)
def test_the_allowance_is_for_a_hungry_crop_that_was_fed_on_time(changes, total):
    usual = {"bilan": 160, "INN": 0.8, "variete": 0, "J_1cm": EAR_1CM, "qt_N1": 40, "qt_N2": 80}
    book = usual | {"date_N1": EAR_1CM - 30, "date_N2": 0} | changes
    last = applied(process_of(ranges={}), "N3", **book)["qt_N3"]
    assert book["qt_N1"] + book["qt_N2"] + last == total


@pytest.mark.parametrize(
    ("changes", "dose"),
    [
        pytest.param({}, 80, id="the reserve and the allowance"),
        pytest.param({"stade": 31}, 40, id="before the second node"),
        pytest.param({"N_a_temps": 40}, 40, id="the main dose came late"),
        pytest.param({"jours_sans_N": 5}, 0, id="two passes in a week"),
        pytest.param({"bilan": 260, "stade": 39}, 80, id="the last dose"),
        pytest.param({"bilan": 260}, 100, id="an earlier one"),
    ],
)
def test_a_steered_crop_is_held_to_the_same_clauses(changes, dose):
    fed = {"cumul_N": 120, "N_a_temps": 120, "apports_N": 2, "jours_sans_N": 14}
    book = {"bilan": 160, "INN": 0.8, "variete": 0, "stade": 33} | fed | changes
    process = process_of(ranges={}, stages={"nitrogen": ["N"]})
    assert applied(process, "N", **book)["qt_N"] == dose


@pytest.mark.parametrize("lang", ["fr", "en"])
def test_a_sheet_states_the_cap_beside_each_dose_and_does_not_read_it_as_a_comment(lang):
    vocabulary = process_of(ranges={}).vocabulary
    doses = {"qt_N1": 0, "qt_N2": 100, "qt_N3": 40}
    plan = {name: each.low for name, each in vocabulary.variables.items()} | doses
    text = rules.format_rules(rules.plan_sheet(vocabulary, plan, {}), lang, Language(lang))
    _, first, second, third, _ = text.split("\n\n")
    assert "bilan" not in first
    assert "bilan - qt_N1 (" in second
    assert "bilan - qt_N1 - qt_N2 (" in third
    assert "INN < 0" in third
    assert not any(r.comment for held in rules.parse_rules(text, vocabulary).stages for r in held)
