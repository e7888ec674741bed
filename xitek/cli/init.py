"""`xitek init` and `xitek programme`, which write files to edit."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

import xitek
from xitek.cli import options
from xitek.cli.console import say, tell
from xitek.language import Note


def init(
    study: Annotated[str | None, Argument(help="The built-in study to start from.")] = None,
    out: Annotated[Path, Option(help="File to write.")] = Path("study.toml"),
    force: options.Force = False,
    list_them: Annotated[bool, Option("--list", help="List the built-in studies.")] = False,
) -> None:
    """Write a commented study to edit."""
    if list_them:
        for name, question in xitek.list_studies().itertuples(index=False):
            echo(f"{name:18}{say(question)}")
    else:
        path = xitek.init_study(study, out, force=force, lang=say.code)
        tell(Note("Wrote {file}. Edit it, then run: xitek explore {file}", file=path))


def programme(
    name: Annotated[str, Argument(help="A built-in programme, or your own file.")] = "strict",
    out: Annotated[Path | None, Option(help="Write it to this file, to edit.")] = None,
    force: options.Force = False,
) -> None:
    """List the clauses of a nitrates programme with their sources, or copy it."""
    if out is None:
        from xitek.storage.tables import write_csv

        write_csv(xitek.list_clauses(name, say.code), sys.stdout)
    else:
        path = xitek.save_programme(name, out, force=force, lang=say.code)
        tell(
            Note(
                "Wrote {file}. Edit it, then name it in a study's regulation.programme.", file=path
            )
        )
