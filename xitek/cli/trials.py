"""`xitek trials`: predict and score measured plots, and calibrate the model on them."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import xitek
from xitek.cli.bars import progress_bars
from xitek.cli.console import say, tell
from xitek.cli.options import Columns, Force, Jobs
from xitek.language import Note

app = typer.Typer(
    no_args_is_help=True, help="Compare the wheat model with field trials, and calibrate it."
)

Source = Annotated[Path, typer.Argument(metavar="DIR", help="A folder of trials, or a workbook.")]
ParameterFile = Annotated[
    Path | None, typer.Option(help="A file written by `calibrate`, in place of the shipped values.")
]


@app.command()
def predict(trials: Source, parameters: ParameterFile = None, columns: Columns = None) -> None:
    """Print each plot's stage dates and harvest values as CSV, with 80 % ranges."""
    from xitek.storage.tables import write_csv
    from xitek.trials.variables import DIGITS

    prediction = xitek.predict_trials(xitek.read_trials(trials, columns), parameters)
    tell(*prediction.notes)
    write_csv(prediction.table, sys.stdout, digits=DIGITS)


@app.command()
def score(
    trials: Source,
    parameters: ParameterFile = None,
    out: Annotated[
        Path | None, typer.Option(help="Folder for the plots and tables. By default a new one.")
    ] = None,
    columns: Columns = None,
    force: Force = False,
) -> None:
    """Print the errors on measurements, best nitrogen rates and contrasts, and plot them."""
    from xitek.storage.folders import free_folder

    result = xitek.score_trials(xitek.read_trials(trials, columns), parameters)
    tell(*result.notes)
    typer.echo(result.text(say.code))
    folder = result.save(out or free_folder("trials", "score", reuse=force), force, say.code)
    tell(Note("The plots and tables are in {folder}", folder=folder))


@app.command()
def calibrate(
    trials: Source,
    out: Annotated[Path, typer.Option(help="The parameter file to write.")],
    fit: Annotated[
        list[str] | None,
        typer.Option(
            help="A parameter or a group to fit; repeat it for more. `none` fits the terms alone. "
            "By default, those whose status is `fitted`."
        ),
    ] = None,
    terms: Annotated[bool, typer.Option(help="Fit terms for each site and variety.")] = True,
    parameters: Annotated[
        Path | None, typer.Option(help="Start from this file, not from the shipped values.")
    ] = None,
    from_priors: Annotated[
        bool, typer.Option("--from-priors", help="Start from the model before it met any trial.")
    ] = False,
    folds: Annotated[
        int, typer.Option(help="Groups of years to leave out in turn; 0 skips that.")
    ] = 10,
    columns: Columns = None,
    jobs: Jobs = None,
    force: Force = False,
) -> None:
    """Fit the model, report its error on years left out, and write a parameter file."""
    from xitek.storage.files import check_free_file

    check_free_file(out, force)
    names = [name for text in fit for name in text.split(",") if name != "none"] if fit else None
    with progress_bars() as bars:
        result = xitek.calibrate_trials(
            xitek.read_trials(trials, columns),
            parameters,
            fit=names,
            terms=terms,
            from_priors=from_priors,
            folds=folds,
            jobs=jobs,
            progress=bars,
        )
    result.save(out, force)
    tell(*result.notes)
    typer.echo(result.text(say.code))
    tell(Note("Wrote {file}", file=out))


@app.command("parameters")
def show_parameters(parameters: ParameterFile = None) -> None:
    """Print the model's parameters as CSV, with unit, bounds, status and source."""
    from xitek.storage.tables import write_csv
    from xitek.trials.variables import DIGITS

    tell(*xitek.load_parameters(parameters).notes)
    write_csv(xitek.list_parameters(parameters), sys.stdout, digits=DIGITS)


@app.command()
def template(
    folder: Annotated[Path, typer.Argument(help="The folder to write.")] = Path("trials"),
    force: Force = False,
) -> None:
    """Write a small made-up trial, to copy the format from."""

    xitek.write_trials_template(folder, force)
    tell(
        Note("Wrote {folder}. Every figure in it is made up: replace them with your own.").format(
            folder=folder
        )
    )
