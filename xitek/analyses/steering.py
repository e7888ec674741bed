"""Push a sheet away from the best one, and tune the rest of it to suit.

There are two ways to push: a charge on an outcome, and a decision pinned at one value.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

import rules
from xitek.analyses.behaviour import Behaviour
from xitek.extraction.rule_policy import RulePolicy
from xitek.process import Episodes, Stage, Transition, Values
from xitek.scoring.playing import play_one
from xitek.search.refining import refined
from xitek.wheat import Season, WheatProcess
from xitek.wheat.goal import Limit


@dataclass(frozen=True)
class Push:
    """`charges` are in euros for each unit of an outcome. A negative one is a premium."""

    charges: Mapping[str, float] = field(default_factory=dict)
    pins: Mapping[str, float] = field(default_factory=dict)

    def pinned(self, sheet: rules.RuleSheet) -> rules.RuleSheet:
        for name, value in self.pins.items():
            sheet = rules.set_decision(sheet, name, value)
        return sheet

    def tuned(
        self, process: WheatProcess, sheet: rules.RuleSheet, seed: int, effort: float
    ) -> rules.RuleSheet:
        """The charges come on top of the process's own multipliers."""
        charges = ((Limit(quantity=name, at_most=0), euros) for name, euros in self.charges.items())
        prices = (*process.lagrangian.limit_prices, *charges)
        charged = process.with_lagrangian(replace(process.lagrangian, limit_prices=prices))
        return self.pinned(refined(_Pinned(charged, self.pins), sheet, seed, effort))


@dataclass(frozen=True)
class Candidate:
    """`reward_eur_ha` is under the study's goal and the prices of its limits, without the push."""

    push: Push
    sheet: rules.RuleSheet
    behaviour: Behaviour
    reward_eur_ha: float
    margin_eur_ha: float

    def loss_share(self, best: "Candidate") -> float:
        """The larger of its losses, in reward and in margin, against the best margin."""
        losses = best.reward_eur_ha - self.reward_eur_ha, best.margin_eur_ha - self.margin_eur_ha
        return max(losses) / max(abs(best.margin_eur_ha), 1)


def candidate_of(
    process: WheatProcess, sheet: rules.RuleSheet, push: Push, seasons: Episodes
) -> Candidate:
    played = play_one(process, RulePolicy(sheet), seasons, with_known=True)
    rewards = process.lagrangian.reward_eur_ha(process.problem.goal, played.outcomes)
    margin_eur_ha = float(played.outcomes["margin_eur_ha"].mean())
    return Candidate(push, sheet, Behaviour.of(played, process), rewards.mean(), margin_eur_ha)


@dataclass(frozen=True)
class _Pinned:
    """The process with some decisions taken out of the strategy's hands."""

    process: WheatProcess
    pins: Mapping[str, float]

    @property
    def stages(self) -> tuple[Stage, ...]:
        return self.process.stages

    def start(self, episodes: Episodes) -> Season:
        return self.process.start(episodes)

    def observe(self, stage: int, state: Season) -> Values:
        return self.process.observe(stage, state)

    def step(self, stage: int, state: Season, decisions: Values) -> Transition[Season]:
        held = {n: np.full_like(v, self.pins[n]) for n, v in decisions.items() if n in self.pins}
        return self.process.step(stage, state, {**decisions, **held})
