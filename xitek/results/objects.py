"""What `explore` and `evaluate` return. In Jupyter, both display as their report."""

import html
from typing import TYPE_CHECKING

from xitek.report import findings
from xitek.report.findings import Thorough as Thorough
from xitek.report.ranking import evaluation_verdict
from xitek.report.verdict import exploration_verdict
from xitek.sheets import format_rules

if TYPE_CHECKING:  # plots and pages are imported on use, as matplotlib is slow to load
    from matplotlib.figure import Figure


class Exploration(findings.Exploration):
    """What `explore` found, with its verdict and its report."""

    @property
    def rules_text(self) -> str:
        return format_rules(self.rules)

    @property
    def verdict(self) -> list[str]:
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


class Evaluation(findings.Evaluation):
    """What `evaluate` found, with its verdict and its report."""

    @property
    def verdict(self) -> list[str]:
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
