"""`xitek explore`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, echo

import xitek
from xitek.cli import options
from xitek.cli.bars import progress_bars
from xitek.cli.console import tell
from xitek.language import Note

StudyArgument = Annotated[
    str | None, Argument(help="A study file, or a name from `xitek init --list`.")
]


@options.with_weather_source
def explore(
    study: StudyArgument = None,
    out: options.Out = None,
    force: options.Force = False,
    soil: options.Soil = None,
    fields: options.Fields = None,
    scenario: Annotated[
        list[str] | None, Option(help="Learn under this scenario. Repeat it for a robust strategy.")
    ] = None,
    learner: Annotated[
        list[str] | None, Option(help="Repeat it for several. By default q, r, rh and rollout.")
    ] = None,
    alternatives: Annotated[int, Option(help="Further strategies to look for.")] = 0,
    thorough: Annotated[
        bool, Option("--thorough", help="Add the analyses that learn many times.")
    ] = False,
    effort: Annotated[
        float | None,
        Option(
            parser=options.decimal, help="Multiplies every search budget: 0.1 for a first look."
        ),
    ] = None,
    seasons: Annotated[int | None, Option(help="Test seasons. By default 20,000.")] = None,
    seed: options.Seed = None,
    lang: options.Lang = "en",
    jobs: options.Jobs = None,
    dask: options.Dask = None,
    **source: Any,
) -> None:
    """Learn a strategy, write it as rules, and score them against the baselines."""
    from xitek.storage.folders import free_folder

    place = source["climate"], *(source["weather"] or [])[:1]
    names = [Path(name).stem for name in (study, *place, soil, fields) if name]
    out = out or free_folder(*names or ["default"], reuse=force)
    with progress_bars() as progress:
        exploration = xitek.explore(
            study,
            out=out,
            force=force,
            soil=soil,
            fields=fields,
            scenarios=scenario,
            learners=learner,
            alternatives=alternatives,
            thorough=thorough,
            effort=effort,
            seasons=seasons,
            seed=seed,
            lang=lang,
            jobs=jobs,
            dask=dask,
            progress=progress,
            **source,
        )
    echo(exploration)
    for name, sheet in exploration.alternatives.items():
        echo(f"alternatives/{name}.txt: {sheet.heading}")
    tell(Note("Report: {file}", file=out / "report.html"))
