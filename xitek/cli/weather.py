"""`xitek weather`: read weather files; fit, generate, check and list climates; make scenarios."""

import io
import sys
from pathlib import Path
from typing import Annotated

import typer

import xitek
from xitek.cli.console import say, tell
from xitek.cli.options import Columns, Force, Latitude, Station, decimal, year_range
from xitek.errors import InputError
from xitek.language import Note, joined

app = typer.Typer(
    no_args_is_help=True,
    help="Read weather files; fit, generate and check climates; make scenarios.",
)

Files = Annotated[list[Path], typer.Argument(help="Weather files that together make one series.")]
ClimateName = Annotated[str, typer.Argument(help="A built-in climate or a fitted file.")]
Years = Annotated[str | None, typer.Option(help="First and last year to use, as 1991-2020.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same weather.")]


def _check_output(out: Path, suffixes: tuple[str, ...], force: bool) -> None:
    from xitek.storage.files import check_free_file

    if out.suffix.lower() not in suffixes:
        raise InputError("--out {file}: the name must end in {endings}.").format(
            file=out, endings=joined(Note(" or "), suffixes)
        )
    check_free_file(out, force)


@app.command()
def read(
    files: Files, station: Station = None, latitude: Latitude = None, columns: Columns = None
) -> None:
    """Print what the files hold as CSV: date, tmin, tmax (°C), rain (mm), radiation (MJ/m²)."""

    record = xitek.read_weather(files, station, latitude, columns)
    first, last = record.dates[[0, -1]].date
    extent = Note(
        "{source}: {days} days, {first} to {last}."
        if record.latitude_deg is None
        else "{source}: {days} days, {first} to {last}, at latitude {latitude_deg:g}°."
    )
    days, at = len(record.days), record.latitude_deg
    tell(extent.format(source=record.source, days=days, first=first, last=last, latitude_deg=at))
    tell(*record.notes)
    if "sunshine" in record.days and record.days["radiation"].isna().any():
        tell(
            Note(
                "Sunshine is not printed. Fit on the files themselves to estimate radiation from "
                "it."
            )
        )
    record.days[["tmin", "tmax", "rain", "radiation"]].to_csv(sys.stdout, lineterminator="\n")


@app.command()
def fit(
    files: Annotated[list[Path], typer.Argument(help="Daily weather, or one sheet of normals.")],
    out: Annotated[Path, typer.Option(help="The climate file to write.")] = Path("climate.toml"),
    station: Station = None,
    latitude: Latitude = None,
    columns: Columns = None,
    years: Years = None,
    like: Annotated[
        str | None, typer.Option(help="The climate that lends its daily structure to normals.")
    ] = None,
    basin: Annotated[
        str | None, typer.Option(help="The site's river basin, as seine, for the ensembles.")
    ] = None,
    force: Force = False,
) -> None:
    """Fit a climate on the last 30 years of daily weather, or on a sheet of normals."""

    _check_output(out, (".toml",), force)
    climate = xitek.fit_climate(
        files,
        name=out.stem,
        latitude_deg=latitude,
        station=station,
        columns=columns,
        years=year_range(years),
        like=like,
        basin=basin,
    )
    xitek.save_climate(climate, out, force=force)
    tell(*climate.notes, Note("Wrote {file}: {climate}.", file=out, climate=climate.description))


@app.command()
def generate(
    climate: ClimateName,
    years: Annotated[int, typer.Option(help="How many years.")] = 30,
    scenario: Annotated[str | None, typer.Option(help="Such as tracc-2050, or a file.")] = None,
    seed: Seed = 1,
) -> None:
    """Print generated daily weather as CSV. Its dates are only labels."""

    loaded = xitek.load_climate(climate)
    days = xitek.generate_weather(loaded, years, seed=seed, scenario=scenario)
    for change in xitek.load_scenarios(scenario, loaded) if scenario else ():
        tell(*change.warnings_for(loaded))
    drawn = Note("Drawn from {climate}, under {scenario}." if scenario else "Drawn from {climate}.")
    tell(drawn.format(climate=loaded.description, scenario=scenario))
    days.to_csv(sys.stdout, lineterminator="\n")


@app.command()
def scenario(
    files: Annotated[
        list[Path],
        typer.Argument(help="A climate model's past and future, or one file that holds both."),
    ],
    years: Annotated[str | None, typer.Option(help="The future's years, as 2063-2082.")] = None,
    level: Annotated[
        float | None,
        typer.Option(
            parser=decimal, help="In place of the years, France's warming in °C: 2, 2.7 or 4."
        ),
    ] = None,
    against: Annotated[
        str, typer.Option(help="The years from which the changes count.")
    ] = "1976-2005",
    out: Annotated[Path, typer.Option(help="The scenario file to write.")] = Path("scenario.toml"),
    co2: Annotated[
        float | None,
        typer.Option(parser=decimal, help="In ppm; by default, that which goes with the warming."),
    ] = None,
    station: Station = None,
    latitude: Latitude = None,
    columns: Columns = None,
    force: Force = False,
) -> None:
    """Make a scenario from the daily weather of a climate model, such as DRIAS exports."""

    _check_output(out, (".toml",), force)
    past, future = files if len(files) == 2 else (files, None)
    made = xitek.fit_scenario(
        past,
        future,
        years=year_range(years),
        level_c=level,
        against=year_range(against, "--against"),
        name=out.stem,
        co2_ppm=co2,
        station=station,
        latitude_deg=latitude,
        columns=columns,
    )
    xitek.save_scenario(made, out, force=force)
    tell(*made.notes or ())
    table = xitek.scenario_changes(made).drop(columns="scenario")
    typer.echo(say.table(table).to_string(index=False, decimal=say.digits(".")))
    tell(*made.warnings_for(xitek.load_climate()), Note("Wrote {file}", file=out))


@app.command()
def check(
    climate: ClimateName,
    files: Files,
    out: Annotated[
        Path | None, typer.Option(help="The picture to write; by default a new weather-check.png.")
    ] = None,
    station: Station = None,
    latitude: Latitude = None,
    columns: Columns = None,
    years: Years = None,
    soil: Annotated[str, typer.Option(help="The soil of the wheat yields.")] = "limon-profond",
    seed: Seed = 1,
    force: Force = False,
) -> None:
    """Print and plot generated years against real ones, for the weather and for wheat yield."""

    from xitek.storage.files import free_name, write_file

    out = out or free_name("weather-check", ".png", reuse=force)
    _check_output(out, (".png", ".svg", ".pdf"), force)
    result = xitek.check_climate(
        climate,
        files,
        station=station,
        columns=columns,
        latitude_deg=latitude,
        years=year_range(years),
        soil=soil,
        seed=seed,
    )
    tell(*result.notes)
    typer.echo(result.text(say.code))
    picture = io.BytesIO()
    result.plot(say.code).savefig(picture, format=out.suffix[1:].lower(), dpi=110)
    write_file(out, picture.getvalue(), force)
    tell(Note("Wrote {file}", file=out))


@app.command("list")
def list_() -> None:
    """Show the built-in climates and their origin."""

    table = say.table(xitek.list_climates(say.code))
    typer.echo(table.to_string(index=False, decimal=say.digits(".")))
    tell(
        Note("The default is chartres. Climates from normals borrow the daily structure of paris."),
        Note("Fitted on data from Météo-France (Licence Ouverte 2.0)."),
        Note("Scenarios: tracc-2030, tracc-2050, tracc-2100."),
        Note(
            "Ensembles of 17 climate models, by basin: tracc-2050-models, tracc-2100-models. "
            "Derived from Explore2 (INRAE, Météo-France) and DRIAS."
        ),
    )
