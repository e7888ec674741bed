"""A sheet as a table with a row a rule, and the way back from a table that was edited."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from rules.errors import RuleError
from rules.names import fold
from rules.printer import Printer
from rules.sheet import RuleSheet
from rules.statements import Draft, Statement, check_version
from rules.tables import decision_table
from xitek.language import Language, Note

Row: TypeAlias = dict[str, Any]
Evidence: TypeAlias = Sequence[Mapping[Any, Any]]
NumberedRows: TypeAlias = Sequence[tuple[int, Mapping[str, str]]]

EVIDENCE_COLUMNS = (
    "fires_share",
    "gain_eur_ha",
    "gain_low_eur_ha",
    "gain_high_eur_ha",
    "gain_when_fired_eur_ha",
    "weighed_against",
    "at_edge",
    "found_again",
)
HIDDEN_COLUMNS = ("explained", "heading", "format_version", "study")
TITLES = {
    "stage": Note("Stage"),
    "rule": Note("Rule"),
    "if": Note("IF"),
    "then": Note("THEN"),
    "fires_share": Note("Share of years"),
    "gain": Note("Gain, €/ha"),
    "gain_eur_ha": Note("Gain (€/ha)"),
    "gain_low_eur_ha": Note("Gain, lower end"),
    "gain_high_eur_ha": Note("Gain, upper end"),
    "gain_when_fired_eur_ha": Note("Gain in its own years"),
    "weighed_against": Note("Weighed against"),
    "at_edge": Note("At an edge"),
    "found_again": Note("Found again"),
    "comment": Note("Reviewer's comment"),
    "reading": Note("Rounding and bounds"),
}
# Files keep their titles, so those that are read back do not depend on the catalogues.
_COLUMN_OF_HEADER = {
    **{fold(c): c for c in ("stage", "rule", "if", "then", "comment", *HIDDEN_COLUMNS)},
    **{"etape": "stage", "regle": "rule", "si": "if", "alors": "then"},
    **dict.fromkeys(["reviewerscomment", "commentaire", "commentairedurelecteur"], "comment"),
}
MAX_CELL_CHARACTERS = 32_000  # a little under Excel's limit
_PART = re.compile(r"part (\d{1,9})/(\d{1,9}):(.*)", re.DOTALL)
_NO_CONDITION = ("", "sinon", "toujours", "else", "always")
_OUTER_KEYWORDS = re.compile(r"^(sinon si|else if|si|if|alors|then|et|and)\b| (et|and)$", re.I)


def rows_of(sheet: RuleSheet, lang: str, evidence: Evidence | None) -> list[Row]:
    """A row for each rule, with its clauses as lists. A figure that does not exist is None.

    `reading`, on a stage's first row, says how the study rounds and bounds its decisions.
    """
    printer = Printer(sheet.vocabulary, lang)
    rows: list[Row] = [
        {
            "stage": stage.name,
            "rule": rank + 1,
            "if": [printer.condition(c) for c in rule.conditions]
            or [printer.default_keyword(rank)],
            "then": printer.action_clauses(rule),
            "comment": rule.comment,
            "reading": "" if rank else "\n".join(map(Language(lang), printer.reading_notes(rules))),
        }
        for stage, rules in zip(sheet.vocabulary.stages, sheet.stages, strict=True)
        for rank, rule in enumerate(rules)
    ]
    if evidence is not None:
        for row, figures in zip(rows, evidence, strict=True):
            row |= {
                name: _figure(name, figures[name]) for name in EVIDENCE_COLUMNS if name in figures
            }
            row |= {name: row.pop(name) for name in ("comment", "reading")}
    return rows


def _figure(column: str, value: object) -> object:
    if not isinstance(value, float):
        return value
    return round(value, 4 if column == "fires_share" else 2) + 0.0 if math.isfinite(value) else None


def repeated_stage_grids(sheet: RuleSheet, say: Language) -> dict[str, list[list[str]]]:
    """Each repeated stage as a table to look up, by its title. The first row is of headings."""
    stages = zip(sheet.vocabulary.stages, sheet.stages, strict=True)
    repeated = (stage.name for stage, held in stages if stage.clock and held)
    return {
        say("Stage {stage}: the same rules, as a table", stage=table.stage): [
            ["", *table.columns],
            *(
                [row, *map("\n".join, cells)]
                for row, cells in zip(table.rows, table.cells, strict=True)
            ),
        ]
        for table in (decision_table(sheet, name, say.code) for name in repeated)
        if len(table.rows) * len(table.columns) > 1
    }


def parts_of(study: str) -> list[str]:
    """A long study as numbered cells. None ends with a blank, which a spreadsheet may drop."""
    parts = re.findall(rf".{{0,{MAX_CELL_CHARACTERS}}}\S", study, re.DOTALL)
    return [f"part {rank}/{len(parts)}:{part}" for rank, part in enumerate(parts, start=1)]


def studies_in(rows: NumberedRows) -> tuple[str, ...]:
    """The text of each study that rows carry. Parts are joined if none is missing."""
    cells = dict.fromkeys(filter(None, (row.get("study", "").strip() for _, row in rows)))
    found = filter(None, map(_PART.fullmatch, cells))
    parts = sorted((int(each[1]), int(each[2]), each[3]) for each in found)
    if parts and all(part[:2] == (rank, len(cells)) for rank, part in enumerate(parts, start=1)):
        return ("".join(text for *_, text in parts),)
    return tuple(cells)


def column_of(header: str) -> str | None:
    return _COLUMN_OF_HEADER.get(fold(header[:100]))


def is_header(cells: Sequence[str]) -> bool:
    return {"stage", "if", "then"} <= set(map(column_of, cells))


def draft_of_rows(rows: NumberedRows, source: str, line_word: str) -> Draft:
    """A table's rules as statements. An empty stage cell means the stage of the row above."""
    statements: list[Statement] = []
    heading, stage, open_stage, last_rank = "", "", "", 0.0
    for line, row in rows:
        if row.get("format_version", "").strip():
            check_version(row["format_version"], source)
        heading = heading or row.get("heading", "")
        stage = " ".join(row.get("stage", "").split()) or stage
        conditions, actions = _clauses(row.get("if", "")), _clauses(row.get("then", ""))
        if not conditions and not actions:
            continue
        if fold(stage) != fold(open_stage):
            open_stage, last_rank = stage, -math.inf
            statements.append(Statement(line, f"ÉTAPE {stage}"))
        if rank := re.fullmatch(r"[0-9]+([.,][0-9]+)?", row.get("rule", "").strip()):
            above, last_rank = last_rank, float(rank[0].replace(",", "."))
            if last_rank < above:
                raise RuleError(
                    "{source}, {line_word} {line}: rule {rank} of stage {stage} stands below rule "
                    "{above:g}, and the first rule that matches applies. Put the rows back in "
                    "order or, if you moved them on purpose, number them again",
                    source=source,
                    line_word=line_word,
                    line=line,
                    rank=rank[0],
                    stage=stage,
                    above=above,
                )
        opening = "SINON" if fold(conditions) in _NO_CONDITION else f"SI {conditions} ALORS"
        statements.append(Statement(line, f"{opening} {actions}", row.get("comment", "")))
    return Draft(tuple(statements), heading, line_word)


def _clauses(cell: str) -> str:
    """A cell's lines as one text. Each is a clause, with or without its keyword."""
    lines = (line.strip() for line in cell.splitlines())
    return " ET ".join(filter(None, (_OUTER_KEYWORDS.sub("", line).strip() for line in lines)))
