"""`xitek farm`: keep a farm's fields from year to year."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import xitek
from xitek.cli.console import tell
from xitek.cli.options import Columns, Force, Lang, StudyOption
from xitek.errors import InputError

app = typer.Typer(no_args_is_help=True, help="Keep your fields, year after year, in a farm file.")

Farm = Annotated[Path, typer.Argument(help="The farm file, such as farm.db.")]


@app.command()
def add(
    farm: Farm,
    table: Annotated[Path, typer.Argument(help="A fields table: CSV or a workbook.")],
    year: Annotated[int | None, typer.Option(help="The harvest of rows that give none.")] = None,
    columns: Columns = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Each row replaces the stored one, empty cells too.")
    ] = False,
    study: StudyOption = None,
    lang: Lang = "en",
) -> None:
    """Merge a table into a farm file, by field and harvest year, and say what changed."""
    changes = xitek.add_to_farm(
        farm, table, year=year, columns=columns, replace=replace, study=study, lang=lang
    )
    typer.echo(changes)
    tell(*changes.notes)


@app.command()
def show(
    farm: Farm,
    year: Annotated[int | None, typer.Option(help="One harvest. By default, all.")] = None,
    out: Annotated[Path | None, typer.Option(help="A .csv file to write.")] = None,
    force: Force = False,
    lang: Lang = "en",
) -> None:
    """Print a farm file as a fields table, which `farm add` reads back."""
    from xitek.storage.files import write_file
    from xitek.storage.tables import excel_csv, write_csv

    if out is None:
        write_csv(xitek.show_farm(farm, year), sys.stdout, digits=12)
    elif out.suffix.lower() != ".csv" or out.resolve() == farm.resolve():
        raise InputError("{file}: the table is saved as a .csv file of its own", file=out)
    else:
        table = xitek.show_farm(farm, year, lang=lang)
        tell(str(write_file(out, excel_csv(table, lang, digits=12), force)))


@app.command()
def undo(farm: Farm, lang: Lang = "en") -> None:
    """Take back the last merge, and say what changed. Repeat it to go further back."""
    changes = xitek.undo_farm(farm, lang=lang)
    tell(*changes.notes)
    typer.echo(changes)
