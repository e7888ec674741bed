"""`xitek outlook`."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import xitek
from xitek.cli import options
from xitek.cli.advise import HOW_TO_INSIST, Insist, Observations, pairs
from xitek.cli.bars import progress_bars
from xitek.cli.console import tell


@options.with_weather_source
def outlook(
    weather: Annotated[list[Path], Option(help="Daily weather up to today; repeatable.")],
    today: Annotated[str, Option(help="Such as 2024-03-20. Later weather is not looked at.")],
    observations: Observations = None,
    climate: Annotated[
        str | None, Option(help="That continues the weather. By default, fitted on the file.")
    ] = None,
    rules: Annotated[Path | None, Option(help="They decide the stages still to come.")] = None,
    fields: options.Fields = None,
    sowing: Annotated[
        str | None, Option(help="Day/month. By default 15/10, or the rules'.")
    ] = None,
    density: Annotated[
        float | None,
        Option(parser=options.decimal, help="Seeds/m². By default 250, or the rules'."),
    ] = None,
    variety: Annotated[
        str | None, Option(help="By default the study's first, or the rules'.")
    ] = None,
    nitrogen: Annotated[
        list[str] | None,
        Option(metavar="20/02=40", help="A dose in kg N/ha, past or planned; repeatable."),
    ] = None,
    fertiliser: Annotated[str | None, Option(help="ammonitrate, uree or solution.")] = None,
    irrigation: Annotated[
        list[str] | None, Option(metavar="20/05=30", help="Water in mm; repeatable.")
    ] = None,
    study: options.StudyOption = None,
    seasons: Annotated[int, Option(help="Generated continuations.")] = 1000,
    seed: options.Seed = None,
    insist: Insist = False,
    lang: options.Lang = "en",
    jobs: options.Jobs = None,
    out: Annotated[
        Path | None, Option(help="A folder for the plot, the decisions and all their options.")
    ] = None,
    force: options.Force = False,
    **source: Any,
) -> None:
    """Forecast this season's stages, yield and protein from the real weather so far."""
    from xitek.api.outlook import check_free
    from xitek.storage.tables import write_csv

    if out:
        check_free(out, force)
    with progress_bars() as progress:
        found = xitek.outlook(
            weather,
            today,
            pairs(observations or []),
            climate=climate,
            rules=rules,
            fields=fields,
            sowing=sowing,
            density=density,
            variety=variety,
            nitrogen=[options.application("--nitrogen", typed) for typed in nitrogen or ()],
            fertiliser=fertiliser,
            irrigation=[options.application("--irrigation", typed) for typed in irrigation or ()],
            study=study,
            seasons=seasons,
            seed=seed,
            insist=insist,
            lang=lang,
            jobs=jobs,
            progress=progress,
            **source,
        )
    write_csv(found.table, sys.stdout)
    sys.stdout.flush()
    tell(*found.notes, *filter(None, [found.next_decisions]))
    tell(*[HOW_TO_INSIST] if found.on_practice else ())
    if out:
        tell(str(found.save(out, force)))
