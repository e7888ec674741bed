"""`xitek plan`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import xitek
from xitek.cli.advise import HOW_TO_INSIST, Columns, Insist, Observations, pairs
from xitek.cli.console import tell
from xitek.cli.options import Force, Lang, Latitude, RuleFile, Station, StudyOption
from xitek.language import Note


def plan(
    rules: RuleFile,
    fields: Annotated[Path, typer.Option(help="A farm file, or a table with a row a field.")],
    observations: Observations = None,
    year: Annotated[
        int | None, typer.Option(help="The harvest to plan. By default, the latest.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="A workbook (.xlsx), a page to print (.html) or a .csv.")
    ] = None,
    fertiliser: Annotated[
        str | None,
        typer.Option(help='For passes that name none: "ammonitrate 27", uree or solution.'),
    ] = None,
    weather: Annotated[
        list[Path] | None, typer.Option(help="This winter's, for the rain since an early reliquat.")
    ] = None,
    latitude: Latitude = None,
    station: Station = None,
    force: Force = False,
    study: StudyOption = None,
    columns: Columns = None,
    insist: Insist = False,
    lang: Lang = "en",
) -> None:
    """Give the season's fertiliser plan for each field, and the record of what was spread."""
    made = xitek.plan(
        rules,
        fields,
        pairs(observations or []),
        study=study,
        year=year,
        columns=columns or (),
        fertiliser=fertiliser,
        insist=insist,
        lang=lang,
        weather=weather,
        latitude=latitude,
        station=station,
    )
    if out:
        tell(Note("Wrote {file}", file=made.save(out, force)))
    else:
        from xitek.storage.tables import write_csv

        write_csv(made.table, sys.stdout, digits=6)
    tell(*made.notes, *[HOW_TO_INSIST] * any(each.is_practice for each in made.fields))
