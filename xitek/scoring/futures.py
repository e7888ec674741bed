"""A summary's scenarios and ensembles, each beside today's climate in the same place."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

import weather
from xitek.estimate import STANDARD_ERRORS_95
from xitek.process import Floats
from xitek.scoring.cells import REAL_YEARS
from xitek.scoring.co2 import WITHOUT_CO2
from xitek.scoring.playing import holds
from xitek.scoring.statistics import measured_limits
from xitek.wheat.goal import Goal

GOAL = "goal_eur_ha"


@dataclass(frozen=True, eq=False)
class Future:
    """An ensemble or a lone scenario under one climate and soil. Its arrays are by member.

    Both tables hold rows of summary.csv, indexed by strategy.
    """

    labels: dict[str, str]
    is_ensemble: bool
    rows: pd.DataFrame
    today: pd.DataFrame

    @property
    def name(self) -> str:
        return self.labels["scenario"]

    @property
    def members(self) -> list[str]:
        return [name.removeprefix(f"{self.name}/") for name in self.rows["scenario"].unique()]

    @property
    def changes_co2(self) -> bool:
        column = WITHOUT_CO2[GOAL]
        return column in self.rows and bool(self.rows[column].notna().any())

    def values(self, strategy: str, column: str, with_co2: bool = True) -> Floats:
        """Without CO₂, a member that did not change it has its own figure."""
        rows = self.rows.loc[[strategy]]
        if with_co2 or not self.changes_co2:
            return rows[column].to_numpy(float)
        held = WITHOUT_CO2.get(column, f"{column}_without_co2")
        return rows[held].fillna(rows[column]).to_numpy(float)

    def todays(self, strategy: str, column: str) -> float:
        return float(self.today[column][strategy])

    def changes(self, strategy: str, column: str, with_co2: bool = True) -> Floats:
        return self.values(strategy, column, with_co2) - self.todays(strategy, column)

    def gains(self, strategy: str, baseline: str, with_co2: bool = True) -> Floats:
        """On the study's goal [€/ha]."""
        return self.values(strategy, GOAL, with_co2) - self.values(baseline, GOAL, with_co2)

    def todays_gain(self, strategy: str, baseline: str) -> float:
        return self.todays(strategy, GOAL) - self.todays(baseline, GOAL)

    def clear_wins(self, strategy: str, baseline: str) -> int:
        """In how many members the gain in mean score is above its 95 % margin."""
        gains, errors = (self.values(strategy, f"gain_vs_{baseline}{end}") for end in ("", "_se"))
        return int(np.sum(gains > STANDARD_ERRORS_95 * errors))

    def within_limits(self, strategy: str, goal: Goal) -> int:
        """In how many members every limit holds."""
        rows = self.rows.loc[[strategy]].to_dict("records")
        return sum(all(holds(*each) for each in measured_limits(row, goal)) for row in rows)


def is_generated(summary: pd.DataFrame) -> "pd.Series[bool]":
    """Which rows are not of real years."""
    scenarios = summary["scenario"].astype(str)
    return (scenarios != REAL_YEARS) & ~scenarios.str.startswith(f"{REAL_YEARS}+")


def future_names(summary: pd.DataFrame) -> "pd.Series[str]":
    """Each row's ensemble, or its scenario if that stands alone."""
    return summary.get("ensemble", summary["scenario"]).fillna(summary["scenario"])


def futures_in(summary: pd.DataFrame) -> list[list[Future]]:
    """For each climate and soil, those of generated seasons."""
    generated, places = summary[is_generated(summary)].set_index("strategy"), []
    for (climate, soil), rows in generated.groupby(["climate", "soil"], sort=False):
        is_today = rows["scenario"] == weather.CURRENT
        today, others = rows[is_today], rows[~is_today]
        futures = []
        for name, own in others.groupby(future_names(others).to_numpy(), sort=False):
            labels = {"scenario": str(name), "climate": str(climate), "soil": str(soil)}
            futures.append(Future(labels, own["scenario"].iloc[0] != name, own, today))
        places.append(futures)
    return places
