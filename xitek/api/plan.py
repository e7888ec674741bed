"""The season's fertiliser plan for a farm, and the record of what was spread."""

import datetime
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rules.names import did_you_mean
from weather import Record, read_weather, season_to_date
from xitek.advice.display import PlainWords, practice_notes
from xitek.advice.field_plan import FieldPlan, Order, Status, orders_for
from xitek.advice.fields import notes_on_table, read_typed, with_rain_since_test
from xitek.advice.learning import setting_for
from xitek.advice.plan_document import Part, PlanDocument
from xitek.advice.planning import plan_seasons
from xitek.advice.suitability import Sheet
from xitek.errors import InputError, as_input_errors
from xitek.farm import Fields, FieldTable, field_columns, read_year, weather_columns
from xitek.farm.amounts import PRODUCTS
from xitek.farm.names import fertiliser_named
from xitek.farm.record import decision_names
from xitek.language import Language, Note, joined
from xitek.language.labels import label
from xitek.storage.files import check_free_file, write_file, writing_to
from xitek.study import Study, options
from xitek.study.resolving import unused_reading
from xitek.study.setting import Setting
from xitek.wheat import WheatProcess
from xitek.wheat.outlook import RELIQUAT

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ("field", "stage", "date", "nitrogen_kg_ha", "status", "balance_kg_ha", "note")
MOST_PRINTED_FIELDS = 1000


@dataclass(frozen=True)
class FarmPlan:
    """A `table` with a row for each field and mineral pass, and the same as `fields`.

    `orders` are the products that are left to spread, and `notes` bear on all the fields.
    """

    table: "pd.DataFrame"
    fields: tuple[FieldPlan, ...] = field(repr=False)
    orders: tuple[Order, ...]
    notes: tuple[str, ...]
    _document: PlanDocument = field(repr=False)
    _given: FieldTable = field(repr=False)

    @as_input_errors()
    def page(self) -> str:
        """The plan and the record, as HTML to print."""
        from xitek.advice.plan_writing import plan_page  # Jinja and openpyxl are slow to import

        return plan_page(self._parts(), self._document.say)

    @as_input_errors()
    def workbook(self) -> bytes:
        """The same as an .xlsx file, whose last sheet reads back as the fields table."""
        from xitek.advice.plan_writing import plan_workbook

        stages = self._document.keys.dose_stages
        to_fill = [RELIQUAT, *(name for stage in stages for name in decision_names(stage))]
        return plan_workbook(self._parts(), self.fields, self._given, to_fill, self._document.say)

    @as_input_errors()
    def save(self, path: str | Path, force: bool = False) -> Path:
        """Write the workbook (.xlsx), the page (.html) or the table (.csv)."""
        from xitek.storage.tables import excel_csv  # it needs pandas, which is slow to import

        writers: dict[str, Callable[[], str | bytes]] = {
            ".xlsx": self.workbook,
            ".html": self.page,
            ".csv": lambda: excel_csv(self.table, self._document.say.code, 6),
        }
        if (suffix := Path(path).suffix.lower()) not in writers:
            raise InputError("{file}: the name must end in {endings}", file=path, endings=writers)
        check_free_file(Path(path), force)
        with writing_to(Path(path)):
            return write_file(path, writers[suffix](), force)

    def _parts(self) -> list[Part]:
        if len(self.fields) > MOST_PRINTED_FIELDS:
            raise InputError(
                "a plan is printed for at most {most:,} fields: split the table, or save it as .csv"
            ).format(most=MOST_PRINTED_FIELDS)
        return self._document.parts()


def plan(
    path: str | Path,
    fields: Fields,
    observations: Mapping[str, object] | None = None,
    *,
    study: Study | str | Path | None = None,
    year: int | None = None,
    columns: Sequence[str] = (),
    weather: options.Paths | None = None,
    latitude: float | None = None,
    station: str | None = None,
    fertiliser: str | None = None,
    insist: bool = False,
    lang: str = "en",
) -> FarmPlan:
    """The whole season's nitrogen under a rule file, for a farm file or a fields table.

    A dose on record is done. Any other is planned as `advise` would give it or, if it waits for
    a reading, steered. `fertiliser` is the product of each pass that names none. `weather`
    gives the rain since an early reliquat. The other arguments are those of `advise_fields`.
    """
    import pandas as pd

    say, sheet = Language(lang), Sheet.read(path, study)
    setting, vocabulary = sheet.setting, sheet.rules.vocabulary
    product = fertiliser_named(fertiliser or "") or ""
    if fertiliser and not product:
        hint = did_you_mean(fertiliser, PRODUCTS)
        raise InputError("this fertiliser is unknown{hint}", "fertiliser", hint=hint)
    read_typed(observations or {}, year, vocabulary)
    variables = vocabulary.variables.values()
    own = field_columns(columns, fields) if weather else columns
    table = read_year(fields, observations, year=year, columns=own, variables=variables)
    if weather:
        files, told = options.listed(weather), weather_columns(columns, fields)
        table = _with_rain(table, read_weather(files, station, latitude, told), setting)
    else:
        table = replace(table, notes=(*table.notes, *unused_reading(latitude, station)))
    setting, table = setting_for(table, setting)
    plans = plan_seasons(replace(sheet, setting=setting), table.seasons, insist, product)
    on_practice = practice_notes(sum(each.is_practice for each in plans))
    in_words, orders = PlainWords(WheatProcess(setting.problem), say), orders_for(plans)
    name = Note("{name}, study {study}").format(
        name=label("sheet", sheet.path.stem), study=label("study", setting.study.name)
    )
    document = PlanDocument(plans, setting.problem, name, say, in_words)
    rows = [row for each in plans for row in _rows(each, in_words)]
    notes = (*on_practice, *notes_on_table(table, setting, vocabulary), *sheet.notes)
    said = tuple(map(say, (*map(_to_order, orders), *notes)))
    printed = pd.DataFrame(rows, columns=COLUMNS).astype({"nitrogen_kg_ha": float})
    return FarmPlan(printed, tuple(plans), tuple(orders), said, document, table)


def _with_rain(table: FieldTable, record: Record, setting: Setting) -> FieldTable:
    winter = datetime.date(table.harvest_year, 1, 1), datetime.date(table.harvest_year, 3, 31)
    today = min(max(record.dates[-1].date(), winter[0]), winter[1])
    so_far = season_to_date(record, today, setting.problem.climate)
    seasons = tuple(with_rain_since_test(season, so_far, setting) for season in table.seasons)
    return replace(table, seasons=seasons, notes=(*table.notes, *so_far.notes))


def _rows(plan: FieldPlan, in_words: PlainWords) -> Iterator[tuple[Any, ...]]:
    """A field with no pass keeps a row, for its note."""
    name, passes = plan.season.field, [each for each in plan.passes if each.nitrogen_kg_ha]
    notes = [*(each.steering for each in plan.passes if not each.nitrogen_kg_ha), *plan.notes]
    common = [in_words(note) for note in notes]
    for each in passes:
        date = f"{each.date:%d/%m}" if each.date else None
        own = [joined("", [each.in_product, "."]), each.steering]
        if not (each.is_dated or each.status is Status.DONE):
            own.append(Note("Spread {timing}: the date is a usual one.", timing=each.timing))
        note = " ".join([*map(in_words, filter(None, own)), *common])
        yield (
            name,
            each.stage,
            date,
            each.nitrogen_kg_ha,
            str(each.status),
            plan.balance_kg_ha,
            note,
        )
    if not passes:
        yield name, None, None, None, None, plan.balance_kg_ha, " ".join(common)


def _to_order(order: Order) -> Note:
    return Note("{product}: {amount:,} {unit} left to spread ({least:,} to {most:,}).").format(
        **order._asdict() | {"product": PRODUCTS[order.product].label}
    )
