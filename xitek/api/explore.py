"""From a study to scored rules."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from xitek.analyses.adaptation import adapt_to_scenarios
from xitek.analyses.alternatives import MAX_ALTERNATIVES, discover
from xitek.analyses.regulation import RegulationCost, played_unregulated
from xitek.analyses.what_if import WhatIf
from xitek.errors import InputError
from xitek.extraction import found_again, rule_evidence
from xitek.extraction.rule_policy import RulePolicy
from xitek.fields import Fields
from xitek.language import Language
from xitek.learning import check_settings, check_stages
from xitek.learning.settings import DEFAULT_LEARNERS
from xitek.process import Episodes, Policy, Stream
from xitek.report.descriptions import described_alternative
from xitek.report.diagnostics import sensitivity
from xitek.results.objects import Exploration, Thorough
from xitek.results.writing import write_exploration
from xitek.runtime.parallel import MAX_JOBS, Workers, open_workers
from xitek.runtime.progress import Logged, Progress, Repeating
from xitek.scoring.by_field import gains_by_field
from xitek.scoring.grid import cells_of, replay_notes, score_cells, summary_of
from xitek.scoring.playing import play_all, validation_seasons
from xitek.scoring.tables import MAX_ROWS_IN_MEMORY
from xitek.search.baselines import Baselines, fixed_rules, set_baselines
from xitek.search.pipeline import Learning, extract_for_goal, run_learners, with_ranges
from xitek.sheets import current_rules
from xitek.storage.folders import check_free, drafting
from xitek.study import Study, revise
from xitek.study.options import Paths, given, listed, with_options
from xitek.study.setting import Setting, resolve
from xitek.wheat import WheatProcess


def explore(
    study: Study | str | Path | None = None,
    *,
    out: str | Path | None = None,
    force: bool = False,
    climate: str | Path | None = None,
    weather: Paths | None = None,
    latitude: float | None = None,
    station: str | None = None,
    columns: Sequence[str] | str | None = None,
    soil: str | None = None,
    fields: "Fields | None" = None,
    scenarios: Paths | None = None,
    learners: Sequence[str] | str | None = None,
    alternatives: int = 0,
    thorough: bool = False,
    effort: float | None = None,
    seasons: int | None = None,
    seed: int | None = None,
    lang: str = "en",
    jobs: int | None = None,
    dask: str | None = None,
    progress: Progress | None = None,
) -> Exploration:
    """Learn a strategy for a study, turn it into rules, and score them against the baselines.

    Parameters
    ----------
    study
        A study, a TOML file or a built-in name. The options from `climate` to `learners`,
        `effort`, `seasons` and `seed` replace its own keys.
    out
        The folder to write. Without it nothing is written.
    alternatives
        How many further strategies to look for.
    thorough
        Add the analyses that learn many times.
    lang
        Of the verdict and the report: "en" or "fr".
    jobs, dask
        How many processes to use (all cores by default), or a Dask scheduler's address.
    """
    study = revise(
        with_options(
            study,
            climate=climate,
            weather=weather,
            latitude=latitude,
            station=station,
            columns=columns,
            soil=soil,
            fields=fields,
            seed=seed,
        ),
        weather=given(scenarios=listed(scenarios) or None),
        search=given(
            learners=[name.lower() for name in listed(learners)] or None,
            effort=effort,
            test_seasons=seasons,
        ),
    )
    language, progress = Language(lang), Repeating(progress or Logged())
    if not 0 <= alternatives <= MAX_ALTERNATIVES:
        raise InputError(f"alternatives is {alternatives}: give 0 to {MAX_ALTERNATIVES}")
    search = study.search
    for name, changes in search.settings.items():
        check_settings(name, changes)
    for name in search.learners:
        check_settings(name, search.settings.get(name), search.episodes, search.effort)
    if out is not None:
        check_free(Path(out), "explore", force)
    setting = resolve(study)
    most = MAX_JOBS if alternatives or thorough or _has_many_tasks(setting) else 1
    with open_workers(jobs, dask, progress.repeat, run_learners.__module__, most=most) as workers:
        wanted = _Wanted(alternatives, thorough, report=out is not None)
        exploration = _explore(setting, language, wanted, workers, progress)
        if out is not None:
            progress.advance("Writing the report", 0)
            with drafting(Path(out), "explore", force, progress.note) as draft:
                write_exploration(exploration, draft)
            progress.advance("Writing the report", 1)
    return exploration


class _Wanted(NamedTuple):
    alternatives: int
    thorough: bool
    report: bool


def _has_many_tasks(setting: Setting) -> bool:
    """If not, one worker beside this process is enough, and more would only take memory."""
    problem, learners = setting.problem, setting.study.search.learners
    has_more_learners = not set(learners) <= set(DEFAULT_LEARNERS)
    return has_more_learners or len(problem.scenarios) > 1 or len(problem.goal.limits) > 1


def _explore(
    setting: Setting, language: Language, wanted: _Wanted, workers: Workers, progress: Progress
) -> Exploration:
    search, seed = setting.study.search, setting.study.seed
    process = WheatProcess(setting.problem)
    check_stages(process.stages)
    own_sheets, own_notes = current_rules(setting)
    cells = cells_of(setting, setting.problem.scenarios)
    generated = sum(cell.replay is None for cell in cells)
    strategy_count = len(search.learners) + wanted.alternatives + len(own_sheets) + 3
    if search.test_seasons * generated * strategy_count > MAX_ROWS_IN_MEMORY:
        raise InputError(
            f"seasons × scenarios × strategies is over {MAX_ROWS_IN_MEMORY:,} rows of seasons.csv: "
            "explore on fewer seasons, then evaluate the rules on more"
        )
    notes = tuple(dict.fromkeys((*setting.notes, *own_notes, *replay_notes(cells))))
    for note in notes:
        progress.note(language.note(note))

    progress.advance("Setting the baselines", 0)
    baselines = set_baselines(process, seed, search.effort)
    progress.advance("Setting the baselines", 1)
    own_rules = {n: RulePolicy(s.completed_by(baselines.practice)) for n, s in own_sheets.items()}
    process = process.with_lagrangian(baselines.plan.lagrangian)
    learning = run_learners(process, baselines.plan.strategy, search, seed, workers, progress)
    common = fixed_rules(process, baselines.plan.strategy)
    solution = extract_for_goal(
        process, learning.q_function, common, search, seed, progress, baselines.practice
    )
    priced = process.with_lagrangian(solution.lagrangian)
    test_seasons = Episodes(seed, Stream.TEST, 0, search.test_seasons)
    bare, effort = solution.strategy.sheet, search.effort
    unregulated = workers.start(partial(played_unregulated, process, bare, test_seasons, effort))
    explain = partial(sensitivity, priced, bare, baselines, test_seasons, effort)
    explaining = workers.start(explain) if wanted.report else None
    sheet = with_ranges(process, solution, seed, search.effort)
    found = discover(
        priced, sheet, wanted.alternatives, test_seasons, search.effort, workers, progress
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
    cells = [replace(cell, strategies=strategies) for cell in cells]
    grid = score_cells(cells, seed, search.test_seasons, workers, progress, tables.append)
    in_euros = process.with_lagrangian(replace(solution.lagrangian, limit_prices=()))
    evidence = rule_evidence(in_euros, sheet, test_seasons)

    again = search.model_copy(update={"learners": (learning.chosen,)})
    what_if = WhatIf(process, sheet, again, seed, workers, progress)
    if wanted.thorough:
        others_found = what_if.sheets_from_other_seeds()
        seasons = validation_seasons(seed, search.effort)
        evidence["found_again"] = found_again(priced, sheet, others_found, seasons)
    played = play_all(priced, {**baselines.policies, **own_rules, **sheets}, test_seasons)
    progress.advance("Costing the regulation", 0)
    freed, goal = unregulated(), setting.problem.goal
    progress.advance("Costing the regulation", 1)
    is_farm = len(setting.problem.farm.parcels) > 1
    return Exploration(
        setting=setting,
        lang=language.code,
        process=WheatProcess(setting.problem, solution.lagrangian),  # without its bank of seasons
        baselines=baselines,
        learning=learning,
        rules=sheet,
        alternatives=others,
        fronts=found.fronts,
        adapted=adapt_to_scenarios(priced, sheet, test_seasons, search.effort, workers, progress),
        evidence=evidence,
        grid=grid,
        summary=summary_of(grid),
        seasons=pd.concat(tables, ignore_index=True),
        played=played,
        limit_costs_eur_ha=what_if.limit_costs(),
        regulation_cost=RegulationCost.between(played["rules"], freed, goal) if freed else None,
        by_field=gains_by_field(played, "rules", setting.problem) if is_farm else None,
        thorough=_thorough(what_if, learning, baselines) if wanted.thorough else None,
        sensitivity=explaining() if explaining else None,
        notes=(*notes, *learning.diverged),
    )


def _thorough(what_if: WhatIf, learning: Learning, baselines: Baselines) -> Thorough:
    is_robust = len(what_if.process.problem.scenarios) > 1
    return Thorough(
        what_if.observation_worth(learning.policy, baselines.plan.strategy),
        what_if.gains_under_uncertainty(baselines.practice),
        what_if.scenario_gains() if is_robust else None,
    )
