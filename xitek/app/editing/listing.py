"""The explorations that a folder holds."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from xitek.app.editing.form import study_form
from xitek.errors import MISTAKES
from xitek.estimate import Estimate
from xitek.language import Language
from xitek.language.labels import label
from xitek.report.descriptions import capitalised
from xitek.scoring.grid import REAL_YEARS
from xitek.scoring.playing import holds
from xitek.storage.folders import STUDY
from xitek.storage.manifest import MANIFEST, read_manifest
from xitek.storage.tables import read_csv
from xitek.study import Study, load_study
from xitek.study.resolving import CURRENT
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
            table = table[(table["strategy"] == "rules") & (table["scenario"] != REAL_YEARS)]
            facts[0] += f" · {capitalised(str(table['climate'].iloc[0]))}"
            facts += [_verdict(row, study.goal, say) for row in table.to_dict("records")]
        return facts


def _verdict(row: Mapping[Any, Any], goal: Goal, say: Language) -> str:
    """The gains of the rules in a row of summary.csv, and whether they miss a limit."""
    gains = {
        name: say.plus_minus(row[f"gain_vs_{name}"], row[f"gain_vs_{name}_se"])
        for name in ("fixed", "practice")
    }
    parts = [say("{fixed} €/ha over the fixed plan, {practice} over practice", **gains)]
    if row["scenario"] != CURRENT:
        parts.insert(0, say(label("choice", str(row["scenario"]))))
    for rank, limit in enumerate(goal.limits, start=1):
        if not holds(limit, Estimate(row[f"limit_{rank}"], row[f"limit_{rank}_se"])):
            return " · ".join([*parts, say("misses a limit")])
    return " · ".join(parts)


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


@lru_cache(maxsize=1024)
def _listed(run: Path, stamps: tuple[int, ...]) -> ListedResults | None:
    """Studies are slow to read, so each is read again only once it has changed."""
    written = datetime.fromtimestamp((run / MANIFEST).stat().st_mtime)
    try:
        is_exploration = read_manifest(run).command == "explore"
        return ListedResults(run, written, load_study(run)) if is_exploration else None
    except MISTAKES as error:
        return ListedResults(run, written, None, str(error))
