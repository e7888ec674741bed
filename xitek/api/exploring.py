"""The steps of an exploration. Workers take those that the next step does not wait for."""

import importlib
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import pandas as pd

from rules import RuleSheet
from xitek.analyses.adaptation import adapt_to_scenarios
from xitek.analyses.alternatives import MAX_ALTERNATIVES, discover
from xitek.analyses.assumptions import main_assumptions
from xitek.analyses.observation_worth import observation_worth
from xitek.analyses.practice_changes import practice_changes
from xitek.analyses.regulation import regulation_cost
from xitek.analyses.what_if import WhatIf
from xitek.errors import InputError
from xitek.extraction import found_again, rule_evidence
from xitek.extraction.evaluator import seasons_for
from xitek.extraction.rule_policy import RulePolicy
from xitek.language import Language, Note
from xitek.learning import check_settings, check_stages
from xitek.process import Episodes, Policy, Stream
from xitek.report.descriptions import described_alternative
from xitek.report.diagnostics import started_sensitivity
from xitek.results.objects import Exploration, Thorough
from xitek.runtime.parallel import Workers
from xitek.runtime.progress import Progress
from xitek.scoring.by_field import gains_by_field
from xitek.scoring.cells import cells_of, replay_notes
from xitek.scoring.grid import score_cells
from xitek.scoring.playing import play_all, validation_seasons
from xitek.scoring.tables import MAX_ROWS_IN_MEMORY
from xitek.search.baselines import Baselines, baselines_around, choose_variety, fixed_rules
from xitek.search.brackets import with_ranges
from xitek.search.pipeline import extract_for_goal, no_worse_than
from xitek.search.policies import started_learners
from xitek.sheets import current_rules
from xitek.study.sections import Search
from xitek.study.setting import Setting
from xitek.wheat import WheatProcess
from xitek.wheat.varieties import with_rival_varieties


class Wanted(NamedTuple):
    alternatives: int
    thorough: bool
    report: bool


def explored(
    setting: Setting, language: Language, wanted: Wanted, workers: Workers, progress: Progress
) -> Exploration:
    search, seed = setting.study.search, setting.study.seed
    process = WheatProcess(setting.problem)
    _check_budgets(search, wanted)
    check_stages(process.stages)
    own_sheets, own_notes = current_rules(setting)
    cells = cells_of(setting, setting.problem.scenarios)
    generated = sum(cell.replay is None and not cell.ensemble for cell in cells)
    strategy_count = wanted.alternatives + len(own_sheets) + 3
    if search.test_seasons * generated * strategy_count > MAX_ROWS_IN_MEMORY:
        raise InputError(
            "seasons × scenarios × strategies is over {most:,} rows of seasons.csv: explore on "
            "fewer seasons, then evaluate the rules on more",
            "too-many-rows",
        ).format(most=MAX_ROWS_IN_MEMORY)
    notes = tuple(dict.fromkeys((*setting.notes, *own_notes, *replay_notes(cells))))
    for note in notes:
        progress.note(language(note))

    progress.advance(Note("Setting the baselines"), 0)
    workers.start(partial(_draw_seasons, process, seed, search.effort))
    process, plan = choose_variety(process, seed, search.effort)
    progress.advance(Note("Setting the baselines"), 1)
    unpriced, process = process, process.with_lagrangian(plan.lagrangian)
    finish_learning = started_learners(process, plan.strategy, search, seed, workers, progress)
    set_baselines = workers.start(partial(baselines_around, unpriced, plan, seed, search.effort))
    learning, baselines = finish_learning(), set_baselines()
    common = fixed_rules(process, plan.strategy)
    if wanted.report:
        workers.start(_load_plots)
    again = search.model_copy(update={"learners": (learning.chosen,)})
    what_if = WhatIf(process, again, seed, workers, progress)
    limit_costs = what_if.started_limit_costs()
    own_rules = {n: RulePolicy(s.completed_by(baselines.practice)) for n, s in own_sheets.items()}
    solution = extract_for_goal(
        process, learning.q_function, common, search, seed, progress, baselines.practice
    )
    fallbacks = [common, baselines.fixed, baselines.practice]
    solution = no_worse_than(fallbacks, solution, process, search, seed)
    priced = process.with_lagrangian(solution.lagrangian)
    opened = priced.with_problem(with_rival_varieties(priced.problem), priced.lagrangian)
    test_seasons = Episodes(seed, Stream.TEST, 0, search.test_seasons)
    bare, effort = solution.strategy.sheet, search.effort
    costing = workers.start(partial(regulation_cost, priced, bare, test_seasons, effort))
    few = seasons_for(seed, Stream.TEST, 1 / 4 if effort > 0.5 else 1 / 8)
    doubting = workers.start(
        partial(main_assumptions, priced.problem, bare, baselines.practice, few)
    )
    explain = partial(started_sensitivity, priced, bare, baselines, test_seasons, effort)
    explaining = explain(workers) if wanted.report else None
    sheet = with_ranges(process, solution, seed, search.effort)
    found = discover(
        opened, sheet, wanted.alternatives, test_seasons, search.effort, workers, progress
    )
    others = {
        f"{other.kind}-{rank}": replace(other.sheet, heading=described_alternative(other, language))
        for rank, other in enumerate(found.alternatives, start=1)
    }

    sheets = {name: RulePolicy(s) for name, s in {"rules": sheet, **others}.items()}
    # Learners that shared their simulations share their curve, and found the same policy.
    shared = {id(each.curve): each.policy for each in learning.learned.values()}
    learned = {name: shared[id(each.curve)] for name, each in learning.learned.items()}
    strategies: dict[str, Policy] = {**baselines.policies, **own_rules, **learned, **sheets}
    tables: list[pd.DataFrame] = []
    shown = {**baselines.policies, **own_rules, **sheets}
    cells = [
        replace(cell, strategies=shown)
        if cell.ensemble
        else replace(cell, strategies=strategies, listed=tuple(shown))
        for cell in cells
    ]
    if setting.problem.scenarios == (None,):  # the first cell then has the study's own seasons
        cells[0] = replace(cells[0], kept=tuple(shown))
    in_euros = process.with_lagrangian(replace(solution.lagrangian, limit_prices=()))
    evidence = rule_evidence(in_euros, sheet, test_seasons, plan=plan.strategy)
    process.clear_bank()  # to make room for the test seasons
    grid = score_cells(cells, test_seasons, workers, progress, tables.append)

    if wanted.thorough:
        others_found = what_if.sheets_from_other_seeds()
        seasons = validation_seasons(seed, search.effort)
        evidence["found_again"] = found_again(priced, sheet, others_found, seasons)
    played = grid.scored[0].played or play_all(priced, shown, test_seasons, with_known=True)
    is_farm = len(setting.problem.farm.parcels) > 1
    return Exploration(
        setting=setting,
        lang=language.code,
        process=WheatProcess(process.problem, solution.lagrangian),  # without its bank of seasons
        baselines=baselines,
        learning=learning,
        rules=sheet,
        alternatives=others,
        fronts=found.fronts,
        adapted=adapt_to_scenarios(opened, sheet, test_seasons, search.effort, workers, progress),
        practice_changes=practice_changes(priced, bare, test_seasons, effort, workers, progress),
        evidence=evidence,
        grid=grid.scored,
        summary=grid.summary,
        seasons=pd.concat(tables, ignore_index=True),
        played=played,
        limit_costs_eur_ha=limit_costs(sheet),
        assumptions=doubting(),
        regulation_cost=costing(),
        by_field=gains_by_field(played, "rules", setting.problem) if is_farm else None,
        thorough=_thorough(what_if, baselines, sheet) if wanted.thorough else None,
        sensitivity=explaining() if explaining else None,
        notes=(*notes, *learning.diverged),
    )


def _check_budgets(search: Search, wanted: Wanted) -> None:
    if not 0 <= wanted.alternatives <= MAX_ALTERNATIVES:
        raise InputError("alternatives is {alternatives}: give 0 to {most}", "alternatives").format(
            alternatives=wanted.alternatives, most=MAX_ALTERNATIVES
        )
    for name, changes in search.settings.items():
        check_settings(name, changes)
    for name in search.learners:
        check_settings(name, search.settings.get(name), search.episodes, search.effort)


def _draw_seasons(process: WheatProcess, seed: int, effort: float) -> None:
    """For a worker with nothing to do yet, which keeps them. No one waits for this task."""
    for batch in validation_seasons(seed, effort).widening_batches():
        process.start(batch)
    for batch in seasons_for(seed, Stream.TRAINING, effort).batches():
        process.start(batch)


def _load_plots() -> None:
    """For the worker that will draw the report, while it is idle. No one waits for it either."""
    importlib.import_module("xitek.report.pages")


def _thorough(what_if: WhatIf, baselines: Baselines, sheet: RuleSheet) -> Thorough:
    process, start = what_if.process, baselines.plan.strategy
    worth = observation_worth(
        process, start, what_if.search, what_if.seed, what_if.workers, what_if.progress
    )
    return Thorough(
        worth, what_if.scenario_gains(sheet) if len(process.problem.scenarios) > 1 else None
    )
