"""The changes of practice that pay in every member of an ensemble, in some, or in none."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

import rules
import weather
from xitek.analyses.practice_changes import WHOLE_SHEET
from xitek.language import Language
from xitek.language.labels import shown_name
from xitek.process import Floats
from xitek.report.climate_change import over_members, signed
from xitek.report.descriptions import capitalised
from xitek.report.tables import Table
from xitek.wheat import WheatProcess
from xitek.wheat.levers.sowing import VARIETY

MOST_NAMED = 4


@dataclass(frozen=True)
class _Change:
    decision: str
    text: str
    today_eur_ha: float
    gains_eur_ha: Floats
    pays_in: int


def _ranked(
    table: pd.DataFrame, process: WheatProcess, say: Language
) -> Iterator[tuple[str, list[_Change]]]:
    """Each ensemble's name, with the changes from the surest to the worst."""
    keys, table = ["decision", "change"], table.fillna({"change": ""})
    today = table[table["scenario"] == weather.CURRENT].set_index(keys)["gain_eur_ha"].to_dict()
    for ensemble, rows in table.groupby("ensemble", sort=False):
        changes = [
            _Change(
                str(decision),
                _described(str(decision), str(change), process.vocabulary, say),
                today[decision, change],
                own["gain_eur_ha"].to_numpy(),
                own["pays"].sum(),
            )
            for (decision, change), own in rows.groupby(keys, sort=False)
        ]
        changes.sort(key=lambda each: (-each.pays_in, -np.median(each.gains_eur_ha)))
        yield shown_name(str(ensemble), say), changes


def _described(name: str, change: str, vocabulary: rules.Vocabulary, say: Language) -> str:
    if name == WHOLE_SHEET:
        return say("following the rules learned for the ensemble")
    decision = vocabulary[name]
    if decision.labels:
        return f"{name} = {change}"
    if decision.kind is rules.Kind.DATE:
        return say(
            "{name} {days:g} days later" if float(change) > 0 else "{name} {days:g} days earlier",
            name=name,
            days=abs(float(change)),
        )
    return f"{name} {say.number(float(change), None, signed=True)} {decision.unit}".rstrip()


def change_lines(table: pd.DataFrame | None, process: WheatProcess, say: Language) -> Iterator[str]:
    """A line for each ensemble. It leaves out varieties, which the model cannot rank."""

    def listed(texts: list[str]) -> str:
        more = [say("{count} more", count=len(texts) - MOST_NAMED)] * (len(texts) > MOST_NAMED)
        return say("; ").join(texts[:MOST_NAMED] + more) or say("none", context="changes")

    for ensemble, ranked in () if table is None else _ranked(table, process, say):
        changes, count = [c for c in ranked if c.decision != VARIETY], len(ranked[0].gains_eur_ha)
        every = [
            f"{each.text}, {over_members(each.gains_eur_ha, signed(say), say, '€/ha')}"
            for each in changes
            if each.pays_in == count
        ]
        some = [f"{c.text} ({c.pays_in}/{count})" for c in changes if 0 < c.pays_in < count]
        yield say(
            "Changes to the best rules for today's climate that clearly pay in every member of "
            "{ensemble}: {every}. In some: {some}. In no member: {none}.",
            ensemble=ensemble,
            every=listed(every),
            some=listed(some),
            none=listed([each.text for each in changes if not each.pays_in]),
        )


def change_tables(table: pd.DataFrame | None, process: WheatProcess, say: Language) -> list[Table]:
    labels = {d.variable.name: say(d.label) for stage in process.declared for d in stage.decisions}

    def row(change: _Change) -> dict[str, str]:
        count = len(change.gains_eur_ha)
        pays = {count: say("every member"), 0: say("no member")}
        text = change.text if change.decision in labels else capitalised(change.text)
        return {
            say("Change"): text,
            say("Decision"): labels.get(change.decision, ""),
            say("Clearly pays in"): pays.get(change.pays_in, f"{change.pays_in}/{count}"),
            say("Gain (€/ha)"): over_members(change.gains_eur_ha, signed(say), say),
            say("Today (€/ha)"): say.number(change.today_eur_ha, 1, signed=True),
        }

    ensembles = () if table is None else _ranked(table, process, say)
    return [Table(name, [row(each) for each in changes], 3) for name, changes in ensembles]
