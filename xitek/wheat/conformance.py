"""What every lever must do, as a check that the author of a new one can run."""

from dataclasses import replace

import numpy as np

from xitek.process import Episodes, Position, Stream, begin, play
from xitek.wheat.lever import Lever
from xitek.wheat.problem import WheatProblem
from xitek.wheat.process import WheatProcess
from xitek.wheat.season import Season

_SEASONS = Episodes(1, Stream.TEST, 0, 64)


def check_lever(problem: WheatProblem, lever: Lever) -> None:
    """Raise an AssertionError if one of the problem's levers is at fault.

    Rewards must add up to the score. For a lever that applies amounts: fixed at zero it changes
    no result and moves no other draw, and whatever it applies is paid for and reaches the crop.
    """
    process = WheatProcess(problem)
    end = _played(process)
    np.testing.assert_allclose(end.earned, end.state.outcomes["score_eur_ha"], atol=1e-6)
    amounts = {
        decision.variable.name: decision.resource.inputs
        for stage in lever.stages(problem.farm)
        for decision in stage.decisions
        if decision.resource
    }
    if not amounts:
        return
    others = tuple(each for each in problem.levers if each is not lever)
    without = _played(WheatProcess(replace(problem, levers=others)))
    shut = lever.model_copy(update=dict.fromkeys(amounts, (0, 0)))  # a range has its amount's name
    levers = tuple(shut if each is lever else each for each in problem.levers)
    at_zero = _played(WheatProcess(replace(problem, levers=levers)))
    # Which visit of a repeated stage comes last depends on the stages around it.
    seen = {n: v for n, v in without.known.items() if n not in process.vocabulary.changing}
    pairs = [(seen, at_zero.known), (without.state.outcomes, at_zero.state.outcomes)]
    for expected, found in pairs:
        for name, values in expected.items():
            np.testing.assert_allclose(found[name], values, err_msg=f"{name} changes at zero")
    work = end.state.itinerary.carried_out(end.state.crop)
    for inputs in set(amounts.values()):
        applied = np.sum([end.state.crop.applied(input) for input in inputs], axis=0)
        np.testing.assert_allclose(applied, work.total(*inputs), atol=1e-3)
        is_paid = np.greater(lever.cost_eur_ha(work, problem.farm), 0)
        if not applied.any() or not np.all(is_paid | (applied == 0)):
            raise AssertionError(f"{inputs[0].name.lower()} is never applied, or is not paid for")


def _played(process: WheatProcess) -> Position[Season]:
    """To the end, with each decision in the middle of its range."""
    position = begin(process, _SEASONS)
    for stage in process.stages:
        middle = {d.name: d.levels[d.level_count // 2] for d in stage.decisions}
        decisions = {name: np.full(position.count, value) for name, value in middle.items()}
        position = play(process, position, decisions)
    return position
