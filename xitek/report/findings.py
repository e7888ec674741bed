"""What `explore` and `evaluate` found, as the plain data that reports are made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from rules import RuleSheet
from xitek.analyses.adaptation import Adapted
from xitek.analyses.regulation import RegulationCost
from xitek.estimate import Estimate
from xitek.language import Note
from xitek.report.diagnostics import Sensitivity
from xitek.scoring.cells import Scored
from xitek.scoring.playing import Played
from xitek.search.baselines import Baselines
from xitek.search.policies import Learning
from xitek.study.setting import Setting
from xitek.wheat import WheatProcess


@dataclass(frozen=True, eq=False)
class Thorough:
    """The analyses that learn many times."""

    observation_worth: pd.DataFrame
    scenario_gains: pd.DataFrame | None


@dataclass(frozen=True, eq=False, repr=False)
class Exploration:
    """`summary` and `seasons` are the tables of summary.csv and seasons.csv.

    `played` holds the rules, the baselines and the alternatives on the test seasons of the
    study's own climate, or of its scenarios together. The verdict rests on those.
    `by_field` is the table of gain_by_field.csv, for a study with several fields.
    `fronts` is that of fronts.csv, if alternatives were sought. `adapted` holds the rules as
    tuned for each scenario alone. `sensitivity` is None unless a report was to be written.
    `assumptions` are those that move the gain over practice most, each with that change.
    `practice_changes` is the table of practice_changes.csv, for a study with an ensemble.
    `grid` holds the cells in detail, but for the members of ensembles, which `summary` has.
    """

    setting: Setting
    lang: str
    process: WheatProcess
    baselines: Baselines
    learning: Learning
    rules: RuleSheet
    alternatives: Mapping[str, RuleSheet]
    fronts: pd.DataFrame | None
    adapted: Sequence[Adapted]
    practice_changes: pd.DataFrame | None
    evidence: pd.DataFrame
    grid: Sequence[Scored]
    summary: pd.DataFrame
    seasons: pd.DataFrame
    played: Mapping[str, Played]
    limit_costs_eur_ha: Sequence[Estimate | None]
    assumptions: Mapping[Note, Estimate]
    regulation_cost: RegulationCost | None
    by_field: pd.DataFrame | None
    thorough: Thorough | None
    sensitivity: Sensitivity | None
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """`seasons` is None unless asked for, and also when it went straight to a folder."""

    setting: Setting
    lang: str
    sheets: Mapping[str, RuleSheet]
    grid: Sequence[Scored]
    summary: pd.DataFrame
    seasons: pd.DataFrame | None
    notes: tuple[str, ...]
