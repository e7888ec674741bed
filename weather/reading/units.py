"""Units that files state, and their conversion to °C, mm, MJ/m² a day and hours."""

import re
from typing import NamedTuple

from weather.errors import WeatherError
from weather.tables import plain

_TENTHS = re.compile(r"1/10 ?(e|eme|th)?\b|0[.,]1|tenths?|dixi.?mes?")
_FILLER = re.compile(r"\b(de|of|en|in(?= .)|par|per|d(?=')|carre)\b")
_A_DAY = "(d|day|j|jr|jour|24h)?1?"


def _squeezed(unit: str) -> str:
    """'MJ m-2 d-1' and 'MJ/m²/day' as 'mjm2d1' and 'mjm2day'."""
    return re.sub(r"[^a-z0-9]", "", _FILLER.sub("", plain(unit).replace("_", " ")))


class Unit(NamedTuple):
    pattern: str
    scale: float = 1.0
    zero: float = 0.0  # subtracted before scaling

    def is_all_of(self, text: str) -> bool:
        return bool(re.fullmatch(f"({self.pattern}){_A_DAY}", _squeezed(_TENTHS.sub("", text))))


_DEGREES = "(o|deg|degr.?e?s?)?"
TEMPERATURE_UNITS = (
    Unit(f"{_DEGREES}(f|fahrenheit)", 5 / 9, zero=32),
    Unit(f"{_DEGREES}(k|kelvins?)", zero=273.15),
    Unit(f"{_DEGREES}(c|celsius)|deg|degr.?e?s?"),
)
_WATER_UNITS = (
    Unit("mm|millim.?t(re|er)s?|(kg|l)m2"),
    Unit("(kgm2|mm)s", 86400),
    Unit("in|inch|inches|pouces?", 25.4),
    Unit("cm", 10),
    Unit("m", 1000),
)
UNITS = {
    "tmin": TEMPERATURE_UNITS,
    "tmax": TEMPERATURE_UNITS,
    "rain": _WATER_UNITS,
    "snow": _WATER_UNITS,
    "radiation": (
        Unit("(mj|megajoules?)(m2?)?"),
        Unit("kj(m2?)?(dayorhours)?", 1e-3),
        Unit("(j|joules?)cm2?", 0.01),
        Unit("(j|joules?)m2?", 1e-6),
        Unit("(w|watts?)m2?", 0.0864),
        Unit("kwhr?(m2?)?", 3.6),
        Unit("whr?(m2?)?", 3.6e-3),
        Unit("calcm2?|ly|langleys?", 0.04184),
    ),
    "sunshine": (
        Unit("h|hrs?|(kjm2dayor)?hours?|heures?"),
        Unit("mn|min|minutes?", 1 / 60),
        Unit("s|sec|seconde?s?", 1 / 3600),
    ),
}
_EXPECTED = {"radiation": "MJ/m2", "sunshine": "h", "tmin": "°C", "tmax": "°C"}


def find_unit(role: str, stated: str, where: str) -> Unit | None:
    """The conversion for a stated unit; None if what is stated is a remark, not a unit."""
    scale = 0.1 if _TENTHS.search(plain(stated)) else 1.0
    # The unit may share its brackets with a remark: (mm, 6h to 6h).
    for text in (stated, *re.split(r"[,;] |\) ?\(", stated)):
        for unit in UNITS[role]:
            if unit.is_all_of(plain(text)):
                return unit._replace(scale=unit.scale * scale)
    if not _squeezed(_TENTHS.sub("", plain(stated))):
        return Unit("", scale) if scale != 1 else None
    if re.search(r"[/^*]|10|-\d", stated):
        raise WeatherError(
            f"{where}: the unit '{stated}' is not known. "
            f"Convert the column to {_EXPECTED.get(role, 'mm')}, and say so in its header."
        )
    return None
