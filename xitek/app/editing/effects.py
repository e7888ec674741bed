"""What one sheet changes against another that met the same seasons."""

from collections.abc import Iterator
from dataclasses import dataclass

from xitek.estimate import Estimate
from xitek.language import Language
from xitek.process import Floats
from xitek.report.descriptions import capitalised
from xitek.report.verdict import failure_lines, limit_line, overridden_lines
from xitek.scoring.playing import Played, holds
from xitek.scoring.statistics import WORST_DECILE
from xitek.wheat import WheatProblem
from xitek.wheat.goal import Goal
from xitek.wheat.outcomes import MARGIN, MARGIN_LABEL, USUAL_MARGIN

_BAD_YEARS = Goal(worst_share=WORST_DECILE)


@dataclass(frozen=True)
class Effect:
    """A figure's mean under a sheet and under its reference, and their paired difference.

    More of it is better if it `is_money`. Of any other figure, the user is the judge.
    """

    name: str
    label: str
    unit: str
    decimals: int
    own: float
    reference: float
    change: Estimate
    is_money: bool

    @property
    def is_clear(self) -> bool:
        """Whether the 95 % interval leaves zero out."""
        return abs(self.change.mean) > self.change.margin


def effects_of(
    own: Played, reference: Played, problem: WheatProblem, say: Language
) -> dict[str, Effect]:
    """On the goal where it is not the mean margin, the margin, bad years and each headline."""
    goal = problem.goal

    def figures(played: Played) -> dict[str, Floats]:
        margins = played.outcomes[MARGIN]
        return {
            **played.outcomes,
            "goal": goal.value_eur_ha(played.score_eur_ha),
            "bad_years": _BAD_YEARS.value_eur_ha(margins),
        }

    ours, theirs = figures(own), figures(reference)
    money = {"goal": "effect.goal", MARGIN: MARGIN_LABEL, "bad_years": "effect.bad_years"}
    if all((side["goal"] == side[MARGIN]).all() for side in (ours, theirs)):
        del money["goal"]
    rows = {name: (label, USUAL_MARGIN.unit, 1) for name, label in money.items()}
    for name, outcome in problem.reported_outcomes.items():
        if outcome.headline:
            rows[name] = outcome.label, outcome.usual.unit, (outcome.decimals or 0) + 1
    return {
        name: Effect(
            name,
            capitalised(say(label)),
            unit,
            decimals,
            float(ours[name].mean()),
            float(theirs[name].mean()),
            Estimate.of(ours[name] - theirs[name]),
            name in money,
        )
        for name, (label, unit, decimals) in rows.items()
    }


def cautions_on(played: Played, goal: Goal, say: Language) -> Iterator[str]:
    """The limits that a sheet misses, the decisions that bounds often change, and lost crops."""
    for limit in goal.limits:
        if not holds(limit, played.measured(limit)):
            yield limit_line(limit, played, say)
    yield from overridden_lines(played.overridden, say)
    yield from failure_lines(played, say)
