import pandas as pd
import pytest
from typer.testing import CliRunner

import weather
import xitek
from xitek.cli import app

RULES = """\
ÉTAPE semis
TOUJOURS date_semis = 10/10 ET variete = LG Absalon ET densite = 250
ÉTAPE N1
SI reliquat > 70 ALORS date_N1 = 25/02 ET qt_N1 = 0
SINON date_N1 = 25/02 ET qt_N1 = 50
ÉTAPE N2
SI N_sol < 30 ET BA_1cm > 100 ALORS date_N2 = J_1cm ET qt_N2 = 100
SINON date_N2 = J_1cm + 5 ET qt_N2 = 100 - 0,6 * (N_sol - 50) (min 30 ; max 100) [-10 ; +10]
ÉTAPE N3
SI INN < 0,8 ALORS qt_N3 = 80
SINON qt_N3 = 40
ÉTAPE recolte
TOUJOURS humidite_recolte = 15
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "mine.txt").write_text(RULES, encoding="utf-8")
    xitek.init_study("default", tmp_path / "study.toml")
    return tmp_path / "mine.txt"


@pytest.fixture
def edit(path):
    return lambda old, new: path.write_text(RULES.replace(old, new), encoding="utf-8")


@pytest.fixture
def run():
    return lambda *arguments: CliRunner().invoke(app, list(map(str, arguments)))


@pytest.fixture(scope="module")
def days():
    """Generated years, up to the harvest of 2012."""
    days = weather.generate_record(weather.load_climate("chartres"), 12, seed=3).days
    return days.set_axis(pd.date_range(end="2012-12-31", periods=len(days), name="date"))


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    def save(days):
        path = tmp_path_factory.mktemp("weather") / "station.csv"
        days.round(1).to_csv(path)
        return path

    return save


@pytest.fixture(scope="module")
def outlook(days, saved):
    path = saved(days["2011":])

    def of(today, observations=None, **options):
        options = {"climate": "chartres", "seasons": 128} | options
        return xitek.outlook(path, today, observations, **options)

    of.path = path
    return of
