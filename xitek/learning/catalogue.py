"""Every learner by name, with its default settings."""

import dataclasses
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from rules.names import did_you_mean
from xitek.errors import validation_cause
from xitek.language import Note
from xitek.learning.errors import LearningError
from xitek.learning.evolution import learn_by_cma
from xitek.learning.neural import learn_with_networks, require_scikit_learn
from xitek.learning.policy_iteration import learn_by_rollouts
from xitek.learning.reinforce import learn_by_reinforce
from xitek.learning.rule_search import learn_rules
from xitek.learning.settings import (
    CmaSettings,
    NeuralSettings,
    ReinforceSettings,
    RolloutSettings,
    RuleSearchSettings,
    Settings,
    TemporalSettings,
    check_effort,
)
from xitek.learning.temporal import Q_LEARNING, R_LEARNING, RH_LEARNING, UpdateRule
from xitek.learning.training import Training
from xitek.process import Policy


@dataclass(frozen=True)
class Learner:
    description: str
    method: UpdateRule | Callable[[Training, Policy, Any], Policy]
    defaults: Settings


_PUBLISHED = TemporalSettings(
    episodes=300_000,
    joint=True,
    memory=False,
    common_random_numbers=False,
    trace_decay=0,
    learning_rate=0.3,
    warm_up=0,
    tilings=8,
    bins=12,
    tile_width=0.6,
)
_TABLE = TemporalSettings(
    joint=True, memory=False, tilings=1, bins=4, tile_width=0.001, trace_decay=1, learning_rate=0.3
)
LEARNERS: dict[str, Learner] = {
    "q": Learner("Q-learning on a CMAC", Q_LEARNING, TemporalSettings()),
    "r": Learner("R-learning on a CMAC", R_LEARNING, TemporalSettings()),
    "rh": Learner("RH-learning on a CMAC", RH_LEARNING, TemporalSettings()),
    "rollout": Learner("Rollout policy iteration on a CMAC", learn_by_rollouts, RolloutSettings()),
    "q-published": Learner("One-step Q-learning, as on the 1998 slides", Q_LEARNING, _PUBLISHED),
    "r-published": Learner("One-step R-learning, as on the 1998 slides", R_LEARNING, _PUBLISHED),
    "rh-published": Learner("One-step RH-learning, as on the 1998 slides", RH_LEARNING, _PUBLISHED),
    "table": Learner("Q-learning on a discretised table", Q_LEARNING, _TABLE),
    "rule-search": Learner("Rules searched directly", learn_rules, RuleSearchSettings()),
    "neural": Learner(
        "Rollout policy iteration on a neural network", learn_with_networks, NeuralSettings()
    ),
    "reinforce": Learner(
        "Policy gradient on a linear policy", learn_by_reinforce, ReinforceSettings()
    ),
    "cma": Learner("CMA-ES on a linear policy", learn_by_cma, CmaSettings()),
}


def check_settings(
    name: str,
    changes: Mapping[str, object] | None = None,
    episodes: int | None = None,
    effort: float = 1.0,
) -> Settings:
    """The settings that `learn` would use, checked without learning."""
    if name not in LEARNERS:
        raise LearningError(
            "no learner is called '{name}'{remedy}", name=name, remedy=did_you_mean(name, LEARNERS)
        )
    defaults = LEARNERS[name].defaults
    changes = changes or {}
    if isinstance(defaults, NeuralSettings):
        require_scikit_learn()
    keys = [field.name for field in dataclasses.fields(defaults)]
    for key in changes:
        if key not in keys:
            raise LearningError("Learner '{name}' has no setting '{key}'{remedy}").format(
                name=name, key=key, remedy=did_you_mean(key, keys)
            )
    check_effort(effort)
    budget = {} if episodes is None else {"episodes": episodes}
    chosen = _changed(defaults, {**changes, **budget}, Note("Learner '{name}'", name=name))
    scaled = {"episodes": math.ceil(chosen.episodes * effort)}
    return _changed(
        chosen, scaled, Note("Learner '{name}' at effort {effort:g}", name=name, effort=effort)
    )


def _changed(settings: Settings, changes: Mapping[str, Any], owner: str) -> Settings:
    try:
        return dataclasses.replace(settings, **changes)
    except ValidationError as error:
        fault = error.errors()[0]
        raise LearningError("{owner}: {key} is {value}: {cause}.").format(
            owner=owner,
            key=fault["loc"][0],
            value=repr(fault["input"]),
            cause=validation_cause(fault),
        ) from None
