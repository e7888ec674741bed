"""What each key of a study means, from the docstring under its declaration.

Pydantic can read these too, but does so at every start, which takes a tenth of a second.
"""

import ast
import inspect
from functools import cache
from importlib import import_module
from itertools import pairwise

from pydantic import BaseModel

from xitek.wheat.keys import Section, Table
from xitek.wheat.levers import LEVERS


def comment_on(section: type[BaseModel], key: str) -> str | None:
    """That of a key of the section, which may be one that a lever adds to it."""
    field = section.model_fields[key]
    for table in (mark.name for mark in field.metadata if isinstance(mark, Table)):
        section = next(lever for lever in LEVERS if lever.tables().get(key) == table)
    owners = (owner for owner in section.__mro__ if issubclass(owner, Section))
    found = (_docstrings(owner.__module__).get((owner.__name__, key)) for owner in owners)
    return field.description or next(filter(None, found), None)


@cache
def _docstrings(module: str) -> dict[tuple[str, str], str]:
    """Those of the attributes of a module's classes, by class and attribute."""
    found, body = {}, ast.parse(inspect.getsource(import_module(module))).body
    for owner in (node for node in body if isinstance(node, ast.ClassDef)):
        for pair in pairwise(owner.body):
            match pair:
                case ast.AnnAssign(ast.Name(key)), ast.Expr(ast.Constant(str(text))):
                    found[owner.name, key] = text
    return found
