"""From a study to scored rules."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from xitek.advice.learning import resolve_with_lessons
from xitek.farm import Fields
from xitek.language import Language, Note
from xitek.learning.settings import DEFAULT_LEARNERS
from xitek.runtime.parallel import MAX_JOBS, open_workers
from xitek.runtime.progress import Logged, Progress, Repeating
from xitek.storage.folders import check_free, drafting
from xitek.study import Study, revise
from xitek.study.options import Paths, WeatherSource, given, listed, with_options
from xitek.study.setting import Setting

if TYPE_CHECKING:
    from xitek.results.objects import Exploration


def explore(
    study: Study | str | Path | None = None,
    *,
    out: str | Path | None = None,
    force: bool = False,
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
    **source: Unpack[WeatherSource],
) -> "Exploration":
    """Learn a strategy for a study, turn it into rules, and score them against the baselines.

    Parameters
    ----------
    study
        A study, a TOML file or a built-in name. The options from `soil` to `learners`,
        `effort`, `seasons` and `seed` replace its own keys.
    source
        `climate`, `weather`, `latitude`, `station` and `columns`, which replace its weather.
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
        with_options(study, source, soil=soil, fields=fields, seed=seed),
        weather=given(scenarios=listed(scenarios) or None),
        search=given(
            learners=[name.lower() for name in listed(learners)] or None,
            effort=effort,
            test_seasons=seasons,
        ),
    )
    language, progress = Language(lang), Repeating(progress or Logged())
    if out is not None:
        check_free(Path(out), "explore", force)
    setting = resolve_with_lessons(study)
    most = MAX_JOBS if alternatives or thorough or _has_many_tasks(setting) else 1
    with open_workers(jobs, dask, progress.repeat, "xitek.api.exploring", most=most) as workers:
        # Not at the top, so that the workers start before these slow imports.
        from xitek.api.exploring import Wanted, explored
        from xitek.results.writing import write_exploration

        wanted = Wanted(alternatives, thorough, report=out is not None)
        exploration = explored(setting, language, wanted, workers, progress)
        if out is not None:
            progress.advance(Note("Writing the report"), 0)
            with drafting(Path(out), "explore", force, progress.note) as draft:
                write_exploration(exploration, draft, workers)
            progress.advance(Note("Writing the report"), 1)
    return exploration


def _has_many_tasks(setting: Setting) -> bool:
    """If not, one worker beside this process is enough, and more would only take memory."""
    problem, learners = setting.problem, setting.study.search.learners
    has_more_learners = not set(learners) <= set(DEFAULT_LEARNERS)
    return has_more_learners or len(problem.scenarios) > 1 or len(problem.goal.limits) > 1
