"""A sheet written in the format that a file's ending names."""

import csv
import io
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rules.errors import RuleError
from rules.formats.cells import as_markdown_text, as_text
from rules.formats.rows import Evidence, Row, rows_of
from rules.formats.wording import WORDING
from rules.printer import LANGUAGES, format_rules, keywords_of
from rules.sheet import FORMAT_VERSION, RuleSheet


@dataclass(frozen=True)
class _Export:
    sheet: RuleSheet
    lang: str
    evidence: Evidence | None
    caption: str

    @cached_property
    def rows(self) -> list[Row]:
        return rows_of(self.sheet, self.lang, self.evidence)

    def flat_rows(self, space: str) -> list[Row]:
        """Clauses joined into cells; the first row also carries what belongs to the whole sheet."""
        joint = f"{space}{LANGUAGES[self.lang].and_} "
        rows = [row | {key: joint.join(row[key]) for key in ("if", "then")} for row in self.rows]
        rows[0] |= {"heading": self.sheet.heading, "format_version": FORMAT_VERSION}
        return rows

    @property
    def guide(self) -> list[str]:
        words, vocabulary = WORDING[self.lang], self.sheet.vocabulary
        rules = [rule for stage in self.sheet.stages for rule in stage]
        used = {name for r in rules for name in (*r.variables, *(a.decision for a in r.actions))}
        units = [
            f"{v.name} ({v.unit})"
            for v in vocabulary.variables.values()
            if v.unit and v.name in used
        ]
        notes = [words["how_to_read"], f"{words['units']} — {', '.join(units)}." if units else ""]
        if self.evidence is not None:
            notes.append(f"{words['how_to_weigh']} {self.caption}".strip())
        return [note for note in notes if note]

    def summary_cells(self, row: Row) -> dict[str, str]:
        """A rule's evidence for a reader, by column heading."""
        if self.evidence is None:
            return {}
        words, gain = WORDING[self.lang], ""
        if row["gain_low_eur_ha"] is not None:
            mean, low, high = (
                f"{round(row[f'gain{end}_eur_ha'], 1) + 0.0:.1f}".replace(
                    ".", LANGUAGES[self.lang].decimal_mark
                )
                for end in ("", "_low", "_high")
            )
            gain = f"{mean} ({low} {words['to']} {high})"
        cells = {"fires_share": f"{100 * row['fires_share']:.0f} %", "gain": gain}
        cells |= {name: str(row[name]) for name in ("at_edge", "found_again") if name in row}
        return {words[name]: cell for name, cell in cells.items()}


def _text(export: _Export) -> bytes:
    return (
        f"# format_version = {FORMAT_VERSION}\n{format_rules(export.sheet, export.lang)}".encode()
    )


def _csv(export: _Export) -> bytes:
    rows, text = export.flat_rows(" "), io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(
        {k: as_text(v) if isinstance(v, str) else v for k, v in row.items()} for row in rows
    )
    return text.getvalue().encode("utf-8-sig")  # the mark tells Excel that it is UTF-8


def _json(export: _Export) -> bytes:
    content = {
        "format_version": FORMAT_VERSION,
        "heading": export.sheet.heading,
        "rules": export.rows,
    }
    return (json.dumps(content, ensure_ascii=False, indent=2) + "\n").encode()


def _workbook(export: _Export) -> bytes:
    from rules.formats.workbook_writing import write_workbook  # openpyxl is slow to import

    notes = [*export.sheet.heading.splitlines(), *export.guide, WORDING[export.lang]["how_to_edit"]]
    return write_workbook(export.flat_rows("\n"), notes, export.lang)


def _markdown(export: _Export) -> bytes:
    words = WORDING[export.lang]
    table = [
        {words[key]: row[key] for key in ("stage", "if", "then")}
        | export.summary_cells(row)
        | {words["comment"]: row["comment"]}
        for row in export.flat_rows(" ")
    ]
    lines: list[Sequence[str]] = [list(table[0]), ["---"] * len(table[0])]
    lines += [[as_markdown_text(cell) for cell in row.values()] for row in table]
    blocks = [
        f"# {words['title']}",
        *map(as_markdown_text, export.sheet.heading.splitlines()),
        "\n".join(f"| {' | '.join(cells)} |" for cells in lines),
        *map(as_markdown_text, export.guide),
    ]
    return ("\n\n".join(blocks) + "\n").encode()


def _html(export: _Export) -> bytes:
    import jinja2  # slow to import

    loader = jinja2.PackageLoader("rules.formats", ".")
    pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    pages.filters["unbroken_parts"] = re.compile(r"\([^)]*\)|\[[^]]*]|\S+").findall
    page = pages.get_template("sheet.html")
    return page.render(
        export=export, words=WORDING[export.lang], keywords=LANGUAGES[export.lang]
    ).encode()


_WRITERS: dict[str, Callable[[_Export], bytes]] = {
    ".xlsx": _workbook,
    ".csv": _csv,
    ".json": _json,
    ".md": _markdown,
    ".html": _html,
    ".txt": _text,
}


def check_export(path: Path, lang: str) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise RuleError(f"{path}: the name must end in {', '.join(_WRITERS)}")
    keywords_of(lang)


def write_rules(
    sheet: RuleSheet,
    path: str | Path,
    lang: str = "fr",
    evidence: Evidence | None = None,
    caption: str = "",
) -> None:
    """`evidence` has a record a rule, and `caption` says where it comes from. Text has neither."""
    path = Path(path)
    check_export(path, lang)
    path.write_bytes(_WRITERS[path.suffix.lower()](_Export(sheet, lang, evidence, caption)))
