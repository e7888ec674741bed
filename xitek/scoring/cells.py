"""The cells of a grid: each is one climate, soil and scenario, with the strategies to play."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import weather
from rules import RuleSheet
from xitek.extraction.rule_policy import RulePolicy
from xitek.process import Policy
from xitek.scoring.playing import Played
from xitek.scoring.statistics import Statistics
from xitek.study.resolving import scenario_name
from xitek.study.setting import Setting
from xitek.wheat import WheatProblem
from xitek.wheat.sources import Replayed, by_ensemble

REAL_YEARS = "real-years"
# Of what a weather record does not tell. A task holds whole years.
REAL_YEAR_DRAWS = 256


@dataclass(frozen=True)
class Cell:
    """Strategies that meet the same seasons: generated ones, or real years.

    Only statistics remain of a strategy's seasons, unless it is among those `kept`, or those
    `listed` season by season. `key` stands for all that its statistics depend on.
    """

    problem: WheatProblem
    strategies: Mapping[str, Policy] = field(default_factory=dict)
    kept: tuple[str, ...] = ()
    listed: tuple[str, ...] = ()
    key: str = ""
    ensemble: str | None = None  # of which its scenario is a member

    @property
    def scenario(self) -> weather.Scenario | None:
        return self.problem.scenarios[0]

    @property
    def replay(self) -> weather.RealSeasons | None:
        return self.problem.source.replay if isinstance(self.problem.source, Replayed) else None

    @property
    def sheets(self) -> dict[str, RuleSheet]:
        """The strategies that are rules."""
        return {
            n: each.sheet for n, each in self.strategies.items() if isinstance(each, RulePolicy)
        }

    @property
    def labels(self) -> dict[str, str]:
        problem, name = self.problem, self.label_of(scenario_name(self.scenario))
        return {"scenario": name, "climate": problem.climate.name, "soil": problem.farm.soil_label}

    def label_of(self, name: str) -> str:
        """What results call a scenario or an ensemble, on this cell's kind of seasons."""
        if self.replay is None:
            return name
        return REAL_YEARS if name == weather.CURRENT else f"{REAL_YEARS}+{name}"


@dataclass(frozen=True)
class Scored:
    cell: Cell
    statistics: dict[str, Statistics]
    played: dict[str, Played] = field(default_factory=dict)


def replay_notes(cells: Sequence[Cell]) -> list[str]:
    return [note for cell in cells if cell.replay is not None for note in cell.replay.notes]


def cells_of(setting: Setting, scenarios: Sequence[weather.Scenario | None]) -> list[Cell]:
    """Today's climate and each scenario, on generated seasons and then on any real years."""
    groups = by_ensemble([None, *filter(None, scenarios)])
    cells = [
        Cell(replace(setting.problem, scenarios=(each,)), ensemble=name if members[1:] else None)
        for name, members in groups.items()
        for each in members
    ]
    if (record := setting.record) is None:
        return cells

    def replayed(cell: Cell) -> Cell:
        replay = weather.replay_seasons(record, cell.problem.climate, cell.scenario)
        source = Replayed(replay, REAL_YEAR_DRAWS, is_drawn=True)
        return replace(cell, problem=replace(cell.problem, source=source))

    return [*cells, *map(replayed, cells)]
