"""What each rule is worth, and whether other learning seeds find it again."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import rules
from rules import Action, Kind, Rule, RuleSheet, Variable
from xitek.extraction.constants import adapting_stages, stand_in, validation_beside, with_best_plan
from xitek.extraction.evaluator import MAX_BATCHES, SheetEvaluator
from xitek.grouping import over_variants
from xitek.learning import FixedPlan
from xitek.process import (
    BATCH,
    WIDEST_BATCH,
    Episodes,
    Floats,
    Process,
    Values,
    joined,
    variants_of,
)

AT_EDGE_SHARE = 0.25  # of a rule's seasons, from which a decision is flagged
AGREEING_SHARE = 0.7  # of a rule's seasons, in which another sheet must decide much the same
OTHER_SEEDS = 4  # from which rules are learned again

_Place = tuple[int, int]  # a stage, and a rank in it


class _Rival(NamedTuple):
    sheet: RuleSheet
    text: str


def rule_evidence(
    process: Process[Any],
    sheet: RuleSheet,
    episodes: Episodes,
    lang: str = "fr",
    plan: FixedPlan | None = None,
) -> pd.DataFrame:
    """A row a rule, in the order of the sheet.

    `stage`, `rule` (from 1 in its stage), `text`, and `fires_share` of the seasons.
    `gain_eur_ha` is what the sheet would lose if the rule were struck out and the best constants
    took its place, as a mean over all seasons, with its 95 % interval from `gain_low_eur_ha` to
    `gain_high_eur_ha`; `gain_when_fired_eur_ha` is the same loss over the rule's own seasons.
    Over the model's variants, the gain's 80 % range runs from `variants_low_eur_ha` to
    `variants_high_eur_ha`, and it is positive in `pays_in_variants` of them.
    `weighed_against` is the rule that holds those constants, or the rules of the best calendar
    if that does better at a repeated stage. They are chosen on validation seasons. A stage's last
    rule has a gain only for its formulas, and NaN without one.
    `at_edge` names each decision that is at an end of its allowed range in a quarter of the
    rule's cases or more, as in "amount max 62 %".

    The best fixed `plan`, if it is known, shortens the search for a calendar.
    """
    printer = rules.Printer(sheet.vocabulary, lang)
    places = [(stage, rank) for stage, held in enumerate(sheet.stages) for rank in range(len(held))]
    rivals = _rivals(
        process, rules.without_ranges(sheet), validation_beside(episodes), printer, plan
    )
    by_season: dict[_Place, list[Values]] = {place: [] for place in places}
    by_case: dict[_Place, list[Values]] = {place: [] for place in places}
    for batch in episodes.batches(WIDEST_BATCH):
        test = SheetEvaluator(process, batch, rules.without_ranges(sheet))
        for stage in (stage for stage, held in enumerate(sheet.stages) if held):
            fired, applied = test.fired(stage), test.applied(stage)
            weighed = {rank: own.sheet for (s, rank), own in rivals.items() if s == stage}
            losses = dict(zip(weighed, -test.gains_of([*weighed.values()]), strict=True))
            for rank, fires in enumerate(test.fired_in(stage)):
                gains = losses.get(rank, np.full(batch.count, math.nan))
                by_season[stage, rank].append({"gain": gains, "fires": fires * 1.0})
                by_case[stage, rank].append({n: v[fired == rank] for n, v in applied.items()})
    rows, variants = [], variants_of(process, episodes)
    for stage, rank in places:
        gains, fires = joined(by_season[stage, rank]).values()
        gain, applied = over_variants(gains, variants), joined(by_case[stage, rank])
        rule, rival = sheet.stages[stage][rank], rivals.get((stage, rank))
        names = [action.decision for action in rules.telling_actions(rule, sheet.vocabulary)]
        rows.append(
            {
                "stage": sheet.vocabulary.stages[stage].name,
                "rule": rank + 1,
                "text": printer.rule(rule, rank),
                "fires_share": fires.mean(),
                "gain_eur_ha": gain.mean,
                "gain_low_eur_ha": gain.mean - gain.margin,
                "gain_high_eur_ha": gain.mean + gain.margin,
                "gain_when_fired_eur_ha": gains[fires > 0].mean() if fires.any() else math.nan,
                "at_edge": ", ".join(
                    flag for n in names for flag in _edges(sheet.vocabulary[n], applied[n])
                ),
                "weighed_against": rival.text if rival else "",
                "variants_low_eur_ha": gain.low,
                "variants_high_eur_ha": gain.high,
                "pays_in_variants": gain.positive if math.isfinite(gain.low) else math.nan,
            }
        )
    return pd.DataFrame(rows)


def _rivals(
    process: Process[Any],
    sheet: RuleSheet,
    seasons: Episodes,
    printer: rules.Printer,
    plan: FixedPlan | None,
) -> dict[_Place, _Rival]:
    def best_calendar(stage: int) -> _Rival:
        others = [other for other in sheet.deciding_stages if other != stage]
        effort = seasons.count / (BATCH * MAX_BATCHES)
        calendar = with_best_plan(process, sheet, others, seasons.seed, effort, plan)
        texts = (printer.rule(rule, rank) for rank, rule in enumerate(calendar.stages[stage]))
        return _Rival(calendar, " / ".join(texts))

    # Calendars come first, so that their search and the validation never hold seasons at once.
    words = sheet.vocabulary.stages
    by_stage = {s: [best_calendar(s)] if words[s].clock else [] for s in adapting_stages(sheet)}
    validation, rivals = SheetEvaluator(process, seasons, sheet), {}
    for stage, calendars in by_stage.items():
        for rank in range(len(sheet.stages[stage])):
            if found := stand_in(validation, stage, rank):
                rival, heir = found
                options = [_Rival(rival, printer.rule(rival.stages[stage][heir], heir)), *calendars]
                if calendars:
                    options.sort(key=lambda option: -validation.gains(option.sheet).mean())
                rivals[stage, rank] = options[0]
    return rivals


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
    evaluator, counts = SheetEvaluator(process, episodes, sheet), []
    for stage, held in enumerate(sheet.stages):
        fired, ours = evaluator.fired(stage), evaluator.applied(stage)
        theirs = [evaluator.applied(stage, other) for other in other_sheets]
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
