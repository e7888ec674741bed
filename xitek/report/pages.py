"""The two reports, each one HTML file that needs nothing else."""

from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from matplotlib.figure import Figure

import rules
from xitek.language import Language
from xitek.language.labels import shown_name
from xitek.report import tables
from xitek.report.adaptation import adaptation_table
from xitek.report.climate_change import crop_table, place_tables
from xitek.report.descriptions import described_assumptions, described_model_error
from xitek.report.figures import evaluation_figures, exploration_figures
from xitek.report.findings import Evaluation, Exploration
from xitek.report.plotting import plot_style
from xitek.report.practice_changes import change_tables
from xitek.report.ranking import evaluation_verdict, file_titles
from xitek.report.style import as_data_url
from xitek.report.verdict import exploration_verdict
from xitek.scoring.futures import futures_in
from xitek.templates import templates_of
from xitek.wheat.stages import Decision

MOST_CELLS_TABULATED = 60

_TEMPLATES = templates_of("xitek.report")


def exploration_page(exploration: Exploration) -> str:
    say, baselines = Language(exploration.lang), exploration.baselines
    first = exploration.grid[0]
    learners = [name for name in first.statistics if name not in first.cell.sheets]
    return _page(
        "exploration.html",
        exploration,
        exploration_verdict(exploration),
        exploration_figures(exploration),
        baselines.sheets,
        {"rules": say("the sheet")},
        learners=tables.comparison(first, ["rules", *learners], say) if learners else None,
        changes=change_tables(exploration.practice_changes, exploration.process, say),
        stages=tables.rule_rows(exploration.evidence, say),
        stage_labels={stage.name: say(stage.label) for stage in exploration.process.declared},
        variables=_glossary(exploration, say),
        reading_notes=_reading_notes(exploration.rules, say),
        decision_tables=tables.decision_tables(exploration.rules, say),
        worth=tables.observation_worth(exploration, say),
        by_field=tables.by_field(exploration, say),
        chosen=shown_name(exploration.learning.chosen, say),
        replicates=_replicates(exploration, say),
        alternatives=tables.alternatives(exploration, say),
        adaptation=adaptation_table(exploration.adapted, exploration.process, say),
        is_thorough=exploration.thorough is not None,
        main_assumptions=described_assumptions(exploration.assumptions, say),
    )


def _reading_notes(sheet: rules.RuleSheet, say: Language) -> dict[str, list[str]]:
    printer, stages = rules.Printer(sheet.vocabulary, say.code), sheet.vocabulary.stages
    notes = (printer.reading_notes(held) for held in sheet.stages)
    return {stage.name: [*map(say, own)] for stage, own in zip(stages, notes, strict=True)}


def evaluation_page(evaluation: Evaluation) -> str:
    grid = evaluation.grid
    sheets = grid[0].cell.sheets
    regrets = (
        tables.regrets(grid[:MOST_CELLS_TABULATED], Language(evaluation.lang))
        if len(grid) > 1
        else None
    )
    verdict, figures = evaluation_verdict(evaluation), evaluation_figures(evaluation)
    titles = file_titles(evaluation)
    return _page("evaluation.html", evaluation, verdict, figures, sheets, titles, regrets=regrets)


def _replicates(exploration: Exploration, say: Language) -> list[str]:
    groups: dict[int, list[str]] = {}
    for name, learned in exploration.learning.learned.items():
        groups.setdefault(id(learned.curve), []).append(name)
    return [
        say(
            "{names} are one result, not independent checks: with these settings they learn from "
            "the same simulations, and their updates lead to the same policy."
        ).format(names=", ".join(shown_name(name, say) for name in g))
        for g in groups.values()
        if len(g) > 1
    ]


def _glossary(exploration: Exploration, say: Language) -> dict[str, str]:
    """What each name in the rules means."""
    used = {name for stage in exploration.rules.stages for rule in stage for name in rule.variables}
    return {
        each.variable.name: say(each.label)
        for stage in exploration.process.declared
        for each in (*stage.observations, *stage.decisions)
        if isinstance(each, Decision) or each.variable.name in used
    }


@plot_style()
def _page(
    template: str,
    findings: Exploration | Evaluation,
    verdict: list[str],
    figures: Mapping[str, Figure],
    sheets: Mapping[str, rules.RuleSheet],
    titles: Mapping[str, str],
    **context: Any,
) -> str:
    """`titles` name the strategies that are followed under other climates, the best first."""
    say, setting = Language(findings.lang), findings.setting
    places, best = futures_in(findings.summary), next(iter(titles))
    return _TEMPLATES.get_template(template).render(
        say=say,
        shown_name=shown_name,
        study=setting.study,
        version=version("xitek"),
        verdict=verdict,
        images={name: as_data_url(figure) for name, figure in figures.items()},
        comparisons=[
            tables.comparison(s, s.cell.sheets, say) for s in findings.grid[:MOST_CELLS_TABULATED]
        ],
        cells_left_out=max(len(findings.grid) - MOST_CELLS_TABULATED, 0),
        crop_table=crop_table(places[0], best, titles[best], say),
        place_tables=list(place_tables(places, titles, say)),
        sheets={
            name: rules.format_rules(sheet, "fr", Language("fr")) for name, sheet in sheets.items()
        },
        explained=setting.problem.explained(say),
        assumptions=tables.assumptions(setting, findings.grid, say),
        notes=[say(note) for note in findings.notes],
        model_error=described_model_error(setting.problem.parameters, say),
        **context,
    )
