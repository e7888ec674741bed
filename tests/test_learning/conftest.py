import numpy as np
import pytest
from scipy.special import ndtri

from xitek.learning import ExplicitProcess, Mdp, episode_luck
from xitek.process import NOT_YET, Categorical, Continuous, Stage, Transition


@pytest.fixture(scope="session")
def invoice():
    """A 200 € invoice over four weeks. States: unpaid, paid. Actions: wait, email, call."""
    costs = np.array([0, 0.5, 10])
    weeks = []
    for week, chances in enumerate([(0.08, 0.22, 0.25)] * 2 + [(0.05, 0.10, 0.35)] * 2):
        transitions = [[(1 - chance, chance) for chance in chances], [(0, 1)] * 3]
        rewards = np.zeros((2, 3, 2))
        rewards[0, :, 0] = -costs - (20 if week == 3 else 0)
        rewards[0, :, 1] = 200 - costs
        weeks.append(Mdp(transitions, rewards))
    return ExplicitProcess(weeks, initial=[1, 0])


@pytest.fixture(scope="session")
def random_problem():
    """Stages that each have their own states, actions, transitions and rewards."""

    def draw(seed, stage_count=3):
        rng = np.random.default_rng(seed)
        states, actions = rng.integers(2, 5, stage_count + 1), rng.integers(2, 5, stage_count)
        stages = [
            Mdp(
                rng.dirichlet(np.full(states[i + 1], 0.5), (states[i], actions[i])),
                rng.random((states[i], actions[i], states[i + 1])),
            )
            for i in range(stage_count)
        ]
        return ExplicitProcess(stages, np.full(states[0], 1 / states[0]))

    return draw


class Shop:
    """Buy, then top up once a forecast is in. The best top-up is the forecast less the stock.

    Demand has a variance of 100, except in the one episode in five whose forecast is late, where
    it is 50. Following forecasts so earns 80 over the best fixed plan, and 1,020 in all.
    Luck of standard deviation 500 hides it all.
    """

    stages = (
        Stage("buy", (), (Continuous("stock", 0, 40, 10), Categorical("brand", ("a", "b")))),
        Stage(
            "top_up",
            (Continuous("forecast", 20, 80), Continuous("useless", 0, 1, 0.1)),
            (Continuous("extra", 0, 80, 2), Continuous("pinned", 5, 5)),
        ),
    )

    def __init__(self, unit=1.0):
        self.unit = unit

    def start(self, episodes):
        demand, late, useless, luck = episode_luck(episodes, 4)
        demand = np.where(late < 0.2, 50, 50 + 10 * ndtri(demand))
        return {"demand": demand, "late": late < 0.2, "useless": useless, "luck": ndtri(luck)}

    def observe(self, stage, state):
        forecast = np.where(state["late"], NOT_YET, state["demand"])
        return {"forecast": forecast, "useless": state["useless"]} if stage else {}

    def step(self, stage, state, decisions):
        state = {**state, **decisions}
        if stage == 0:
            reward = 20 * state["brand"] - (state["stock"] - 20) ** 2 / 10
        else:
            miss = state["demand"] - state["stock"] - state["extra"]
            reward = 1000 + 500 * state["luck"] - miss**2
        return Transition(state, self.unit * reward, decisions)


@pytest.fixture(scope="session")
def shop():
    return Shop
