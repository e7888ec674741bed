"""`xitek simulate`."""

import sys
from typing import Annotated, Any

from typer import Option

import xitek
from xitek.cli import options
from xitek.cli.bars import progress_bars
from xitek.cli.console import tell
from xitek.language import Note

NO_SPRAY = ("none", "aucun")


@options.with_weather_source
def simulate(
    sowing: Annotated[str, Option(help="Day/month.")] = "15/10",
    density: Annotated[float, Option(parser=options.decimal, help="Seeds/m².")] = 250,
    variety: Annotated[str | None, Option(help="By default the study's first.")] = None,
    nitrogen: Annotated[
        list[str] | None, Option(metavar="20/02=40", help="A dose in kg N/ha; repeatable.")
    ] = None,
    fertiliser: Annotated[
        str | None, Option(help="ammonitrate, uree or solution. By default the study's first.")
    ] = None,
    fungicide: Annotated[
        list[str] | None,
        Option(
            metavar="05/05=0.8",
            help="A share of the label dose, or none, in place of the usual programme; repeatable.",
        ),
    ] = None,
    regulator: Annotated[
        list[str] | None, Option(metavar="10/04=1", help="A share of the label dose; repeatable.")
    ] = None,
    irrigation: Annotated[
        list[str] | None,
        Option(metavar="20/05=30", help="Water in mm, at the study's price; repeatable."),
    ] = None,
    harvest_moisture: Annotated[
        float, Option(parser=options.decimal, help="Combine at this moisture, in %.")
    ] = 15,
    intercrop: Annotated[
        str, Option(metavar="bare|volunteers|cover", help="What follows the harvest.")
    ] = "bare",
    cover_delay: Annotated[int, Option(help="Days from harvest to the start of that cover.")] = 20,
    study: options.StudyOption = None,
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
    **source: Any,
) -> None:
    """Try one plan, free of any range or regulation, and print its seasons as CSV."""
    from xitek.storage.tables import write_csv

    with progress_bars() as progress:
        table = xitek.simulate(
            sowing,
            density,
            variety,
            [options.application("--nitrogen", typed) for typed in nitrogen or ()],
            fertiliser=fertiliser,
            fungicide=_sprays(fungicide),
            regulator=[options.application("--regulator", typed) for typed in regulator or ()],
            irrigation=[options.application("--irrigation", typed) for typed in irrigation or ()],
            harvest_moisture=harvest_moisture,
            intercrop=intercrop,
            cover_delay=cover_delay,
            study=study,
            years=options.year_range(years),
            soil=soil,
            scenario=scenario,
            seasons=seasons,
            daily=daily,
            seed=seed,
            progress=progress,
            **source,
        )
    write_csv(table, sys.stdout)
    if not daily:
        means = table[["yield_q_ha", "protein_pct", "margin_eur_ha"]].mean()
        summary = Note(
            "Seasons: {count:,}. On average: {yield_q_ha:.1f} q/ha, {protein_pct:.1f} % protein, "
            "{margin_eur_ha:.0f} €/ha."
        )
        tell(summary.format(count=len(table), **means))


def _sprays(typed: list[str] | None) -> list[tuple[str, float]] | None:
    sprays = [each for each in typed or () if each.strip().lower() not in NO_SPRAY]
    if typed and 0 < len(sprays) < len(typed):
        raise xitek.InputError("--fungicide is given both sprays and none: keep one or the other")
    return [options.application("--fungicide", each) for each in sprays] if typed else None
