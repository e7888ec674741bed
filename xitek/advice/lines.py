"""One line for each field at a stage: what to do, on what day, and the total beside its cap."""

import datetime
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from xitek.advice.at_stage import ON_RECORD, Advised, advise_at_stage, known_at
from xitek.advice.deciding import ASSUMED_LABELS, SIMULATED_OBJECTIVE, Decided
from xitek.advice.doses import Window
from xitek.advice.ensemble import Ensemble
from xitek.advice.fields import RealFields, obstacle_to, with_rain_since_test
from xitek.advice.forecast import PILOT_SEASONS, Forecaster, Prospect
from xitek.advice.suitability import Choice, Sheet, Suitability
from xitek.errors import MISTAKES, InputError
from xitek.farm import FieldSeason, Measurement, Operation, Work, cells_of
from xitek.farm.amounts import PRODUCTS
from xitek.farm.learned import IS_LEARNED
from xitek.farm.record import Value, decision_names
from xitek.farm.schema import DATED, OBJECTIVE, PREVIOUS_CROP, SOIL, STAGES, VARIETY
from xitek.language import Note
from xitek.process import Episodes, Floats, Stream
from xitek.study.setting import Setting
from xitek.wheat import WheatProcess
from xitek.wheat.farm import Parcel
from xitek.wheat.itinerary import Itinerary
from xitek.wheat.levers.nitrogen import Nitrogen
from xitek.wheat.outlook import RELIQUAT, objectives_q_ha, running_totals

# A line says these in its own way.
_SAID_OTHERWISE = {n.template for n in (ON_RECORD, ASSUMED_LABELS, SIMULATED_OBJECTIVE, IS_LEARNED)}


@dataclass(frozen=True)
class Line:
    """A field at a stage. It has an `amount`, or else `needs` or an `obstacle`.

    The amount `is_done` if it is on record. Without a `date`, `when` tells the day in words.
    `total_kg_ha` is the season's mineral nitrogen with that amount. `assumed` holds, by column,
    what stood for an empty cell, and `stages` the likely day of each crop stage to come.
    """

    season: FieldSeason
    obstacle: str = ""
    needs: tuple[str, ...] = ()
    amount: float | None = None
    product: str = ""
    in_product: str = ""
    date: datetime.date | None = None
    when: str = ""
    is_done: bool = False
    total_kg_ha: float = math.nan
    cap_kg_ha: float = math.nan
    assumed: Mapping[str, Value] = field(default_factory=dict)
    stages: Mapping[str, datetime.date] = field(default_factory=dict)
    notes: Sequence[str] = ()
    reasons: Sequence[str] = ()
    is_practice: bool = False

    @property
    def is_to_spread(self) -> bool:
        return self.amount is not None and not self.is_done


class _Unchecked(Suitability):
    def choose(self, parcel: Parcel) -> Choice:
        return Choice(self.sheet.rules)


class Adviser:
    """The lines of a sheet. Each is kept, so that a change to a field costs that field alone.

    The weather dates the pass and gives what it can tell, such as soil water. It never
    stands in for a measurement of the soil's or the crop's nitrogen. Lines that only serve to
    describe the fields need not be `checked` against practice, which takes seconds.
    """

    def __init__(self, sheet: Sheet, insist: bool, checked: bool = True) -> None:
        self.sheet, self.insist, problem = sheet.completed(), insist, sheet.setting.problem
        self.process = WheatProcess(problem)
        kind = Suitability if checked else _Unchecked
        self._suitability = kind(self.sheet, problem, problem.site, insist)
        self._kept: dict[tuple[int, str], Line] = {}
        self._episodes = Episodes(sheet.setting.study.seed, Stream.TEST, 0, PILOT_SEASONS)
        self._ensemble: Ensemble | None = None

    @property
    def stages(self) -> list[int]:
        """Those at which something is applied."""
        return [n for n, stage in enumerate(self.process.declared) if Window(stage, 0).amount]

    def adopt(self, setting: Setting) -> None:
        """Follow that setting, which is its own with what the farm has now learned."""
        if setting.study.field.learned != self.sheet.setting.study.field.learned:
            self.sheet, self._kept = replace(self.sheet, setting=setting), {}

    def current_stage(self, seasons: Sequence[FieldSeason]) -> int:
        """The first stage after those that most of the wheats have on record."""
        wheats = [each.values() for each in seasons if not obstacle_to(each, self.sheet.setting)]
        names = {n: Window(self.process.declared[n], 0).name for n in self.stages}
        past = [n for n in names if 2 * sum(names[n] in own for own in wheats) > len(wheats)]
        return next((n for n in names if n > max(past, default=-1)), self.stages[-1])

    def check(self, season: FieldSeason) -> None:
        """Refuses a record that the study cannot take, such as one with an unknown soil."""
        if not obstacle_to(season, self.sheet.setting):
            process = RealFields.of([season], self.sheet.setting).process
            known_at(season, process, self.stages[-1])

    def lines(
        self, index: int, seasons: Sequence[FieldSeason], ensemble: Ensemble | None = None
    ) -> list[Line]:
        """A field that is refused gets the cause as its `obstacle`, and holds up no other."""
        if ensemble is not self._ensemble:
            self._kept, self._ensemble = {}, ensemble
        keys = [(index, repr(season)) for season in seasons]
        fresh = {key: s for key, s in zip(keys, seasons, strict=True) if key not in self._kept}
        self._kept.update(zip(fresh, self._apart(index, [*fresh.values()]), strict=True))
        return [self._kept[key] for key in keys]

    def as_spread(self, index: int, line: Line, date: datetime.date | None) -> dict[str, str]:
        """The cells that put a line on record, on that day or else on its own."""
        stage, date = self.process.declared[index], date or line.date
        amount, day = f"{line.amount:g}", f"{date:%d/%m}" if date and line.amount else ""
        if not stage.visits:
            texts = day, amount, line.product if line.amount else ""
            return {n: t for n, t in zip(decision_names(stage.name), texts, strict=True) if t}
        if not line.amount:
            return {}
        if not day:
            raise InputError("Give the day on which it was spread.")
        column = self.list_of(index)
        earlier = cells_of(line.season).get(column, "")
        # Once it is dated, the reading that led to this pass will not lead to another.
        readings = (line.season.measured(each.name) for each in stage.words.observations)
        undated = (each.name for each in readings if each and not each.date)
        cells = {f"date_{name}": day for name in undated if name in DATED and name != RELIQUAT}
        return cells | {
            column: f"{earlier if '=' in earlier else ''} {day}={amount} {line.product}"
        }

    def counted(self, index: int) -> list[str]:
        """What a stage observes of its own earlier passes, which the record tells."""
        return list(running_totals(self.process.declared[index], Itinerary(), 0, {}))

    def list_of(self, index: int) -> str:
        """The column that lists the passes of a repeated stage."""
        return STAGES[self.process.declared[index].name].value

    def _apart(self, index: int, seasons: Sequence[FieldSeason]) -> list[Line]:
        try:
            return self._advise(index, seasons) if seasons else []
        except MISTAKES as fault:
            if not (half := len(seasons) // 2):
                return [Line(seasons[0], Note("{cause}", cause=fault))]
            return [*self._apart(index, seasons[:half]), *self._apart(index, seasons[half:])]

    def _advise(self, index: int, seasons: Sequence[FieldSeason]) -> list[Line]:
        seasons = [replace(season, place="") for season in seasons]
        prospects = [self._prospect(index, season) for season in seasons]
        declared = self.process.declared
        listed = [STAGES[each.name] for each in declared if each.visits and each.name in STAGES]
        told = [_with(*each, listed) for each in zip(seasons, prospects, strict=True)]
        if self._ensemble:
            told = [
                with_rain_since_test(s, self._ensemble.so_far, self.sheet.setting) for s in told
            ]
        capped = (n for n in self.stages if STAGES.get(declared[n].name) is Work.NITROGEN)
        last = max(capped, default=index)  # whose cap holds any allowance
        advised = {
            n: advise_at_stage(self.sheet, n, told, self.insist, self._suitability)
            for n in {index, last}
        }
        books = {id(each.decided): each.decided.book for each in advised[last] if each.decided}
        objectives = {key: objectives_q_ha(self.process.problem, books[key]) for key in books}
        assumed = [_assumed(each, objectives.get(id(each.decided))) for each in advised[last]]
        return list(map(self._line, seasons, prospects, advised[index], advised[last], assumed))

    def _prospect(self, index: int, season: FieldSeason) -> Prospect | None:
        setting = self.sheet.setting
        if not self._ensemble or self._ensemble.so_far.harvest_year != season.harvest_year:
            return None
        if obstacle_to(season, setting):
            return None
        fields = RealFields.of([season], setting)
        forecaster = Forecaster(fields, self._ensemble, self._episodes, None, "")
        return forecaster.prospect(0, self._suitability.choose(fields.site.farm.parcels[0]), index)

    def _line(
        self,
        season: FieldSeason,
        prospect: Prospect | None,
        advised: Advised,
        last: Advised,
        assumed: dict[str, Value],
    ) -> Line:
        if not (decided := advised.decided):
            return Line(season, advised.notes[0])
        place, window = advised.place, Window(decided.stage, 0)
        parcel = decided.book.site.farm.parcels[decided.book.field_index[place]]
        on_choice = self._suitability.choose(parcel).notes
        said = [*advised.notes, *decided.notes[place]]
        reasons = [n for n in said if n in on_choice or Note(n).template in _SAID_OTHERWISE]
        notes = [note for note in said if note not in reasons]
        stages = prospect.stages if prospect else {}
        line = Line(
            season,
            total_kg_ha=sum(each.amount or 0 for each in season.work(Work.NITROGEN)),
            cap_kg_ha=float(last.decided.capped[1][last.place]) if last.decided else math.nan,
            assumed=assumed | _told(season, prospect),
            stages={name: season.date(day) for name, day in stages.items()},
            notes=notes,
            reasons=[*filter(None, [decided.rule_texts.get(int(decided.rank[place]))]), *reasons],
            is_practice=advised.is_practice,
        )
        if done := _on_record(advised, window, prospect):
            return replace(line, amount=done.amount, date=done.date, is_done=True)
        if decided.rank[place] < 0:
            needs = decided.needs(place)
            return replace(line, needs=needs, obstacle="" if needs else decided.missing(place))
        decisions, amount = decided.decisions(place), float(decided.applied[window.name][place])
        day = decided.day(place)
        if prospect and amount:
            timing = prospect.timing(day)
            day, notes = timing.day, [*notes, *timing.notes]
            line = replace(line, reasons=[*line.reasons, *timing.tips])
        name, is_nitrogen = decision_names(decided.stage.name)[2], _kind_of(window) is Work.NITROGEN
        product = str(season.values().get(name) or decisions.get(name) or "")
        usual = Nitrogen.among(self.process.problem.levers).fertiliser[0]
        return replace(
            line,
            amount=amount,
            product=product,
            in_product=PRODUCTS[product or usual].rate(amount) if amount and is_nitrogen else "",
            date=season.date(day) if amount and math.isfinite(day) else None,
            when=_when(decided, place),
            needs=decided.needs(place),
            total_kg_ha=line.total_kg_ha + amount * is_nitrogen,
            notes=notes,
        )


def _assumed(advised: Advised, objectives: Floats | None) -> dict[str, Value]:
    """What the balance takes for the cells that the record leaves empty."""
    if advised.decided is None or objectives is None:
        return {}
    season, place, book = advised.season, advised.place, advised.decided.book
    soil, crop = book.site.farm.parcels[book.field_index[place]].kind
    assumed: dict[str, Value] = {SOIL: soil, PREVIOUS_CROP: crop}
    if objectives[place] > 0:
        assumed[OBJECTIVE] = float(objectives[place])
    if not math.isnan(variety := book[VARIETY][place]):
        assumed[VARIETY] = book.site.farm.varieties[round(variety)].name
    given = {*season.description, *season.values()}
    return {name: value for name, value in assumed.items() if name not in given}


def _when(decided: Decided, place: int) -> Note:
    """The stage of the crop, with any delay that is decided from it."""
    date, stage = Window(decided.stage, 0).date, decided.stage.label
    if date and date.anchor and (days := float(decided.applied[date.name][place])):
        return Note("{stage}, {days:+g} days", stage=stage, days=days)
    return stage


def _kind_of(window: Window) -> Work | None:
    return STAGES.get(window.stage.name)


def _told(season: FieldSeason, prospect: Prospect | None) -> dict[str, Value]:
    """What the weather tells that the record does not."""
    given = {name for name, value in season.values().items() if value != math.inf}
    return {n: v for n, v in prospect.told.items() if n not in given} if prospect else {}


def _with(season: FieldSeason, prospect: Prospect | None, listed: Sequence[Work]) -> FieldSeason:
    """The record with what the weather tells. An empty list of passes means that none was made."""
    told = _told(season, prospect)
    nothing = (Operation(kind, amount=0.0) for kind in listed if not season.work(kind))
    season = replace(season, operations=(*season.operations, *nothing))
    own = (each for each in season.measurements if each.name not in told)
    return replace(season, measurements=(*own, *(Measurement(*each) for each in told.items())))


def _on_record(advised: Advised, window: Window, prospect: Prospect | None) -> Operation | None:
    """The stage's own pass or, at a repeated stage, one that is dated from its visit on."""
    season, stage, known = advised.season, window.stage, advised.known
    if stage.visits:
        visit = prospect.today if prospect else known.get(stage.visits.clock, math.inf)
        passes = (each for each in season.operations if each.kind is _kind_of(window))
        return next((each for each in passes if each.date and season.day(each.date) >= visit), None)
    if window.name not in known:
        return None
    own = (each for each in season.operations if each.stage == stage.name)
    return replace(next(own, Operation(Work.NITROGEN)), amount=known[window.name])
