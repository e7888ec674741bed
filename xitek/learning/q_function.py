"""A learned Q-function, its greedy policy, and its file."""

import json
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from xitek.learning.errors import LearningError
from xitek.learning.grid import decisions_at
from xitek.learning.layout import MAX_CELLS, Axis, Group, Layout, StageValues, known_variables
from xitek.process import Categorical, Floats, Stage, Values

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class QFunction:
    """The reward still to come after each decision. As a policy, it takes the best one."""

    by_stage: tuple[StageValues, ...]

    def values(self, stage: int, known: Values, count: int) -> Floats:
        """[count, grid size], in the order of `Stage.grid`.

        Differences between decisions are learned on shared luck, and are far more
        precise than their common level.
        """
        return self.by_stage[stage].values(known, count)

    def decide(self, stage: int, known: Values, count: int) -> Values:
        values = self.by_stage[stage]
        return decisions_at(values.layout.stage, values.best(values.layout.bins(known, count)))


def _grid_description(stage: Stage) -> list[list[Any]]:
    return [
        [d.name, *d.labels] if isinstance(d, Categorical) else [d.name, d.low, d.high, d.step]
        for d in stage.decisions
    ]


def save_q_function(q_function: QFunction, path: Path) -> None:
    """Write an npz file: one table a stage, and a JSON header that describes their cells."""
    layouts = [values.layout for values in q_function.by_stage]
    header = {
        "format_version": FORMAT_VERSION,
        "stages": [
            {"grid": _grid_description(layout.stage), "axes": layout.axes, "groups": layout.groups}
            for layout in layouts
        ],
    }
    tables = [values.table for values in q_function.by_stage]
    with Path(path).open("wb") as file:
        np.savez_compressed(file, *tables, header=json.dumps(header, default=float))


def load_q_function(path: Path, stages: Sequence[Stage]) -> QFunction:
    """Read a Q-function that was learned on these `stages`."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > 9 * MAX_CELLS * len(stages):
                raise ValueError("too large once unpacked")
        with np.load(path, allow_pickle=False) as arrays:
            return _read(arrays, stages)
    except LearningError as error:
        raise LearningError(f"{path}: {error}") from None
    except OSError as error:
        raise LearningError(f"{path}: cannot be read ({error.strerror}).") from None
    except (ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise LearningError(
            f"{path}: damaged, or not a Q-function ({error}). Learn again to rebuild it."
        ) from None


def _read(arrays: Any, stages: Sequence[Stage]) -> QFunction:
    header = json.loads(str(arrays["header"]))
    if header["format_version"] > FORMAT_VERSION:
        raise LearningError(
            f"written in format {header['format_version']}, and this XITEK reads up to "
            f"{FORMAT_VERSION}. Upgrade XITEK."
        )
    if [stored["grid"] for stored in header["stages"]] != [_grid_description(s) for s in stages]:
        raise LearningError(
            "learned on other stages, decisions or ranges. Use the study it was learned on."
        )
    by_stage = []
    for index, stored in enumerate(header["stages"]):
        axes = [Axis(*axis) for axis in stored["axes"]]
        names = {variable.name for variable in known_variables(stages, index, memory=True)}
        if missing := [axis.name for axis in axes if axis.name not in names]:
            raise LearningError(
                f"needs '{missing[0]}', which is not known at stage '{stages[index].name}'. "
                "Use the study it was learned on."
            )
        groups = [Group(tuple(known), tuple(decided)) for known, decided in stored["groups"]]
        layout = Layout(stages[index], axes, groups)
        table = arrays[f"arr_{index}"].astype(np.float64)
        if table.shape != (layout.size,) or any(axis.bins < 1 for axis in axes):
            raise ValueError("a table does not match its header")
        by_stage.append(StageValues(layout, table))
    return QFunction(tuple(by_stage))
