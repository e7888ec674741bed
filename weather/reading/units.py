"""Units that files state, and their conversion to °C, mm, MJ/m² and hours."""

import re
from typing import NamedTuple

from weather.errors import WeatherError
from weather.notes import Note, joined
from weather.tables import plain

# Météo-France writes 'mm et 1/10' for one decimal.
_TENTHS = re.compile(r"(?<!et )1/10 ?(e|eme|th)?\b|0[.,]1(?!\d)|tenths?|dixi.?mes?")
_FILLER = re.compile(r"\b(de|of|en|in(?= (?!tot|sum).)|par|per|d(?=')|carre|tot|sum|avg|et 1/10)\b")


class Unit(NamedTuple):
    pattern: str
    scale: float = 1.0
    zero: float = 0.0  # subtracted before scaling
    is_rate: bool = False  # the result is then an amount a day, whatever the file's time step


_DEGREES = "(o|deg|degr.?e?s?|grad|graden)?"
_TEMPERATURE = (
    Unit(f"{_DEGREES}(f|fahrenheit)", 5 / 9, zero=32),
    Unit(f"{_DEGREES}(k|kelvins?)", zero=273.15),
    Unit(f"{_DEGREES}(c|celsius)|c?deg|degr.?e?s?"),
)
_WATER = (
    Unit("mm|millim.?t(re|er)s?|(kg|l)m2"),
    Unit("(kgm2|mm)s", 86400, is_rate=True),
    Unit("mm(1?h|hr|hour|heure)", 24, is_rate=True),
    Unit("in|inch|inches|pouces?", 25.4),
    Unit("cm", 10),
    Unit("m|met(re|er)s?", 1000),
)
_DURATION = (
    Unit("h|hrs?|(kjm2dayor)?hours?|heures?"),
    Unit("mn|min|minutes?", 1 / 60),
    Unit("s|sec|seconde?s?", 1 / 3600),
)
_AN_HOUR = "(h|hr|hour)?"
UNITS = {
    **dict.fromkeys(("tmin", "tmax", "temperature"), _TEMPERATURE),
    **dict.fromkeys(("rain", "liquid", "snow"), _WATER),
    "radiation": (
        Unit(f"(mj|megajoules?)(m2?)?{_AN_HOUR}"),
        Unit("kj(m2?)?(dayorhours)?", 1e-3),
        Unit(f"(j|joules?)cm2?{_AN_HOUR}", 0.01),
        Unit("(j|joules?)m2?", 1e-6),
        Unit("(w|watts?)(m2?)?", 0.0864, is_rate=True),
        Unit("kw(m2?)?", 86.4, is_rate=True),
        Unit("kwhr?(m2?)?", 3.6),
        Unit("whr?(m2?)?", 3.6e-3),
        Unit("calcm2?|ly|langleys?", 0.04184),
    ),
    "sunshine": _DURATION,
    "day_length": _DURATION,
    # What shows that a column is something else than its name suggests: P (hPa) is not rain.
    "other": (Unit("[hk]?pa|m?bar|mb|mmhg|inhg|k?lu?x|[mk]?v|hhmm|kmh|mph|o[ck]tas?|nb|count"),),
}
OWN_UNITS = {"tmin": "°C", "tmax": "°C", "rain": "mm", "radiation": "MJ/m²", "sunshine": "h"}


def known_unit(role: str, stated: str) -> Unit | None:
    """The conversion for 'MJ m-2 d-1' or '0.1 mm', which may stand beside a remark."""
    stated = plain(stated).replace("_", " ")
    scale = 0.1 if _TENTHS.search(stated) else 1.0
    for text in (stated, *re.split(r"[,;] ", stated)):
        squeezed = re.sub(r"[^a-z0-9]", "", _FILLER.sub("", _TENTHS.sub("", text)))
        for unit in UNITS.get(role, ()):
            if found := re.fullmatch(f"({unit.pattern})(?P<day>d|day|j|jr|jour|24h)?1?", squeezed):
                is_rate = unit.is_rate or bool(found["day"])
                return unit._replace(scale=unit.scale * scale, is_rate=is_rate)
    is_tenths_alone = scale != 1 and not re.search(r"\w", _TENTHS.sub("", stated))
    return Unit("", scale) if is_tenths_alone and role != "other" else None


def stated_unit(role: str, statements: tuple[str, ...], where: str) -> Unit | None:
    """The unit on which a column's statements agree; None if they are only remarks."""
    units = {text: unit for text in statements if (unit := known_unit(role, text))}
    if len({(unit.scale, unit.zero) for unit in units.values()}) > 1:
        raise WeatherError(
            "{where}: the file gives two units, {units}. Say what a column holds, with the right "
            "one.",
            code="column",
        ).format(where=where, units=joined(Note(" and "), units))
    for text in () if units else statements:
        if re.search(r"[/^*]|10|-\d", text) or any(known_unit(other, text) for other in UNITS):
            raise WeatherError(
                "{where}: the unit '{text}' is not known for {role}. Convert the column to "
                "{unit}, and say so."
            ).format(
                where=where, text=text, role=role, unit=OWN_UNITS.get(role, Note("a usual unit"))
            )
    return next(iter(units.values()), None)
