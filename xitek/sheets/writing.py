"""A sheet and its study, in the format that a file's ending names."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Self

import rules
from rules.printer import LANGUAGES
from rules.sheet import FORMAT_VERSION
from xitek.language import Language
from xitek.sheets.carried import LEARNED, carried_lines
from xitek.sheets.dose_tables import HOW_TO_READ, DoseTable, dose_tables
from xitek.sheets.origin import fingerprint
from xitek.sheets.reading import EXPLAINED_MARK, STUDY_MARK
from xitek.sheets.rows import (
    MAX_CELL_CHARACTERS,
    TITLES,
    Evidence,
    Row,
    parts_of,
    repeated_stage_grids,
    rows_of,
)
from xitek.storage.cells import BOM, marks_of
from xitek.storage.files import check_free_file, write_file, writing_to
from xitek.study.setting import Setting
from xitek.wheat import WheatProblem


@dataclass(frozen=True)
class Export:
    """A sheet ready to be written, with its `study` as lines and the `facts` that a reader needs.

    `explained` says how to work out the figures that rules may use, such as the balance.
    `evidence` has a record a rule, and `caption` says where it comes from.
    """

    sheet: rules.RuleSheet
    study: Sequence[str]
    say: Language = field(default_factory=lambda: Language("fr"))
    explained: Sequence[str] = ()
    evidence: Evidence | None = None
    caption: str = ""
    facts: Mapping[str, str] = field(default_factory=dict)
    warnings: Sequence[str] = ()
    is_learned: bool = False
    name: str = ""
    problem: WheatProblem | None = None

    @classmethod
    def of(cls, sheet: rules.RuleSheet, setting: Setting, lang: str = "fr") -> Self:
        say = Language(lang)
        problem = setting.problem
        return cls(sheet, carried_lines(setting), say, problem.explained(say), problem=problem)

    def write(self, path: Path, force: bool = False) -> None:
        check_export(path, force)
        with writing_to(path):  # a workbook is made through temporary files
            write_file(path, _WRITERS[path.suffix.lower()](self), force)

    @property
    def title(self) -> str:
        return " – ".join(filter(None, [self.say("Management rules"), self.name]))

    @cached_property
    def rows(self) -> list[Row]:
        return rows_of(self.sheet, self.say.code, self.evidence)

    @property
    def carried(self) -> list[str]:
        """The lines that are read back: whether the rules were learned, then their study."""
        mark = fingerprint(self.sheet) if self.is_learned else ""
        return [f'{LEARNED} = "{mark}"', *self.study] if self.study else []

    def flat_rows(self, space: str) -> list[Row]:
        """Clauses joined into cells. The first row also holds what is said of the whole sheet."""
        joint = f"{space}{LANGUAGES[self.say.code].and_} "
        rows = [row | {key: joint.join(row[key]) for key in ("if", "then")} for row in self.rows]
        rows[0] |= {"explained": "\n".join(self.explained), "heading": self.sheet.heading}
        return rows

    def rows_with_study(self, space: str) -> list[Row]:
        """The rows with the study at each stage, so that it outlives a row that is deleted.

        A study that is too long for a cell is given once, in rows of its own under the rules.
        """
        study = f"{{{', '.join(self.carried)}}}" if self.study else ""
        parts = parts_of(study) if len(study) > MAX_CELL_CHARACTERS else []
        cells = {"format_version": FORMAT_VERSION, "study": "" if parts else study}
        rows = [row | cells if row["rule"] == 1 else row for row in self.flat_rows(space)]
        return [*rows, *({"study": part} for part in parts)]

    @property
    def preamble(self) -> list[str]:
        facts = (f"{label} – {text}" for label, text in self.facts.items())
        return [*self.sheet.heading.splitlines(), *facts, *self.warnings]

    @property
    def guide(self) -> list[str]:
        say, held = self.say, [rule for stage in self.sheet.stages for rule in stage]
        used = {name for r in held for name in (*r.variables, *(a.decision for a in r.actions))}
        variables = self.sheet.vocabulary.variables.values()
        units = ", ".join(f"{v.name} ({v.unit})" for v in variables if v.unit and v.name in used)
        notes = [
            say(
                "At each stage the first rule that matches applies. Brackets give values that are "
                "nearly as good; after a formula, they say how far it may be shifted. A formula "
                "stays between min and max, and is then rounded. With “0 below 35”, a dose under "
                "35 is not worth a pass and becomes 0. Work waits until the field is free and "
                "fit. The study's ranges and the regulation come first."
            ),
            " ".join([*self.explained[:1], " · ".join(self.explained[1:])]).strip(),
            units and f"{say('Units')} — {units}.",
        ]
        if self.evidence is not None:
            notes.append(
                say(
                    "A rule's gain is what the sheet would lose without it, as a mean over all "
                    "simulated years, with its 95 % interval. A rule or a formula is weighed "
                    "against the best constant that could take its place. The gain comes from a "
                    "model, not from field trials. A decision at an edge is at a bound of the "
                    "study: the best choice may lie beyond."
                )
                + f" {self.caption}".rstrip()
            )
        return [note for note in notes if note]

    @cached_property
    def dose_tables(self) -> list[DoseTable]:
        return list(dose_tables(self.sheet, self.problem, self.say)) if self.problem else []

    @property
    def grids(self) -> dict[str, list[list[str]]]:
        return repeated_stage_grids(self.sheet, self.say)

    def summary_cells(self, row: Row) -> dict[str, str]:
        """A rule's evidence for a reader, by column heading."""
        if self.evidence is None:
            return {}
        say, gain = self.say, ""
        if row["gain_low_eur_ha"] is not None:
            mean, low, high = (say.number(row[f"gain{e}_eur_ha"], 1) for e in ("", "_low", "_high"))
            gain = f"{mean} ({low} {say('to')} {high})"
        cells = {"fires_share": say.percent(row["fires_share"]), "gain": gain}
        cells |= {name: str(row[name]) for name in ("at_edge", "found_again") if name in row}
        return {say(TITLES[name]): cell for name, cell in cells.items()}


def check_export(path: Path, force: bool) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise rules.RuleError("{file}: the name must end in {endings}", file=path, endings=_WRITERS)
    check_free_file(path, force)


def _text(export: Export) -> str:
    text = rules.format_rules(export.sheet, export.say.code, export.say)
    study = (
        [f"# {export.say('The study that these rules were written for')}", *export.carried]
        if export.study
        else []
    )
    carried = "".join(f"{STUDY_MARK} {line}\n" for line in study)
    explained = "".join(f"{EXPLAINED_MARK} {line}\n" for line in export.explained)
    blocks = f"# format_version = {FORMAT_VERSION}\n{text}", explained, carried
    return "\n".join(filter(None, blocks))


def _csv(export: Export) -> str:
    rows, marks = export.rows_with_study(" "), marks_of(export.say.code)
    lines = [rows[0], *(map(row.get, rows[0]) for row in rows)]
    return BOM + "".join(f"{marks.line(cells)}\n" for cells in lines)


def _json(export: Export) -> str:
    content = {
        "format_version": FORMAT_VERSION,
        "heading": export.sheet.heading,
        "rules": export.rows,
        "explained": export.explained,
        "study": export.carried,
    }
    return json.dumps(content, ensure_ascii=False, indent=2) + "\n"


def _workbook(export: Export) -> bytes:
    from xitek.sheets.workbook_writing import write_workbook  # openpyxl is slow to import

    notes = [
        *export.preamble,
        *export.guide,
        export.say(
            "Change the IF and THEN columns, add or delete rows, then have XITEK evaluate this "
            "workbook. The figures are not computed again here. Keep the hidden columns and rows, "
            "which hold the study."
        ),
    ]
    rows = export.rows_with_study("\n")
    return write_workbook(rows, export.grids, export.dose_tables, notes, export.say)


def _markdown(export: Export) -> str:
    say = export.say
    table = [
        {say(TITLES[key]): row[key] for key in ("stage", "if", "then")}
        | export.summary_cells(row)
        | {
            say(TITLES[key]): row[key]
            for key in ("weighed_against", "comment", "reading")
            if key in row
        }
        for row in export.flat_rows(" ")
    ]
    blocks = [
        f"# {_as_markdown_text(export.title)}",
        *map(_as_markdown_text, export.preamble),
        _markdown_table([list(table[0]), *(list(row.values()) for row in table)]),
        *(f"{title}\n\n{_markdown_table(grid)}" for title, grid in export.grids.items()),
        *map(_as_markdown_text, export.guide),
        f"## {say('The study that these rules were written for')}",
        "\n".join(["```toml", *export.study, "```"]),
    ]
    return "\n\n".join(blocks) + "\n"


def _markdown_table(rows: Sequence[Sequence[str]]) -> str:
    header, *body = ([_as_markdown_text(cell) for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *body])


def _as_markdown_text(text: str) -> str:
    """Text that Markdown shows as it is, escaping only what could be read as markup."""
    text = re.sub(r"&(?=[#\w])", "&amp;", " ".join(text.splitlines()))
    text = re.sub(r"<(?![ =])", "&lt;", text)
    markup = r"[\\`|~$@\[\]]|(?<! )\*|\*(?! )|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\."
    text = re.sub(rf"{markup}|^[-+#>=*]", r"\\\g<0>", text)
    return re.sub(r"^([0-9]+)([.)])", r"\1\\\2", text)


def _html(export: Export) -> str:
    from xitek.templates import templates_of  # Jinja is slow to import

    pages = templates_of("xitek.sheets", ".")
    pages.filters["unbroken_parts"] = re.compile(r"\([^)]*\)|\[[^]]*]|\S+").findall
    pages.filters["bound_signs"] = partial(re.sub, " ([<>≤≥=]) ", "\u00a0\\1\u00a0")
    page = pages.get_template("sheet.html")
    keywords = LANGUAGES[export.say.code]
    return page.render(export=export, say=export.say, keywords=keywords, how_to_read=HOW_TO_READ)


_WRITERS: dict[str, Callable[[Export], str | bytes]] = {
    ".xlsx": _workbook,
    ".csv": _csv,
    ".json": _json,
    ".md": _markdown,
    ".html": _html,
    ".txt": _text,
}
