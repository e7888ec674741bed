"""Every command takes --lang, and an adviser's mistakes are told in French."""

import pytest
import typer
from typer.testing import CliRunner

import xitek
from xitek.cli import app


def commands(command, *words):
    yield " ".join(words)
    for name, each in getattr(command, "commands", {}).items():
        yield from commands(each, *words, name)


def run(line):
    return CliRunner().invoke(app, line.split())


@pytest.mark.parametrize("command", list(commands(typer.main.get_command(app))))
def test_every_command_has_help_in_french(command):
    shown = run(f"{command} --help --lang fr")
    assert shown.exit_code == 0
    assert "--lang" in shown.stdout
    assert "Afficher cette aide" in shown.stdout


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("--lang fr explor", "explor n'est pas une commande : s'agit-il de explore ?"),
        ("explore --lang=FR --efort 1", "l'option --efort n'existe pas : s'agit-il de --effort ?"),
        ("weather generate --lang fr", "il manque climate. Un climat fourni"),
        ("weather --lang fr read absent.csv", "absent.csv n'existe pas."),
        ("simulate --seasons beaucoup --lang fr", "la valeur de --seasons ne convient pas"),
        ("simulate --density 1,250 --lang fr", "la valeur de --density ne convient pas"),
        ("simulate --density 5000,5 --lang fr", "densité : 5000,5 ne convient pas"),
        ("rules export faute.txt --out a.doc --lang fr", "se terminer par .xlsx, .csv, "),
        ("simulate --soil crai --lang fr", "« crai » est inconnu : s'agit-il de craie ?"),
        ("simulate --study faute.toml --lang fr", "faute.toml : la ligne 2 est illisible"),
        ("rules check faute.txt --lang fr", "faute.txt, ligne 2 : nom « densit » introuvable"),
        (
            "init --out faute.toml --lang fr",
            "existe déjà : choisir un autre nom\nConseil : --force",
        ),
    ],
)
def test_a_mistake_is_told_in_french(tmp_path, monkeypatch, line, told):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "faute.toml").write_text("[prices]\nnitrogen_eur_kg = 1,2\n")
    (tmp_path / "faute.txt").write_text("STAGE semis\nALWAYS densit = 250\n")
    refused = run(line)
    assert refused.exit_code == 2
    assert "Erreur : " in refused.stderr
    assert told in refused.stderr.replace("\N{NO-BREAK SPACE}", " ")


def test_a_run_in_french_leaves_the_next_in_english():
    assert "Le climat par défaut" in run("weather list --lang fr").stderr
    assert "The default is" in run("weather list").stderr
    assert "choose en or fr" in run("weather list --lang de").stderr


def test_a_study_commented_in_french_is_the_same_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run("init catchment --lang fr --out étude.toml").exit_code == 0
    assert "# La même graine" in (tmp_path / "étude.toml").read_text("utf-8")
    assert xitek.load_study(tmp_path / "étude.toml") == xitek.load_study("catchment")


def test_a_fitted_climate_keeps_its_french(tmp_path):
    xitek.generate_weather("paris", 12).to_csv(tmp_path / "days.csv")
    climate = xitek.fit_climate(tmp_path / "days.csv", latitude_deg=48)
    xitek.save_climate(climate, tmp_path / "site.toml")
    notes = xitek.load_climate(tmp_path / "site.toml").notes
    assert any("Le climat représente" in xitek.translated(note, "fr") for note in notes)
