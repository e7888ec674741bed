"""Nitrates programmes, to read and to copy."""

import textwrap
from pathlib import Path

import pandas as pd

from xitek.language import Language
from xitek.language.labels import label
from xitek.storage.files import write_file
from xitek.study.own_files import load_programme
from xitek.study.writing import inline


def list_clauses(programme: str | Path = "strict", lang: str = "en") -> pd.DataFrame:
    """Each clause of a built-in programme or of a file, with its source and its status."""
    found, say = load_programme(programme), Language(lang)
    table = found.table()
    rows = [
        (
            key,
            inline(table[key]["value"]).as_string().replace('"', ""),
            each.status,
            say(each.source),
        )
        for key in table
        if (each := found.clauses.get(key))
    ]
    return pd.DataFrame(rows, columns=["clause", "value", "status", "source"])


def save_programme(
    programme: str | Path, out: str | Path, *, force: bool = False, lang: str = "en"
) -> Path:
    """Write a programme to edit, with every clause and what it means."""
    found, say = load_programme(programme), Language(lang)
    table, values = found.table(), found.law.model_dump(exclude_none=True)

    def comment(text: str) -> list[str]:
        return [f"# {line}" for line in textwrap.wrap(text, 98, break_on_hyphens=False)]

    lines = comment(
        say(
            "A nitrates programme, for regulation.programme. Amounts are in kg N/ha. When you "
            "change a value, change its source and its status: read, copied, recalled, assumed or "
            "given. A clause that is left out is that of the national programme."
        )
    )
    heading = {"format_version": table["format_version"], "name": Path(out).stem[:60]}
    lines += [f"{key} = {inline(value).as_string()}" for key, value in heading.items()]
    for key, value in values.items():
        clause = table.get(key) or {"value": value, "status": "given", "source": ""}
        text = inline(clause | {"source": say(clause["source"])}).as_string()
        lines += [
            "",
            *comment(say(label("clause", key))),
            f"{'# ' * (key not in table)}{key} = {text}",
        ]
    return write_file(out, "\n".join([*lines, ""]), force)
