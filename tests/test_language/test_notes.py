"""Notes and errors read as English, and stay translatable wherever they go."""

import pickle
import subprocess
import sys
from datetime import date

import pytest

import crop_model
import rules
import weather
import xitek
from xitek.language import Language, Note, joined, plural

french = Language("fr")


@pytest.mark.parametrize(
    ("count", "english", "meant"),
    [(0, "0 days", "0 jour"), (1, "1 day", "1 jour"), (2, "2 days", "2 jours")],
)
def test_each_language_has_its_own_plural(count, english, meant):
    days = plural("{count} day", "{count} days", count)
    assert (days, french(days)) == (english, meant)


def test_values_are_written_in_the_language():
    note = Note("{a:,.1f} {b} {c}", a=1234.56, b=date(2024, 3, 20), c=[0.5, Note("rain"), "rain"])
    assert note == "1,234.6 2024-03-20 0.5, rain, rain"
    assert french(note) == "1\u202f234,6 20/03/2024 0,5, pluie, rain"


def test_braces_in_a_users_text_are_not_blanks():
    note = joined(Note(" or "), ["{a}", Note("{b}: {c}", b="{0}", c="}")])
    assert (note, french(note)) == ("{a} or {0}: }", "{a} ou {0}: }")


def test_a_lever_may_carry_its_own_french():
    label = weather.Note("slurry, {dose} m³", "lisier, {dose} m³")
    assert french(label, dose=2.5) == "lisier, 2,5 m³"


def test_a_note_takes_new_values():
    assert french(Note("{count} {what}", count=1, what=Note("rain")), count=2) == "2 pluie"


MISTAKES = [
    (lambda: xitek.load_climate("pariss"), xitek.WeatherError, "Aucun climat"),
    (lambda: xitek.read_weather("nowhere.csv"), xitek.WeatherError, "nowhere.csv n'existe pas"),
    (lambda: xitek.load_parameters("nowhere.toml"), xitek.ParameterError, "n'existe pas"),
    (lambda: xitek.check_rules("nowhere.txt"), xitek.RuleError, "n'existe pas"),
    (lambda: xitek.revise(seed=-1), xitek.InputError, "seed = -1 : il faut au moins 0"),
    (
        lambda: xitek.revise(weather={"climate": "pariss"}).problem(),
        xitek.WeatherError,
        "Aucun climat",
    ),
]


@pytest.mark.parametrize(("mistake", "kind", "words"), MISTAKES)
def test_a_mistake_is_an_input_error_that_survives_a_worker(mistake, kind, words):
    with pytest.raises(xitek.InputError) as raised:
        mistake()
    error, copy = raised.value, pickle.loads(pickle.dumps(raised.value))
    assert type(copy) is kind
    assert (str(copy), copy.code, copy.values.keys()) == (
        str(error),
        error.code,
        error.values.keys(),
    )
    assert words in xitek.translated(copy, "fr")


@pytest.mark.parametrize("kind", [weather.WeatherError, rules.RuleError, crop_model.ParameterError])
def test_an_error_keeps_its_code_and_values_inside_another(kind):
    cause = kind("{name} is not a parameter.", "typo").format(name="x")
    error = pickle.loads(pickle.dumps(xitek.InputError("{file}: {cause}", file="f", cause=cause)))
    assert (error.code, error.values["cause"].values) == ("typo", {"name": "x"})
    assert french(error) == "f : x n'est pas un paramètre."
    assert not issubclass(kind, xitek.InputError)  # importing xitek leaves the package as it is


def test_a_public_function_can_be_sent_to_a_worker():
    assert pickle.loads(pickle.dumps(xitek.load_study)) is xitek.load_study


def test_english_reads_no_catalogue():
    script = (
        "import xitek, xitek.cli, xitek.sheets.writing, xitek.language.french as french;"
        "xitek.load_study().problem(); assert french._catalogue.cache_info().misses == 0"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
