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
from xitek.language.labels import label
from xitek.process import Episodes, Stream
from xitek.report.descriptions import capitalised, described_goal, described_quantity
from xitek.report.verdict import overridden_lines
from xitek.scoring.playing import Played, play_one
from xitek.sheets.writing import Export
from xitek.storage.manifest import read_manifest
from xitek.storage.tables import read_csv
from xitek.study.resolving import scenario_name
from xitek.study.setting import Setting
from xitek.wheat import WheatProblem, WheatProcess

EVIDENCE_SEASONS = 20_000
MOST_FIELDS_NAMED = 6


def weighed_export(
    sheet: rules.RuleSheet, setting: Setting, path: Path, say: Language, notes: Sequence[str]
) -> tuple[Export, pd.DataFrame]:
    study, process = setting.study, WheatProcess(setting.problem)
    seasons = Episodes(study.seed, Stream.TEST, 0, EVIDENCE_SEASONS)
    evidence = rule_evidence(process, sheet, seasons, say.code)
    played = play_one(process, RulePolicy(sheet), seasons)
    warnings = [
        *(say.note(note).replace(str(path), path.name) for note in notes),
        *overridden_lines(played.overridden, say),
    ]
    with suppress(OSError, ValueError):  # as the file seldom comes from a thorough run
        evidence["found_again"] = _stored_counts(sheet, path.parent, say)
        if not (manifest := read_manifest(path.parent)).is_of_this_model:
            warnings.append(say("results.earlier_counts", version=manifest.xitek_version))
    count = say.number(seasons.count)
    export = replace(
        Export.of(sheet, setting, say.code),
        evidence=evidence.to_dict("records"),
        caption=say("sheet.caption", study=study.name, seed=study.seed, seasons=count),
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
    return [say("sheet.out_of", count=n, seeds=OTHER_SEEDS) for n in stored["found_again"]]


def _facts(problem: WheatProblem, played: Played, say: Language) -> dict[str, str]:
    def few(names: Sequence[str]) -> str:
        distinct = list(dict.fromkeys(names))
        return ", ".join(distinct[:MOST_FIELDS_NAMED]) + "…" * (len(distinct) > MOST_FIELDS_NAMED)

    def total(name: str) -> str:
        values = played.outcomes[name]
        low, high = np.quantile(values, [0.1, 0.9], method="nearest")
        return say(
            "sheet.total",
            quantity=described_quantity(name, say),
            mean=say.number(values.mean(), int(values.mean() < 10)),
            low=say.number(low),
            high=say.number(high),
        )

    fields, climate = problem.farm.fields, problem.climate
    soils = [
        say("sheet.soil_text", name=f.soil.name, water=say.number(f.soil.available_water_mm))
        for f in fields
    ]
    climates = [f"{climate.name}, {climate.first_year}–{climate.last_year}"]
    climates += map(scenario_name, () if problem.scenarios == (None,) else problem.scenarios)
    decided = [name for lever in problem.active_levers for name in lever.reach()]
    facts = {
        "soil": few(soils),
        "previous_crop": few([field.previous_crop.name for field in fields]),
        "climate": say("separator").join(climates),
        "goal": described_goal(problem.goal, say),
        "prices": capitalised(problem.described("prices", say)),
        "total_dose": capitalised(say("separator").join(map(total, decided))),
        "regulation": capitalised(problem.described("regulation", say)),
        "regulation_source": capitalised(problem.described("regulation_source", say)),
    }
    return {say(f"sheet.{key}"): text for key, text in facts.items() if text}
