"""What every lever must do, as a check that the author of a new one can run."""

from dataclasses import replace

import numpy as np

from xitek.process import Episodes, Position, Stream, Values, begin, play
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
    end = _played(process, {})
    np.testing.assert_allclose(end.earned, end.state.outcomes["score_eur_ha"], atol=1e-6)
    amounts = {
        decision.variable.name: decision.resource.input
        for stage in lever.stages(problem.farm)
        for decision in stage.decisions
        if decision.resource
    }
    if not amounts:
        return
    others = tuple(each for each in problem.levers if each is not lever)
    without = _played(WheatProcess(replace(problem, levers=others)), {})
    at_zero = _played(process, dict.fromkeys(amounts, 0.0))
    # Which visit of a repeated stage comes last depends on the stages around it.
    seen = {n: v for n, v in without.known.items() if n not in process.vocabulary.changing}
    pairs = [(seen, at_zero.known), (without.state.outcomes, at_zero.state.outcomes)]
    for expected, found in pairs:
        for name, values in expected.items():
            np.testing.assert_allclose(found[name], values, err_msg=f"{name} changes at zero")
    work = end.state.itinerary.carried_out(end.state.crop)
    for input in set(amounts.values()):
        applied = end.state.crop.applied(input)
        np.testing.assert_allclose(applied, work.total(input), atol=1e-3)
        is_paid = np.greater(lever.cost_eur_ha(work, problem.farm), 0)
        if not applied.any() or not np.all(is_paid | (applied == 0)):
            raise AssertionError(f"{input.name.lower()} is never applied, or is not paid for")


def _played(process: WheatProcess, pinned: dict[str, float]) -> Position[Season]:
    """To the end, with each decision that is not pinned in the middle of its range."""
    position = begin(process, _SEASONS)
    for stage in process.stages:
        middle = {d.name: d.levels[d.level_count // 2] for d in stage.decisions}
        decisions: Values = {
            n: np.full(position.count, pinned.get(n, v)) for n, v in middle.items()
        }
        position = play(process, position, decisions)
    return position
