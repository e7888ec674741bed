"""What each observation is worth: the strategy is learned with it and without, several times."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import scipy

from xitek.estimate import Estimate
from xitek.grouping import over_variants
from xitek.language import Note
from xitek.learning import FixedPlan
from xitek.learning.branching import StagewisePolicy
from xitek.process import Episodes, Floats, Policy, Stream
from xitek.runtime.parallel import Workers
from xitek.runtime.progress import Progress, counted
from xitek.scoring.playing import rewards_eur_ha, validation_seasons
from xitek.search.policies import learn_one
from xitek.study.sections import Search
from xitek.wheat import WheatProcess
from xitek.wheat.levers.scouting import Scouting

LEARNINGS = 4  # from as many seeds, whose spread is the noise of learning
MOST_SEASONS = 8192  # gains are paired, so the noise of learning is the larger
COLUMNS = ("observation", "worth_eur_ha", "se", "low_eur_ha", "high_eur_ha", "price_eur_ha")


def observation_worth(
    process: WheatProcess,
    start: FixedPlan,
    search: Search,
    seed: int,
    workers: Workers,
    progress: Progress,
) -> pd.DataFrame:
    """A row for each observation: its worth before its price, a 95 % interval, and that price.

    Worth and price are for a season, over all the stages that take the reading.
    """
    problem, scouting = process.problem, Scouting.among(process.problem.levers)
    free = scouting.model_copy(update={"observations_eur_ha": {}})
    levers = tuple(free if lever is scouting else lever for lever in problem.levers)
    informed = WheatProcess(
        replace(problem, levers=levers, unsearched=frozenset()), process.lagrangian
    )
    optional = (name for lever in levers for name in lever.measurements)
    names = [name for name in optional if name in informed.vocabulary.variables]
    tasks = [
        partial(_losses_without, names, informed, start, search, seed, n) for n in range(LEARNINGS)
    ]
    found = list(counted(workers.run(tasks), LEARNINGS, Note("Valuing each observation"), progress))

    def row(name: str) -> tuple[object, ...]:
        losses = np.array([each[name] for each in found])  # [learnings, seasons]
        by_learning = Estimate.of(losses.mean(axis=1))
        by_season = over_variants(
            losses.mean(axis=0), informed.variants(_test_seasons(search, seed))
        )
        student = float(scipy.special.stdtrit(LEARNINGS - 1, 0.975))
        margin = math.hypot(student * by_learning.se, by_season.margin)
        worth, se = by_season.mean, math.hypot(by_learning.se, by_season.se)
        price = scouting.observations_eur_ha.get(name, 0) * len(_readings(informed, name))
        return name, worth, se, worth - margin, worth + margin, price

    return pd.DataFrame([row(name) for name in names], columns=COLUMNS)


def _test_seasons(search: Search, seed: int) -> Episodes:
    return Episodes(seed, Stream.TEST, 0, min(search.test_seasons, MOST_SEASONS))


def _readings(process: WheatProcess, name: str) -> list[int]:
    """The positions in the season at which an observation is taken."""
    played = [process.declared[stage] for stage in process.vocabulary.order]
    taking = [
        (position, getattr(seen, "once", False))
        for position, stage in enumerate(played)
        for seen in stage.observations
        if seen.variable.name == name
    ]
    return [position for rank, (position, once) in enumerate(taking) if not (once and rank)]


def _losses_without(
    names: list[str], informed: WheatProcess, start: FixedPlan, search: Search, seed: int, rank: int
) -> dict[str, Floats]:
    """By test season, what one learning loses without each observation.

    Until the observation is first taken, either side may follow the policy that the other has
    learned, and takes the better on validation seasons. The noise of those earlier stages thus
    cancels, and an observation that comes too late is worth nothing.
    """
    validation = validation_seasons(seed, search.effort)
    test = _test_seasons(search, seed)

    def learned(process: WheatProcess) -> Policy:
        return learn_one(search.learners[0], process, start, search, seed + rank).policy

    def earned(process: WheatProcess, own: Policy, other: Policy, first: int) -> Floats:
        later = len(process.stages) - first
        policies = own, StagewisePolicy([other] * first + [own] * later)
        best = max(policies, key=lambda each: rewards_eur_ha(process, each, validation).mean())
        return rewards_eur_ha(process, best, test)

    seeing, losses = learned(informed), {}
    for name in names:
        problem = replace(informed.problem, unmeasured=informed.problem.unmeasured | {name})
        blinded = informed.with_problem(problem, informed.lagrangian)
        blind, first = learned(blinded), _readings(informed, name)[0]
        losses[name] = earned(informed, seeing, blind, first) - earned(
            blinded, blind, seeing, first
        )
    return losses
