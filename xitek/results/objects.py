"""What `explore` and `evaluate` return. In Jupyter, both display as their report."""

import html
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from rules import RuleSheet, format_rules
from xitek.estimate import Estimate
from xitek.process import Floats
from xitek.scoring.grid import Scored
from xitek.scoring.playing import Played
from xitek.search.baselines import Baselines
from xitek.search.pipeline import Learning
from xitek.study.setting import Setting
from xitek.wheat import WheatProcess

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class Thorough:
    """The analyses that learn many times."""

    observation_worth: pd.DataFrame
    gains_under_uncertainty_eur_ha: Floats
    scenario_gains: pd.DataFrame | None


@dataclass(frozen=True, eq=False, repr=False)
class Exploration:
    """`summary` and `seasons` are the tables of summary.csv and seasons.csv.

    `played` holds the rules, the baselines and the alternatives on the test seasons of the
    study's own climate, or of its scenarios taken in turn. The verdict rests on those.
    """

    setting: Setting
    lang: str
    process: WheatProcess
    baselines: Baselines
    learning: Learning
    rules: RuleSheet
    alternatives: Mapping[str, RuleSheet]
    evidence: pd.DataFrame
    grid: Sequence[Scored]
    summary: pd.DataFrame
    seasons: pd.DataFrame
    played: Mapping[str, Played]
    limit_costs_eur_ha: Sequence[Estimate]
    thorough: Thorough | None
    notes: tuple[str, ...]

    @property
    def rules_text(self) -> str:
        return format_rules(self.rules)

    @property
    def verdict(self) -> list[str]:
        from xitek.report.verdict import exploration_verdict

        return exploration_verdict(self)

    def figures(self) -> dict[str, "Figure"]:
        """The report's plots, by name."""
        from xitek.report.figures import exploration_figures

        return exploration_figures(self)

    def report_html(self) -> str:
        from xitek.report.pages import exploration_page

        return exploration_page(self)

    def __repr__(self) -> str:
        return "\n".join([*self.verdict, "", self.rules_text])

    def _repr_html_(self) -> str:
        return _framed(self.report_html())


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

    @property
    def verdict(self) -> list[str]:
        from xitek.report.ranking import evaluation_verdict

        return evaluation_verdict(self)

    def figures(self) -> dict[str, "Figure"]:
        """The report's plots, by name."""
        from xitek.report.figures import evaluation_figures

        return evaluation_figures(self)

    def report_html(self) -> str:
        from xitek.report.pages import evaluation_page

        return evaluation_page(self)

    def __repr__(self) -> str:
        return "\n".join(self.verdict)

    def _repr_html_(self) -> str:
        return _framed(self.report_html())


def _framed(page: str) -> str:
    return f'<iframe sandbox width="100%" height="700" srcdoc="{html.escape(page)}"></iframe>'
