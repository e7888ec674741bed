"""Score strategies over climates, soils and scenarios, a few thousand seasons at a time."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import pandas as pd

import weather
from rules import RuleSheet
from xitek.extraction.rule_policy import RulePolicy
from xitek.language import Note
from xitek.process import Episodes, Policy, Stream
from xitek.runtime.parallel import Shared, Workers
from xitek.runtime.progress import Progress, counted
from xitek.scoring.playing import Played, end_to_end, play_all
from xitek.scoring.statistics import RunningStatistics, statistics_of, summary_rows
from xitek.scoring.tables import season_table
from xitek.study.resolving import scenario_name
from xitek.study.setting import Setting
from xitek.wheat import WheatProblem, WheatProcess
from xitek.wheat.sources import Replayed

REAL_YEARS = "real-years"

# Fixed, because sums depend on how seasons are grouped, and must not on the number of workers.
SEASONS_A_TASK = 4096
# Of what a weather record does not tell. A task holds whole years.
REAL_YEAR_DRAWS = 256


@dataclass(frozen=True)
class Cell:
    """Strategies that meet the same seasons: generated ones, or real years.

    Only statistics remain of a strategy's seasons, unless it is among those `kept`.
    """

    problem: WheatProblem
    strategies: Mapping[str, Policy] = field(default_factory=dict)
    kept: tuple[str, ...] = ()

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
        problem = self.problem
        name = scenario_label(problem.scenarios[0], is_real=self.replay is not None)
        return {"scenario": name, "climate": problem.climate.name, "soil": problem.farm.soil_label}


@dataclass(frozen=True)
class Scored:
    cell: Cell
    statistics: dict[str, RunningStatistics]
    played: dict[str, Played]


def scenario_label(scenario: weather.Scenario | None, is_real: bool) -> str:
    if not is_real:
        return scenario_name(scenario)
    return REAL_YEARS if scenario is None else f"{REAL_YEARS}+{scenario.name}"


def replay_notes(cells: Sequence[Cell]) -> list[str]:
    return [note for cell in cells if cell.replay is not None for note in cell.replay.notes]


def cells_of(setting: Setting, scenarios: Sequence[weather.Scenario | None]) -> list[Cell]:
    """Today's climate and each scenario, on generated seasons and then on any real years."""
    changes = [None, *(scenario for scenario in scenarios if scenario is not None)]
    problems = [replace(setting.problem, scenarios=(change,)) for change in changes]
    cells = [Cell(problem) for problem in problems]
    if setting.record is not None:
        for problem, change in zip(problems, changes, strict=True):
            replay = weather.replay_seasons(setting.record, problem.climate, change)
            cells.append(
                Cell(replace(problem, source=Replayed(replay, REAL_YEAR_DRAWS, is_drawn=True)))
            )
    return cells


def score_cells(
    cells: Sequence[Cell],
    seed: int,
    seasons: int,
    workers: Workers,
    progress: Progress,
    on_seasons: Callable[[pd.DataFrame], None] | None = None,
) -> list[Scored]:
    """`on_seasons` receives every season's row, in order, a table at a time."""

    def shares(cell: Cell) -> Iterator[Episodes]:
        count = source.count if isinstance(source := cell.problem.source, Replayed) else seasons
        return Episodes(seed, Stream.TEST, 0, count).batches(SEASONS_A_TASK)

    task_counts = [sum(1 for _ in shares(cell)) for cell in cells]
    tasks = (
        partial(_score_share, cell, share, on_seasons is not None)
        for cell in map(Shared, cells)
        for share in shares(cell.value)
    )
    results = counted(
        workers.run(tasks), sum(task_counts), Note("Scoring on test seasons"), progress
    )

    def scored(cell: Cell, task_count: int) -> Scored:
        total: dict[str, RunningStatistics] = {}
        parts: dict[str, list[Played]] = {name: [] for name in cell.kept}
        for statistics, table, played in itertools.islice(results, task_count):
            for name, running in statistics.items():
                total[name] = total[name] + running if name in total else running
            if on_seasons is not None and table is not None:
                on_seasons(table)
            for name, part in played.items():
                parts[name].append(part)
        return Scored(cell, total, {name: end_to_end(own) for name, own in parts.items()})

    return list(map(scored, cells, task_counts))


def summary_of(grid: Sequence[Scored]) -> pd.DataFrame:
    return pd.DataFrame(
        {"strategy": name, **scored.cell.labels, **figures}
        for scored in grid
        for name, figures in summary_rows(scored.statistics, scored.cell.problem.goal).items()
    )


def _score_share(
    shared: Shared[Cell], episodes: Episodes, per_season: bool
) -> tuple[dict[str, RunningStatistics], pd.DataFrame | None, dict[str, Played]]:
    cell = shared.value
    process = WheatProcess(cell.problem)
    played = play_all(process, cell.strategies, episodes, with_known=per_season or bool(cell.kept))
    names = cell.problem.source.numbers(episodes)
    table = season_table(played, process, cell.labels, names) if per_season else None
    times = source.times if isinstance(source := cell.problem.source, Replayed) else 1
    return statistics_of(played, cell.problem, times), table, {n: played[n] for n in cell.kept}
