"""The columns of the three tables of trials. They share their words with a fields table."""

from dataclasses import replace

from xitek.farm.columns import Column, Holds, Schema
from xitek.farm.schema import COLUMNS, NAME, PREVIOUS_CROP, RESERVE, VARIETY


def _as_for_fields(name: str, ours: str) -> Column:
    column = COLUMNS[name]
    return replace(column, name=ours, headers=(), vague=(name, *column.headers))


def _text(name: str, *others: str) -> Column:
    return Column(name, vague=others)


def _number(name: str, unit: str, low: float, high: float, *others: str) -> Column:
    return Column(name, (), Holds.NUMBER, unit, low, high, others)


_PLOT, _DATE, _UNIT = _as_for_fields(NAME, "plot"), _text("date"), _text("unit")
PLOT_TEXTS = (
    *(_PLOT, _text("trial", "essai"), _text("source"), _text("site"), _text("weather", "météo")),
    *(_as_for_fields(VARIETY, "variety"), _as_for_fields(PREVIOUS_CROP, PREVIOUS_CROP)),
    *(_text("group", "groupe"), _text("notes", "remarques")),
)
PLOT_NUMBERS = (
    _number("latitude", "°N", 25, 66),
    replace(_as_for_fields("densite", "seeds_per_m2"), low=20),
    _number("plants_per_m2", "/m²", 5, 1500, "plants", "Nb_pieds"),
    _number("soil_depth_cm", "cm", 20, 250, "soil depth", "profondeur du sol"),
    _as_for_fields(RESERVE, RESERVE),
    _number("field_capacity_mm", "mm", 20, 1300, "field capacity", "capacité au champ"),
    _number("clay_pct", "%", 1, 90, "clay", "argile"),
    _number("organic_n_pct", "%", 0.01, 0.6, "organic N", "azote organique"),
    _number("mineral_n_kg_ha", "kg N/ha", 0, 600, "mineral N", "azote minéral"),
    _number("wheat_number", "", 1, 300),
)
PLOTS = Schema(
    (
        *PLOT_TEXTS,
        _as_for_fields("date_semis", "sowing_date"),
        _text("start_date"),
        _text("fungicide", "fongicide"),
        *PLOT_NUMBERS,
    )
)
# The unit of an amount or a value is that of its row.
APPLICATIONS = Schema(
    (
        *(_PLOT, _DATE, _text("input", "intrant", "produit")),
        *(Column("amount", unit="…", vague=("quantité", "dose")), _UNIT),
    )
)
OBSERVATIONS = Schema(
    (
        *(_PLOT, _DATE, _text("variable"), Column("value", unit="…", vague=("valeur",)), _UNIT),
        _number("moisture_pct", "%", 0, 40, "moisture", "humidité"),
    )
)
INPUTS_IN_FRENCH = {
    **{"azote": "nitrogen", "ammonitrate": "nitrogen", "uree": "urea", "fongicide": "fungicide"},
    **{"regulateur": "regulator", "fumier": "manure", "lisier": "slurry"},
}
