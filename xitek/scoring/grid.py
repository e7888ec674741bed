"""Score strategies over climates, soils and scenarios, a few thousand seasons at a time."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd
from pydantic import ConfigDict, TypeAdapter

import weather
from xitek.language import Note
from xitek.process import Episodes
from xitek.runtime.parallel import Shared, Workers
from xitek.runtime.progress import Progress, counted
from xitek.scoring.cells import Cell, Scored
from xitek.scoring.co2 import Co2Effect, co2_effects
from xitek.scoring.playing import Played, end_to_end, play_all
from xitek.scoring.prepared import PreparedProcess
from xitek.scoring.statistics import RunningStatistics, Statistics, finished, statistics_of
from xitek.scoring.summary import Rows, summary_of
from xitek.scoring.tables import season_table
from xitek.storage.checkpoint import NO_CHECKPOINT, Checkpoint

# Fixed, because sums depend on how seasons are grouped, and must not on the number of workers.
SEASONS_A_TASK = 4096
CELLS_A_TASK = 7  # which share one draw of the weather: as many as there are built-in soils

_STATISTICS = TypeAdapter(dict[str, Statistics], config=ConfigDict(ser_json_inf_nan="constants"))


@dataclass(frozen=True)
class Grid:
    """The table of summary.csv, and the cells in detail but for the members of ensembles."""

    summary: pd.DataFrame
    scored: list[Scored]


def score_cells(
    cells: Sequence[Cell],
    seasons: Episodes,
    workers: Workers,
    progress: Progress,
    on_seasons: Callable[[pd.DataFrame], None] = lambda table: None,
    checkpoint: Checkpoint = NO_CHECKPOINT,
) -> Grid:
    """`on_seasons` receives the seasons of the listed cells, in order, a table at a time.

    Any other cell is kept in the `checkpoint` when it is finished, or taken from there.
    """
    rows: dict[int, Rows] = {}
    detailed: dict[int, Scored] = {}

    def gather(scored: Scored) -> None:
        rows[id(scored.cell)] = Rows.of(scored)
        if not scored.cell.ensemble:
            detailed[id(scored.cell)] = scored

    for cell in cells:
        if not cell.listed and (kept := checkpoint.read(cell.key, _STATISTICS.validate_json)):
            gather(Scored(cell, kept))
    if rows:
        line = Note("Resuming: {done:,} of the {count:,} cells were already scored.")
        progress.note(line.format(done=len(rows), count=len(cells)))
    groups = _groups([cell for cell in cells if id(cell) not in rows])
    for scored in _scored(groups, seasons, workers, progress, on_seasons):
        checkpoint.write(scored.cell.key, _STATISTICS.dump_json(scored.statistics))
        gather(scored)
    in_detail = [detailed[id(cell)] for cell in cells if id(cell) in detailed]
    return Grid(summary_of([rows[id(cell)] for cell in cells]), in_detail)


def _groups(cells: Sequence[Cell]) -> list[tuple[Cell, ...]]:
    """Cells that are played together: those of one climate, in the order of their scenarios."""
    alone: list[tuple[Cell, ...]] = []
    climates: dict[weather.Climate, dict[weather.Scenario | None, list[Cell]]] = {}
    for cell in cells:
        if cell.listed or cell.replay:
            alone.append((cell,))
        else:
            climates.setdefault(cell.problem.climate, {}).setdefault(cell.scenario, []).append(cell)
    in_order = (list(itertools.chain(*by_scenario.values())) for by_scenario in climates.values())
    return alone + [
        tuple(own[first : first + CELLS_A_TASK])
        for own in in_order
        for first in range(0, len(own), CELLS_A_TASK)
    ]


@dataclass(frozen=True)
class _Share:
    """What a task found in one cell. Only the first of a cell has the effects of CO₂."""

    statistics: dict[str, RunningStatistics]
    co2_effects: dict[str, Co2Effect]
    table: pd.DataFrame | None
    played: dict[str, Played]


def _scored(
    groups: Sequence[tuple[Cell, ...]],
    seasons: Episodes,
    workers: Workers,
    progress: Progress,
    on_seasons: Callable[[pd.DataFrame], None],
) -> Iterator[Scored]:
    def batches(group: tuple[Cell, ...]) -> Iterator[Episodes]:
        count = group[0].problem.source.episode_count(seasons.count)
        return replace(seasons, count=count).batches(SEASONS_A_TASK)

    task_counts = [sum(1 for _ in batches(group)) for group in groups]
    tasks = (
        partial(_score_shares, group, batch, batch.first == seasons.first)
        for group in map(Shared, groups)
        for batch in batches(group.value)
    )
    step = Note("Scoring on test seasons")
    results = counted(workers.run(tasks), sum(task_counts), step, progress)
    for group, task_count in zip(groups, task_counts, strict=True):
        tallies = [_Tally(cell) for cell in group]
        for shares in itertools.islice(results, task_count):
            for tally, share in zip(tallies, shares, strict=True):
                tally.add(share)
                if share.table is not None:
                    on_seasons(share.table)
        yield from (tally.scored() for tally in tallies)


class _Tally:
    """A cell's shares, added up in their order."""

    def __init__(self, cell: Cell) -> None:
        self._cell = cell
        self._total: dict[str, RunningStatistics] = {}
        self._co2_effects: dict[str, Co2Effect] = {}
        self._parts: dict[str, list[Played]] = {name: [] for name in cell.kept}

    def add(self, share: _Share) -> None:
        for name, running in share.statistics.items():
            self._total[name] = self._total[name] + running if name in self._total else running
        self._co2_effects |= share.co2_effects
        for name, part in share.played.items():
            self._parts[name].append(part)

    def scored(self) -> Scored:
        statistics = finished(self._total, self._cell.problem.goal)
        for name, effect in self._co2_effects.items():
            statistics[name] = effect.removed_from(statistics[name])
        return Scored(self._cell, statistics, {n: end_to_end(p) for n, p in self._parts.items()})


def _score_shares(
    shared: Shared[tuple[Cell, ...]], episodes: Episodes, is_first: bool
) -> list[_Share]:
    """Chance is drawn once for all the cells, and the weather laid out once for each scenario."""
    source, climate = (cells := shared.value)[0].problem.source, cells[0].problem.climate
    batches = list(episodes.widening_batches())
    drawn = {batch: source.weather(climate, [None], batch) for batch in batches}
    draws = {batch: source.draws(batch) for batch in batches}
    shares = []
    # Real years are already under their scenario.
    for scenario, group in itertools.groupby(cells, lambda c: None if c.replay else c.scenario):
        first, *others = group
        forcings = {
            batch: first.problem.forcing(batch, weather.under_scenario(today, climate, scenario))
            for batch, today in drawn.items()
        }
        for cell in (first, *others):
            process = PreparedProcess(cell.problem, forcings, draws)
            shares.append(_score_share(cell, process, episodes, is_first))
    return shares


def _score_share(
    cell: Cell, process: PreparedProcess, episodes: Episodes, is_first: bool
) -> _Share:
    problem, table = cell.problem, None
    played = play_all(process, cell.strategies, episodes, bool(cell.listed or cell.kept))
    if cell.listed:
        listed = {name: played[name] for name in cell.listed}
        table = season_table(listed, process, cell.labels, problem.source.numbers(episodes))
    effects = co2_effects(process, cell.strategies, played) if is_first and not cell.replay else {}
    statistics = statistics_of(played, problem, problem.source.times)
    return _Share(statistics, effects, table, {name: played[name] for name in cell.kept})
