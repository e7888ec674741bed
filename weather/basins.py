"""The river basins of mainland France, for which the built-in ensembles are given."""

import re
import unicodedata
from typing import Annotated

from pydantic import AfterValidator

from weather.errors import WeatherError

FRANCE = "france"
# The first letters of the hydrographic sectors of each basin.
BASINS = {
    "adour": "QS",
    "artois-picardie": "DE",
    "bretagne": "J",
    "charente": "NR",
    "dordogne": "P",
    "garonne": "O",
    "loire": "KLM",
    "mediterranee": "Y",
    "meuse": "B",
    "normandie": "GI",
    "rhin": "A",
    "rhone": "VWX",
    "saone": "U",
    "seine": "FH",
    FRANCE: "ABDEFGHIJKLMNOPQRSUVWXYZ",
}
_IN_ENGLISH = {
    "brittany": "bretagne",
    "mediterranean": "mediterranee",
    "normandy": "normandie",
    "rhine": "rhin",
}


def basin_named(name: str) -> str:
    """The basin's own spelling, whatever the case and the accents."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    plain = re.sub(r"[\s_]+", "-", plain.strip().lower())
    if (basin := _IN_ENGLISH.get(plain, plain)) not in BASINS:
        raise WeatherError(
            "no river basin is named '{name}'; the basins are {names}", name=name, names=BASINS
        )
    return basin


Basin = Annotated[str, AfterValidator(basin_named)]
