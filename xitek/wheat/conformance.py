"""What every lever must do, as a check that the author of a new one can run."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from crop_model import Crop
from xitek.process import Episodes, Position, Stream, begin, play
from xitek.wheat.farm import Farm
from xitek.wheat.itinerary import Figure, Operation
from xitek.wheat.lever import Lever
from xitek.wheat.problem import WheatProblem
from xitek.wheat.process import WheatProcess
from xitek.wheat.season import Season
from xitek.wheat.stages import WheatStage

_SEASONS = Episodes(1, Stream.TEST, 0, 64)


def check_lever(problem: WheatProblem, lever: Lever) -> None:
    """Raise an AssertionError if one of the problem's levers is at fault.

    Rewards must add up to the score, and a lever that is off must change nothing. For a lever
    that applies amounts: fixed at zero it costs nothing and moves no other draw, and whatever it
    applies is paid for and reaches the crop.
    """
    process = WheatProcess(problem)
    end = _played(process)
    np.testing.assert_allclose(end.earned, end.state.outcomes["score_eur_ha"], atol=1e-6)
    if not (by_default := type(lever)()).is_on:
        _check_same(problem, lever, by_default, _Idle(), "when the lever is off")
    amounts = {
        decision.variable.name: decision.resource.inputs
        for stage in lever.stages(problem.farm)
        for decision in stage.decisions
        if decision.resource
    }
    if not amounts:
        return
    shut = lever.model_copy(update=dict.fromkeys(amounts, (0, 0)))  # a range has its amount's name
    _check_same(problem, lever, shut, _Unused(own=shut), "at zero")
    work = end.state.itinerary.carried_out(end.state.crop)
    for inputs in set(amounts.values()):
        applied = np.sum([end.state.crop.applied(input) for input in inputs], axis=0)
        np.testing.assert_allclose(applied, work.total(*inputs), atol=1e-3)
        is_paid = np.greater(lever.cost_eur_ha(work, problem.farm), 0)
        if not applied.any() or not np.all(is_paid | (applied == 0)):
            raise AssertionError(f"{inputs[0].name.lower()} is never applied, or is not paid for")


class _Idle(Lever):
    def stages(self, farm: Farm) -> Sequence[WheatStage]:
        return ()


class _Unused(_Idle):
    """It applies nothing, but still does away with the usual programme that its lever replaces."""

    own: Lever

    def prepared(self, crop: Crop) -> Crop:
        return self.own.prepared(crop)

    def usual_work(self, season: Season) -> Iterable[Operation]:
        return self.own.usual_work(season)

    def income_eur_ha(self, crop: Crop) -> Figure:
        return self.own.income_eur_ha(crop)


def _check_same(problem: WheatProblem, lever: Lever, tried: Lever, idle: Lever, when: str) -> None:
    def with_instead(other: Lever) -> WheatProcess:
        levers = tuple(other if each is lever else each for each in problem.levers)
        return WheatProcess(replace(problem, levers=levers))

    process = with_instead(tried)
    # The days of a repeated stage's visits depend a little on the stages around it.
    expected, found = (_played(each, idle_visits=True) for each in (with_instead(idle), process))
    seen = {n: v for n, v in expected.known.items() if n not in process.vocabulary.changing}
    for wanted, got in ((seen, found.known), (expected.state.outcomes, found.state.outcomes)):
        for name, values in wanted.items():
            np.testing.assert_allclose(got[name], values, err_msg=f"{name} changes {when}")


def _played(process: WheatProcess, idle_visits: bool = False) -> Position[Season]:
    """To the end, with each decision in the middle of its range, or the lowest at idle visits."""
    position = begin(process, _SEASONS)
    for stage in process.stages:
        is_idle = idle_visits and stage.clock
        middle = {d.name: d.levels[0 if is_idle else d.level_count // 2] for d in stage.decisions}
        decisions = {name: np.full(position.count, value) for name, value in middle.items()}
        position = play(process, position, decisions)
    return position
