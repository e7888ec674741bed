"""What each rule is worth, and whether other learning seeds find it again."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import rules
from rules import Action, Kind, Rule, RuleSheet, Variable
from xitek.estimate import Estimate
from xitek.extraction.bench import Bench
from xitek.process import Episodes, Floats, Process, Values

AT_EDGE_SHARE = 0.25  # of a rule's seasons, from which a decision is flagged
AGREEING_SHARE = 0.7  # of a rule's seasons, in which another sheet must decide much the same
OTHER_SEEDS = 4  # from which rules are learned again
_GAIN = "gain of the rule"  # no decision has this name


def rule_evidence(
    process: Process[Any], sheet: RuleSheet, episodes: Episodes, lang: str = "fr"
) -> pd.DataFrame:
    """A row a rule, in the order of the sheet.

    `stage`, `rule` (from 1 in its stage), `text`, and `fires_share` of the seasons.
    `gain_eur_ha` is what the sheet would lose if the rule were struck out and those below
    applied, as a mean over all seasons, with its 95 % interval from `gain_low_eur_ha` to
    `gain_high_eur_ha`; `gain_when_fired_eur_ha` is the same loss over the rule's own seasons.
    With no rule below, a formula is weighed against its own mean, and a constant has NaN.
    `at_edge` names each decision that is at an end of its allowed range in a quarter of the
    rule's seasons or more, as in "qt_N2 max 62 %".
    """
    places = [(stage, rank) for stage, held in enumerate(sheet.stages) for rank in range(len(held))]
    fired: dict[tuple[int, int], list[Values]] = {place: [] for place in places}
    rivals: dict[tuple[int, int], RuleSheet | None] = {}
    for batch in episodes.batches():
        bench = Bench(process, batch, sheet)
        rivals = rivals or {place: _with_mean_decisions(bench, *place) for place in places}
        for stage, rank in places:
            fired[stage, rank].append(_where_fired(bench, stage, rank, rivals[stage, rank]))
    printer, rows = rules.Printer(sheet.vocabulary, lang), []
    for stage, rank in places:
        seasons = pd.concat(map(pd.DataFrame, fired[stage, rank]))
        gains = seasons[_GAIN].to_numpy()
        gain = Estimate.of(np.pad(gains, (0, episodes.count - len(gains))))
        rule = sheet.stages[stage][rank]
        names = [action.decision for action in rules.telling_actions(rule, sheet.vocabulary)]
        edges = [flag for n in names for flag in _edges(sheet.vocabulary[n], seasons[n].to_numpy())]
        rows.append(
            {
                "stage": sheet.vocabulary.stages[stage].name,
                "rule": rank + 1,
                "text": printer.rule(rule, rank),
                "fires_share": len(gains) / episodes.count,
                "gain_eur_ha": gain.mean,
                "gain_low_eur_ha": gain.mean - gain.margin,
                "gain_high_eur_ha": gain.mean + gain.margin,
                "gain_when_fired_eur_ha": gains.mean() if len(gains) else math.nan,
                "at_edge": ", ".join(edges),
            }
        )
    return pd.DataFrame(rows)


def _with_mean_decisions(bench: Bench, stage: int, rank: int) -> RuleSheet | None:
    """The sheet with a rule's formulas replaced by what they decide on average, if it has any."""
    sheet, fires = bench.sheet, bench.fired(stage) == rank
    rule = plain = sheet.stages[stage][rank]
    for action in rule.actions:
        decision = sheet.vocabulary[action.decision]
        if fires.any() and rules.adapts(action, sheet.vocabulary):
            mean = bench.known(stage + 1)[decision.name][fires].mean()
            plain = plain.with_action(rules.constant_action(decision, round(mean)))
    return None if plain is rule else sheet.with_rule(stage, rank, plain)


def _where_fired(bench: Bench, stage: int, rank: int, plainer: RuleSheet | None) -> Values:
    """In the rule's own seasons: its gain, and its decisions as applied."""
    sheet, fires = bench.sheet, bench.fired(stage) == rank
    held, known, applied = sheet.stages[stage], bench.known(stage), bench.known(stage + 1)
    covered = np.zeros(bench.count, dtype=np.bool_)
    for rule in held[rank + 1 :]:
        covered |= rules.matches(rule.conditions, sheet.vocabulary, known, bench.count)
    gains = np.full(bench.count, math.nan)
    if fires.any() and covered[fires].all():
        gains = -bench.gains(sheet.with_stage(stage, held[:rank] + held[rank + 1 :]))
    elif plainer is not None:
        gains = -bench.gains(plainer)
    decisions = {action.decision: applied[action.decision][fires] for action in held[rank].actions}
    return {_GAIN: gains[fires], **decisions}


def _edges(decision: Variable, applied: Floats) -> list[str]:
    if decision.kind is Kind.CHOICE or decision.low == decision.high or not len(applied):
        return []
    shares = {"min": (applied <= decision.low).mean(), "max": (applied >= decision.high).mean()}
    return [
        f"{decision.name} {side}" + (f" {100 * share:.0f} %" if share < 0.995 else "")
        for side, share in shares.items()
        if share >= AT_EDGE_SHARE
    ]


def found_again(
    process: Process[Any], sheet: RuleSheet, other_sheets: Sequence[RuleSheet], episodes: Episodes
) -> list[int]:
    """For each rule, in the order of `rule_evidence`, how many of the other sheets have it too.

    Another sheet has a rule if its stage uses each variable that the rule tests, and if it
    decides much the same in 70 % of the rule's seasons: each decision within one step of the
    rule's, or within the rule's range. Its wording may differ.
    """
    bench, counts = Bench(process, episodes, sheet), []
    for stage, held in enumerate(sheet.stages):
        fired, ours = bench.fired(stage), bench.applied(sheet, stage)
        theirs = [bench.applied(other, stage) for other in other_sheets]
        for rank, rule in enumerate(held):
            tested, fires = {condition.variable for condition in rule.conditions}, fired == rank
            counts.append(
                sum(
                    tested <= {name for its in other.stages[stage] for name in its.variables}
                    and _agreement(sheet, rule, ours, decided)[fires].sum()
                    > AGREEING_SHARE * fires.sum()
                    for other, decided in zip(other_sheets, theirs, strict=True)
                )
            )
    return [int(count) for count in counts]


def _agreement(sheet: RuleSheet, rule: Rule, ours: Values, theirs: Values) -> NDArray[np.bool_]:
    near = [
        _is_near(sheet.vocabulary[a.decision], a, ours[a.decision], theirs[a.decision])
        for a in rules.telling_actions(rule, sheet.vocabulary)
    ]
    return np.asarray(np.all(near, axis=0))


def _is_near(decision: Variable, action: Action, ours: Floats, theirs: Floats) -> NDArray[np.bool_]:
    if decision.kind is Kind.CHOICE:
        return np.isin(theirs, [action.constant, *action.nearly_as_good])
    shifts = [
        -decision.step,
        decision.step,
        *(end - action.constant for end in action.nearly_as_good),
    ]
    return (min(shifts) <= theirs - ours) & (theirs - ours <= max(shifts))
