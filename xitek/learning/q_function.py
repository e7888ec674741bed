"""A learned Q-function, its greedy policy, and its file."""

import io
import json
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from xitek.errors import system_cause
from xitek.learning.errors import LearningError
from xitek.learning.grid import decisions_at
from xitek.learning.layout import MAX_CELLS, Axis, Group, Layout, StageValues, known_variables
from xitek.process import Categorical, Floats, Stage, Values, first_visits, per_stage

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class QFunction:
    """The reward still to come after each decision. As a policy, it takes the best one.

    `by_stage` follows `Process.stages`: the visits of a repeated stage share their values.
    """

    by_stage: tuple[StageValues, ...]

    def values(self, stage: int, known: Values, count: int) -> Floats:
        """[count, grid size], in the order of `Stage.grid`.

        Differences between decisions are learned with common random numbers, and are far
        more precise than their common level.
        """
        return self.by_stage[stage].values(known, count)

    def decide(self, stage: int, known: Values, count: int) -> Values:
        values = self.by_stage[stage]
        return decisions_at(values.layout.stage, values.best(values.layout.bins(known, count)))


def _grid_description(stage: Stage) -> list[list[Any]]:
    return [
        [d.name, *(d.labels[int(level)] for level in d.levels)]
        if isinstance(d, Categorical)
        else [d.name, d.low, d.high, d.step, *[d.smallest] * bool(d.smallest)]
        for d in stage.decisions
    ]


def save_q_function(q_function: QFunction, path: Path) -> None:
    Path(path).write_bytes(q_function_bytes(q_function))


def q_function_bytes(q_function: QFunction) -> bytes:
    """An npz file: one table a stage, and a JSON header that describes their cells."""
    stages = [values.layout.stage for values in q_function.by_stage]
    distinct = [q_function.by_stage[stage] for stage in first_visits(stages)]
    layouts = [values.layout for values in distinct]
    header = {
        "format_version": FORMAT_VERSION,
        "stages": [
            {"grid": _grid_description(layout.stage), "axes": layout.axes, "groups": layout.groups}
            for layout in layouts
        ],
    }
    file, tables = io.BytesIO(), [values.table for values in distinct]
    np.savez_compressed(file, *tables, header=json.dumps(header, default=float))
    return file.getvalue()


def load_q_function(path: Path, stages: Sequence[Stage]) -> QFunction:
    """Read a Q-function that was learned on these `stages`."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > 9 * MAX_CELLS * len(stages):
                raise ValueError("too large once unpacked")
        with np.load(path, allow_pickle=False) as arrays:
            return _read(arrays, stages)
    except LearningError as error:
        raise LearningError("{file}: {cause}", file=path, cause=error) from None
    except OSError as error:
        raise LearningError(
            "{file}: cannot be read ({cause}).", file=path, cause=system_cause(error)
        ) from None
    except (ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise LearningError(
            "{file}: damaged, or not a Q-function ({detail}). Learn again to rebuild it."
        ).format(file=path, detail=error) from None


def _read(arrays: Any, stages: Sequence[Stage]) -> QFunction:
    header = json.loads(str(arrays["header"]))
    if header["format_version"] > FORMAT_VERSION:
        raise LearningError(
            "written in format {version}, and this XITEK reads up to {latest}. Upgrade XITEK."
        ).format(version=header["format_version"], latest=FORMAT_VERSION)
    firsts = first_visits(stages)
    if [s["grid"] for s in header["stages"]] != [_grid_description(stages[i]) for i in firsts]:
        raise LearningError(
            "learned on other stages, decisions or ranges. Use the study it was learned on."
        )

    def read_stage(index: int) -> StageValues:
        stored = header["stages"][firsts.index(index)]
        axes = [Axis(*axis) for axis in stored["axes"]]
        names = {variable.name for variable in known_variables(stages, index, memory=True)}
        if missing := [axis.name for axis in axes if axis.name not in names]:
            raise LearningError(
                "needs '{missing}', which is not known at stage '{stage}'. Use the study it was "
                "learned on."
            ).format(missing=missing[0], stage=stages[index].name)
        groups = [Group(tuple(known), tuple(decided)) for known, decided in stored["groups"]]
        layout = Layout(stages[index], axes, groups)
        table = arrays[f"arr_{firsts.index(index)}"].astype(np.float64)
        if table.shape != (layout.size,) or any(axis.bins < 1 for axis in axes):
            raise ValueError("a table does not match its header")
        return StageValues(layout, table)

    return QFunction(tuple(per_stage(stages, read_stage)))
