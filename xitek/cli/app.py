"""`xitek app`."""

import webbrowser
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from threading import Thread
from typing import Annotated

from typer import Argument, Option, echo

from xitek.cli.console import tell
from xitek.errors import InputError
from xitek.language import Note


def page(
    folder: Annotated[Path, Argument(help="Where results and dropped files are kept.")] = Path(),
    port: Annotated[int, Option(min=0, max=65535, help="By default, any that is free.")] = 0,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    lang: Annotated[str, Option(help="en or fr. By default the page follows the browser.")] = "",
) -> None:
    """Explore, edit and compare strategies in a browser."""
    if not (find_spec("starlette") and find_spec("uvicorn")):
        raise InputError('the page needs an extra: in XITEK\'s folder, run pip install ".[app]"')
    from xitek.app.server import open_page

    with suppress(KeyboardInterrupt), open_page(folder, port) as served:
        address = f"{served.address}&lang={lang}" if lang else served.address
        echo(address)
        tell(Note("Your work is kept in {folder}. Press Ctrl-C to stop.", folder=folder.resolve()))
        if not no_browser:
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        served.run()
