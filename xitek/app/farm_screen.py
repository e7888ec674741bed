"""The farm as a request finds it, under the choices on screen.

Every answer redraws the whole of it from the farm file, so its menus and its doses agree.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field
from starlette.responses import JSONResponse, Response

import xitek
from xitek.advice.display import NOT_OFFICIAL
from xitek.advice.fields import notes_on_table, with_rain_since_test
from xitek.advice.learning import setting_for
from xitek.app.context import Context
from xitek.app.editing.farm_grid import FIELDS_TAB, Row, row_of
from xitek.app.farmstead import FILES, TODAY, Choices, Faults, Weather
from xitek.errors import MISTAKES
from xitek.farm import FieldSeason, FieldTable, merging, read_year
from xitek.farm.editing import edited
from xitek.farm.notes import COLUMN_REMEDY
from xitek.farm.years import coming_harvest
from xitek.language import Note

MOST_FIELDS = 500
WEATHER_TAB = "weather"


class Sent(BaseModel):
    """The choices on screen, and what to do under them."""

    choices: Choices
    edits: list[tuple[str, dict[str, str]]] = []
    fields: list[str] = Field(default=[], max_length=MOST_FIELDS)
    date: str = ""
    file: str = ""
    columns: dict[str, str] = {}


class Screen:
    """The farm under some choices, of which those that no longer hold are replaced."""

    def __init__(self, context: Context, choices: Choices) -> None:
        self.context, self.say, self.farm = context, context.say, context.farm
        self.choices, self.sheets, self.alerts = choices, self.farm.sheets(), list[Any]()
        if choices.sheet not in self.sheets:
            if choices.sheet:
                gone = Note("The sheet {name} is no longer in this folder.", name=choices.sheet)
                self.alerts.append(gone)
            choices.sheet = next(iter(self.sheets))
        try:
            self.counsel = self.farm.counsel(choices)
        except MISTAKES as fault:
            self.alerts.append(fault)
            choices.sheet = next(name for name in self.sheets if name.startswith("/"))
            self.counsel = self.farm.counsel(choices)
        self.adviser = self.counsel.adviser
        self.columns = self.counsel.columns(context.lang)
        self.stages = {self.adviser.process.declared[n].name: n for n in self.adviser.stages}
        self.read()

    def read(self) -> None:
        """Take in the farm file as it now is."""
        self.stored, choices = self.farm.seasons(self.counsel.schema), self.choices
        years = [season.harvest_year for season in self.stored]
        choices.year = choices.year or max(years, default=coming_harvest())
        self.years = sorted({*years, choices.year, coming_harvest(), coming_harvest() + 1})
        self.own = [season for season in self.stored if season.harvest_year == choices.year]
        if choices.tab not in (*(self.stages if self.own else ()), FIELDS_TAB, WEATHER_TAB):
            due = self.adviser.process.declared[self.adviser.current_stage(self.own)].name
            choices.tab = due if self.own else FIELDS_TAB

    def rewrite(self, change: Callable[[list[FieldSeason]], list[FieldSeason]], what: str) -> None:
        def checked(before: list[FieldSeason]) -> list[FieldSeason]:
            check_count(after := change(before), self.choices.year)
            return after

        merging.rewrite(self.farm.path, checked, what, self.counsel.schema)
        self.read()

    def edit(self, edits: list[tuple[str, dict[str, str]]], what: str) -> None:
        year, known = self.choices.year, self.counsel.schema
        self.rewrite(lambda seasons: edited(seasons, year, edits, known), what)

    def table(self) -> FieldTable:
        """Every year of the farm. This one's cells that cannot serve are set aside."""
        if not self.own:
            raise xitek.InputError("First type your fields, or drop their table.")
        others = [season for season in self.stored if season.harvest_year != self.choices.year]
        own = [self.counsel.sifted(season)[0] for season in self.own]
        if isinstance(self.weather, Weather):  # so that the plan has the lines' balances
            so_far, setting = self.weather.ensemble.so_far, self.adviser.sheet.setting
            own = [with_rain_since_test(season, so_far, setting) for season in own]
        return FieldTable((*others, *own), farm=self.farm.path)

    @cached_property
    def weather(self) -> Weather | Exception | Mapping[str, str] | None:
        """The season's weather, or why it cannot be read, or a message for each faulty key."""
        typed, workspace = dict(self.choices.weather), self.context.workspace
        today = "".join(typed.pop(TODAY, [])).strip()
        if not typed.get(FILES):
            return None
        self.choices.weather[FILES] = [Path(path).name for path in typed[FILES]]
        try:
            typed[FILES] = [str(workspace.upload(name)) for name in self.choices.weather[FILES]]
            filled = xitek.fill_study(None, typed, self.context.lang)
            if filled.study is None:
                return filled.errors
            found = self.counsel.weather(workspace.confined(filled.study), today)
        except MISTAKES as fault:
            return fault
        if found.ensemble.so_far.harvest_year != self.choices.year:
            return xitek.InputError(
                "{today} is not in the season of the {year} harvest, so the weather is not used. "
                "Add this season's days, or give another day."
            ).format(today=found.today, year=str(self.choices.year))
        return found

    def rows(self) -> tuple[list[Row], list[str]]:
        """A row for each field of the year, and the notes that bear on them all."""
        if not self.own:
            return [], []
        table, sheet = read_year(self.table(), year=self.choices.year), self.adviser.sheet
        if (index := self.stages.get(self.choices.tab)) is None:
            lines = self.counsel.describer.lines(self.adviser.stages[0], table.seasons)
        else:
            setting, table = setting_for(table, sheet.setting)
            self.adviser.adopt(setting)
            ensemble = self.weather.ensemble if isinstance(self.weather, Weather) else None
            lines = self.adviser.lines(index, table.seasons, ensemble)
        faults: list[Faults] = [self.counsel.sifted(season)[1] for season in self.own]
        rows = [row_of(*each, self.say) for each in zip(self.own, faults, lines, strict=True)]
        notes = [*notes_on_table(table, sheet.setting, sheet.rules.vocabulary), *sheet.notes]
        return rows, [note for note in notes if note != COLUMN_REMEDY]

    def answer(self, **more: object) -> Response:
        choices, index = self.choices, self.stages.get(self.choices.tab)
        rows, notes = ([], []) if choices.tab == WEATHER_TAB else self.rows()
        before, after = self.columns.before(index, rows), self.columns.after(index)
        # A column stays once it is shown, so that no cell moves while it is typed in.
        wanted = (n for row in rows for n in (*row.faults, *(row.line.needs if index else ())))
        added = (n for n in (*choices.added, *wanted) if n not in (*before, *after))
        choices.added, weather = list(dict.fromkeys(added)), self.weather
        earlier = max((s.harvest_year for s in self.stored if s not in self.own), default=None)
        html = self.context.part(
            "farm",
            screen=self,
            rows=rows,
            notes=notes,
            stage=None if index is None else self.adviser.process.declared[index],
            before=before,
            after=after,
            earlier=earlier,
            earlier_names=[each.field for each in self.stored if each.harvest_year == earlier],
            weather=weather if isinstance(weather, Weather) else None,
            weather_fault=weather if isinstance(weather, Exception) else None,
            caveat=NOT_OFFICIAL,
        )
        self.farm.keep(choices)
        errors = weather if isinstance(weather, Mapping) else {}
        return JSONResponse(
            {"html": html, "choices": choices.model_dump(), "errors": errors} | more
        )


def check_count(seasons: Sequence[FieldSeason], year: int) -> None:
    if sum(season.harvest_year == year for season in seasons) > MOST_FIELDS:
        raise xitek.InputError(
            "The page takes {count} fields at most. Split the table.", count=MOST_FIELDS
        )


def action(act: Callable[[Screen, Sent], Response | None]) -> Callable[[Context], Response]:
    """A request that acts on the farm, one at a time, and by default redraws it."""

    def answer(context: Context) -> Response:
        sent = context.sent(Sent)
        with context.farm.lock:
            screen = Screen(context, sent.choices)
            return act(screen, sent) or screen.answer()

    return answer
