"""What one sheet changes against another that met the same seasons."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from xitek.estimate import Estimate
from xitek.grouping import over_variants
from xitek.language import Language, Note
from xitek.process import Floats
from xitek.report.descriptions import capitalised, described_limit, described_measure
from xitek.report.score_lines import failure_lines, overridden_lines
from xitek.scoring.playing import Played, holds, meets_limits
from xitek.scoring.statistics import WORST_DECILE
from xitek.wheat import WheatProblem
from xitek.wheat.goal import QUANTITIES, Goal, Limit
from xitek.wheat.outcomes import MARGIN, MARGIN_LABEL, USUAL_MARGIN

_BAD_YEARS = Goal(worst_share=WORST_DECILE)

# A borderline limit is missed by less than the sampling error.
Standing = Literal["held", "borderline", "broken"]


@dataclass(frozen=True)
class Effect:
    """A figure's mean under a sheet and under its reference, and their paired difference.

    More of it is better if it `is_money`, unless the sheet `breaks_limit`. The figure of a limit
    has `standings`, of the sheet and of its reference. Of any other, the user is the judge.
    """

    name: str
    label: str
    unit: str
    decimals: int
    own: float
    reference: float
    change: Estimate
    is_money: bool
    breaks_limit: bool
    standings: tuple[Standing, Standing] | None

    @property
    def is_clear(self) -> bool:
        """Whether the 95 % interval leaves zero out."""
        return abs(self.change.mean) > self.change.margin


def effects_of(
    own: Played, reference: Played, problem: WheatProblem, say: Language
) -> dict[str, Effect]:
    """The effects on the goal (if not the mean margin), margin, limits, bad years and headlines."""
    goal = problem.goal
    limits = {f"limit_{rank}": limit for rank, limit in enumerate(goal.limits, start=1)}

    def figures(played: Played) -> dict[str, Floats]:
        margins = played.outcomes[MARGIN]
        return {
            **played.outcomes,
            "goal": goal.value_eur_ha(played.score_eur_ha),
            "bad_years": _BAD_YEARS.value_eur_ha(margins),
            **{
                name: limit.measure(played.outcomes) * (100 if limit.share_of_years else 1)
                for name, limit in limits.items()
            },
        }

    ours, theirs = figures(own), figures(reference)
    money = {
        "goal": Note("the study's goal"),
        MARGIN: MARGIN_LABEL,
        "bad_years": Note("bad years (1 in 10)"),
    }
    if all((side["goal"] == side[MARGIN]).all() for side in (ours, theirs)):
        del money["goal"]
    *first, bad_years = (
        (name, (say(label), USUAL_MARGIN.unit, 1)) for name, label in money.items()
    )
    rows = dict(first)
    for name, limit in limits.items():
        share = limit.share_of_years
        unit = say("% of years") if share else QUANTITIES[limit.quantity][1].unit
        rows[name] = described_limit(limit, say), unit, 1 + (abs(limit.bound) < 20 and not share)
    rows |= [bad_years]
    for name, outcome in problem.reported_outcomes.items():
        if outcome.headline:
            rows[name] = say(outcome.label), outcome.usual.unit, (outcome.decimals or 0) + 1
    standings = {n: (_standing(lim, own), _standing(lim, reference)) for n, lim in limits.items()}
    return {
        name: Effect(
            name,
            capitalised(label),
            unit,
            decimals,
            float(ours[name].mean()),
            float(theirs[name].mean()),
            over_variants(ours[name] - theirs[name], own.variants),
            name in money,
            not meets_limits(own, goal),
            standings.get(name),
        )
        for name, (label, unit, decimals) in rows.items()
    }


def _standing(limit: Limit, played: Played) -> Standing:
    measured = played.measured(limit)
    if not holds(limit, measured):
        return "broken"
    return "held" if limit.slack(measured.mean) >= -1e-9 else "borderline"


def cautions_on(played: Played, goal: Goal, say: Language) -> Iterator[str]:
    """The limits that a sheet misses, the decisions that bounds often change, and lost crops."""
    for limit in goal.limits:
        if not holds(limit, measured := played.measured(limit)):
            yield say(
                "Limit missed: {limit}. This sheet gives {measured}.",
                limit=described_limit(limit, say),
                measured=described_measure(limit, measured.mean, say),
            )
    yield from overridden_lines(played.overridden, say)
    yield from failure_lines(played, say)
