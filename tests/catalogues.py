"""Keeps the French catalogues in step with the source.

`python -m tests.catalogues [FOLDER...]` rewrites the catalogue of each folder that is named, or of
all. It adds new messages, drops those that have gone, and lists what is left to translate.
"""

import ast
import io
import re
import sys
import tomllib
from collections import defaultdict
from importlib import import_module
from pathlib import Path
from string import Formatter

import jinja2
import typer
from babel.messages.pofile import read_po, write_po
from jinja2 import nodes
from pydantic import BaseModel

import xitek
from xitek.language.french import CATALOGUES, read_catalogue
from xitek.study.comments import comment_on

ROOT = Path(__file__).parents[1]
PACKAGES = ("crop_model", "rules", "weather", "xitek")
# The calls whose first argument is a message. `plural` takes two.
MARKERS = re.compile(
    r"Note|say|plural|Diverged|(Input|Weather|Table|Rule|Parameter|Learning|[A-Z]\w+Observations)Error"
)
# The files that hold messages as data, and the keys that do.
DATA = {"labels/labels.toml": ".*", "built_in/*.toml": "question", "programmes/*.toml": "source"}


def area_of(path):
    """A folder's name with dots, as "xitek.wheat.levers". Data and templates go with their code."""
    folder = next(parent for parent in path.parents if (parent / "__init__.py").exists())
    return ".".join(folder.relative_to(ROOT).parts)


def sources():
    found = defaultdict(list)
    for package in PACKAGES:
        for path in sorted((ROOT / package).rglob("*")):
            if path.suffix in READERS:
                found[area_of(path)].append(path)
    return found


def name_called(call):
    return getattr(call.func, "id", None) or getattr(call.func, "attr", "")


def _literals(node):
    match node:
        case ast.Constant(str(text)) | nodes.Const(value=str(text)):
            return [text]
        case ast.IfExp(body=one, orelse=other) | nodes.CondExpr(expr1=one, expr2=other):
            return _literals(one) + _literals(other)
    return []


def _marked(name, arguments, keywords):
    if not (MARKERS.fullmatch(name) and arguments):
        return
    context = "".join(_literals(keywords.get("context")))
    several = "".join(_literals(arguments[1])) if name == "plural" else ""
    for text in _literals(arguments[0]):
        if text:
            yield (context, text), several


def _help_of(command):
    yield command.help
    yield from (parameter.help for parameter in command.get_params(typer.Context(command)))
    for each in getattr(command, "commands", {}).values():
        yield from _help_of(each)


def _comments_of(section):
    yield section.__doc__
    for key, value in section:
        is_table = isinstance(value, BaseModel)
        yield from _comments_of(value) if is_table else [comment_on(type(section), key)]


def _docstrings(path):
    """Help, and the comments of a study file, are docstrings that are translated when shown."""
    if path.match("cli/commands.py"):
        return _help_of(typer.main.get_command(import_module("xitek.cli").app))
    if path.match("study/writing.py"):
        return (" ".join((text or "").split()) for text in _comments_of(xitek.load_study()))
    return ()


def _in_python(path):
    yield from ((("", text), "") for text in _docstrings(path) if text)
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Call):
            keywords = {keyword.arg: keyword.value for keyword in node.keywords}
            yield from _marked(name_called(node), node.args, keywords)


def _in_template(path):
    for call in jinja2.Environment().parse(path.read_text("utf-8")).find_all(nodes.Call):
        name = getattr(call.node, "name", None) or getattr(call.node, "attr", "")
        yield from _marked(name, call.args, {each.key: each.value for each in call.kwargs})


def _in_data(path):
    def walk(table, keys):
        for key, value in table.items():
            if isinstance(value, dict):
                yield from walk(value, keys)
            elif isinstance(value, str) and re.fullmatch(keys, key):
                yield ("", value), ""

    if path.match("language/tables.toml"):
        for words in tomllib.loads(path.read_text("utf-8")).values():
            yield from ((("table", word), "") for word in words)
    for pattern, keys in DATA.items():
        if path.match(pattern):
            yield from walk(tomllib.loads(path.read_text("utf-8")), keys)


READERS = {".py": _in_python, ".html": _in_template, ".toml": _in_data}


def messages(paths):
    """The English plural, or "", of each context and English text that these files mark."""
    return dict(message for path in paths for message in READERS[path.suffix](path))


def blanks(text):
    """A {detail} is the English of another library, which French leaves out."""
    return {name for _, name, _, _ in Formatter().parse(text)} - {None, "detail"}


def faults(wanted, french):
    """What keeps a catalogue from translating exactly the messages that are wanted."""
    for key, several in sorted(wanted.items()):
        forms = french.get(key, [])
        if len(forms) != 1 + bool(several):
            yield f"no French: {key[1]!r}"
        elif blanks(forms[-1]) != blanks(several or key[1]) or blanks(forms[0]) - blanks(forms[-1]):
            yield f"other blanks: {key[1]!r} and {forms!r}"
    yield from (f"stale: {text!r}" for _, text in french.keys() - wanted.keys())


def write(path, wanted, french):
    """In a stable order, with no line number and no date that changes, for clean merges."""
    catalog = read_po(io.BytesIO(HEADER))  # for its two plural forms
    for (context, text), several in sorted(wanted.items()):
        forms = [*french.get((context, text), []), "", ""]
        pair = ((text, several), tuple(forms[:2])) if several else (text, forms[0])
        catalog.add(*pair, context=context or None).flags.clear()
    with path.open("wb") as file:
        file.write(HEADER)
        write_po(file, catalog, width=None, omit_header=True)


HEADER = rb"""msgid ""
msgstr ""
"Language: fr\n"
"Plural-Forms: nplurals=2; plural=(n > 1);\n"
"Content-Type: text/plain; charset=utf-8\n"

"""


def all_french():
    paths = sorted(CATALOGUES.glob("*.po"))
    return {key: forms for path in paths for key, forms in read_catalogue(path).items()}


def update(areas, added=()):
    """The faults that remain. A message that moved or is shared finds its French again."""
    known, files = all_french(), sources()
    for area in areas or sorted(files.keys() | {path.stem for path in CATALOGUES.glob("*.po")}):
        path, wanted = CATALOGUES / f"{area}.po", messages(files[area])
        if wanted:
            write(
                path, wanted, known | (read_catalogue(path) if path.exists() else {}) | dict(added)
            )
            yield from (f"{path.name}: {fault}" for fault in faults(wanted, read_catalogue(path)))
        else:
            path.unlink(missing_ok=True)


if __name__ == "__main__":
    left = list(update([".".join(Path(folder).parts) for folder in sys.argv[1:]]))
    sys.exit("\n".join(left) or None)
