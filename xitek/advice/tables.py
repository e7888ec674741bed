"""Decisions as the columns of a table."""

from collections.abc import Sequence
from typing import Any

from rules import Printer, RuleSheet
from xitek.advice.deciding import Decided, what_is_missing
from xitek.advice.records import Records
from xitek.language import Language


def advice_columns(
    decided: Decided, records: Records, sheet: RuleSheet, say: Language
) -> dict[str, Sequence[Any]]:
    """`field`, each decision under its name, `balance_kg_ha`, `rule` and `note`."""
    rules, printer = (
        sheet.stages[sheet.vocabulary.find_stage(decided.stage.name)],
        Printer(sheet.vocabulary),
    )
    texts = {rank: printer.rule(rule, rank) for rank, rule in enumerate(rules)}
    fields = range(records.count)
    decisions = [decided.decisions(field) for field in fields]

    def note(field: int) -> str:
        missing = what_is_missing(decided, records, field, say)
        opening = [f"{missing[0].upper()}{missing[1:]}."] if missing else []
        return " ".join([*opening, *decided.notes[field]])

    return {
        "field": [row.name for row in records.rows],
        **{v.name: [each[v.name] for each in decisions] for v in decided.stage.words.decisions},
        "balance_kg_ha": decided.balance_kg_ha.tolist(),
        "rule": [texts.get(rank, "") for rank in decided.rank.tolist()],
        "note": [note(field) for field in fields],
    }
