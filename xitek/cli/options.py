"""Options that several commands share."""

import inspect
import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from xitek.errors import InputError
from xitek.language import Note


def decimal(typed: str) -> float:
    """A number with a point or a comma. 1,200 is refused, as its comma may mark thousands."""
    is_ambiguous = re.fullmatch(r"[1-9],\d{3}", str(typed))
    return float(typed if is_ambiguous else str(typed).replace(",", "."))


RuleFile = Annotated[Path, Argument(help="A rule file: text, CSV, JSON or a workbook.")]
StudyOption = Annotated[str | None, Option("--study", help="A study file or a built-in name.")]
Out = Annotated[Path | None, Option(help="Folder to write. By default a new xitek-… folder here.")]
Force = Annotated[bool, Option("--force", help="Replace what has that name already.")]
Latitude = Annotated[
    float | None, Option(parser=decimal, help="Degrees north, if the weather does not say.")
]
Station = Annotated[str | None, Option(help="Number or name, if the weather holds several.")]
Columns = Annotated[
    list[str] | None,
    Option("--column", help='What a column holds: "strahl=radiation (J/cm2)", "Terre=soil".'),
]
Soil = Annotated[str | None, Option(help="Such as limon-profond, craie or boulbene.")]
Fields = Annotated[
    Path | None, Option("--fields", help="Your fields: a table (CSV or workbook) or a farm file.")
]
Seed = Annotated[int | None, Option(help="By default the study's, which is 1.")]
Lang = Annotated[str, Option(help="The language of messages and results: en or fr.")]
Jobs = Annotated[int | None, Option(help="Processes to use. By default, all cores.")]
Dask = Annotated[str | None, Option(metavar="ADDRESS", help="Work on this Dask scheduler.")]


_WEATHER_SOURCE = {
    "climate": Annotated[
        str | None, Option(help="A name from `xitek weather list`, or a fitted file.")
    ],
    "weather": Annotated[
        list[Path] | None,
        Option(help="Daily weather. Repeat it when several files make the series."),
    ],
    "latitude": Latitude,
    "station": Station,
    "columns": Columns,
}


def with_weather_source(command: Callable[..., None]) -> Callable[..., None]:
    """Add the weather's options that a command does not declare. It takes them as `**source`."""
    *own, _ = inspect.signature(command).parameters.values()
    added = {k: option for k, option in _WEATHER_SOURCE.items() if k not in command.__annotations__}
    shared = (
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for name, option in added.items()
    )
    vars(command)["__signature__"] = inspect.Signature([*own, *shared])
    command.__annotations__ |= added
    return command


def year_range(text: str | None, flag: str = "--years") -> tuple[int, int] | None:
    if text is None:
        return None
    if not (found := re.fullmatch(r"\s*(\d{4})(?:\D+(\d{4}))?\s*", text)):
        raise InputError(
            "{flag} {text}: give the first and last year, as in 1991-2020", flag=flag, text=text
        )
    return int(found[1]), int(found[2] or found[1])


_EXAMPLES = {
    "--nitrogen": "20/02=40",
    "--fungicide": Note("05/05=0.8, or write none"),
    "--regulator": "10/04=1",
    "--irrigation": "20/05=30",
}


def application(option: str, typed: str) -> tuple[str, float]:
    date, _, amount = typed.partition("=")
    try:
        return date, float(amount.replace(",", "."))
    except ValueError:
        raise InputError("{option} {typed}: write day/month=amount, as in {example}").format(
            option=option, typed=typed, example=_EXAMPLES[option]
        ) from None
