"""`xitek explore`, `evaluate`, `simulate` and `init`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

import xitek
from xitek.cli import options
from xitek.cli.bars import progress_bars
from xitek.cli.console import notes

StudyArgument = Annotated[
    str | None, Argument(help="A study file, or a name from `xitek init --list`.")
]


def explore(
    study: StudyArgument = None,
    out: options.Out = None,
    force: options.Force = False,
    climate: options.Climate = None,
    weather: options.Weather = None,
    latitude: options.Latitude = None,
    station: options.Station = None,
    soil: options.Soil = None,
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
        float | None, Option(help="Multiplies every search budget: 0.1 for a first look.")
    ] = None,
    seasons: Annotated[int | None, Option(help="Test seasons. By default 20,000.")] = None,
    seed: options.Seed = None,
    lang: options.Lang = "en",
    jobs: options.Jobs = None,
    dask: options.Dask = None,
) -> None:
    """Learn a strategy, write it as rules, and score them against the baselines."""
    from xitek.folders import free_name

    names = [Path(name).stem for name in (study, climate, *(weather or [])[:1], soil) if name]
    out = out or free_name(*names or ["default"], reuse=force)
    with progress_bars() as progress:
        exploration = xitek.explore(
            study,
            out=out,
            force=force,
            climate=climate,
            weather=weather,
            latitude=latitude,
            station=station,
            soil=soil,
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
        )
    echo(exploration)
    for name, sheet in exploration.alternatives.items():
        echo(f"alternatives/{name}.txt: {sheet.heading}")
    notes.print(f"Report: {out / 'report.html'}")


def evaluate(
    rules: Annotated[list[Path], Argument(help="Rule files: txt, xlsx, csv or json.")],
    study: options.StudyOption = None,
    out: options.Out = None,
    force: options.Force = False,
    climate: Annotated[
        list[str] | None, Option(help="A name or a fitted file; repeatable.")
    ] = None,
    weather: options.Weather = None,
    latitude: options.Latitude = None,
    station: options.Station = None,
    soil: Annotated[list[str] | None, Option(help="A built-in soil; repeatable.")] = None,
    scenario: Annotated[
        list[str] | None, Option(help="Such as tracc-2050, or a file; repeatable.")
    ] = None,
    seasons: Annotated[int | None, Option(help="In each cell. By default the study's.")] = None,
    per_season: Annotated[bool, Option("--per-season", help="Also write seasons.csv.")] = False,
    seed: options.Seed = None,
    lang: options.Lang = "en",
    jobs: options.Jobs = None,
    dask: options.Dask = None,
) -> None:
    """Score rule files against the baselines, over climates, soils and scenarios."""
    from xitek.folders import free_name

    out = out or free_name("evaluation", reuse=force)
    with progress_bars() as progress:
        evaluation = xitek.evaluate(
            rules,
            study,
            out=out,
            force=force,
            climates=climate,
            weather=weather,
            latitude=latitude,
            station=station,
            soils=soil,
            scenarios=scenario,
            seasons=seasons,
            per_season=per_season,
            seed=seed,
            lang=lang,
            jobs=jobs,
            dask=dask,
            progress=progress,
        )
    echo(evaluation)
    notes.print(f"Report: {out / 'report.html'}")


def simulate(
    sowing: Annotated[str, Option(help="Day/month.")] = "15/10",
    density: Annotated[float, Option(help="Seeds/m².")] = 250,
    variety: Annotated[str | None, Option(help="By default the study's first.")] = None,
    nitrogen: Annotated[
        list[str] | None, Option(metavar="20/02=40", help="A dose in kg N/ha; repeatable.")
    ] = None,
    irrigation: Annotated[
        list[str] | None, Option(metavar="20/05=30", help="Water in mm; repeatable.")
    ] = None,
    harvest_moisture: Annotated[float, Option(help="Combine at this moisture, in %.")] = 15,
    study: options.StudyOption = None,
    climate: options.Climate = None,
    weather: options.Weather = None,
    latitude: options.Latitude = None,
    station: options.Station = None,
    years: Annotated[
        str | None, Option(metavar="2010-2020", help="Harvest years to replay from --weather.")
    ] = None,
    soil: options.Soil = None,
    scenario: Annotated[str | None, Option(help="Such as tracc-2050, or a file.")] = None,
    seasons: Annotated[
        int | None,
        Option(help="Generated seasons. Without it: the real years of --weather, else 100."),
    ] = None,
    daily: Annotated[bool, Option("--daily", help="One row a day.")] = False,
    seed: options.Seed = None,
) -> None:
    """Try one plan, free of any range or regulation, and print its seasons as CSV."""
    from xitek.scoring.tables import write_csv

    with progress_bars() as progress:
        table = xitek.simulate(
            sowing,
            density,
            variety,
            [_application("--nitrogen", typed) for typed in nitrogen or ()],
            irrigation=[_application("--irrigation", typed) for typed in irrigation or ()],
            harvest_moisture=harvest_moisture,
            study=study,
            climate=climate,
            weather=weather,
            latitude=latitude,
            station=station,
            years=options.year_range(years),
            soil=soil,
            scenario=scenario,
            seasons=seasons,
            daily=daily,
            seed=seed,
            progress=progress,
        )
    write_csv(table, sys.stdout)
    if not daily:
        notes.print(
            f"Seasons: {len(table):,}. On average: {table.yield_q_ha.mean():.1f} q/ha, "
            f"{table.protein_pct.mean():.1f} % protein, {table.margin_eur_ha.mean():.0f} €/ha."
        )


def init(
    study: Annotated[str | None, Argument(help="The built-in study to start from.")] = None,
    out: Annotated[Path, Option(help="File to write.")] = Path("study.toml"),
    force: Annotated[bool, Option("--force", help="Replace that file.")] = False,
    list_them: Annotated[bool, Option("--list", help="List the built-in studies.")] = False,
) -> None:
    """Write a commented study to edit."""
    if list_them:
        for name, question in xitek.list_studies().itertuples(index=False):
            echo(f"{name:18}{question}")
    else:
        path = xitek.init_study(study, out, force=force)
        notes.print(f"Wrote {path}. Edit it, then run: xitek explore {path}")


def _application(option: str, typed: str) -> tuple[str, float]:
    date, _, amount = typed.partition("=")
    try:
        return date, float(amount.replace(",", "."))
    except ValueError:
        raise xitek.InputError(
            f"{option} {typed}: write day/month=amount, as in 20/02=40"
        ) from None
