"""The settings of each learner. None of them carries the unit of the reward."""

from typing import Annotated, TypeAlias

from pydantic import ConfigDict, Field
from pydantic.dataclasses import dataclass

from xitek.learning.errors import LearningError

DEFAULT_LEARNERS = ("q", "r", "rh", "rollout")
MAX_EPISODES = 100_000_000
MAX_KEPT_EPISODES = 20_000_000  # for a learner that holds a sweep's episodes in memory
QUICK_EFFORT = 0.1
MAX_EFFORT = 100

Share: TypeAlias = Annotated[float, Field(ge=0, le=1)]
PositiveShare: TypeAlias = Annotated[float, Field(gt=0, le=1)]
Positive: TypeAlias = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Budget: TypeAlias = Annotated[int, Field(ge=1, le=MAX_EPISODES)]
KeptBudget: TypeAlias = Annotated[int, Field(ge=1, le=MAX_KEPT_EPISODES)]

CHECKED = ConfigDict(extra="forbid", defer_build=True)


def is_a_quick_look(effort: float) -> bool:
    """Whether the effort is only that of trying a file out."""
    return effort < QUICK_EFFORT


def check_effort(effort: float) -> None:
    if not 0 < effort <= MAX_EFFORT:
        raise LearningError(
            "effort is {effort}: give a number above 0 and at most {most}.", "effort"
        ).format(effort=effort, most=MAX_EFFORT)


@dataclass(frozen=True, config=CHECKED)
class Settings:
    episodes: Budget = 600_000
    """The budget. An episode resumed at a later stage counts for the stages it plays."""


@dataclass(frozen=True, config=CHECKED)
class ValueSettings(Settings):
    """Shared by the learners that estimate the value of each decision."""

    memory: bool = True
    """Whether the state also holds the observations and decisions of earlier stages."""
    branches: Annotated[int, Field(ge=1, le=64)] = 6
    """Other decisions tried from each state, on the same random draws as the policy's own."""
    reach: PositiveShare = 0.2
    """Typical distance of a tried decision from the policy's, as a share of its range."""
    exploration: Share = 0.2
    """Share of tried decisions drawn anywhere on the grid; ε without `common_random_numbers`."""
    off_policy_share: Share = 0.3
    """Chance that the behaviour policy takes a tried decision, so that later stages adapt."""


@dataclass(frozen=True, config=CHECKED)
class TileSettings(ValueSettings):
    """The shape of the CMAC."""

    bins: Annotated[int, Field(ge=1, le=256)] = 32
    """Intervals into which all the tilings together cut a known variable."""
    tile_width: PositiveShare = 0.5
    """Width of a tile, as a share of the variable's range."""
    crossed: Annotated[int, Field(ge=1, le=3)] = 1
    """How many known variables meet a decision in one tile."""


@dataclass(frozen=True, config=CHECKED)
class TemporalSettings(TileSettings):
    """Q-, R- and RH-learning."""

    episodes: Budget = 400_000
    tile_width: PositiveShare = 0.45
    reach: PositiveShare = 0.13
    branches: Annotated[int, Field(ge=1, le=64)] = 2
    tilings: Annotated[int, Field(ge=1, le=32)] = 16
    """Shifted copies of each partition. With one, the CMAC is a plain table."""
    joint: bool = False
    """Whether each tile spans all the state and all the decisions, as on the slides.
    A stage that knows many variables then gets fewer `bins`."""
    common_random_numbers: bool = True
    """Whether an error is measured against the greedy decision's on the same draws."""
    trace_decay: Share = 1.0
    """λ: 0 trusts the next stage's value, as on the slides; 1 waits for the whole return."""
    learning_rate: Positive = 0.6
    """α at first. It falls to 0 as the square of the budget left."""
    rho_learning_rate: PositiveShare = 0.2
    """β at first, applied to the mean error of a batch. It falls like α."""
    warm_up: Share = 0.05
    """Share of the budget during which the starting policy stands in for the greedy one."""
    batch: Annotated[int, Field(ge=1, le=1024)] = 1024
    """Episodes simulated together, between two refreshes of the greedy policy."""


@dataclass(frozen=True, config=CHECKED)
class RolloutSettings(TileSettings):
    """Rollout policy iteration."""

    episodes: Budget = 450_000
    tile_width: PositiveShare = 1.0
    sweeps: Annotated[int, Field(ge=1, le=100)] = 4
    """Times each stage is improved, from the last to the first, if the budget allows."""
    retention: Share = 0.6
    """Weight that a sweep's comparisons keep in the next one."""
    features: Annotated[int, Field(ge=10, le=2000)] = 300
    """Directions of the CMAC's weights that are fitted at each stage, the smoothest first."""


@dataclass(frozen=True, config=CHECKED)
class NeuralSettings(ValueSettings):
    """Rollout policy iteration on one small network a stage."""

    episodes: KeptBudget = 600_000
    sweeps: Annotated[int, Field(ge=1, le=100)] = 3
    """Times each stage is improved, from the last to the first."""
    neurons: Annotated[int, Field(ge=1, le=1024)] = 16
    """Size of the one hidden layer."""
    epochs: Annotated[int, Field(ge=1, le=1000)] = 20
    """Passes over a sweep's comparisons."""
    learning_rate: Positive = 0.005
    """Of Adam."""
    penalty: Positive = 2.0
    """On the squared weights of the network."""


@dataclass(frozen=True, config=CHECKED)
class LinearSettings(Settings):
    """Shared by the learners of a linear policy."""

    memory: bool = True
    """Whether a decision also reads the observations of earlier stages."""
    spread: Positive = 0.5
    """Standard deviation of the search, in tenths of a decision's range."""


@dataclass(frozen=True, config=CHECKED)
class CmaSettings(LinearSettings):
    """CMA-ES."""

    memory: bool = False
    population: Annotated[int, Field(ge=4, le=1000)] = 16
    """Policies compared in a generation."""
    batch: Annotated[int, Field(ge=1, le=1024)] = 256
    """Episodes on which they are compared."""


@dataclass(frozen=True, config=CHECKED)
class ReinforceSettings(LinearSettings):
    """Policy gradient. `spread` is also the temperature of the softmax."""

    learning_rate: Positive = 0.05
    """Usual change of a parameter at first, in tenths of a range. It falls linearly to 0."""


@dataclass(frozen=True, config=CHECKED)
class RuleSearchSettings(Settings):
    """Rules searched directly."""

    episodes: KeptBudget = 600_000
    memory: bool = True
    """Whether a rule may also test the observations and decisions of earlier stages."""
    rules: Annotated[int, Field(ge=1, le=100)] = 6
    """Most rules in a stage, the closing one included."""
    conditions: Annotated[int, Field(ge=1, le=10)] = 2
    """Most conditions in a rule."""
    candidates: Annotated[int, Field(ge=2, le=1000)] = 20
    """Decisions simulated each time a stage's rules are rebuilt."""
    sweeps: Annotated[int, Field(ge=1, le=100)] = 3
    """Times each stage's rules are rebuilt, from the last to the first."""
