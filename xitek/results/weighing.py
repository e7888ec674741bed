"""What an exported sheet shows beside its rules: their evidence, and what the study assumes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import rules
from xitek.extraction.evidence import OTHER_SEEDS, rule_evidence
from xitek.extraction.rule_policy import RulePolicy
from xitek.language import Language
from xitek.language.labels import label, shown_name
from xitek.process import Episodes, Stream
from xitek.report.descriptions import capitalised, described_goal, described_quantity
from xitek.report.score_lines import overridden_lines
from xitek.runtime.parallel import open_workers
from xitek.scoring.playing import Played, play_one
from xitek.sheets.writing import Export
from xitek.storage.manifest import read_manifest
from xitek.storage.tables import read_csv
from xitek.study.setting import Setting
from xitek.wheat import WheatProblem, WheatProcess
from xitek.wheat.sources import by_ensemble

EVIDENCE_SEASONS = 20_000
MOST_FIELDS_NAMED = 6


def weighed_export(
    sheet: rules.RuleSheet, setting: Setting, path: Path, say: Language, notes: Sequence[str]
) -> tuple[Export, pd.DataFrame]:
    study, process = setting.study, WheatProcess(setting.problem)
    seasons = Episodes(study.seed, Stream.TEST, 0, EVIDENCE_SEASONS)
    with open_workers(is_short=True):  # for its threads
        evidence = rule_evidence(process, sheet, seasons, say.code)
        played = play_one(process, RulePolicy(sheet), seasons)
    warnings = [
        *(say(note).replace(str(path), path.name) for note in notes),
        *overridden_lines(played.overridden, say),
    ]
    with suppress(OSError, ValueError):  # as the file seldom comes from a thorough run
        evidence["found_again"] = _stored_counts(sheet, path.parent, say)
        if not (manifest := read_manifest(path.parent)).is_of_this_model:
            warnings.append(
                say(
                    "The “Found again” counts come from an earlier or different model (XITEK "
                    "{version}); the other figures are today's."
                ).format(version=manifest.xitek_version)
            )
    count = say.number(seasons.count)
    export = replace(
        Export.of(sheet, setting, say.code),
        evidence=evidence.to_dict("records"),
        caption=say("Study {study}, seed {seed}, {seasons} seasons.").format(
            study=study.name, seed=study.seed, seasons=count
        ),
        facts=_facts(setting.problem, played, say),
        warnings=warnings,
        name=say(title) if (title := label("sheet", path.stem)) != path.stem else title,
    )
    return export, evidence


def _stored_counts(sheet: rules.RuleSheet, folder: Path, say: Language) -> list[str]:
    """What a thorough exploration found, if these are still its very rules."""
    columns = ["text", "found_again"]
    stored = read_csv(folder / "evidence.csv", dtype=str, usecols=columns, nrows=1000)
    printer = rules.Printer(sheet.vocabulary)
    texts = [printer.rule(rule, rank) for held in sheet.stages for rank, rule in enumerate(held)]
    if stored["text"].tolist() != texts:
        raise ValueError("the counts are those of other rules")
    # In words, since a spreadsheet would read 3/4 as a date.
    return [say("{count} of {seeds}", count=n, seeds=OTHER_SEEDS) for n in stored["found_again"]]


def _facts(problem: WheatProblem, played: Played, say: Language) -> dict[str, str]:
    def few(names: Sequence[str]) -> str:
        distinct = list(dict.fromkeys(names))
        return ", ".join(distinct[:MOST_FIELDS_NAMED]) + "…" * (len(distinct) > MOST_FIELDS_NAMED)

    def total(name: str) -> str:
        values = played.outcomes[name]
        low, high = np.quantile(values, [0.1, 0.9], method="nearest")
        return say(
            "{quantity} {mean} on average ({low} to {high} in eight years out of ten)",
            quantity=described_quantity(name, say),
            mean=say.number(values.mean(), int(values.mean() < 10)),
            low=say.number(low),
            high=say.number(high),
        )

    fields, climate = problem.farm.fields, problem.climate
    soils = [
        say("{name} ({water} mm of available water)").format(
            name=shown_name(f.soil.name, say), water=say.number(f.soil.available_water_mm)
        )
        for f in fields
    ]
    climates = [f"{climate.name}, {climate.first_year}–{climate.last_year}"]
    climates += [
        shown_name(name, say) for name in by_ensemble(problem.scenarios) if any(problem.scenarios)
    ]
    decided = [name for lever in problem.active_levers for name in lever.reach()]
    facts = {
        say("Soil"): few(soils),
        say("Previous crop"): few([shown_name(f.previous_crop.name, say) for f in fields]),
        say("Climate"): say("; ").join(climates),
        say("Goal"): described_goal(problem.goal, say),
        say("Prices"): capitalised(problem.described("prices", say)),
        say("Total dose"): capitalised(say("; ").join(map(total, decided))),
        say("Regulation"): capitalised(problem.described("regulation", say)),
        say("Its source"): capitalised(problem.described("regulation_source", say)),
    }
    return {title: text for title, text in facts.items() if text}
