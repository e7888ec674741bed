"""`xitek advise`."""

import re
import sys
from pathlib import Path
from typing import Annotated

import typer

import xitek
from xitek.cli.console import tell
from xitek.cli.options import Force, RuleFile, StudyOption
from xitek.errors import InputError

Observations = Annotated[
    list[str] | None,
    typer.Argument(metavar="NAME=VALUE...", help="Such as reliquat=45 J_1cm=28/03 sol=craie."),
]
FieldsOption = Annotated[
    Path | None, typer.Option("--fields", help="A table with a row a field: CSV or a workbook.")
]
Lang = Annotated[str, typer.Option(help="en or fr.")]


def advise(
    rules: RuleFile,
    stage: Annotated[str, typer.Option(help="Such as semis, N1, N2, N3 or recolte.")],
    observations: Observations = None,
    fields: FieldsOption = None,
    out: Annotated[
        Path | None, typer.Option(help="With --fields: a workbook (.xlsx) or a .csv to write.")
    ] = None,
    force: Force = False,
    study: StudyOption = None,
    lang: Lang = "en",
) -> None:
    """Give today's decision for a field or a table of fields, with its rule and its balance."""
    typed = pairs(observations or [])
    if fields is None:
        if out:
            raise InputError("--out writes the advice for a table: add --fields FILE")
        typer.echo(xitek.advise(rules, stage, typed, study=study, lang=lang))
        return
    advice = xitek.advise_fields(rules, stage, fields, typed, study=study, lang=lang)
    if out:
        typer.echo(advice.save(out, force), err=True)
    else:
        from xitek.storage.tables import write_csv

        write_csv(advice.table, sys.stdout, digits=6)
    tell(*advice.notes)


def pairs(words: list[str]) -> dict[str, str]:
    """The shell cuts "N_sol = 35" and "variete=LG Absalon" into words, so they are joined again."""
    stray, *parts = re.split(r"(?:^|[\s,;]+)([^\W\d]\w*)\s*=\s*", " ".join(words))
    names, values = parts[::2], [value.strip() for value in parts[1::2]]
    if stray:
        raise InputError(
            '"{stray}" is not an observation: write NAME=VALUE, as in N_sol=35', stray=stray
        )
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError("{twice} is given twice: keep one", twice=twice[0])
    return dict(zip(names, values, strict=True))
