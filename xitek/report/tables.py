"""The report's tables, as rows of finished text."""

import math
import re
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

import rules
from xitek.extraction.evidence import OTHER_SEEDS
from xitek.language import Language, Note
from xitek.language.labels import shown_name
from xitek.report.descriptions import (
    capitalised,
    described_cell,
    described_goal,
    described_limit,
    described_quantity,
)
from xitek.report.findings import Exploration
from xitek.scoring.cells import Scored
from xitek.scoring.playing import goal_gain, meets_limits
from xitek.scoring.statistics import BASELINES
from xitek.sheets.rows import repeated_stage_grids
from xitek.study.setting import Setting

MOST_FIELDS_TABULATED = 100
_TITLES = {
    "gain_vs_fixed": Note("Gain over fixed (€/ha)"),
    "gain_vs_practice": Note("Gain over practice (€/ha)"),
    "gain_vs_current_rules": Note("Gain over current rules (€/ha)"),
    "score_eur_ha": Note("Mean score (€/ha)"),
    "margin_eur_ha": Note("Mean margin (€/ha)"),
    "margin_p10_eur_ha": Note("Worst year in ten (€/ha)"),
}


@dataclass(frozen=True)
class Table:
    """The first `text_columns` hold words; the others, figures."""

    caption: str
    rows: Sequence[Mapping[str, str]]
    text_columns: int = 1


def comparison(scored: Scored, names: Collection[str], say: Language) -> Table:
    """A row for each strategy named. Learners that found one policy share a row."""
    goal, strategies = scored.cell.problem.goal, scored.cell.strategies
    summary = {name: own.row for name, own in scored.statistics.items()}
    is_charged = any(row["score_eur_ha"] != row["margin_eur_ha"] for row in summary.values())

    def shown(name: str, row: Mapping[str, float]) -> dict[str, str]:
        alike = (other for other, policy in strategies.items() if policy is strategies[name])
        cells = {say("Strategy"): ", ".join(shown_name(each, say) for each in alike)}
        for baseline in (each for each in BASELINES if each in summary):
            gain = say.gain(scored.statistics[name].gains[baseline])
            cells[say(_TITLES[f"gain_vs_{baseline}"])] = "" if baseline == name else gain
        if goal.worst_share < 1:
            title = say("Worst {share} (€/ha)", share=say.percent(goal.worst_share))
            cells[title] = say.number(row["goal_eur_ha"])
        for column in ("score_eur_ha", "margin_eur_ha", "margin_p10_eur_ha")[not is_charged :]:
            cells[say(_TITLES[column])] = say.number(row[column])
        for column, outcome in scored.cell.problem.reported_outcomes.items():
            if outcome.decimals is not None:
                title = capitalised(described_quantity(column, say))
                cells[title] = say.number(row[column], outcome.decimals)
        for rank, limit in enumerate(goal.limits, start=1):
            measured = row[f"limit_{rank}"]
            cells[say("Limit {rank}", rank=rank)] = (
                say.percent(measured, 1) if limit.share_of_years else say.number(measured, 1)
            )
        return cells | {say("Bounded"): say.percent(row["bounded_share"])}

    caption = say(
        "{scenario}: {climate}, {soil}, {seasons} seasons",
        seasons=say.number(summary["fixed"]["seasons"]),
        **described_cell(scored.cell.labels, say),
    )
    for rank, limit in enumerate(goal.limits, start=1):
        caption += f". {say('Limit {rank}', rank=rank)} – {described_limit(limit, say)}"
    rows = {id(strategies[name]): shown(name, summary[name]) for name in names}
    return Table(caption, list(rows.values()))


def observation_worth(exploration: Exploration, say: Language) -> Table | None:
    if exploration.thorough is None or exploration.thorough.observation_worth.empty:
        return None
    labels = {
        s.variable.name: s.label for d in exploration.process.declared for s in d.observations
    }
    rows = [
        {
            say("Observation"): f"{row['observation']} – {say(labels[row['observation']])}",
            say("Worth (€/ha)"): say.number(row["worth_eur_ha"], 1, signed=True),
            say("95 % interval"): say.span(row["low_eur_ha"], row["high_eur_ha"]),
            say("Its price (€/ha)"): say.number(row["price_eur_ha"] or math.nan, 1),
        }
        for row in exploration.thorough.observation_worth.to_dict("records")
    ]
    return Table("", rows)


def regrets(grid: Sequence[Scored], say: Language) -> Table:
    def row(scored: Scored) -> dict[str, str]:
        cell = "{climate}, {soil}, {scenario}".format(**described_cell(scored.cell.labels, say))
        return {say("Climate, soil, scenario"): cell} | {
            shown_name(name, say): say.number(own.row["regret_eur_ha"], 1)
            for name, own in scored.statistics.items()
        }

    return Table(
        say("Mean score lost against the best strategy of each row, in €/ha"),
        [row(scored) for scored in grid],
    )


def rule_rows(evidence: pd.DataFrame, say: Language) -> dict[str, list[dict[str, object]]]:
    """Each stage's rules with their evidence."""
    stages: dict[str, list[dict[str, object]]] = {}
    for rule in evidence.to_dict("records"):
        has_gain = not pd.isna(rule["gain_eur_ha"])
        span = say.span(rule["gain_low_eur_ha"], rule["gain_high_eur_ha"])
        if not pd.isna(rule["pays_in_variants"]):
            span = _spread(
                rule["variants_low_eur_ha"],
                rule["variants_high_eur_ha"],
                rule["pays_in_variants"],
                say,
            )
        stages.setdefault(rule["stage"], []).append(
            {
                "clauses": re.split(" (?=ET |ALORS )", rule["text"]),
                "fires": say.percent(rule["fires_share"]),
                "gain": say.number(rule["gain_eur_ha"], 1, signed=True),
                "interval": f"({span})" if has_gain else "",
                "edge": rule["at_edge"],
                "again": f"{rule['found_again']}/{OTHER_SEEDS}" if "found_again" in rule else "",
            }
        )
    return stages


def _spread(low: float, high: float, positive: float, say: Language) -> str:
    return say("{span}; positive in {count}", span=say.span(low, high), count=round(positive))


def alternatives(exploration: Exploration, say: Language) -> Table:
    goal, best = exploration.setting.problem.goal, exploration.played["rules"]

    def row(name: str, description: str) -> dict[str, str]:
        played = exploration.played[name]
        gain = goal_gain(played, best, goal)
        cells = {
            say("Strategy"): shown_name(name, say),
            say("How it differs from the rules"): description,
            say("Against the rules (€/ha)"): say.gain(gain),
        }
        for column, outcome in exploration.setting.problem.reported_outcomes.items():
            if outcome.headline:
                title = capitalised(described_quantity(column, say))
                cells[title] = say.number(played.outcomes[column].mean(), outcome.decimals)
        if goal.limits:
            cells[say("Meets the limits")] = say("yes" if meets_limits(played, goal) else "no")
        return cells

    return Table("", [row(n, sheet.heading) for n, sheet in exploration.alternatives.items()], 2)


def decision_tables(sheet: rules.RuleSheet, say: Language) -> list[Table]:
    """Each repeated stage as a table to look up."""
    return [
        Table(title, [dict(zip(headings, row, strict=True)) for row in rows], len(headings))
        for title, (headings, *rows) in repeated_stage_grids(sheet, say).items()
    ]


def by_field(exploration: Exploration, say: Language) -> Table | None:
    if exploration.by_field is None:
        return None
    outcomes = exploration.setting.problem.reported_outcomes

    def row(own: Mapping[Hashable, Any]) -> dict[str, str]:
        cells = {
            say("Field"): f"{own['field']} ▲" if own["served_badly"] else own["field"],
            say("Soil, previous crop"): ", ".join(
                shown_name(own[key], say) for key in ("soil", "previous_crop")
            ),
            "ha": say.number(own["area_ha"], 1),
            say("Mean margin (€/ha)"): say.number(own["margin_eur_ha"]),
        }
        for column, outcome in outcomes.items():
            if outcome.headline:
                title = capitalised(described_quantity(column, say))
                cells[title] = say.number(own[column], outcome.decimals)
        for column in ("gain_vs_fixed", "gain_vs_practice"):
            gain = say.plus_minus(own[column], own[f"{column}_se"])
            if not pd.isna(positive := own[f"{column}_positive"]):
                gain += f" ({_spread(own[f'{column}_low'], own[f'{column}_high'], positive, say)})"
            cells[say(_TITLES[column])] = gain
        return cells

    table = exploration.by_field
    if len(table) > MOST_FIELDS_TABULATED:
        table = table.nsmallest(MOST_FIELDS_TABULATED, "gain_vs_fixed")
    left_out = len(exploration.by_field) - len(table)
    caption = (
        say("The fields that gain least. {count} others are in gain_by_field.csv.", count=left_out)
        if left_out
        else ""
    )
    return Table(caption, [row(own) for own in table.to_dict("records")], 2)


def assumptions(setting: Setting, grid: Sequence[Scored], say: Language) -> dict[str, str]:
    problem, study = setting.problem, setting.study
    climates = {s.cell.problem.climate.name: s.cell.problem.climate for s in grid}
    fields = problem.farm.fields
    reserves_mm: dict[str, set[float]] = {}
    for field in (field for scored in grid for field in scored.cell.problem.farm.fields):
        reserves_mm.setdefault(field.soil.name, set()).add(field.soil.available_water_mm)

    def soil(name: str) -> str:
        ends = dict.fromkeys(say.number(end(reserves_mm[name])) for end in (min, max))
        line = say("{name} ({water} mm of available water)")
        return line.format(name=shown_name(name, say), water="–".join(ends))

    return {
        say("Climate"): " ".join(
            f"{name} – {say(climate.description)}" for name, climate in climates.items()
        ),
        say("Field"): say(
            "{soils}, after {previous}. Varieties: {varieties}. Fungicides control {control} of "
            "foliar disease.",
            soils=", ".join(map(soil, reserves_mm)),
            previous=", ".join(
                dict.fromkeys(shown_name(f.previous_crop.name, say) for f in fields)
            ),
            varieties=", ".join(variety.name for variety in problem.farm.varieties),
            control=say.percent(fields[0].disease_control),
        ),
        say("Goal"): described_goal(problem.goal, say),
        say("Prices"): capitalised(
            say("{prices}. Machinery, labour and other fertilisers are not counted.").format(
                prices=problem.described("prices", say)
            )
        ),
        say("Regulation"): capitalised(
            say(
                "{regulation}. {source} Check your region's own text before advising.",
                regulation=problem.described("regulation", say),
                source=problem.described("regulation_source", say),
            )
        ),
        say("Measurement error"): say(
            "Standard deviations: {errors}.", errors=problem.described("measurement_error", say)
        ),
        say("Seed", context="random"): str(study.seed),
    }
