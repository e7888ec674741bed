"""What a summary needs to remember of a strategy's seasons, in a size that does not grow."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from xitek.estimate import Estimate
from xitek.grouping import Sums
from xitek.process import Floats
from xitek.scoring.histogram import Histogram
from xitek.scoring.playing import Played
from xitek.wheat import WheatProblem
from xitek.wheat.goal import Goal

BASELINES = ("fixed", "practice", "current_rules")
WORST_DECILE = 0.1


@dataclass(frozen=True)
class RunningStatistics:
    """`figures` are summary columns. `plain_gains` and `sums` together give the `gains`."""

    figures: dict[str, Estimate]
    plain_gains: dict[str, Estimate]
    sums: dict[str, Sums]
    margins: Histogram
    scores: Histogram

    def __add__(self, other: Self) -> Self:
        return type(self)(
            {name: own + other.figures[name] for name, own in self.figures.items()},
            {name: own + other.plain_gains[name] for name, own in self.plain_gains.items()},
            {name: own + other.sums[name] for name, own in self.sums.items()},
            self.margins + other.margins,
            self.scores + other.scores,
        )

    @cached_property
    def gains(self) -> dict[str, Estimate]:
        """On score, over each other strategy."""
        return {name: self.sums[name].applied_to(own) for name, own in self.plain_gains.items()}

    @property
    def regret_eur_ha(self) -> float:
        """How far the mean score falls short of the cell's best."""
        return abs(min(gain.mean for gain in self.gains.values()))

    @property
    def overridden(self) -> dict[str, float]:
        """The share of seasons in which a range or the regulation changed each decision."""
        shares = {
            name.removeprefix("bounded_"): own.mean
            for name, own in self.figures.items()
            if name.startswith("bounded_")
        }
        del shares["share"]
        return shares

    def goal_eur_ha(self, goal: Goal) -> float:
        if goal.worst_share == 1:
            return self.figures["score_eur_ha"].mean
        return self.scores.mean_of_lowest(goal.worst_share)


def statistics_of(
    strategies: Mapping[str, Played], problem: WheatProblem, times: int = 1
) -> dict[str, RunningStatistics]:
    """The statistics of each strategy. A season played so many `times` in a row counts once."""
    goal = problem.goal

    def estimate(values: Floats) -> Estimate:
        return Estimate.of(values.reshape(-1, times).mean(axis=1))

    def by_variant(values: Floats, played: Played) -> Sums:
        """Every variant plays each real year, so what sets that year apart is no noise on them."""
        if times > 1:
            values = values - values.reshape(-1, times).mean(axis=1).repeat(times)
        return Sums.of(values, played.variants)

    def running(played: Played) -> RunningStatistics:
        figures = {
            **played.outcomes,
            **problem.events(played.outcomes),
            **{f"limit_{i}": lim.measure(played.outcomes) for i, lim in enumerate(goal.limits, 1)},
            "bounded_share": np.max(list(played.changed.values()), axis=0),
            **{f"bounded_{name}": changed for name, changed in played.changed.items()},
        }
        gains = {
            name: played.score_eur_ha - other.score_eur_ha for name, other in strategies.items()
        }
        return RunningStatistics(
            {name: estimate(values) for name, values in figures.items()},
            {name: estimate(values) for name, values in gains.items()},
            {name: by_variant(values, played) for name, values in gains.items()},
            Histogram.of(played.outcomes["margin_eur_ha"]),
            Histogram.of(played.score_eur_ha),
        )

    return {name: running(played) for name, played in strategies.items()}


def gain_columns(baseline: str, gain: Estimate) -> dict[str, float]:
    """A gain with its standard error, its range over the variants, and in how many it pays."""
    positive = gain.positive if gain.by_variant else math.nan
    figures = {"": gain.mean, "_se": gain.se, "_low": gain.low, "_high": gain.high}
    return {
        f"gain_vs_{baseline}{end}": own for end, own in (figures | {"_positive": positive}).items()
    }


def summary_rows(cell: Mapping[str, RunningStatistics], goal: Goal) -> dict[str, dict[str, float]]:
    """The figures of summary.csv for each strategy of a cell."""
    best = max(cell, key=lambda name: cell[name].figures["score_eur_ha"].mean)

    def row(running: RunningStatistics) -> dict[str, float]:
        means = {name: estimate.mean for name, estimate in running.figures.items()}
        paired: dict[str, float] = {}
        for baseline in BASELINES:
            if baseline in cell:
                paired |= gain_columns(baseline, running.gains[baseline])
        limits: dict[str, float] = {}
        for name in [name for name in means if name.startswith("limit_")]:
            limits |= {name: means.pop(name), f"{name}_se": running.figures[name].se}
        bounded = {name: means.pop(name) for name in list(means) if name.startswith("bounded_")}
        figures = {
            "seasons": running.figures["score_eur_ha"].count,
            **means,
            "margin_p10_eur_ha": running.margins.quantile(WORST_DECILE),
            **paired,
            "regret_eur_ha": running.regret_eur_ha,
            "regret_se": running.gains[best].se,
            "score_worst_decile_eur_ha": running.scores.mean_of_lowest(WORST_DECILE),
            "goal_eur_ha": running.goal_eur_ha(goal),
            **limits,
            **bounded,
        }
        # A single season has no standard error.
        return {name: math.nan if value == math.inf else value for name, value in figures.items()}

    return {name: row(running) for name, running in cell.items()}
