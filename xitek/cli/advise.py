"""`xitek advise`."""

import re
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import xitek
from xitek.cli.console import tell
from xitek.cli.options import Fields, Force, Lang, RuleFile, StudyOption
from xitek.errors import InputError
from xitek.language import Note

Observations = Annotated[
    list[str] | None,
    typer.Argument(metavar="NAME=VALUE...", help="Such as reliquat=45 J_1cm=28/03 sol=craie."),
]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", help='What a column of the fields holds: "Terre=sol"; repeatable.'),
]
Insist = Annotated[
    bool,
    typer.Option("--insist", help="Follow learned rules even on fields where they would lose."),
]
HOW_TO_INSIST = Note("To follow the rules in place of practice, add --insist.")


def advise(
    rules: RuleFile,
    stage: Annotated[str, typer.Option(help="Such as semis, N1, N2, N3 or recolte.")],
    observations: Observations = None,
    fields: Fields = None,
    out: Annotated[
        Path | None, typer.Option(help="With --fields: a workbook (.xlsx) or a .csv to write.")
    ] = None,
    force: Force = False,
    study: StudyOption = None,
    year: Annotated[
        int | None, typer.Option(help="The harvest to advise on. By default, the latest.")
    ] = None,
    columns: Columns = None,
    insist: Insist = False,
    lang: Lang = "en",
) -> None:
    """Give today's decision for a field or a table of fields, with its rule and its balance."""
    typed = pairs(observations or [])
    common: dict[str, Any] = {"study": study, "year": year, "insist": insist, "lang": lang}
    if fields is None:
        if out or columns:
            raise InputError("--out and --column are for a table: add --fields FILE")
        one = xitek.advise(rules, stage, typed, **common)
        typer.echo(one)
        tell(*[HOW_TO_INSIST] if one.is_practice else ())
        return
    advice = xitek.advise_fields(rules, stage, fields, typed, columns=columns or (), **common)
    if out:
        typer.echo(advice.save(out, force), err=True)
    else:
        from xitek.storage.tables import write_csv

        write_csv(advice.table, sys.stdout, digits=6)
    tell(*advice.notes, *[HOW_TO_INSIST] if advice.on_practice else ())


def pairs(words: list[str]) -> dict[str, str]:
    """The shell cuts "N_sol = 35" and "variete=LG Absalon" into words, so they are joined again."""
    name = r"(?!(?:N|NH4)\s*=)[^\W\d]\w*"  # those two belong to the analysis of a manure
    stray, *parts = re.split(rf"(?:^|[\s,;]+)({name})\s*=\s*", " ".join(words))
    names, values = parts[::2], [value.strip() for value in parts[1::2]]
    if stray:
        raise InputError(
            '"{stray}" is not an observation: write NAME=VALUE, as in N_sol=35', stray=stray
        )
    if twice := [each for each in names if names.count(each) > 1]:
        raise InputError("{twice} is given twice: keep one", twice=twice[0])
    return dict(zip(names, values, strict=True))
