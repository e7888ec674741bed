"""Dated doses and dated readings, where there is no weather to date the stages."""

import pytest

import xitek
from xitek.api.advise import MissingObservationsError

HUNGRY = {"INN": 0.7, "bilan": 200, "variete": "Apache"}


@pytest.fixture
def steered(path):
    head, _, tail = path.read_text("utf-8").partition("ÉTAPE N1")
    stage = "ÉTAPE N\nSI INN < 0,8 ALORS qt_N = 80\nSINON qt_N = 0\n"
    path.write_text(head + stage + tail[tail.index("ÉTAPE recolte") :], encoding="utf-8")
    return lambda **seen: xitek.advise(path, "N", seen, study="steered-nitrogen")


@pytest.mark.parametrize(
    ("doses", "first", "second"),
    [
        ("20/02=40 30/03=100", 40, 100),
        pytest.param("25/03=100", 0, 100, id="after the first stage has closed"),
        pytest.param("01/02=40 28/02=100", 40, 100, id="an early year"),
        pytest.param("20/02=40 05/03=60 30/03=80", 100, 80, id="two passes at one stage"),
        pytest.param("20/02=40 30/03=60 12/04=60", 40, 120, id="a split main dose"),
        ("non", 0, 0),
    ],
)
def test_dated_doses_give_the_advice_of_their_stages(path, doses, first, second):
    by_date = xitek.advise(path, "N3", {"INN": 1, "bilan": 210, "nitrogen": doses})
    by_stage = xitek.advise(path, "N3", {"INN": 1, "bilan": 210, "qt_N1": first, "qt_N2": second})
    assert by_date.decisions == by_stage.decisions
    assert f"qt_N1 = {first}, qt_N2 = {second}" in by_date.notes[0]


def test_a_dose_before_the_stage_counts_against_it_and_delays_it(path):
    seen = {"N_sol": 50, "J_1cm": "14/03", "bilan": 160, "nitrogen": "10/02=30 13/03=50"}
    assert xitek.advise(path, "N2", seen).decisions == {"date_N2": "20/03", "qt_N2": 160 - 80}


def test_a_small_dose_just_after_an_early_ear_is_still_the_first(path):
    seen = {"N_sol": 50, "J_1cm": "05/03", "bilan": 200}
    small, main = (xitek.advise(path, "N2", seen | {"nitrogen": f"08/03={kg}"}) for kg in (40, 90))
    assert "qt_N1 = 40" in small.notes[0]
    assert "qt_N1 = 0, qt_N2 = 90" in main.notes[0]


def test_a_dose_of_the_stage_itself_is_pointed_out(path):
    seen = {"N_sol": 50, "J_1cm": "28/03", "bilan": 200, "nitrogen": "20/02=40 29/03=90"}
    assert any("qt_N2 = 90 is already on record" in n for n in xitek.advise(path, "N2", seen).notes)


@pytest.mark.parametrize(
    "record",
    [
        {"qt_N1": 40, "nitrogen": "20/02=40 05/03=60 30/03=80"},
        {"qt_N1": 40, "date_N1": "20/02", "nitrogen": "22/02=40"},
        {"qt_N2": 100, "nitrogen": "20/02=40 28/04=60"},
        {"qt_N2": 0, "nitrogen": "20/02=40 02/04=60"},
    ],
)
def test_records_that_contradict_each_other_are_refused(path, record):
    with pytest.raises(xitek.InputError, match="contradicts"):
        xitek.advise(path, "N3", HUNGRY | record)


def test_a_late_main_dose_earns_no_allowance(path):
    def last_dose(day):
        seen = HUNGRY | {"J_1cm": "28/03", "bilan": 170, "nitrogen": f"20/02=50 {day}=90"}
        return xitek.advise(path, "N3", seen).decisions["qt_N3"]

    assert (last_dose("30/03"), last_dose("15/04")) == (170 + 40 - 140, 170 - 140)


def test_a_repeated_stage_counts_its_dated_doses(steered):
    seen = {"INN": 0.7, "stade": 31, "bilan": 110, "nitrogen": "20/02=40 20/03=30"}
    assert steered(**seen, jour_N="05/04").decisions == {"qt_N": 40}
    assert steered(**seen, jour_N="23/03").decisions == {"qt_N": 0}
    with pytest.raises(xitek.InputError, match="cumul_N = 40 contradicts"):
        steered(**seen, cumul_N=40)


@pytest.mark.parametrize(
    "record",
    [
        {"date_INN": "15/04", "nitrogen": "20/02=40 18/04=100"},
        {"date_INN": "20/03"},
        {"date_INN": "20/04", "J_derniere_feuille": "08/05"},
    ],
)
def test_an_old_inn_is_asked_for_again(path, record):
    with pytest.raises(MissingObservationsError, match="too old") as refusal:
        xitek.advise(path, "N3", HUNGRY | record)
    assert refusal.value.needed == ("INN",)
    assert xitek.advise(path, "N3", HUNGRY | record | {"date_INN": "06/05"}).decisions["qt_N3"] > 0


@pytest.mark.parametrize(
    ("day", "warning"), [("01/02", ""), ("15/11", "end of winter"), ("28/02", "follows a dose")]
)
def test_a_reliquat_of_the_wrong_day_is_questioned(path, day, warning):
    seen = {"reliquat": 40, "date_reliquat": day, "nitrogen": "20/02=40", "objectif": 80, "INN": 1}
    notes = [note for note in xitek.advise(path, "N3", seen).notes if f"reliquat of {day}" in note]
    assert [warning in note for note in notes] == ([True] if warning else [])
