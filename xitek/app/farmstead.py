"""The farm of the page's folder: its file, the choices made for it, and its adviser."""

import datetime
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from threading import RLock

from pydantic import BaseModel, Field, ValidationError

import xitek
from weather import read_weather, season_to_date
from xitek.advice.ensemble import Ensemble, read_today, under_climate, warmed_to
from xitek.advice.lines import Adviser
from xitek.advice.suitability import Sheet
from xitek.advice.usual import usual_sheet
from xitek.app.editing.farm_grid import Columns
from xitek.app.editing.listing import sheet_files
from xitek.app.workspace import Workspace
from xitek.errors import MISTAKES
from xitek.farm import FieldSeason
from xitek.farm.columns import Schema
from xitek.farm.editing import sift, texts_of
from xitek.farm.schema import schema_with
from xitek.farm.store import is_farm_file, open_farm
from xitek.language import Language, Note, joined
from xitek.language.labels import label
from xitek.sheets.carried import carried_lines
from xitek.sheets.writing import Export
from xitek.storage.files import write_file
from xitek.study import Study
from xitek.study.setting import resolve
from xitek.wheat import WheatProcess

FARM, KEPT = "farm.db", "spring"
FILES, TODAY, _PROGRAMME = "weather.files", "today", "regulation.programme"

Faults = dict[str, Exception]


class Choices(BaseModel):
    """What the screen shows. `sheet` is "exploration/name", or "/programme" for usual practice.

    `weather` holds what was typed of it, and `added` the columns that were asked for.
    """

    sheet: str = ""
    year: int = Field(default=0, ge=0, le=2100)
    insist: bool = False
    weather: dict[str, list[str]] = {}
    tab: str = ""
    added: list[str] = []


@dataclass(frozen=True)
class Weather:
    """This season's weather up to `today`. `source` is a study that names its files."""

    source: Study
    today: datetime.date
    ensemble: Ensemble
    notes: tuple[str, ...]


class Counsel:
    """A sheet's adviser, with the records and the weather that it has already read."""

    def __init__(self, path: Path, study: Study, insist: bool) -> None:
        self.path, self.study = path, study
        self.adviser = Adviser(Sheet.read(path, study), insist)
        self.describer = Adviser(self.adviser.sheet, insist, checked=False)
        self.schema: Schema = schema_with(self.adviser.process.vocabulary.variables.values())
        self._sifted: dict[str, tuple[FieldSeason, Faults]] = {}
        self._weather: tuple[object, Weather] | None = None
        self.columns = lru_cache(lambda lang: Columns(study, self.adviser, Language(lang)))

    def sifted(self, season: FieldSeason) -> tuple[FieldSeason, Faults]:
        """The record without the cells that cannot serve, and the fault of each."""
        if (key := repr(season)) not in self._sifted:
            self._sifted[key] = sift(season, texts_of(season), self.schema, self.adviser.check)
        return self._sifted[key]

    def weather(self, source: Study, today: str) -> Weather:
        stamps = [
            path.stat().st_mtime_ns for path in map(Path, source.weather.files) if path.exists()
        ]
        if not self._weather or self._weather[0] != (source, today, stamps):
            self._weather = (source, today, stamps), self._read_weather(source, today)
        return self._weather[1]

    def _read_weather(self, source: Study, today: str) -> Weather:
        keys = source.weather
        record = read_weather(keys.files, keys.station, keys.latitude, keys.columns)
        day = read_today(today) if today else record.dates[-1].date()
        record, named = record.until(day), str(keys.climate) if keys.climate else None
        setting, notes = under_climate(self.adviser.sheet.setting, record, named, day)
        so_far = season_to_date(record, day, warmed_to(day.year, setting.problem.climate))
        return Weather(source, day, Ensemble(so_far), (*notes, *so_far.notes))


class Farmstead:
    """The farm file is `farm.db`, or else the folder's first. `lock` is held while it is used."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.lock = workspace, RLock()
        self._counsel = lru_cache(4)(self._open)
        self._programmes = next(
            key.choices or {} for key in xitek.study_form().leaves() if key.name == _PROGRAMME
        )

    @property
    def kept(self) -> Path:
        """The folder of its choices and its outlooks."""
        return self.workspace.within(self.workspace.folder / KEPT)

    @property
    def path(self) -> Path:
        usual = self.workspace.folder / FARM
        found = filter(is_farm_file, [usual, *sorted(usual.parent.glob("*.db"))])
        return self.workspace.within(next(found, usual))

    def seasons(self, known: Schema) -> list[FieldSeason]:
        if not is_farm_file(self.path):
            return []
        with open_farm(self.path) as farm:
            return farm.seasons(known=known)

    def last_change(self) -> tuple[str, datetime.datetime] | None:
        with suppress(*MISTAKES), open_farm(self.path) as farm:
            return farm.last_merge()[:2]
        return None

    def is_reviewed(self) -> bool:
        with open_farm(self.path) as farm:
            return farm.is_reviewed()

    def choices(self) -> Choices:
        with suppress(OSError, ValidationError):
            return Choices.model_validate_json((self.kept / "choices.json").read_bytes())
        return Choices()

    def keep(self, choices: Choices) -> None:
        """The stage is not kept: weeks later, the screen opens at the one that is due."""
        lasting = choices.model_copy(update={"tab": "", "added": []})
        if lasting != self.choices():
            write_file(self.kept / "choices.json", lasting.model_dump_json(indent=1), force=True)

    def sheets(self) -> dict[str, str]:
        """The title of each sheet on offer. The first is the one to start with."""
        titles: dict[str, str] = {}
        for run in xitek.list_results(self.workspace.folder):
            for name in sheet_files(run.folder) if run.study else ():
                title = joined(" · ", [label("sheet", name), run.folder.name])
                titles[f"{run.folder.name}/{name}"] = title
        usual = xitek.load_study().regulation.programme
        for name in sorted(self._programmes, key=lambda name: name != usual):
            titles[f"/{name}"] = Note("Balance method, programme: {programme}").format(
                programme=label("choice", name)
            )
        return titles

    def counsel(self, choices: Choices) -> Counsel:
        """That of a sheet on offer, opened again if its file or its study has changed."""
        run, _, name = choices.sheet.rpartition("/")
        if not run:
            return self._counsel(name, None, choices.insist, None)
        path = sheet_files(self.workspace.run(run).folder)[name]
        state = path.stat().st_mtime_ns, self.workspace.study_of(run).model_dump_json()
        return self._counsel(run, path, choices.insist, state)

    def _open(self, name: str, path: Path | None, insist: bool, _: object) -> Counsel:
        if path:
            return Counsel(path, self.workspace.study_of(name), insist)
        setting = resolve(xitek.revise(regulation={"programme": name}))
        sheet = usual_sheet(WheatProcess(setting.problem))
        path = self.kept / name / "balance_method.txt"
        Export(sheet, carried_lines(setting), Language("fr")).write(path, force=True)
        return Counsel(path, setting.study, insist)
