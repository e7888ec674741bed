"""The library words its messages for any caller, and the command line adds its own hints."""

import ast
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

import xitek
from xitek.cli import app
from xitek.cli.hints import HINTS, hints_for

ROOT = Path(xitek.__file__).parents[1]


@pytest.fixture(scope="module")
def library_texts():
    """Every string of the code outside the command line, docstrings aside."""
    texts = {}
    for package in ("xitek", "crop_model", "rules", "weather"):
        for path in set((ROOT / package).rglob("*.py")) - set((ROOT / "xitek/cli").glob("*.py")):
            nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
            docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
            constants = (n for n in nodes if isinstance(n, ast.Constant) and n not in docstrings)
            texts[path] = "\n".join(n.value for n in constants if isinstance(n.value, str))
    return texts


def test_no_library_message_names_a_flag(library_texts):
    flag = re.compile(r"(?<![\w-])--[a-z]{3}[a-z-]*")
    assert {path: found for path, t in library_texts.items() if (found := flag.findall(t))} == {}


def test_every_hint_answers_an_error(library_texts):
    strings = {line for text in library_texts.values() for line in text.splitlines()}
    assert HINTS.keys() - strings == set()


def test_a_command_hints_only_at_its_own_flags():
    assert hints_for("seasons", ["--seasons"]) == ["--seasons"]
    assert hints_for("exists", ["--seasons", "--out"]) == ["--out gives the name"]


def test_every_mistake_is_an_input_error():
    kinds = [xitek.WeatherError, xitek.RuleError, xitek.ParameterError, xitek.LearningError]
    assert all(issubclass(kind, xitek.InputError) for kind in kinds)
    assert issubclass(xitek.InputError, ValueError)


@pytest.mark.parametrize("command", ["", "explore", "rules export", "weather fit"])
def test_help_shows_no_value_after_a_flag(command):
    shown = CliRunner().invoke(app, [*command.split(), "--help"])
    assert shown.exit_code == 0
    assert not re.search(r"--\S+ +<(bool|list)", shown.stdout)
