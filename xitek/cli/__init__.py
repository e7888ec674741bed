"""The `xitek` command. Each command imports its work when it runs, so help stays quick."""

import io
import signal
import sys
import warnings
from typing import Annotated

import typer

from xitek.cli import advise, evaluate, explore, init, rules, simulate, trials, weather
from xitek.cli.console import notes

PACKAGES = ("xitek", "crop_model", "rules", "weather")

app = typer.Typer(
    help="Explore winter wheat strategies, and read them as short SI…ALORS rules.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)
for command in (explore.explore, evaluate.evaluate, simulate.simulate, init.init, advise.advise):
    app.command()(command)
app.add_typer(rules.app, name="rules")
app.add_typer(weather.app, name="weather")
app.add_typer(trials.app, name="trials")


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(f"xitek {version('xitek')}")
        raise typer.Exit


@app.callback()
def _common_options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # what is piped is a file, on Windows too
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # to clean up as after Ctrl-C
    warnings.filterwarnings("ignore", module="joblib")  # it counts the tasks that were cancelled
    try:
        app()
    except OSError as error:
        _refuse(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except ValueError as error:
        # Our own errors are users' mistakes. Any other is ours, and keeps its traceback.
        if type(error).__module__.partition(".")[0] not in PACKAGES:
            raise
        _refuse(str(error))


def _refuse(message: str) -> None:
    notes.print(f"Error: {message}")
    sys.exit(2)
