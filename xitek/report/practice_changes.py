"""The changes of practice that pay in every member of an ensemble, in some, or in none."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

import rules
import weather
from xitek.analyses.practice_changes import WHOLE_SHEET, Change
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
class _Outcome:
    """What a change gives over the members of an ensemble."""

    decision: str
    text: str
    today_eur_ha: float
    gains_eur_ha: Floats
    pays_in: int
    pays_without_co2_in: int


def _ranked(
    table: pd.DataFrame, process: WheatProcess, say: Language
) -> Iterator[tuple[str, list[_Outcome]]]:
    """Each ensemble's name, with the changes from the surest to the worst."""
    keys = list(Change._fields)
    today = table[table["scenario"] == weather.CURRENT].set_index(keys)["gain_eur_ha"].to_dict()
    for ensemble, rows in table[table["ensemble"] != ""].groupby("ensemble", sort=False):
        changes = [
            _Outcome(
                str(key[0]),
                _described(Change._make(key), process.vocabulary, say),
                today[key],
                own["gain_eur_ha"].to_numpy(),
                int(own["pays"].sum()),
                int(own["pays_without_co2"].sum()),
            )
            for key, own in rows.groupby(keys, sort=False)
        ]
        changes.sort(key=lambda each: (-each.pays_in, -np.median(each.gains_eur_ha)))
        yield shown_name(str(ensemble), say), changes


def _described(change: Change, vocabulary: rules.Vocabulary, say: Language) -> str:
    name, shift, choice = change
    if name == WHOLE_SHEET:
        return say("following the rules learned for the ensemble")
    if choice:
        return f"{name} = {choice}"
    if vocabulary[name].kind is rules.Kind.DATE:
        return say(
            "{name} {days:g} days later" if shift > 0 else "{name} {days:g} days earlier",
            name=name,
            days=abs(shift),
        )
    return f"{name} {say.number(shift, None, signed=True)} {vocabulary[name].unit}".rstrip()


def change_lines(table: pd.DataFrame | None, process: WheatProcess, say: Language) -> Iterator[str]:
    """A line for each ensemble. It leaves out varieties, which the model cannot rank."""

    def listed(texts: list[str]) -> str:
        more = [say("{count} more", count=len(texts) - MOST_NAMED)] * (len(texts) > MOST_NAMED)
        return say("; ").join(texts[:MOST_NAMED] + more) or say("none", context="changes")

    def with_figures(outcome: _Outcome) -> str:
        count, held = len(outcome.gains_eur_ha), outcome.pays_without_co2_in
        figures = f"{outcome.pays_in}/{count}"
        if outcome.pays_in == count:
            figures = over_members(outcome.gains_eur_ha, signed(say), say, "€/ha")
        return say(
            "{change}, {figures}"
            if held == outcome.pays_in
            else "{change}, {figures} but {held}/{count} without the effect of CO₂",
            change=outcome.text,
            figures=figures,
            held=held,
            count=count,
        )

    for ensemble, ranked in () if table is None else _ranked(table, process, say):
        every, some, none = [], [], []
        for outcome in (each for each in ranked if each.decision != VARIETY):
            if outcome.pays_in == len(outcome.gains_eur_ha):
                every.append(with_figures(outcome))
            elif outcome.pays_in or outcome.pays_without_co2_in:
                some.append(with_figures(outcome))
            else:
                none.append(outcome.text)
        yield say(
            "Changes to the best rules for today's climate that clearly pay in every member of "
            "{ensemble}: {every}. In some: {some}. In no member: {none}.",
            ensemble=ensemble,
            every=listed(every),
            some=listed(some),
            none=listed(none),
        )


def change_tables(table: pd.DataFrame | None, process: WheatProcess, say: Language) -> list[Table]:
    labels = {d.variable.name: say(d.label) for stage in process.declared for d in stage.decisions}

    def row(change: _Outcome) -> dict[str, str]:
        count = len(change.gains_eur_ha)
        words = {count: say("every member"), 0: say("no member")}
        pays, held = (
            words.get(own, f"{own}/{count}") for own in (change.pays_in, change.pays_without_co2_in)
        )
        text = change.text if change.decision in labels else capitalised(change.text)
        return {
            say("Change"): text,
            say("Decision"): labels.get(change.decision, ""),
            say("Clearly pays in"): pays,
            say("The same without CO₂"): held,
            say("Gain (€/ha)"): over_members(change.gains_eur_ha, signed(say), say),
            say("Today (€/ha)"): say.number(change.today_eur_ha, 1, signed=True),
        }

    ensembles = () if table is None else _ranked(table, process, say)
    return [Table(name, [row(each) for each in changes], 4) for name, changes in ensembles]
