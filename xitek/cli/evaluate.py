"""`xitek evaluate`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, echo

import xitek
from xitek.cli import options
from xitek.cli.bars import progress_bars
from xitek.cli.console import tell
from xitek.language import Note


@options.with_weather_source
def evaluate(
    rules: Annotated[list[Path], Argument(help="Rule files: txt, xlsx, csv or json.")],
    study: options.StudyOption = None,
    out: options.Out = None,
    force: options.Force = False,
    climate: Annotated[
        list[str] | None, Option(help="A name or a fitted file; repeatable.")
    ] = None,
    soil: Annotated[list[str] | None, Option(help="A built-in soil; repeatable.")] = None,
    fields: options.Fields = None,
    scenario: Annotated[
        list[str] | None, Option(help="Such as tracc-2050, or a file; repeatable.")
    ] = None,
    seasons: Annotated[int | None, Option(help="In each cell. By default the study's.")] = None,
    per_season: Annotated[bool, Option("--per-season", help="Also write seasons.csv.")] = False,
    seed: options.Seed = None,
    lang: options.Lang = "en",
    jobs: options.Jobs = None,
    dask: options.Dask = None,
    **source: Any,
) -> None:
    """Score rule files against the baselines, over climates, soils and scenarios."""
    from xitek.storage.folders import free_folder

    out = out or free_folder("evaluation", reuse=force)
    with progress_bars() as progress:
        evaluation = xitek.evaluate(
            rules,
            study,
            out=out,
            force=force,
            climates=climate,
            soils=soil,
            fields=fields,
            scenarios=scenario,
            seasons=seasons,
            per_season=per_season,
            seed=seed,
            lang=lang,
            jobs=jobs,
            dask=dask,
            progress=progress,
            **source,
        )
    echo(evaluation)
    tell(Note("Report: {file}", file=out / "report.html"))
