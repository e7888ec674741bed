"""Add stable-baselines3's PPO to the results of `learners.py`, as a peer.

    python benchmarks/learners_ppo.py RESULTS.jsonl

Run it in an environment of its own, with `xitek[gym]` and `stable-baselines3`. PPO gets ten
times the CPU time that `rollout` took on the same study and seed, and the help that our
learners get: batched seasons, and the best fixed plan to start from.
"""

import argparse
import itertools
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium.vector import AutoresetMode
from learners import STUDIES, Contest, read_results
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv, VecNormalize

from xitek.environment import ProcessVectorEnv
from xitek.environment.spaces import Spaces
from xitek.learning import CurvePoint, FixedPlan
from xitek.learning.training import CURVE_POINTS
from xitek.process import BATCH, Categorical, Values

CPU_FACTOR = 10
LEARNING_RATE = 1e-3  # at first; it falls linearly to 0
SETTINGS = {
    "gamma": 1.0,
    "gae_lambda": 0.95,
    "batch_size": 2048,
    "n_epochs": 4,
    "policy_kwargs": {"log_std_init": -1.2},
}


class Batched(VecEnv):
    """Our Gymnasium vector environment, in the form that stable-baselines3 takes."""

    def __init__(self, environment: ProcessVectorEnv, seed: int) -> None:
        self._environment = environment
        self._seed = seed
        spaces = environment.spaces
        super().__init__(environment.num_envs, spaces.observation, spaces.action)

    def reset(self) -> Any:
        return self._environment.reset(seed=self._seed)[0]

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        observations, rewards, ended, _, _ = self._environment.step(self._actions)
        return observations, rewards, ended, [{}] * self.num_envs

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self._environment, attr_name)] * self.num_envs

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False] * self.num_envs

    def close(self) -> None:
        self._environment.close()

    def set_attr(self, *_: Any, **__: Any) -> Any:
        raise NotImplementedError("The episodes of a batch have no environment of their own.")

    env_method = set_attr


class PpoPolicy:
    def __init__(self, model: PPO, normaliser: VecNormalize, spaces: Spaces) -> None:
        self._model = model
        self._normaliser = normaliser
        self._spaces = spaces

    def decide(self, stage: int, known: Values, count: int) -> Values:
        seen = self._normaliser.normalize_obs(self._spaces.observations(stage, known, count))
        return self._spaces.decisions(stage, self._model.predict(seen, deterministic=True)[0])


def action_of(plan: FixedPlan) -> list[float]:
    action = []
    for decision in (d for stage in plan.stages for d in stage.decisions):
        value = plan.decisions[decision.name]
        if isinstance(decision, Categorical):
            action += [0.3 * (level == value) for level in decision.levels]
        else:
            action.append(2 * (value - decision.low) / (decision.high - decision.low) - 1)
    return action


def train(contest: Contest, cpu_seconds: float) -> tuple[PpoPolicy, tuple[CurvePoint, ...]]:
    environment = ProcessVectorEnv(contest.process, BATCH, autoreset_mode=AutoresetMode.SAME_STEP)
    normaliser = VecNormalize(Batched(environment, contest.seed), gamma=1.0)
    stage_count, spent, curve = len(contest.process.stages), 0.0, []
    model = PPO(
        "MlpPolicy",
        normaliser,
        learning_rate=lambda _: LEARNING_RATE * (1 - spent / cpu_seconds),
        n_steps=4 * stage_count,
        seed=contest.seed,
        device="cpu",
        **SETTINGS,
    )
    with torch.no_grad():
        model.policy.action_net.bias.copy_(torch.tensor(action_of(contest.fixed)))
    policy = PpoPolicy(model, normaliser, environment.spaces)
    while spent < cpu_seconds:
        started = time.process_time()
        model.learn(model.n_steps * BATCH, reset_num_timesteps=False)
        spent += time.process_time() - started
        if spent / cpu_seconds >= (len(curve) + 1) / CURVE_POINTS:
            mean = float(np.mean(contest.scores(policy, contest.validation)))
            curve.append(CurvePoint(model.num_timesteps // stage_count, spent, mean))
    return policy, tuple(curve)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    torch.set_num_threads(1)
    done = {(r["study"], r["seed"], r["method"]): r for r in read_results(options.results)}
    for seed, study in itertools.product(range(1, options.seeds + 1), STUDIES):
        if (study, seed, "ppo") not in done:
            _, rollout_seconds, _ = done[study, seed, "rollout"]["curve"][-1]
            contest = Contest(study, seed)
            contest.record(options.results, "ppo", *train(contest, CPU_FACTOR * rollout_seconds))


if __name__ == "__main__":
    main()
