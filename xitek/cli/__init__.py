"""The `xitek` command. Each command imports its work when it runs, so help stays quick."""

import atexit
import ctypes
import gc
import io
import os
import signal
import sys
from typing import Annotated

import typer

from xitek.cli import (
    advise,
    evaluate,
    explore,
    farm,
    init,
    outlook,
    plan,
    rules,
    simulate,
    trials,
    weather,
)
from xitek.cli.app import page
from xitek.cli.commands import Commands
from xitek.cli.console import tell
from xitek.runtime.compilation import announce_compilation

M_ARENA_MAX = -8  # the option of glibc's `mallopt`

app = typer.Typer(
    cls=Commands,
    help="Explore winter wheat strategies, and read them as short SI…ALORS rules.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)
for command in (
    explore.explore,
    evaluate.evaluate,
    simulate.simulate,
    init.init,
    init.programme,
    plan.plan,
    advise.advise,
    outlook.outlook,
):
    app.command()(command)
app.command("app")(page)
app.add_typer(farm.app, name="farm")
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
    lang: Annotated[str, typer.Option(help="The language of messages: en or fr.")] = "en",
) -> None:
    pass


def main() -> None:
    for stream in (sys.stdout, sys.stderr):  # what is piped is a file, on Windows too
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # to clean up as after Ctrl-C
    # Our matrices are small, and the threads of linear algebra keep a core busy as they start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects that last, and searching them for cycles is a fifth of a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if sys.platform == "linux":
        # Each thread would have a heap of its own, whose freed seasons no other can reuse.
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
    announce_compilation(tell)
    app()
