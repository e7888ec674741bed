"""The plots that each report holds, by name."""

from typing import Any

from matplotlib.figure import Figure

from xitek.estimate import STANDARD_ERRORS_95, Estimate
from xitek.extraction.rule_policy import RulePolicy
from xitek.language import Language, Note
from xitek.language.labels import shown_name
from xitek.learning.training import CURVE_BATCHES
from xitek.process import BATCH, Episodes, Stream
from xitek.report import diagnostics, grid_plots, sheet_plots
from xitek.report.decision_maps import decision_maps
from xitek.report.findings import Evaluation, Exploration, Thorough
from xitek.report.fronts import fronts_figure
from xitek.report.member_plots import member_by_member
from xitek.report.plotting import plot_style
from xitek.report.ranking import file_titles
from xitek.runtime.parallel import Workers
from xitek.scoring.cells import REAL_YEARS
from xitek.scoring.futures import futures_in
from xitek.scoring.playing import rewards_eur_ha

_TRACED_SHARES: dict[str, float] = {
    Note("Typical: {score} €/ha; {grain} q/ha at {protein} % protein, cut on {harvest}"): 0.5,
    Note("Bad: {score} €/ha; {grain} q/ha at {protein} % protein, cut on {harvest}"): 0.05,
}


@plot_style()
def exploration_figures(exploration: Exploration) -> dict[str, Figure]:
    say, process, sheet = Language(exploration.lang), exploration.process, exploration.rules
    study, played = exploration.setting.study, exploration.played
    seasons = Episodes(study.seed, Stream.TEST, 0, study.search.test_seasons)
    own = played["rules"]
    sensitivity = (
        exploration.sensitivity
        or diagnostics.started_sensitivity(
            process, sheet, exploration.baselines, seasons, study.search.effort, Workers()
        )()
    )
    gains, responses = sensitivity.gain_by_stage, sensitivity.responses
    by_stage = {
        say(
            "One plan for all the fields" if name == diagnostics.COMMON_PLAN else "Adapting {name}",
            name=name,
        ): gain
        for name, gain in gains.items()
    }
    few = diagnostics.few_of(seasons)
    traces = {
        title: diagnostics.season_trace(process, sheet, own, seasons, share)
        for title, share in _TRACED_SHARES.items()
    }
    real = exploration.seasons[exploration.seasons["scenario"] == REAL_YEARS]
    figures = {
        "gain_by_stage": sheet_plots.bars(by_stage, say("Gain over the fixed plan (€/ha)"), say)
        if gains
        else None,
        "distributions": sheet_plots.distributions(played, say),
        "decision_maps": decision_maps(process, sheet, exploration.learning.policy, few, say),
        "responses": sheet_plots.response_curves(responses, say) if responses else None,
        "day_by_day": sheet_plots.seasons_day_by_day(traces, say),
        "real_years": grid_plots.real_years(real, say) if len(real) else None,
        "members": member_by_member(futures_in(exploration.summary)[0], ["rules"], say),
        "scenarios": grid_plots.across_scenarios(
            exploration.grid, ["rules", "practice", "fixed"], say
        ),
        "alternatives": fronts_figure(exploration.fronts, played, say)
        if exploration.fronts is not None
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
    priced = process.with_lagrangian(baselines.plan.lagrangian)
    return float(rewards_eur_ha(priced, RulePolicy(baselines.fixed), seasons).mean())


def _thorough_figures(thorough: Thorough, say: Language) -> dict[str, Figure]:
    worth = thorough.observation_worth
    margins = (worth["high_eur_ha"] - worth["worth_eur_ha"]) / STANDARD_ERRORS_95
    worths = zip(worth["observation"], worth["worth_eur_ha"], margins, strict=True)
    by_scenario = () if thorough.scenario_gains is None else thorough.scenario_gains.to_numpy()
    charts: dict[str, tuple[list[Any], str]] = {
        "observation_worth": (list(worths), say("Lost without it (€/ha)")),
        "scenario_gains": (list(by_scenario), say("Gain from learning again (€/ha)")),
    }
    return {
        name: sheet_plots.bars(
            {shown_name(n, say): Estimate(m, se) for n, m, se in rows}, label, say
        )
        for name, (rows, label) in charts.items()
        if rows
    }


@plot_style()
def evaluation_figures(evaluation: Evaluation) -> dict[str, Figure]:
    say, first = Language(evaluation.lang), evaluation.grid[0]
    files = list(file_titles(evaluation))
    gains = {
        shown_name(name, say): own.gains["fixed"]
        for name, own in first.statistics.items()
        if name != "fixed"
    }
    figures = {
        "ranking": sheet_plots.bars(gains, say("Gain over the fixed plan (€/ha)"), say),
        "margins": grid_plots.margin_distributions(first, say),
        "members": member_by_member(futures_in(evaluation.summary)[0], files, say),
        "scenarios": grid_plots.across_scenarios(evaluation.grid, list(first.statistics), say),
    }
    return {name: figure for name, figure in figures.items() if figure is not None}
