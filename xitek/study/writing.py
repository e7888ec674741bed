"""A study as a commented TOML file."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import tomlkit
from pydantic import BaseModel
from tomlkit.items import Array, Item, Table, Trivia, Whitespace

from xitek.language import Language
from xitek.storage.files import write_file
from xitek.study.comments import comment_on
from xitek.study.model import Study
from xitek.study.reading import built_in_names, load_study

if TYPE_CHECKING:
    import pandas as pd


def study_text(study: Study, lang: str = "en") -> str:
    document = tomlkit.document()
    _fill(document, study, Language(lang))
    return tomlkit.dumps(document)


def init_study(
    study: Study | str | Path | None = None,
    out: str | Path = "study.toml",
    *,
    force: bool = False,
    lang: str = "en",
) -> Path:
    """Write a study to edit, with every key and what it means."""
    return write_file(out, study_text(load_study(study), lang), force)


def list_studies() -> "pd.DataFrame":
    """The built-in studies and the question that each asks."""
    import pandas as pd  # slow to import, and no other use of a study needs it

    names = built_in_names()
    return pd.DataFrame({"study": names, "question": [load_study(n).question for n in names]})


def _fill(table: tomlkit.TOMLDocument | Table, section: BaseModel, say: Language) -> None:
    def comment(text: str | None) -> None:
        unwrapped = " ".join((text or "").split())  # as the catalogue has it
        for line in textwrap.wrap(say(unwrapped), 98, break_on_hyphens=False):
            table.add(tomlkit.comment(line))

    comment(section.__doc__)
    values = section.model_dump(exclude_none=True)
    for key, field in type(section).model_fields.items():
        value = getattr(section, key)
        if isinstance(value, BaseModel):
            subtable = tomlkit.table()
            _fill(subtable, value, say)
            table.add(key, subtable)
        elif value is not None or field.examples:
            table.add(tomlkit.nl())
            comment(comment_on(type(section), key))
            if value is None and field.examples:  # shown, commented out
                table.add(tomlkit.comment(f"{key} = {inline(field.examples[0]).as_string()}"))
            else:
                item = inline(values[key])
                if isinstance(item, Array) and sum(isinstance(v, dict) for v in item) > 1:
                    item.multiline(True)
                table.add(key, item)


def inline(value: Any) -> Item:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: inline(item) for key, item in value.items()})
        return table
    if isinstance(value, tuple | list):
        # Made whole, since each item that is appended takes longer than the one before.
        parts = [part for item in value for part in (Whitespace(", "), inline(item))]
        return Array(parts[1:], Trivia())
    item: Item = tomlkit.item(value)
    return item
