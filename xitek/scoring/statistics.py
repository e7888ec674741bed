"""What a summary needs to remember of a strategy's seasons, in a size that does not grow."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from xitek.estimate import Estimate
from xitek.grouping import Sums
from xitek.process import Floats
from xitek.scoring.histogram import Histogram
from xitek.scoring.playing import Played
from xitek.wheat import WheatProblem
from xitek.wheat.goal import Goal, Limit

BASELINES = ("fixed", "practice", "current_rules")
WORST_DECILE = 0.1
PERCENTILES = np.linspace(0, 1, 101)


@dataclass(frozen=True)
class RunningStatistics:
    """`figures` are summary columns. `plain_gains` and `sums` together give the gains.

    `course` holds the sum and the count of each figure of the crop's course, where it has one.
    """

    figures: dict[str, Estimate]
    plain_gains: dict[str, Estimate]
    sums: dict[str, Sums]
    margins: Histogram
    scores: Histogram
    course: dict[str, Floats]

    def __add__(self, other: Self) -> Self:
        return type(self)(
            {name: own + other.figures[name] for name, own in self.figures.items()},
            {name: own + other.plain_gains[name] for name, own in self.plain_gains.items()},
            {name: own + other.sums[name] for name, own in self.sums.items()},
            self.margins + other.margins,
            self.scores + other.scores,
            {name: own + other.course[name] for name, own in self.course.items()},
        )


@dataclass(frozen=True)
class Statistics:
    """What is kept of a strategy once all its seasons are played.

    `row` holds its figures of summary.csv. `gains` are on score, over each strategy of its cell.
    The margins are those at each of the `PERCENTILES`.
    """

    row: dict[str, float]
    gains: dict[str, Estimate]
    margins_eur_ha: tuple[float, ...]
    margins_without_co2_eur_ha: tuple[float, ...] = ()

    @property
    def overridden(self) -> dict[str, float]:
        """The share of seasons in which a range or the regulation changed each decision."""
        bounded = (name for name in self.row if name.startswith("bounded_"))
        shares = {name.removeprefix("bounded_"): self.row[name] for name in bounded}
        del shares["share"]
        return shares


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
            {name: _sum_and_count(values) for name, values in played.course.items()},
        )

    return {name: running(played) for name, played in strategies.items()}


def _sum_and_count(values: Floats) -> Floats:
    reached = values[np.isfinite(values)]
    return np.array([reached.sum(), len(reached)])


def gain_columns(baseline: str, gain: Estimate) -> dict[str, float]:
    """A gain with its standard error, its range over the variants, and in how many it pays."""
    positive = gain.positive if gain.by_variant else math.nan
    figures = {"": gain.mean, "_se": gain.se, "_low": gain.low, "_high": gain.high}
    return {
        f"gain_vs_{baseline}{end}": own for end, own in (figures | {"_positive": positive}).items()
    }


def finished(cell: Mapping[str, RunningStatistics], goal: Goal) -> dict[str, Statistics]:
    """The statistics of each strategy of a cell."""
    best = max(cell, key=lambda name: cell[name].figures["score_eur_ha"].mean)

    def statistics(running: RunningStatistics) -> Statistics:
        gains = {n: running.sums[n].applied_to(own) for n, own in running.plain_gains.items()}
        margins_eur_ha = tuple(running.margins.quantiles(PERCENTILES).tolist())
        return Statistics(_row(running, gains, best, goal), gains, margins_eur_ha)

    return {name: statistics(running) for name, running in cell.items()}


def _row(
    running: RunningStatistics, gains: Mapping[str, Estimate], best: str, goal: Goal
) -> dict[str, float]:
    means = {name: estimate.mean for name, estimate in running.figures.items()}
    paired: dict[str, float] = {}
    for baseline in BASELINES:
        if baseline in gains:
            paired |= gain_columns(baseline, gains[baseline])
    limits: dict[str, float] = {}
    for name in [name for name in means if name.startswith("limit_")]:
        limits |= {name: means.pop(name), f"{name}_se": running.figures[name].se}
    bounded = {name: means.pop(name) for name in list(means) if name.startswith("bounded_")}
    worst_eur_ha = running.scores.mean_of_lowest
    figures = {
        "seasons": running.figures["score_eur_ha"].count,
        **means,
        "margin_p10_eur_ha": running.margins.quantiles(WORST_DECILE),
        **paired,
        "regret_eur_ha": abs(min(gain.mean for gain in gains.values())),
        "regret_se": gains[best].se,
        "score_worst_decile_eur_ha": worst_eur_ha(WORST_DECILE),
        "goal_eur_ha": means["score_eur_ha"]
        if goal.worst_share == 1
        else worst_eur_ha(goal.worst_share),
        **limits,
        **bounded,
        **{name: total / n if n else math.nan for name, (total, n) in running.course.items()},
    }
    # A single season has no standard error.
    return {name: math.nan if own == math.inf else float(own) for name, own in figures.items()}


def measured_limits(row: Mapping[Any, Any], goal: Goal) -> list[tuple[Limit, Estimate]]:
    """Each of the goal's limits, with what a row of summary.csv measured of it."""
    return [
        (limit, Estimate(row[f"limit_{rank}"], np.nan_to_num(row[f"limit_{rank}_se"], nan=np.inf)))
        for rank, limit in enumerate(goal.limits, start=1)
    ]
