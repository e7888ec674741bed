import pytest
from typer.testing import CliRunner

import xitek
from xitek.cli import app

RULES = """\
ÉTAPE semis
TOUJOURS date_semis = 10/10 ET variete = LG Absalon ET densite = 250
ÉTAPE N1
SI reliquat > 70 ALORS date_N1 = 25/02 ET qt_N1 = 0
SINON date_N1 = 25/02 ET qt_N1 = 50
ÉTAPE N2
SI N_sol < 30 ET BA_1cm > 100 ALORS date_N2 = J_1cm ET qt_N2 = 120
SINON date_N2 = J_1cm + 5 ET qt_N2 = 100 - 0,6 * (N_sol - 50) (min 30 ; max 120) [-10 ; +10]
ÉTAPE N3
SI INN < 0,8 ALORS qt_N3 = 90
SINON qt_N3 = 40
ÉTAPE recolte
TOUJOURS humidite_recolte = 15
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "mine.txt").write_text(RULES, encoding="utf-8")
    xitek.init_study("default", tmp_path / "study.toml")
    return tmp_path / "mine.txt"


def edit(path, old, new):
    path.write_text(RULES.replace(old, new), encoding="utf-8")


def test_advice_gives_the_decision_its_range_and_the_rule(path):
    advice = xitek.advise(path, "n2", {"n_sol": "82,5", "J_1cm": "28/03"})
    assert advice.decisions == {"date_N2": "02/04", "qt_N2": 80}
    assert advice.nearly_as_good == {"qt_N2": (70, 90)}
    assert (advice.rank, advice.rule, advice.notes) == (2, RULES.splitlines()[7], ())


@pytest.mark.parametrize(
    ("observations", "needed"),
    [
        ({}, ("N_sol", "BA_1cm", "J_1cm")),
        ({"N_sol": 20}, ("BA_1cm", "J_1cm")),
        ({"N_sol": 60}, ("J_1cm",)),
    ],
)
def test_advice_names_only_what_it_still_needs(path, observations, needed):
    with pytest.raises(xitek.MissingObservationsError) as refusal:
        xitek.advise(path, "N2", observations)
    assert refusal.value.needed == needed


def test_advice_keeps_to_the_regulation(path):
    capped = xitek.advise(path, "N3", {"INN": 0.7, "qt_N1": 80, "qt_N2": 120})
    assert capped.decisions == {"qt_N3": 60}
    assert "cap on total nitrogen" in capped.notes[0]
    assert xitek.advise(path, "N3", {"INN": 0.7, "qt_N1": 120, "qt_N2": 160}).decisions == {
        "qt_N3": 0
    }
    unchecked = xitek.advise(path, "N3", {"INN": 0.7})
    assert unchecked.decisions == {"qt_N3": 90}
    assert "at most 170 kg N/ha" in unchecked.notes[0]
    assert xitek.advise(path, "semis", {"date_libre": "18/10"}).decisions["date_semis"] == "18/10"


@pytest.mark.parametrize(
    ("observations", "cause"),
    [
        ({"INN": 85}, "not plausible"),
        ({"INN": 0.9, "J_1cm": "04/10"}, "not plausible"),
        ({"INN": "high"}, "takes a number"),
        ({"INN": float("nan")}, "still needs INN"),
        ({"INN": None}, "still needs INN"),
        ({"INNN": 0.9}, "did you mean INN"),
        ({"INN": 0.9, "inn": 1}, "twice"),
        ({"INN": 0.9, "verse": 0}, "not yet known"),
    ],
)
def test_bad_observations_are_refused(path, observations, cause):
    with pytest.raises(ValueError, match=cause):
        xitek.advise(path, "N3", observations)


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_advise_command(path):
    done = run("advise", path, "--stage", "N3", "INN", "=", "0,9", "variete=LG", "Absalon")
    assert (done.exit_code, done.stdout.splitlines()[0]) == (0, "qt_N3 = 40 kg N/ha")
