"""The two reports, each one HTML file that needs nothing else."""

from collections.abc import Mapping
from dataclasses import replace
from importlib.metadata import version
from typing import Any

import jinja2
import numpy as np
from matplotlib.figure import Figure

import rules
from xitek.estimate import Estimate
from xitek.findings import Evaluation, Exploration, Thorough
from xitek.learning.training import CURVE_BATCHES
from xitek.plotting import plot_style
from xitek.process import BATCH, Episodes, Stream
from xitek.report import diagnostics, grid_plots, sheet_plots, tables
from xitek.report.decision_maps import decision_maps
from xitek.report.descriptions import described_model_error
from xitek.report.language import Language
from xitek.report.style import as_data_url
from xitek.scoring.grid import REAL_YEARS
from xitek.scoring.playing import rewards_eur_ha
from xitek.wheat import RulePolicy

TYPICAL_SHARE, BAD_SHARE = 0.5, 0.05
MOST_CELLS_TABULATED = 60

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("xitek.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@plot_style()
def exploration_figures(exploration: Exploration) -> dict[str, Figure]:
    say, process, sheet = Language(exploration.lang), exploration.process, exploration.rules
    study, played = exploration.setting.study, exploration.played
    seasons = Episodes(study.seed, Stream.TEST, 0, study.search.test_seasons)
    fixed, own = exploration.baselines.fixed, played["rules"]
    by_stage = {
        say("stage.adapting", name=name) if name else say("stage.usual"): gain
        for name, gain in diagnostics.gain_by_stage(process, sheet, fixed, own, seasons).items()
    }
    responses = diagnostics.responses(
        process, sheet, replace(seasons, count=min(seasons.count, 2 * BATCH))
    )
    traces = {
        title: diagnostics.season_trace(process, sheet, own, seasons, share)
        for title, share in (("daily.typical", TYPICAL_SHARE), ("daily.bad", BAD_SHARE))
    }
    real = exploration.seasons[exploration.seasons["scenario"] == REAL_YEARS]
    figures = {
        "gain_by_stage": sheet_plots.bars(by_stage, say("axis.gain_vs_fixed"), say),
        "distributions": sheet_plots.distributions(played, say),
        "decision_maps": decision_maps(sheet, exploration.learning.policy, own.known, say),
        "responses": sheet_plots.response_curves(responses, say) if responses else None,
        "day_by_day": sheet_plots.seasons_day_by_day(traces, say),
        "real_years": grid_plots.real_years(real, say) if len(real) else None,
        "scenarios": grid_plots.across_scenarios(
            exploration.grid, ["rules", "practice", "fixed"], say
        ),
        "alternatives": sheet_plots.alternatives_map(played, say)
        if exploration.alternatives
        else None,
        "learning_curves": sheet_plots.learning_curves(
            exploration.learning.learned, _fixed_on_curve_seasons(exploration), say
        ),
        **(_thorough_figures(exploration.thorough, say) if exploration.thorough else {}),
    }
    return {name: figure for name, figure in figures.items() if figure is not None}


def _fixed_on_curve_seasons(exploration: Exploration) -> float:
    process, baselines = exploration.process, exploration.baselines
    seasons = Episodes(exploration.setting.study.seed, Stream.VALIDATION, 0, CURVE_BATCHES * BATCH)
    priced = process.with_incentives(baselines.plan.incentives)
    return float(rewards_eur_ha(priced, RulePolicy(baselines.fixed), seasons).mean())


def _thorough_figures(thorough: Thorough, say: Language) -> dict[str, Figure]:
    charts = {
        "observation_worth": (thorough.observation_worth, "axis.worth"),
        "scenario_gains": (thorough.scenario_gains, "axis.scenario_gain"),
    }
    return {
        name: sheet_plots.bars(
            {n: Estimate(m, se) for n, m, se in table.to_numpy()}, say(label), say
        )
        for name, (table, label) in charts.items()
        if table is not None and len(table)
    }


@plot_style()
def evaluation_figures(evaluation: Evaluation) -> dict[str, Figure]:
    say, first = Language(evaluation.lang), evaluation.grid[0]
    gains = {
        name: tally.gains["fixed"].estimate
        for name, tally in first.tallies.items()
        if name != "fixed"
    }
    figures = {
        "ranking": sheet_plots.bars(gains, say("axis.gain_vs_fixed"), say),
        "margins": grid_plots.margin_distributions(first, say),
        "scenarios": grid_plots.across_scenarios(evaluation.grid, list(first.tallies), say),
    }
    return {name: figure for name, figure in figures.items() if figure is not None}


def exploration_page(exploration: Exploration) -> str:
    say, baselines = Language(exploration.lang), exploration.baselines
    trust = None
    if exploration.thorough:
        gains = exploration.thorough.gains_under_uncertainty_eur_ha
        trust = say(
            "trust.text",
            draws=len(gains),
            median=say.number(float(np.median(gains)), 1, signed=True),
            span=say.span(*np.quantile(gains, [0.05, 0.95])),
            share=say.percent(float((gains > 0).mean())),
        )
    return _page(
        "exploration.html",
        exploration,
        exploration_figures(exploration),
        {"practice": baselines.practice, "fixed": baselines.fixed},
        stages=tables.rule_rows(exploration.evidence, say),
        variables=_variables_of(exploration.rules),
        chosen=exploration.learning.chosen,
        alternatives=tables.alternatives(exploration, say),
        trust=trust,
    )


def evaluation_page(evaluation: Evaluation) -> str:
    grid = evaluation.grid
    policies = grid[0].cell.strategies.items()
    sheets = {name: policy.sheet for name, policy in policies if isinstance(policy, RulePolicy)}
    regrets = tables.regrets(grid, Language(evaluation.lang)) if len(grid) > 1 else None
    return _page(
        "evaluation.html", evaluation, evaluation_figures(evaluation), sheets, regrets=regrets
    )


def _variables_of(sheet: rules.RuleSheet) -> list[str]:
    used = {name for stage in sheet.stages for rule in stage for name in rule.variables}
    vocabulary = sheet.vocabulary
    return [n for n, v in vocabulary.variables.items() if n in used or vocabulary.is_decision(v)]


@plot_style()
def _page(
    template: str,
    findings: Exploration | Evaluation,
    figures: Mapping[str, Figure],
    sheets: Mapping[str, rules.RuleSheet],
    **context: Any,
) -> str:
    say, setting = Language(findings.lang), findings.setting
    return _TEMPLATES.get_template(template).render(
        say=say,
        study=setting.study,
        version=version("xitek"),
        verdict=findings.verdict,
        images={name: as_data_url(figure) for name, figure in figures.items()},
        comparisons=[tables.comparison(s, say) for s in findings.grid[:MOST_CELLS_TABULATED]],
        cells_left_out=max(len(findings.grid) - MOST_CELLS_TABULATED, 0),
        sheets={name: rules.format_rules(sheet) for name, sheet in sheets.items()},
        assumptions=tables.assumptions(setting, findings.grid, say),
        notes=[say.note(note) for note in findings.notes],
        model_error=described_model_error(setting.problem.parameters, say),
        **context,
    )
