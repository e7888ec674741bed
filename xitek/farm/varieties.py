"""Varieties under the names that users give them: described, listed, imported or unknown."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import fields
from importlib import resources
from pathlib import Path
from typing import Any

import crop_model
from crop_model import Variety
from rules.names import fold, nearest
from weather import tables
from xitek.errors import MISTAKES, InputError
from xitek.farm.cells import EMPTY, read_number, text_of
from xitek.farm.columns import Column, Holds, Schema
from xitek.farm.record import error_at
from xitek.farm.sheets import SEPARATORS, check_table_size
from xitek.language import Note

MOST_VARIETIES, LONGEST_NAME = 1000, 80
B, BQ = "n_need_kg_q", "n_need_quality_kg_q"

_NEEDS = tomllib.loads(resources.files(__package__).joinpath("varieties.toml").read_text("utf-8"))
_TYPICAL = {
    name: Variety(name, n_need_kg_q=group["b"], n_need_quality_kg_q=group["bq"])
    for group in _NEEDS["needs"]
    for name in group["of"]
}
LISTED = crop_model.VARIETIES | dict(sorted(_TYPICAL.items()))

_HEADERS = {
    "name": "variété, variety, nom, nom de la variété",
    B: "b, besoin, besoin unitaire, besoin b, coefficient b",
    BQ: "bq, besoin qualité, besoin bq, coefficient bq, bq 11.5",
    "heading_note": "précocité, précocité épiaison, épiaison, heading",
    "alternativity_note": "alternativité, alternativity",
    "lodging_note": "verse, lodging",
    "disease_note": "septoriose, maladies, disease",
    "yellow_rust_note": "rouille jaune, yellow rust",
    "fusarium_note": "fusariose, fusarium",
    "protein_note": "protéines, protein, GPD",
    "vigour_pct": "vigueur, vigour",
    "thousand_grain_weight_g": "PMG, TGW",
}
_SCHEMA = Schema(
    Column(name, tuple(_HEADERS.get(name, name).split(", ")), Holds.NUMBER)
    for name in (each.name for each in fields(Variety))
)


def variety_named(text: str, known: Mapping[str, Variety]) -> Variety:
    """The known variety of that name, with or without its breeder's initials.

    Any other, or a mixture, is a typical crop with the legal default need. A name that looks like
    a slip is refused.
    """
    if found := next((v for name, v in known.items() if fold(name) == fold(text)), None):
        return found
    short = {re.sub(r"^[A-Z]{2,3} ", "", name): name for name in known}
    if name := next((full for each, full in short.items() if fold(each) == fold(text)), None):
        return known[name]
    if meant := nearest(text, known) or short.get(nearest(text, short) or ""):
        raise InputError(
            '"{name}" is unknown: did you mean {meant}? If it is another variety, give it in '
            "field.variety_table"
        ).format(name=text, meant=meant)
    if len(text) > LONGEST_NAME or not any(map(str.isalpha, text)):
        raise InputError('"{name}" is not the name of a variety', name=text[:LONGEST_NAME])
    return Variety(text)


def variety_notes(variety: Variety, known: Mapping[str, Variety]) -> Iterator[Note]:
    """What is assumed of a variety that nobody has described."""
    if variety.name not in known:
        yield Note(
            "{name} is not a listed variety: the balance takes the legal default of {need:g} kg "
            "N/q, and the simulation a typical crop."
        ).format(name=variety.name, need=variety.n_need_kg_q)


def read_varieties(path: Path) -> list[dict[str, Any]]:
    """The rows of a table of varieties, as a study holds them. Columns that are not read stay."""

    def is_header(cells: list[str]) -> bool:
        names = [h.column.name for h in map(_SCHEMA.heading, cells[:100]) if h.column]
        return "name" in names and len(names) > 1

    check_table_size(path)
    if len(found := tables.find_tables(path, is_header, SEPARATORS)) != 1:
        raise InputError(
            "{path} must hold one table, with a column variety and others such as b and bq",
            path=path,
        )
    (table,) = found
    places: dict[str, int] = {}
    for place, header in ((n, h) for n, h in enumerate(table.header) if h):
        column = _SCHEMA.heading(header).column
        if places.setdefault(name := column.name if column else header, place) != place:
            raise error_at(table.source, "", Note("two columns give {column}", column=name))
    cells = table.read(places)
    if len(cells) > MOST_VARIETIES:
        raise InputError("{path} has over {most:,} varieties", path=path, most=MOST_VARIETIES)
    rows = []
    for number, texts in zip(cells.index, cells.to_dict("records"), strict=True):
        filled = {str(k): text_of(v) for k, v in texts.items() if text_of(v).lower() not in EMPTY}
        try:
            rows.append(_row(filled))
        except MISTAKES as cause:
            line = Note("{source}, line {number}", source=table.source, number=str(number))
            raise error_at(line, filled.get("name", ""), cause) from None
    unread = dict.fromkeys(places.keys() - _SCHEMA.columns.keys(), "")
    return [row | unread for row in rows[:1]] + rows[1:]


def _row(texts: Mapping[str, str]) -> dict[str, Any]:
    if "name" not in texts:
        raise InputError("give the name of the variety")
    numbers = {}
    for name in (name for name in texts if name in _SCHEMA.columns and name != "name"):
        try:
            numbers[name] = read_number(texts[name], "")
        except InputError as cause:
            raise InputError("{name} = {text}: {cause}").format(
                name=name, text=texts[name][:60], cause=cause
            ) from None
    Variety(texts["name"], **numbers)  # which checks their ranges
    return {"name": texts["name"], **numbers}
