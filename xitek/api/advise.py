"""Today's decision for one field or a table of them, from a rule file and what is observed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rules import Vocabulary
from xitek.advice.at_stage import advise_at_stage
from xitek.advice.deciding import Decided
from xitek.advice.display import Shown, practice_notes, written
from xitek.advice.fields import describe_kind, notes_on_table, read_typed
from xitek.advice.learning import setting_for
from xitek.advice.suitability import Sheet
from xitek.errors import InputError, as_input_errors
from xitek.farm import Fields, FieldSeason, read_year
from xitek.language import Language, Note, joined
from xitek.storage.files import write_file, writing_to
from xitek.study import Study
from xitek.wheat.lever import Term

if TYPE_CHECKING:
    import pandas as pd


class MissingObservationsError(InputError):
    """The rules cannot decide yet. `needed` names what they may still ask for."""

    def __init__(self, message: str, needed: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.needed = needed


@dataclass(frozen=True)
class Advice:
    """One field's decisions, as numbers, "day/month" or labels, within ranges and regulation.

    The date of a pass that is not made is None. `rule` is the text of the rule that fired, and
    `rank` its place in the stage, from 1. `balance` holds the terms of the balance, then its dose.
    The advice `is_practice` if learned rules would lose on this field.
    """

    study: str
    stage: str
    decisions: dict[str, Shown]
    nearly_as_good: dict[str, tuple[float | str, ...]]
    units: dict[str, str]
    rule: str
    rank: int
    notes: tuple[str, ...]
    balance: tuple[Term, ...] = ()
    soil: str = ""
    previous_crop: str = ""
    lang: str = "en"
    is_practice: bool = False

    def __str__(self) -> str:
        say, lines = Language(self.lang), []
        for name, value in self.decisions.items():
            if value is not None:
                lines.append(f"{name} = {say(written(value))} {self.units[name]}".strip())
            if others := self.nearly_as_good.get(name):
                values = joined(" ; ", map(written, others))
                lines[-1] += f"  {say('(nearly as good: [{values}])', values=values)}"
        origin = say(
            "Rule {rank} of practice at stage {stage} (study {study}): {rule}"
            if self.is_practice
            else "Rule {rank} of stage {stage} (study {study}): {rule}",
            rank=self.rank,
            stage=self.stage,
            study=self.study,
            rule=self.rule,
        )
        lines += [origin, *self.notes]
        if self.balance:
            kind = describe_kind((self.soil, self.previous_crop))
            lines += ["", say("Balance ({kind}):", kind=kind)]
        for term in self.balance:
            value = say.number(float(term.value), None)
            lines.append(f"  {term.symbol:<5}{value:>5} {term.unit:<8} {say(term.label)}")
        return "\n".join(lines)


@dataclass(frozen=True)
class FieldAdvice:
    """A `table` with a row a field: `field`, each decision, `balance_kg_ha`, `rule` and `note`.

    `notes` bear on all the fields. Those `on_practice` get its advice, since learned rules would
    lose there. `workbook()` gives the same as the bytes of an .xlsx file.
    """

    study: str
    stage: str
    table: "pd.DataFrame"
    notes: tuple[str, ...]
    workbook: Callable[[], bytes] = field(repr=False)
    on_practice: tuple[str, ...] = ()
    lang: str = "en"

    @as_input_errors()
    def save(self, path: str | Path, force: bool = False) -> Path:
        """Write a workbook (.xlsx) or a CSV file."""
        from xitek.storage.tables import excel_csv  # it needs pandas, which is slow to import

        suffix = Path(path).suffix.lower()
        if suffix not in (".xlsx", ".csv"):
            raise InputError(
                "{path}: advice is saved as .xlsx or .csv: choose another name", path=path
            )
        with writing_to(Path(path)):
            content = self.workbook() if suffix == ".xlsx" else excel_csv(self.table, self.lang, 6)
        return write_file(path, content, force)


def advise(
    path: str | Path,
    stage: str,
    observations: Mapping[str, object],
    *,
    study: Study | str | Path | None = None,
    year: int | None = None,
    insist: bool = False,
    lang: str = "en",
) -> Advice:
    """Apply a rule file to one field, as in `advise("rules.txt", "N3", {"INN": 0.85})`.

    `observations` may also hold earlier decisions, and any column of a fields table. Dates are
    "day/month", "not yet" or date objects, in the season of the harvest `year`. None and NaN
    stand for what was not observed. Learned rules that would lose on this kind of field give way
    to practice, unless you `insist`.
    """
    say, sheet = Language(lang), Sheet.read(path, study)
    index = sheet.rules.vocabulary.find_stage(stage)
    season = _read_known(observations, year, sheet.rules.vocabulary, index)
    (advised,) = advise_at_stage(sheet, index, [season], insist)
    if (decided := advised.decided) is None:
        raise InputError(*advised.notes)
    if missing := decided.missing(0):
        if needed := decided.needs(0):
            missing = Note("{missing}: add {name}=VALUE", missing=missing, name=needed[0])
            message = joined("\n", [missing, *advised.notes, *sheet.notes])
            raise MissingObservationsError(message, needed)
        raise InputError(missing)
    rank, (soil, previous_crop) = int(decided.rank[0]), decided.book.site.farm.parcels[0].kind
    return Advice(
        study=sheet.setting.study.name,
        stage=decided.stage.name,
        decisions=decided.decisions(0),
        nearly_as_good=_nearly_as_good(decided),
        units={decision.name: decision.unit for decision in decided.stage.words.decisions},
        rule=decided.rule_texts[rank],
        rank=rank + 1,
        notes=tuple(map(say, (*advised.notes, *decided.notes[0], *sheet.notes))),
        balance=tuple(replace(t, value=np.asarray(t.value).item()) for t in decided.terms),
        soil=soil,
        previous_crop=previous_crop,
        lang=say.code,
        is_practice=advised.is_practice,
    )


def advise_fields(
    path: str | Path,
    stage: str,
    fields: Fields,
    observations: Mapping[str, object] | None = None,
    *,
    study: Study | str | Path | None = None,
    year: int | None = None,
    columns: Sequence[str] = (),
    insist: bool = False,
    lang: str = "en",
) -> FieldAdvice:
    """Apply a rule file to a farm file or a fields table: a file, a DataFrame or a list of rows.

    The fields are those of the harvest `year`, or of the latest. `observations` fill their empty
    cells, and `columns` say what unknown headers hold, as in "Terre=soil". A field that still
    lacks an observation, or is not in winter wheat, gets a note and no decision. Learned rules
    give way to practice on a kind of field where they would lose, unless you `insist`.
    """
    import pandas as pd

    say, sheet = Language(lang), Sheet.read(path, study)
    setting, vocabulary = sheet.setting, sheet.rules.vocabulary
    index, variables = vocabulary.find_stage(stage), vocabulary.variables.values()
    _read_known(observations or {}, year, vocabulary, index)
    table = read_year(fields, observations, year=year, columns=columns, variables=variables)
    setting, table = setting_for(table, setting)
    advised = advise_at_stage(replace(sheet, setting=setting), index, table.seasons, insist)
    words = vocabulary.stages[index]
    rows = [each.row(words, say) for each in advised]
    on_practice = tuple(each.season.field for each in advised if each.is_practice)
    summary = Note(
        "Stage {stage}, study {study}: {decided} of {count} fields have a decision.",
        stage=words.name,
        study=setting.study.name,
        decided=sum(bool(row["rule"]) for row in rows),
        count=len(rows),
    )
    others = (*notes_on_table(table, setting, vocabulary), *sheet.notes)
    notes = tuple(map(say, (summary, *practice_notes(len(on_practice)), *others)))

    def workbook() -> bytes:
        from xitek.advice.stage_workbook import stage_workbook  # openpyxl is slow to import

        return stage_workbook(advised, rows, table, setting.problem, index, notes, say)

    return FieldAdvice(
        setting.study.name, words.name, pd.DataFrame(rows), notes, workbook, on_practice, say.code
    )


def _read_known(
    observations: Mapping[str, object], year: int | None, vocabulary: Vocabulary, index: int
) -> FieldSeason:
    """What is typed, all of which must serve. Only a table may hold values of later stages."""
    season, known = read_typed(observations, year, vocabulary), vocabulary.known_at(index)
    for name in season.values().keys() & vocabulary.variables:
        if vocabulary[name] not in known:
            raise InputError(
                "{name} is not yet known at stage {stage}: leave it out, or check the stage"
            ).format(name=name, stage=vocabulary.stages[index].name)
    return season


def _nearly_as_good(decided: Decided) -> dict[str, tuple[float | str, ...]]:
    rule, ranges = decided.sheet.stages[decided.index][decided.rank[0]], {}
    for action in rule.actions:
        ends = (rule.with_action(replace(action, constant=end)) for end in action.nearly_as_good)
        shown = (decided.under_rule(end).decisions(0) for end in ends)
        values = dict.fromkeys(v for each in shown if (v := each[action.decision]) is not None)
        if len(values) > 1:
            ranges[action.decision] = tuple(values)
    return ranges
