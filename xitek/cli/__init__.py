"""The `xitek` command. Each command imports its work when it runs, so help stays quick."""

import io
import signal
import sys
import warnings

import typer

from xitek.cli import advise, rules, studies, trials, weather
from xitek.cli.console import notes

PACKAGES = ("xitek", "crop_model", "rules", "weather")

app = typer.Typer(
    help="Explore winter wheat strategies, and read them as short SI…ALORS rules.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (studies.explore, studies.evaluate, studies.simulate, studies.init):
    app.command()(command)
app.command()(advise.advise)
app.add_typer(rules.app, name="rules")
app.add_typer(weather.app, name="weather")
app.add_typer(trials.app, name="trials")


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
