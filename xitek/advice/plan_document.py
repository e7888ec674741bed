"""What the plan and the record say, for the page and the workbook alike.

Their items are those of the arrêté of 19/12/2011, annex I, IV, in its wording of 2013.
"""

import datetime
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from xitek.advice.display import NOT_OFFICIAL, PlainWords
from xitek.advice.field_plan import FieldPlan, Pass, Status, orders_for
from xitek.farm import Work
from xitek.farm.amounts import PRODUCTS
from xitek.farm.schema import CROP, OBJECTIVE, PREVIOUS_CROP, SOIL
from xitek.language import Language, Note, joined
from xitek.language.labels import label
from xitek.wheat import WheatProblem
from xitek.wheat.farm import Parcel
from xitek.wheat.levers.nitrogen import Nitrogen
from xitek.wheat.levers.nitrogen.balance import formula
from xitek.wheat.levers.nitrogen.manuring import Manuring
from xitek.wheat.outlook import RELIQUAT

# None is a blank, to be filled in by hand.
Cell: TypeAlias = str | float | datetime.date | None
Fact: TypeAlias = tuple[str, Cell]

_STATUSES = {
    Status.DONE: Note("Done", context="pass"),
    Status.PLANNED: Note("Planned", context="pass"),
    Status.STEERED: Note("To be steered"),
}
_ASSUMED = Note("{value} (assumed)")


@dataclass(frozen=True)
class Block:
    """What is printed in one piece: `facts` beside `figures`, then a table, then `notes`.

    The first row of the `table` is of headings, and its last `totals` rows are sums.
    """

    title: str
    facts: Sequence[Fact] = ()
    figures: Sequence[Fact] = ()
    table: Sequence[Sequence[Cell]] = ()
    notes: Sequence[str] = ()
    totals: int = 0


@dataclass(frozen=True)
class Part:
    """A sheet of the workbook, and a new page in print. Its texts are still to be translated."""

    name: str
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class PlanDocument:
    """`sheet_name` is that of the rules."""

    plans: Sequence[FieldPlan]
    problem: WheatProblem
    sheet_name: str
    say: Language
    in_words: PlainWords

    @property
    def keys(self) -> Nitrogen:
        return Nitrogen.among(self.problem.levers)

    def parts(self) -> list[Part]:
        year = str(self.plans[0].season.harvest_year)
        plan = Note("Fertiliser plan for nitrogen, {year} harvest", year=year)
        planned = [(each, each.parcel) for each in self.plans if each.parcel]
        return [
            Part(Note("Fertiliser plan"), plan, list(self._front())),
            Part(Note("Plan by field"), plan, [self._plan_of(*pair) for pair in planned]),
            Part(
                Note("Spreading record"),
                Note("Record of nitrogen spread, {year} harvest", year=year),
                [self._record_front(), *(self._record_of(*pair) for pair in planned)],
            ),
        ]

    def _front(self) -> Iterator[Block]:
        programme = label("choice", self.keys.programme_name)
        yield Block(
            "",
            [
                (Note("Farm", context="holding"), None),
                (Note("Nitrates programme"), programme),
                (Note("Management rules"), self.sheet_name),
            ],
            [
                (Note("Drawn up by"), None),
                (Note("On", context="day"), None),
                (Note("Signed"), None),
            ],
            notes=[
                Note(
                    "XITEK is not certified and does not hold COMIFER's label. Whoever signs this "
                    "plan checks it against the regional order in force."
                )
            ],
        )
        yield self._orders()
        yield self._summary()
        if left_out := [each for each in self.plans if not each.parcel]:
            notes = [
                Note("{field}: {note}", field=each.season.field, note=joined(" ", each.notes))
                for each in left_out
            ]
            yield Block(Note("Fields that this plan does not cover"), notes=notes)
        yield Block(Note("Programme and method"), notes=[*self._method()])

    def _method(self) -> Iterator[str]:
        yield Note("Regulation: {clauses}.", clauses=self.problem.described("regulation", self.say))
        yield self.problem.described("regulation_source", self.say)
        if terms := [term for plan in self.plans for term in plan.terms]:
            yield Note(
                "The dose of the balance is X = {formula}. The passes share X, rounded down to a "
                "multiple of {step} kg N/ha.",
                formula=formula(terms, self.keys.law.least_dose_kg_ha),
                step=self.keys.dose_step_kg_ha,
            )
        yield NOT_OFFICIAL
        yield Note(
            "A dose to be steered waits for a reading of the crop. Its figure is the one to "
            "provide for, from a simulated ordinary year, and the reading will settle it "
            "within its range. A date with “about” is that of an ordinary year: follow the crop."
        )
        checks = (plan.checks[: -1 if plan.is_practice else None] for plan in self.plans)
        yield from dict.fromkeys(note for own in checks for note in own)

    def _orders(self) -> Block:
        headings = (
            *(Note("Product"), Note("Unit"), Note("To order"), Note("At least"), Note("At most")),
            Note("Nitrogen, kg"),
        )
        rows = [(PRODUCTS[each.product].label, *each[1:]) for each in orders_for(self.plans)]
        notes = [Note("Doses that are done are not counted. Take off what you have in stock.")]
        if not any(each.status is not Status.DONE for plan in self.plans for each in plan.passes):
            notes = [Note("No dose is left to spread.")]
        if names := [p.season.field for p in self.plans if p.parcel and math.isnan(p.area_ha)]:
            notes.append(Note("These give no area, and are not counted: {names}.", names=names))
        return Block(
            Note("Fertiliser left to spread"), table=[headings, *rows] if rows else [], notes=notes
        )

    def _summary(self) -> Block:
        headings = (
            *(Note("Fields of the plan"), "ha", Note("Balance", context="sheet")),
            *(_STATUSES[status] for status in Status),
            Note("Total"),
        )
        plans = [each for each in self.plans if each.parcel]
        rows: list[Sequence[Cell]] = [
            (
                *(joined("", [plan.season.field]), plan.area_ha, plan.balance_kg_ha),
                *(sum(p.nitrogen_kg_ha for p in plan.passes if p.status is s) for s in Status),
                plan.total_kg_ha,
            )
            for plan in plans
        ]
        area_ha = round(sum(plan.area_ha for plan in plans), 4)
        table: list[Sequence[Cell]] = [headings, *rows, (Note("Total"), area_ha, *[""] * 5)]
        return Block(Note("Mineral nitrogen by field, in kg N/ha"), table=table, totals=1)

    def _plan_of(self, plan: FieldPlan, parcel: Parcel) -> Block:
        season, keys = plan.season, self.keys.on(parcel)
        opening_day, terms = keys.opening_day(parcel), {t.symbol: t.value for t in plan.terms}
        sown = next((each.date for each in season.work(Work.SOWING) if each.date), None)
        usual = _ASSUMED.format(value=_about(season.date(plan.usual_sowing_day)))
        q_ha = terms.get("Y", season.description.get(OBJECTIVE))
        objective = Note("{value:g} q/ha", value=q_ha) if q_ha else None
        if "Y" in plan.simulated:
            objective = Note("{value}, simulated: no legal standing", value=objective)
        facts = [
            *_described(plan, parcel),
            (Note("Sowing"), sown or usual),
            (Note("Opening of the balance"), season.date(opening_day)),
            (Note("Yield objective"), objective),
            (Note("Soil nitrogen"), _soil_test(plan)),
            (Note("Planned irrigation"), self._irrigation(parcel)),
            *_own_columns(plan),
        ]
        figures: list[Fact] = [
            (joined(", ", filter(None, [t.symbol, t.label, t.unit])), float(t.value))
            for t in plan.terms
        ] or [(Note("Balance as you gave it, kg N/ha"), plan.balance_kg_ha)]
        headings = (
            *(Note("Date"), Note("Status"), Note("Product"), Note("Per hectare")),
            *(Note("For the field"), Note("Total N, kg/ha"), Note("Effective N, kg/ha")),
        )
        organic = list(self._organic(plan, parcel))
        rows: list[Sequence[Cell]] = [
            (
                date or _ASSUMED.format(value=_about(season.date(each.day))),
                _STATUSES[Status.DONE if is_done else Status.PLANNED],
                label("choice", each.product),
                *_amounts(each.t_ha, each.unit.removesuffix("/ha"), plan.area_ha),
                *(round(each.total_kg_ha), round(each.effective_kg_ha)),
            )
            for each, date, is_done in organic
        ]
        rows += [_row_of(each, plan.area_ha) for each in plan.passes]
        later = [each for each, *_ in organic if each.day >= opening_day]
        total = plan.total_kg_ha + round(sum(each.total_kg_ha for each in later))
        effective = plan.total_kg_ha + round(sum(each.effective_kg_ha for each in later))
        rows.append((Note("In all, after the opening of the balance"), *[""] * 4, total, effective))
        said = (*(each.steering for each in plan.passes), *plan.notes)
        notes = [self.in_words(note) for note in said if note and note not in plan.checks]
        if plan.is_practice:
            notes.append(
                Note("These are the doses of usual practice, as the rules would lose here.")
            )
        return Block(_title(plan), facts, figures, [headings, *rows], notes, totals=1)

    def _irrigation(self, parcel: Parcel) -> Note:
        keys = self.keys.on(parcel)
        if not (keys.irrigation_nitrate_mg_l or "planned_irrigation_mm" in parcel.own_keys):
            return Note("none declared")
        return Note("{mm:g} mm, at {nitrate:g} mg of nitrate a litre").format(
            mm=keys.planned_irrigation_mm, nitrate=keys.irrigation_nitrate_mg_l
        )

    def _organic(
        self, plan: FieldPlan, parcel: Parcel
    ) -> Iterator[tuple[Manuring, datetime.date | None, bool]]:
        """Each spreading, the date on record, and whether it is done.

        A plan must list the spring's slurry in advance, so one on record may be still to come.
        """
        dates = [each.date for each in plan.season.work(Work.ORGANIC) if each.amount]
        done = (each.date for each in plan.passes if each.status is Status.DONE and each.date)
        opening = plan.season.date(self.keys.opening_day(parcel))
        past = max(opening, datetime.date.today(), *done)
        for rank, each in enumerate(self.keys.spreadings(parcel)):
            date = dates[rank] if dates else None
            yield each, date, bool(dates) and (date or plan.season.date(each.day)) <= past

    def _record_front(self) -> Block:
        facts = [(Note("Farm", context="holding"), None), (Note("Livestock"), None)]
        note = Note(
            "Complete this record after each pass, and keep it for five years with the plan, the "
            "soil tests and the co-signed slips for any manure that was exchanged."
        )
        return Block("", facts, notes=[note])

    def _record_of(self, plan: FieldPlan, parcel: Parcel) -> Block:
        season, area_ha = plan.season, plan.area_ha if plan.area_ha > 0 else None
        sown, cut = (
            next((each.date for each in season.work(kind) if each.date), None)
            for kind in (Work.SOWING, Work.HARVEST)
        )
        harvest = season.values().get("yield_q_ha")
        facts = [
            *_described(plan, parcel),
            (Note("Sowing"), sown),
            (Note("Harvest"), cut),
            (Note("Yield"), None if harvest is None else Note("{value:g} q/ha", value=harvest)),
            *_own_columns(plan),
        ]
        by_hand = (
            Note("Residues of the previous crop"),
            Note("Volunteers: destroyed on"),
            Note("Cover crop: species, sown on"),
            Note("Cover crop: destroyed on, fertiliser"),
            Note("Reduced tillage"),
            Note("Crop accident: nature, date"),
        )
        headings = (
            *(Note("Date"), "ha", Note("Product"), Note("Nitrogen content"), Note("Per hectare")),
            *(Note("Total N, kg/ha"), Note("Total N, kg")),
        )

        def row(date: Cell, product: str, content: str, amount: Cell, kg_ha: float) -> list[Cell]:
            kg = round(kg_ha * area_ha) if area_ha else None
            return [date, area_ha, product, content, amount, round(kg_ha, 1), kg]

        rows, organic = [], list(self._organic(plan, parcel))
        for each, date, _ in (spreading for spreading in organic if spreading[-1]):
            unit = each.unit.removesuffix("/ha")
            content = Note("{content:g} kg N/{unit}", content=each.n_kg_t, unit=unit)
            amount, _ = _amounts(each.t_ha, unit, 0)
            rows.append(row(date, label("choice", each.product), content, amount, each.total_kg_ha))
        for done in (each for each in plan.passes if each.status is Status.DONE):
            product, kg_ha = PRODUCTS[done.product], done.nitrogen_kg_ha
            amount, _ = _amounts(round(product.amount(kg_ha)), product.unit, 0)
            rows.append(row(done.date, product.label, product.content, amount, kg_ha))
        blanks = [[None] * len(headings)] * max(len(organic) + len(plan.passes) - len(rows), 1)
        figures = [(each, None) for each in by_hand]
        return Block(_title(plan), facts, figures, [headings, *rows, *blanks])


def _title(plan: FieldPlan) -> Note:
    area = Note("{area:g} ha", area=plan.area_ha) if plan.area_ha > 0 else "……… ha"
    return joined(" – ", [plan.season.field, area])


def _described(plan: FieldPlan, parcel: Parcel) -> list[Fact]:
    """Its soil and its crops, marked where the record does not give them."""
    given, (soil, before) = plan.season.description, parcel.kind
    crop = joined(", ", filter(None, [Note("Winter wheat"), plan.variety]))
    is_sown = any(each.product for each in plan.season.work(Work.SOWING))
    values = {
        SOIL: (Note("Soil"), label("choice", soil)),
        PREVIOUS_CROP: (Note("Previous crop"), label("choice", given.get(PREVIOUS_CROP, before))),
        CROP: (Note("Crop", context="field"), crop),
    }
    assumed = {SOIL, PREVIOUS_CROP} - given.keys() | (
        {CROP} if plan.variety and not is_sown else set()
    )
    return [
        (title, _ASSUMED.format(value=value) if name in assumed else value)
        for name, (title, value) in values.items()
    ]


def _own_columns(plan: FieldPlan) -> list[Fact]:
    """Such as the number of the îlot."""
    cells = [Note("{field}: {note}", field=k, note=v) for k, v in plan.season.unread.items()]
    return [(Note("Also on record"), joined(Note("; "), cells))] if cells else []


def _soil_test(plan: FieldPlan) -> Note:
    if not (test := plan.season.measured(RELIQUAT)):
        return Note("not measured")
    parts = [Note("reliquat of {value:g} kg N/ha", value=test.value)]
    parts += [Note("to {depth} cm", depth=test.layer_cm[1])] if test.layer_cm else []
    parts += [Note("taken on {date:%d/%m/%Y}", date=test.date)] if test.date else []
    return joined(", ", parts)


def _about(date: datetime.date) -> Note:
    return Note("about {date:%d/%m}", date=date)


def _amounts(per_ha: float, unit: str, area_ha: float) -> tuple[Cell, Cell]:
    """On a hectare, and on the field if its area is known."""
    written = Note("{amount:,g} {unit}")
    whole = written.format(amount=round(per_ha * area_ha), unit=unit) if area_ha > 0 else ""
    return written.format(amount=round(per_ha, None if per_ha > 50 else 1), unit=unit), whole


def _row_of(each: Pass, area_ha: float) -> Sequence[Cell]:
    product, status, kg_ha = PRODUCTS[each.product], _STATUSES[each.status], each.nitrogen_kg_ha
    when: Cell = each.date
    if each.date and not each.is_dated:
        is_said = f"{each.date:%d/%m}" in each.timing
        when = each.timing if is_said else joined(", ", [each.timing, _about(each.date)])
    if each.status is Status.STEERED:
        status = Note("{status}: {low:g} to {high:g} kg N").format(
            status=status, low=each.low_kg_ha, high=each.high_kg_ha
        )
    amounts = _amounts(product.amount(kg_ha), product.unit, area_ha)
    return when, status, product.label, *amounts, kg_ha, kg_ha
