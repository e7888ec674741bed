"""The explorations that a folder holds."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path

import pandas as pd

from weather import CURRENT
from xitek.app.editing.form import study_form
from xitek.errors import MISTAKES
from xitek.language import Language
from xitek.language.labels import label
from xitek.report.descriptions import capitalised
from xitek.scoring.cells import REAL_YEARS
from xitek.scoring.futures import future_names
from xitek.scoring.playing import holds
from xitek.scoring.statistics import measured_limits
from xitek.storage.folders import STUDY
from xitek.storage.manifest import MANIFEST, read_manifest
from xitek.storage.tables import read_csv
from xitek.study import Study, load_study
from xitek.wheat.goal import Goal


@dataclass(frozen=True)
class ListedResults:
    """A results folder with its study, or else with the `fault` that keeps it from opening."""

    folder: Path
    written: datetime
    study: Study | None
    fault: str = ""

    def facts(self, say: Language) -> list[str]:
        """What tells it from its variations: its fields, climate and prices, and what it gains."""
        assert self.study is not None
        study, keys = (
            self.study,
            {key.name: key for key in study_form(self.study, say.code).leaves()},
        )

        def chosen(name: str) -> str:
            return (keys[name].choices or {})[keys[name].shown[0]]

        if isinstance(rows := study.field.fields, tuple):
            field = say.plural("{count} field", "{count} fields", len(rows))
        else:
            field = say(
                "{soil}, after {crop}",
                soil=chosen("field.soil"),
                crop=chosen("field.previous_crop").lower(),
            )
        prices = (keys[f"prices.{name}"] for name in ("wheat_eur_t", "nitrogen_eur_kg"))
        facts = [field, " · ".join(f"{key.label} {key.shown[0]} {key.unit}" for key in prices)]
        with suppress(OSError, ValueError, KeyError):  # opening it says what is damaged
            table = read_csv(self.folder / "summary.csv")
            facts[0] += f" · {capitalised(str(table['climate'].iloc[0]))}"
            for name, cells in table.groupby(future_names(table), sort=False):
                if name != REAL_YEARS:
                    parts = [say(label("choice", str(name)))] if name != CURRENT else []
                    is_one = cells["scenario"].nunique() == 1
                    parts += _verdict(cells, study.goal, say) if is_one else [_wins(cells, say)]
                    facts.append(" · ".join(parts))
        return facts


def _wins(members: pd.DataFrame, say: Language) -> str:
    goals = members.pivot(index="scenario", columns="strategy", values="goal_eur_ha")
    wins = int((goals["rules"] > goals["practice"]).sum())
    return say("beats practice in {wins} of {count} members", wins=wins, count=len(goals))


def _verdict(cell: pd.DataFrame, goal: Goal, say: Language) -> Iterator[str]:
    """The gains of the rules in a cell of summary.csv, and whether they miss a limit."""
    rows = {row["strategy"]: row for row in cell.to_dict("records")}
    own = rows["rules"]
    gains = {
        name: say.plus_minus(own[f"gain_vs_{name}"], own[f"gain_vs_{name}_se"])
        if goal.worst_share == 1
        else say.number(own["goal_eur_ha"] - rows[name]["goal_eur_ha"], 1, signed=True)
        for name in ("fixed", "practice")
    }
    yield say("{fixed} €/ha over the fixed plan, {practice} over practice", **gains)
    if not all(holds(*each) for each in measured_limits(own, goal)):
        yield say("misses a limit")


def list_results(folder: str | Path) -> list[ListedResults]:
    """The folders that `explore` wrote in this one, the latest first. Links are not followed."""
    found = []
    for manifest in Path(folder).glob(f"[!.]*/{MANIFEST}"):
        run = manifest.parent
        paths = [run, *run.glob("*"), *run.glob("*/*")]
        with suppress(OSError):  # as when it is being moved
            if not any(path.is_symlink() for path in paths):
                stamps = tuple(p.stat().st_mtime_ns for p in paths if p.name in (MANIFEST, STUDY))
                found.append(_listed(run, stamps))
    return sorted(filter(None, found), key=lambda each: each.written, reverse=True)


def sheet_files(folder: Path) -> dict[str, Path]:
    """The files of an exploration's own sheets, then of those that users saved, by name."""
    listed = read_manifest(folder).files
    first = [folder / f"{name}.txt" for name in ("rules", "practice", "fixed")]
    others = [*folder.glob("alternatives/*.txt"), *folder.glob("[!.]*.txt")]
    others.sort(key=lambda path: (path.relative_to(folder).as_posix() not in listed, path))
    inside = (p for p in first + others if p.resolve().is_relative_to(folder.resolve()))
    return {path.stem: path for path in inside if path.is_file()}


@lru_cache(maxsize=1024)
def _listed(run: Path, stamps: tuple[int, ...]) -> ListedResults | None:
    """The folder, if it is an exploration. Studies are slow to read, hence the cache."""
    written = datetime.fromtimestamp((run / MANIFEST).stat().st_mtime)
    try:
        is_exploration = read_manifest(run).command == "explore"
        return ListedResults(run, written, load_study(run)) if is_exploration else None
    except MISTAKES as error:
        return ListedResults(run, written, None, str(error))
