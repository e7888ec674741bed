"""Make a strategy meet a study's goal, by pricing its limits until they hold.

A search that maximises a mean reward is run again and again. Between runs, the price of
each limit rises if it is broken and falls if it holds with room to spare (a Lagrangian
dual search), and the edge of the worst share of years moves to its new place.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

import rules
from xitek.estimate import Estimate
from xitek.extraction.rule_policy import RulePolicy
from xitek.process import Episodes, Policy, Values
from xitek.scoring.playing import Played, play_one
from xitek.wheat import WheatProcess
from xitek.wheat.goal import Goal, Lagrangian, Limit

Strategy = TypeVar("Strategy", bound=Policy)
Candidate = TypeVar("Candidate")

LIMIT_ROUNDS = 9
WORST_SHARE_ROUNDS = 2
MOST_MOVES = 3
# A limit's first price: this much for a typical swing of its measure.
FIRST_PRICE_EUR_HA = 60.0
WIDEST_PRICE_STEP = 3.0


@dataclass(frozen=True, order=True)
class Merit:
    """Orders strategies: nearer to the limits first, then by the goal's value."""

    compliance: float
    value_eur_ha: float

    @property
    def meets_limits(self) -> bool:
        return self.compliance == 0


@dataclass(frozen=True)
class Solution(Generic[Strategy]):
    strategy: Strategy
    lagrangian: Lagrangian
    merit: Merit


def merit_of(played: Played, goal: Goal) -> Merit:
    shortfall = sum(
        max(-_safe_slack(limit, played.outcomes), 0) / _swing(limit) for limit in goal.limits
    )
    return Merit(-shortfall, float(goal.value_eur_ha(played.score_eur_ha).mean()))


@dataclass(frozen=True)
class Judge:
    """The merit of sheets on the same seasons. None is played twice."""

    process: WheatProcess
    seasons: Episodes
    _merits: dict[rules.RuleSheet, Merit] = field(default_factory=dict)

    def merit(self, sheet: rules.RuleSheet) -> Merit:
        if sheet not in self._merits:
            played = play_one(self.process, RulePolicy(sheet), self.seasons)
            self._merits[sheet] = merit_of(played, self.process.problem.goal)
        return self._merits[sheet]


def climb(
    start: Candidate,
    neighbours: Callable[[Candidate], Iterable[Candidate]],
    merit: Callable[[Candidate], Merit],
) -> Candidate:
    """The end of a few moves, each to the neighbour of most merit.

    No price singles out a strategy that only just meets its limits, so it is looked for nearby.
    """
    for _ in range(MOST_MOVES):
        if (best := max([start, *neighbours(start)], key=merit)) is start:
            break
        start = best
    return start


def seek_goal(
    process: WheatProcess,
    strategy: Strategy,
    improve: Callable[[WheatProcess, Strategy], Strategy],
    seasons: Episodes,
) -> Solution[Strategy]:
    """The best of `strategy`, found under the process's Lagrangian, and of its improvements."""
    goal, lagrangian = process.problem.goal, process.lagrangian
    known_prices = dict(lagrangian.limit_prices)
    prices = [_Price(limit, known_prices.get(limit, 0.0)) for limit in goal.limits]
    tried: list[Solution[Strategy]] = []
    while True:
        played = play_one(process, strategy, seasons)
        tried.append(Solution(strategy, lagrangian, merit_of(played, goal)))
        settled = all(price.is_settled(played.outcomes) for price in prices)
        edge_settled = goal.worst_share == 1 or len(tried) > WORST_SHARE_ROUNDS
        if (settled and edge_settled) or len(tried) > LIMIT_ROUNDS:
            # Of equals, the last has the multipliers that were refined most.
            return max(reversed(tried), key=lambda solution: solution.merit)
        prices = [price.updated(played.outcomes) for price in prices]
        edge = goal.value_at_risk_eur_ha(played.score_eur_ha) if goal.worst_share < 1 else None
        lagrangian = Lagrangian(edge, tuple((price.limit, price.euros) for price in prices))
        strategy = improve(process.with_lagrangian(lagrangian), strategy)


@dataclass(frozen=True)
class _Price:
    limit: Limit
    euros: float
    step: float = WIDEST_PRICE_STEP
    direction: int = 0

    def is_settled(self, outcomes: Values) -> bool:
        """The limit holds, and either costs nothing or has no room left to give."""
        slack = _safe_slack(self.limit, outcomes)
        return slack >= 0 and (self.euros == 0 or slack <= 0.01 * _swing(self.limit))

    def updated(self, outcomes: Values) -> "_Price":
        if self.is_settled(outcomes):
            return self
        if self.euros == 0:
            return replace(self, euros=FIRST_PRICE_EUR_HA / _swing(self.limit), direction=1)
        direction = 1 if _safe_slack(self.limit, outcomes) < 0 else -1
        step = math.sqrt(self.step) if direction == -self.direction else self.step
        return _Price(self.limit, self.euros * step**direction, step, direction)


def _safe_slack(limit: Limit, outcomes: Values) -> float:
    """Room under the limit, less one standard error so that it holds on other seasons too."""
    measured = Estimate.of(limit.measure(outcomes))
    return float(limit.slack(measured.mean) - measured.se)


def _swing(limit: Limit) -> float:
    """A change of the limit's measure that any agronomist would call large."""
    return 0.5 if limit.share_of_years else max(0.2 * abs(limit.bound), 0.5)
