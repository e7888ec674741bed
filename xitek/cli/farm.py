"""`xitek farm`: keep a farm's fields from year to year."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import xitek
from xitek.cli.console import tell
from xitek.cli.options import Columns, Force, Lang, Latitude, Station, StudyOption
from xitek.errors import InputError
from xitek.language import Note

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
    else:
        _check_table(out, farm)
        table = xitek.show_farm(farm, year, lang=lang)
        tell(str(write_file(out, excel_csv(table, lang, digits=12), force)))


@app.command()
def undo(farm: Farm, lang: Lang = "en") -> None:
    """Take back the last merge, and say what changed. Repeat it to go further back."""
    changes = xitek.undo_farm(farm, lang=lang)
    tell(*changes.notes)
    typer.echo(changes)


@app.command()
def review(
    farm: Farm,
    weather: Annotated[
        list[Path] | None,
        typer.Option(help="Daily weather of the past seasons; repeatable. The farm file keeps it."),
    ] = None,
    latitude: Latitude = None,
    station: Station = None,
    columns: Columns = None,
    rules: Annotated[
        Path | None, typer.Option(help="Also give the doses of this sheet, and their effects.")
    ] = None,
    study: StudyOption = None,
    out: Annotated[Path | None, typer.Option(help="A .csv file to write.")] = None,
    force: Force = False,
    lang: Lang = "en",
) -> None:
    """Replay past harvests, say what limited each, and keep what they teach of each field."""
    from xitek.storage.files import check_free_file
    from xitek.storage.tables import write_csv

    if out:
        _check_table(out, farm)
        check_free_file(out, force)
    found = xitek.review_farm(
        farm,
        weather,
        latitude=latitude,
        station=station,
        columns=columns,
        rules=rules,
        study=study,
        lang=lang,
    )
    if out is None:
        write_csv(found.table, sys.stdout)
        sys.stdout.flush()
    changes = (Note("{field}: {note}", field=n, note=e.note) for n, e in found.next_seasons.items())
    tell(*found.notes, *changes, *([str(found.save(out, force))] if out else []))


@app.command()
def learned(farm: Farm, study: StudyOption = None, lang: Lang = "en") -> None:
    """Print what the review has learned of each field's nitrogen, water and potential."""
    from xitek.storage.tables import write_csv

    found = xitek.show_learned(farm, study=study, lang=lang)
    write_csv(found.table, sys.stdout)
    sys.stdout.flush()
    tell(*found.notes)


@app.command()
def forget(farm: Farm, lang: Lang = "en") -> None:
    """Clear what the review has learned, and its weather. The records stay."""
    if xitek.forget_learned(farm):
        tell(Note("{farm}: what was learned is cleared. The records stay.", farm=farm))
    else:
        tell(Note("{farm}: nothing changed.", farm=farm))


def _check_table(out: Path, farm: Path) -> None:
    if out.suffix.lower() != ".csv" or out.resolve() == farm.resolve():
        raise InputError("{file}: the table is saved as a .csv file of its own", file=out)
