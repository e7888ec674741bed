"""Make a strategy meet a study's goal, by pricing its limits until they hold.

A search that maximises a mean reward is run again and again. Between runs, the price of
each limit rises if it is broken and falls if it holds with room to spare (a Lagrangian
dual search), and the edge of the worst share of years moves to its new place.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Self, TypeVar

import rules
from xitek.estimate import Estimate
from xitek.extraction.rule_policy import RulePolicy
from xitek.process import Episodes, Policy, Values
from xitek.scoring.playing import Played, Rehearsal, play_for_goal
from xitek.wheat import WheatProcess
from xitek.wheat.goal import Goal, Lagrangian, Limit

Strategy = TypeVar("Strategy", bound=Policy)
Candidate = TypeVar("Candidate")
# What a move sets, by the place that it changes. Moves that share no place can be combined.
Move = Mapping[Any, Any]

LIMIT_ROUNDS = 9
WORST_SHARE_ROUNDS = 2
MOST_MOVES = 5
PAIRS_TRIED = 6
# A limit's first price: this much for a typical swing of its measure.
FIRST_PRICE_EUR_HA = 60.0
WIDEST_PRICE_STEP, FINEST_PRICE_STEP = 3.0, 1.1


@dataclass(frozen=True, order=True)
class Merit:
    """Orders strategies: nearer to the limits first, then by the goal's value.

    `slacks` are the room left under each limit, in swings of its measure.
    """

    compliance: float
    value_eur_ha: float
    slacks: tuple[float, ...] = field(compare=False)

    @classmethod
    def of(cls, value_eur_ha: float, slacks: Iterable[float]) -> Self:
        slacks = tuple(slacks)
        return cls(sum(min(slack, 0) for slack in slacks), value_eur_ha, slacks)

    def combined(self, one: Self, other: Self) -> Self:
        """What two changes from this strategy would give together, if their effects added up."""
        value_eur_ha = one.value_eur_ha + other.value_eur_ha - self.value_eur_ha
        slacks = zip(one.slacks, other.slacks, self.slacks, strict=True)
        return self.of(value_eur_ha, (first + second - own for first, second, own in slacks))

    @property
    def meets_limits(self) -> bool:
        return self.compliance == 0


@dataclass(frozen=True)
class Solution(Generic[Strategy]):
    strategy: Strategy
    lagrangian: Lagrangian
    merit: Merit


def merit_of(played: Played, goal: Goal) -> Merit:
    slacks = (_safe_slack(limit, played.outcomes) / _swing(limit) for limit in goal.limits)
    return Merit.of(float(goal.value_eur_ha(played.score_eur_ha).mean()), slacks)


def merits_of(
    process: WheatProcess, sheets: Sequence[rules.RuleSheet], seasons: Episodes
) -> dict[rules.RuleSheet, Merit]:
    """For a few sheets that are known beforehand. Unlike a `Judge`, it holds no seasons."""
    played = play_for_goal(process, [*map(RulePolicy, sheets)], seasons)
    goal = process.problem.goal
    return {sheet: merit_of(own, goal) for sheet, own in zip(sheets, played, strict=True)}


class Judge:
    """The merit of sheets on the same seasons. None is played twice."""

    def __init__(self, process: WheatProcess, seasons: Episodes) -> None:
        self.process = process
        self.seasons = seasons
        self._rehearsal = Rehearsal(process, seasons)
        self._merits: dict[rules.RuleSheet, Merit] = {}

    def merit(self, sheet: rules.RuleSheet) -> Merit:
        if sheet not in self._merits:
            played = self._rehearsal.play(RulePolicy(sheet))
            self._merits[sheet] = merit_of(played, self.process.problem.goal)
        return self._merits[sheet]


def climb(
    start: Candidate,
    moves: Callable[[Candidate], Iterable[Move]],
    moved: Callable[[Candidate, Move], Candidate],
    merit: Callable[[Candidate], Merit],
) -> Candidate:
    """The end of a few steps, each by the move or the pair of moves that has most merit.

    No price singles out a strategy that only just meets its limits, so it is looked for nearby.
    There, a move that pays mostly breaks a limit, and needs another to make up for it.
    """
    for _ in range(MOST_MOVES):
        own, tried = merit(start), [(move, merit(moved(start, move))) for move in moves(start)]
        pairs = [
            (own.combined(first_merit, second_merit), {**first, **second})
            for (first, first_merit), (second, second_merit) in itertools.combinations(tried, 2)
            if not first.keys() & second.keys()
        ]
        pairs.sort(key=lambda pair: pair[0], reverse=True)
        tried += [(move, merit(moved(start, move))) for _, move in pairs[:PAIRS_TRIED]]
        best, best_merit = max(tried, key=lambda pair: pair[1], default=({}, own))
        if best_merit <= own:
            break
        start = moved(start, best)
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
    rehearsal = Rehearsal(process, seasons)
    while True:
        played = rehearsal.play(strategy)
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
        """The limit holds, and costs nothing, has no room left, or has its price pinned down."""
        slack = _safe_slack(self.limit, outcomes)
        is_tight = slack <= 0.01 * _swing(self.limit) or self.step < FINEST_PRICE_STEP
        return slack >= 0 and (self.euros == 0 or is_tight)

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
    return round(float(limit.slack(measured.mean) - measured.se), 9)  # just at the bound is within


def _swing(limit: Limit) -> float:
    """A change of the limit's measure that any agronomist would call large."""
    return 0.5 if limit.share_of_years else max(0.2 * abs(limit.bound), 0.5)
