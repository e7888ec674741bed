"""The `xitek` command. Each command imports its work when it runs, so help stays quick."""

import importlib.util
import sys

import typer

from xitek.cli.console import notes

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def describe() -> None:
    """Explore winter wheat strategies, and read them as short SI…ALORS rules."""


for group in ("weather", "rules", "trials"):
    if importlib.util.find_spec(f"xitek.cli.{group}"):
        app.add_typer(importlib.import_module(f"xitek.cli.{group}").app, name=group)


def main() -> None:
    try:
        app()
    except (ValueError, OSError) as error:
        if type(error) is ValueError:
            raise
        notes.print(f"Error: {error}")
        sys.exit(2)
