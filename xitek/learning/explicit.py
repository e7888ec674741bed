"""An explicit finite-horizon problem as a simulator, to hold learners to its exact answer."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from xitek.learning.draws import episode_luck
from xitek.learning.errors import LearningError
from xitek.learning.exact import Mdp, backward_induction, check_chained
from xitek.learning.grid import Indices
from xitek.process import Categorical, Episodes, Floats, Stage, Transition, Values


class ExplicitState(NamedTuple):
    number: Indices
    draws: Floats


class ExplicitProcess:
    """Stage i, from 1, observes `state_i` and decides `action_i`.

    `initial` gives the probability of each first state.
    """

    def __init__(self, mdps: Sequence[Mdp], initial: ArrayLike) -> None:
        check_chained(mdps)
        self.mdps = tuple(mdps)
        self.initial: Floats = np.array(initial, dtype=np.float64)
        state_count = len(mdps[0].transitions)
        sound = (self.initial >= 0).all() and np.isclose(self.initial.sum(), 1)
        if self.initial.shape != (state_count,) or not sound:
            raise LearningError(
                "`initial` must be {state_count} probabilities that sum to 1."
            ).format(state_count=state_count)
        self.stages = tuple(
            Stage(
                f"stage_{number}",
                (_numbered(f"state_{number}", mdp.transitions.shape[0]),),
                (_numbered(f"action_{number}", mdp.transitions.shape[1]),),
            )
            for number, mdp in enumerate(mdps, start=1)
        )

    @property
    def optimum(self) -> float:
        """The best expected total reward."""
        return float(self.initial @ backward_induction(self.mdps)[0].values)

    def start(self, episodes: Episodes) -> ExplicitState:
        draws = episode_luck(episodes, len(self.mdps) + 1)
        return ExplicitState(_draw(self.initial, draws[-1]), draws)

    def observe(self, stage: int, state: ExplicitState) -> Values:
        return {f"state_{stage + 1}": state.number.astype(np.float64)}

    def step(
        self, stage: int, state: ExplicitState, decisions: Values
    ) -> Transition[ExplicitState]:
        mdp, action = self.mdps[stage], decisions[f"action_{stage + 1}"].astype(np.int64)
        reached = _draw(mdp.transitions[state.number, action], state.draws[stage])
        reward = mdp.rewards[state.number, action, reached]
        return Transition(ExplicitState(reached, state.draws), reward, decisions)


def _numbered(name: str, count: int) -> Categorical:
    return Categorical(name, tuple(str(index) for index in range(count)))


def _draw(probabilities: Floats, draws: Floats) -> Indices:
    drawn: Indices = (probabilities.cumsum(axis=-1)[..., :-1] <= draws[:, None]).sum(axis=1)
    return drawn
