"""Each dose as a table of the balance and the readings, with the regulation applied."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

import rules
from rules import Kind, Printer, RuleSheet, Variable
from rules.execution import to_step
from rules.tables import Band, bands_of, deciding_names
from xitek.language import Language, Note, joined
from xitek.process import Floats, Values
from xitek.wheat import WheatProblem, WheatProcess
from xitek.wheat.bounds import bind
from xitek.wheat.levers.sowing import VARIETY
from xitek.wheat.outlook import allowance_conditions
from xitek.wheat.season import FieldBook

MOST_ROWS = 24  # of a table, past which it leaves out some of the earlier doses
MOST_CASES = 2000  # of a stage's readings, past which it has no table
COLUMN_KG_HA = 10
FORMULA_VALUES = 5  # of a reading that enters a formula

HOW_TO_READ = Note(
    "Take the column of your balance, or the nearest below it, and the row of your readings. A "
    "grey row gives what was spread before, on the dates of the rules. For any other case, apply "
    "the rules. A total above the balance must be justified by the reading."
)


class TableRow(NamedTuple):
    kind: Literal["heading", "given", "dose"]
    label: str
    cells: Sequence[float | str]


class DoseTable(NamedTuple):
    title: str
    rows: Sequence[TableRow]


# Each row's headings and its doses by balance, beside all that the stage decides there.
Cases: TypeAlias = list[tuple[tuple[tuple[str, ...], tuple[float, ...]], Values]]


def dose_tables(sheet: RuleSheet, problem: WheatProblem, say: Language) -> Iterator[DoseTable]:
    """A table for each set stage that draws on a balance, after each way through those before."""
    process, variables = WheatProcess(problem), sheet.vocabulary.variables.values()
    for budget in (each for each in variables if each.budget):
        pitch = budget.step * math.ceil(COLUMN_KG_HA / budget.step)
        balances = pitch * np.arange(-(-budget.low // pitch), budget.high // pitch + 1, dtype=float)
        sown = {rule.action(VARIETY).constant for rule in sheet.stages[0]}
        variety = sown.pop() if len(sown) == 1 else math.nan
        pasts: list[Values] = [{budget.name: balances, VARIETY: np.full(len(balances), variety)}]
        earlier: list[str] = []
        for index, words in enumerate(sheet.vocabulary.stages):
            amount = next((v for v in words.decisions if v.resource == budget.budget), None)
            if amount is None or words.clock or not sheet.stages[index]:
                continue
            stage = _Stage(sheet, process, index, amount, Printer(sheet.vocabulary, say.code))
            if not (played := stage.after(pasts)):
                break
            title = Note("{name}, in {unit}: {label}").format(
                name=amount.name, unit=amount.unit, label=process.declared[index].label
            )
            if not math.isnan(variety) and stage.legal:
                name = sheet.vocabulary[VARIETY].labels[round(variety)]
                title = Note("{title}, for {variety}", title=title, variety=name)
            yield DoseTable(title, _merged(budget, balances, list(_rows(played, earlier))))
            earlier.append(amount.name)
            after = ({**past, **decided} for past, cases in played for _, decided in cases)
            pasts = [*{tuple(tuple(each[n]) for n in earlier): each for each in after}.values()]


@dataclass(frozen=True)
class _Stage:
    sheet: RuleSheet
    process: WheatProcess
    index: int
    amount: Variable
    printer: Printer

    @property
    def legal(self) -> list[rules.Condition]:
        return allowance_conditions(self.process.problem.levers, self.process.declared[self.index])

    def after(self, pasts: Sequence[Values]) -> list[tuple[Values, Cases]]:
        """The stage's cases after each past, for as many of them as a table has room for."""
        held, vocabulary = self.sheet.stages[self.index], self.sheet.vocabulary
        conditions = [*self.legal, *(each for rule in held for each in rule.conditions)]
        formulas = {t.variable for rule in held for t in rule.action(self.amount.name).terms}
        names = [*deciding_names(held, self.amount.name), *(c.variable for c in self.legal)]
        names += [anchor for name in names if (anchor := vocabulary[name].anchor)]
        axes = [
            _bands(vocabulary[name], conditions, name in formulas)
            for name in dict.fromkeys(names)
            if name not in pasts[0] or np.isnan(pasts[0][name]).any()
        ]
        played, rows = list[tuple[Values, Cases]](), 0
        for past in pasts if math.prod(map(len, axes)) <= MOST_CASES else ():
            cases = self._cases(past, axes)
            rows += len(cases) + 2
            if rows > MOST_ROWS * (1 if played else 2):
                break
            played.append((past, cases))
        return played

    def _cases(self, known: Values, axes: Sequence[Sequence[Band]]) -> Cases:
        """Bands that give the same doses are joined, and an idle reading is left out."""
        count = len(next(iter(known.values())))
        if not axes:
            decided = self._decided(known, count)
            return [(((), tuple(decided[self.amount.name].tolist())), decided)]
        variable = axes[0][0].variable
        under = [
            (band, self._cases({**known, variable.name: np.full(count, band.example)}, axes[1:]))
            for band in axes[0]
        ]

        def doses(pair: tuple[Band, Cases]) -> list[object]:
            return [row for row, _ in pair[1]]

        if variable.kind is Kind.CHOICE:
            order = [*map(doses, under)]
            under.sort(key=lambda pair: order.index(doses(pair)))
        runs = [list(run) for _, run in groupby(under, doses)]
        if len(runs) == 1:
            return runs[0][0][1]
        return [
            (((self._heading([band for band, _ in run]), *headings), row), decided)
            for run in runs
            for (headings, row), decided in run[0][1]
        ]

    def _heading(self, bands: Sequence[Band]) -> str:
        variable = bands[0].variable
        if variable.kind is Kind.CHOICE or all(band.ends[0] == band.ends[1] for band in bands):
            values = " ; ".join(self.printer.value(variable, band.example) for band in bands)
            return f"{variable.name} = {values}"
        return bands[0].up_to(bands[-1]).heading(self.printer).replace("<=", "≤").replace(">=", "≥")

    def _decided(self, known: Values, count: int) -> Values:
        """What only a date depends on takes the middle of its range, which the law does not see."""
        middles = {
            each.name: np.full(count, (each.low + each.high) // 2)
            for each in self.sheet.vocabulary.known_at(self.index)
        }
        asked = rules.decide(self.sheet, self.index, {**middles, **known}, count)
        book = FieldBook(self.process.problem.site, np.zeros(count, np.intp), known)
        return bind(self.process.declared[self.index], asked, book).applied


def _bands(variable: Variable, conditions: Sequence[rules.Condition], is_used: bool) -> list[Band]:
    """Single values for a choice, and for a reading that `is_used` in a formula."""
    values: Floats = np.arange(len(variable.labels), dtype=float)
    if is_used:
        values = to_step(np.linspace(variable.low, variable.high, FORMULA_VALUES), variable.step)
    points = [Band(variable, v, (v, v), (True, True)) for v in map(rules.tidy, np.unique(values))]
    return points or list(bands_of(variable, conditions))


def _rows(played: Sequence[tuple[Values, Cases]], earlier: Sequence[str]) -> Iterator[TableRow]:
    """Under each past, its cases. Several pasts that all give the same doses are left out."""
    is_alike = len({tuple(row for row, _ in cases) for _, cases in played}) == 1 < len(played)
    for past, cases in played[:1] if is_alike else played:
        for name in () if is_alike else earlier:
            yield TableRow("given", Note("after {name} =", name=name), past[name].tolist())
        for (headings, doses), _ in cases:
            yield TableRow("dose", joined(Note(" and "), headings or [Note("dose")]), doses)


def _merged(budget: Variable, balances: Floats, rows: Sequence[TableRow]) -> list[TableRow]:
    """The rows under their balances, with one column for neighbours that are the same."""
    columns = zip(zip(*(row.cells for row in rows), strict=True), balances, strict=True)
    runs = [(cells, [b for _, b in run]) for cells, run in groupby(columns, itemgetter(0))]
    headings = ["–".join(dict.fromkeys([f"{run[0]:g}", f"{run[-1]:g}"])) for _, run in runs]
    kept = (row._replace(cells=[cells[n] for cells, _ in runs]) for n, row in enumerate(rows))
    return [TableRow("heading", joined("", [budget.name]), headings), *kept]
