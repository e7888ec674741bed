"""Run a study's learners, and keep the policy that earns most on validation seasons."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from xitek.language import Note, joined
from xitek.learning import (
    Diverged,
    FixedPlan,
    Learned,
    QFunction,
    check_settings,
    evaluate_policy_into_q,
)
from xitek.learning.learners import EVALUATION_EPISODES, learn_together, sharing_groups
from xitek.learning.settings import Settings
from xitek.process import Policy, ReadsEverything
from xitek.runtime.parallel import Workers
from xitek.runtime.progress import Progress
from xitek.scoring.playing import (
    rewards_eur_ha,
    validation_seasons,
)
from xitek.study.sections import Search
from xitek.wheat import WheatProcess

# Learners that share a policy, with what it earns on validation seasons; or why they diverged.
_Attempt = tuple[list[Learned], float] | str


@dataclass(frozen=True)
class Learning:
    """`chosen` names the learner that earned most on validation seasons."""

    learned: Mapping[str, Learned]
    diverged: tuple[str, ...]
    chosen: str
    q_function: QFunction

    @property
    def policy(self) -> Policy:
        return self.learned[self.chosen].policy


def learn_one(
    name: str, process: WheatProcess, start: FixedPlan, search: Search, seed: int
) -> Learned:
    return _learn([name], process, start, search, seed)[0]


def started_learners(
    process: WheatProcess,
    start: FixedPlan,
    search: Search,
    seed: int,
    workers: Workers,
    progress: Progress,
) -> Callable[[], Learning]:
    """Workers begin at once. The function returned runs the last learner here, and gathers all."""
    groups = sharing_groups({name: _settings(name, search) for name in search.learners})
    *others, last = (partial(_attempt, names, process, start, search, seed) for names in groups)
    started = [workers.start(task) for task in others]

    def finished() -> Learning:
        own = last(lambda done: progress.advance(Note("Learning"), min(done, 0.99)))
        attempts = [*(result() for result in started), own]
        progress.advance(Note("Learning"), 1)
        return _best_of(attempts, process, search, seed, progress)

    return finished


def _best_of(
    attempts: Sequence[_Attempt],
    process: WheatProcess,
    search: Search,
    seed: int,
    progress: Progress,
) -> Learning:
    """A learner that diverged is reported, and the others are kept."""
    found: dict[str, Learned] = {}
    rewards, diverged = {}, []
    for attempt in attempts:
        if isinstance(attempt, str):
            progress.note(attempt)
            diverged.append(attempt)
        else:
            group, rewards[group[0].name] = attempt
            found |= {each.name: each for each in group}
    learned = {name: found[name] for name in search.learners if name in found}
    if not learned:
        raise Diverged("no learner is left. {diverged}", diverged=joined(" ", diverged))
    chosen = learned[max(rewards, key=rewards.__getitem__)]
    q_function = chosen.q_function or evaluate_policy_into_q(
        process, chosen.policy, seed, round(EVALUATION_EPISODES * search.effort)
    )
    return Learning(learned, tuple(diverged), chosen.name, q_function)


def _settings(name: str, search: Search) -> Settings:
    return check_settings(name, search.settings.get(name), search.episodes, search.effort)


def _learn(
    names: Sequence[str],
    process: WheatProcess,
    start: FixedPlan,
    search: Search,
    seed: int,
    report: Callable[[float], None] | None = None,
) -> list[Learned]:
    group = learn_together(names, process, seed, _settings(names[0], search), start, report)
    return [replace(each, policy=ReadsEverything(each.policy, process.stages)) for each in group]


def _attempt(
    names: Sequence[str],
    process: WheatProcess,
    start: FixedPlan,
    search: Search,
    seed: int,
    report: Callable[[float], None] | None = None,
) -> _Attempt:
    try:
        group = _learn(names, process, start, search, seed, report)
    except Diverged as error:
        return str(error)
    seasons = validation_seasons(seed, search.effort)
    return group, float(rewards_eur_ha(process, group[0].policy, seasons).mean())
