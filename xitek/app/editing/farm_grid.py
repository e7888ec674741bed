"""The farm's fields as a grid: a tab that describes them, and one for each stage."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from xitek.advice.lines import Adviser, Line
from xitek.app.editing.field_grid import FieldColumn, stage_columns
from xitek.app.editing.form import shown
from xitek.farm import FieldSeason, cells_of, schema
from xitek.farm.record import decision_names
from xitek.language import Language
from xitek.language.labels import label
from xitek.study import Study

FIELDS_TAB = "fields"


@dataclass(frozen=True)
class Row:
    """A field's own `cells`, what is `assumed` for those that are empty, and their `faults`."""

    name: str
    cells: Mapping[str, str]
    assumed: Mapping[str, str]
    faults: Mapping[str, Exception]
    line: Line


def row_of(season: FieldSeason, faults: Mapping[str, Exception], line: Line, say: Language) -> Row:
    """`season` is as it is stored, and that of the line has what its other years tell."""

    def text(value: object) -> str:
        return f"{value:%d/%m}" if isinstance(value, datetime.date) else shown(value, say)

    cells = {name: text(cell) for name, cell in cells_of(season, "%d/%m").items()}
    assumed = {**line.assumed, **line.season.description}
    return Row(season.field, cells, {n: text(v) for n, v in assumed.items()}, faults, line)


class Columns:
    """Every column by name, and those of a tab: `before` its line, `after` it, and `added`."""

    def __init__(self, study: Study, adviser: Adviser, say: Language) -> None:
        self.adviser, self.say, process = adviser, say, adviser.process
        self.usual = schema.USUALLY_GIVEN
        self._asked: dict[int, list[str]] = {}
        for index in adviser.stages:
            columns = stage_columns(study, process, adviser.sheet.rules, index, say)
            clock, counted = process.declared[index].words.clock, adviser.counted(index)
            asked = (each.name for each in columns if each.is_asked or each.name == clock)
            self._asked[index] = [name for name in asked if name not in counted]
        self.named = {each.name: each for each in columns}

    def __getitem__(self, name: str) -> FieldColumn:
        return self.named.get(name) or FieldColumn(name, name, "")

    def title(self, name: str) -> str:
        return self[name].label

    def titles(self, names: Sequence[str]) -> list[str]:
        return [self.title(name) for name in names]

    def text(self, name: str, value: str) -> str:
        """A cell's value in the user's words."""
        is_a_crop = name in (schema.CROP, schema.PREVIOUS_CROP)
        return (self[name].choices or {}).get(value) or self.say(
            label("choice", value) if is_a_crop else value
        )

    def value(self, name: str, text: str) -> str:
        """The value that those words stand for."""
        choices = (self[name].choices or {}).items()
        return next((v for v, own in choices if own.casefold() == text.strip().casefold()), text)

    def before(self, index: int | None, rows: Sequence[Row]) -> list[str]:
        """With no stage, those that describe a field, then any that no stage shows."""
        filled = dict.fromkeys(name for row in rows for name in row.cells)
        if index is not None:
            asked = [name for name in self._asked[index] if name not in schema.USUALLY_GIVEN]
            earlier = {name for n, names in self._asked.items() if n < index for name in names}
            dated = (f"date_{n}" for n in asked if n in schema.DATED and n not in earlier)
            # The first stage has the soil test, whose date the plan must give.
            return [schema.NAME, *asked, *(n for n in dated if n in filled or not earlier)]
        elsewhere = {n for i in self._asked for n in (*self.before(i, rows), *self.after(i))}
        others = (name for name in filled if name not in (*elsewhere, schema.YEAR))
        return list(dict.fromkeys([*schema.USUALLY_GIVEN, *others]))

    def after(self, index: int | None) -> list[str]:
        """Those that record the stage's pass."""
        if index is None:
            return []
        stage = self.adviser.process.declared[index]
        if stage.visits:
            return [self.adviser.list_of(index)]
        date, amount, product = decision_names(stage.name)
        return [amount, date, *([product] if product in schema.COLUMNS else [])]
