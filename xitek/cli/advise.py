"""`xitek advise`."""

import re
from typing import Annotated

import typer

import xitek
from xitek.cli.options import RuleFile, StudyOption
from xitek.errors import InputError


def advise(
    rules: RuleFile,
    stage: Annotated[str, typer.Option(help="Such as semis, N1, N2, N3 or recolte.")],
    observations: Annotated[
        list[str] | None,
        typer.Argument(metavar="NAME=VALUE...", help="Such as N_sol=35 J_1cm=28/03."),
    ] = None,
    study: StudyOption = None,
) -> None:
    """Give today's decision for a field, and the rule that fired."""
    typer.echo(xitek.advise(rules, stage, _pairs(observations or []), study=study))


def _pairs(words: list[str]) -> dict[str, str]:
    """The shell cuts "N_sol = 35" and "variete=LG Absalon" into words, so they are joined again."""
    stray, *parts = re.split(r"(?:^|[\s,;]+)([^\W\d]\w*)\s*=\s*", " ".join(words))
    names, values = parts[::2], [value.strip() for value in parts[1::2]]
    if stray:
        raise InputError(f'"{stray}" is not an observation: write NAME=VALUE, as in N_sol=35')
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{twice[0]} is given twice: keep one")
    return dict(zip(names, values, strict=True))
