"""Every message in the source has its French, and the catalogues hold nothing else."""

import ast
from collections import defaultdict

import pytest
from babel.messages.pofile import read_po

from tests import catalogues
from xitek.language.french import CATALOGUES, read_catalogue

SOURCES = catalogues.sources()
FILES = sorted(CATALOGUES.glob("*.po"))
TELL = ("tell", "cli")  # which translates notes, but marks no text


@pytest.mark.parametrize("area", sorted(SOURCES.keys() | {path.stem for path in FILES}))
def test_a_catalogue_translates_exactly_its_folder(area):
    path = CATALOGUES / f"{area}.po"
    french = read_catalogue(path) if path.exists() else {}
    faults = list(catalogues.faults(catalogues.messages(SOURCES[area]), french))
    assert faults == [], "run python -m tests.catalogues, and write the French that it asks for"


def test_a_missing_a_mismatched_and_a_stale_entry_are_found(tmp_path):
    source = tmp_path / "source.py"
    source.write_text('Note("new")\nInputError("{a} b", a=1)\nplural("{count} x", "{count} xs", 2)')
    french = {("", "{a} b"): ["{b} b"], ("", "old"): ["vieux"], ("", "{count} x"): ["{count} x"]}
    faults = catalogues.faults(catalogues.messages([source]), french)
    kinds = [fault.partition(":")[0] for fault in faults]
    assert kinds == ["no French", "other blanks", "no French", "stale"]


def test_an_english_text_has_one_french():
    """The catalogues are read as one. Two meanings need a `context`."""
    versions = defaultdict(set)
    for path in FILES:
        for key, forms in read_catalogue(path).items():
            versions[key].add(tuple(forms))
    assert {key: french for key, french in versions.items() if len(french) > 1} == {}


def test_the_quick_reader_agrees_with_babel(tmp_path):
    wrapped = tmp_path / "wrapped.po"  # as an editor of catalogues saves it
    wrapped.write_text(
        catalogues.HEADER.decode()
        + '# Note\nmsgctxt "c"\nmsgid ""\n"one \\"long\\"\\n"\n"text"\nmsgstr ""\n"un "\n"mot"\n'
        + '\nmsgid "a"\nmsgid_plural "as"\nmsgstr[0] "b"\nmsgstr[1] "bs"\n'
        + '\n#~ msgid "x"\n#~ msgstr "y"'
    )
    for path in (wrapped, *FILES):
        with path.open("rb") as file:
            entries = [entry for entry in read_po(file, "fr") if entry.id]
        assert read_catalogue(path) == {
            (entry.context or "", entry.id[0] if entry.pluralizable else entry.id): (
                list(entry.string) if entry.pluralizable else [entry.string]
            )
            for entry in entries
        }


def test_no_message_escapes_the_catalogues():
    """A text that is finished before it is marked has no key, and inline French has no entry."""

    def is_finished(text):
        is_joined = isinstance(text, ast.Call) and catalogues.name_called(text) == "join"
        return is_joined or isinstance(text, ast.JoinedStr | ast.BinOp)

    escaping = []
    for path in (path for paths in SOURCES.values() for path in paths if path.suffix == ".py"):
        for call in ast.walk(ast.parse(path.read_text("utf-8"))):
            if not (isinstance(call, ast.Call) and call.args):
                continue
            name, text = catalogues.name_called(call), call.args[0]
            is_literal, is_told = isinstance(text, ast.Constant), (name, path.parent.name) == TELL
            if (
                ((is_told or catalogues.MARKERS.fullmatch(name)) and is_finished(text))
                or (is_told and is_literal)
                or (name == "Note" and is_literal and len(call.args) > 1)
            ):
                escaping.append(f"{path}:{call.lineno}")
    assert escaping == []
