"""The `xitek` command. Each command imports its work when it runs, so help stays quick."""

import atexit
import gc
import io
import os
import signal
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from xitek.cli import advise, evaluate, explore, init, outlook, rules, simulate, trials, weather
from xitek.cli.app import page
from xitek.cli.console import tell
from xitek.cli.hints import with_hints
from xitek.errors import MISTAKES


class _Commands(TyperGroup):
    """Ends on a user's mistake with one message. Any other error keeps its traceback."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        command: Any = self
        for word in ["", *args[:2]]:
            command = getattr(command, "commands", {}).get(word, command)
            for parameter in command.get_params(ctx):
                if getattr(parameter, "is_flag", False):
                    parameter.metavar = ""  # or help shows <bool>, as if it took a value
                elif getattr(parameter, "multiple", False) and not parameter.metavar:
                    parameter.metavar = "<value>"  # or help shows <list[Path]>
        self.flags = {flag for parameter in command.params for flag in parameter.opts}
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # as under `| head`, which typer ends quietly
            raise
        except OSError as error:
            message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        except MISTAKES as error:
            message = with_hints(str(error), self.flags)
        tell(f"Error: {message}")
        raise typer.Exit(2)


app = typer.Typer(
    cls=_Commands,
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
    advise.advise,
    outlook.outlook,
):
    app.command()(command)
app.command("app")(page)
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
    # Our matrices are small, and the threads of linear algebra keep a core busy as they start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects that last, and searching them for cycles is a fifth of a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    app()
