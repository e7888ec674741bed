import itertools
from typing import NamedTuple

import numpy as np
import pytest

from rules import Kind, StageVocabulary, Variable, Vocabulary
from xitek.learning import ExplicitProcess, Mdp, best_fixed_plan
from xitek.process import DUE, Categorical, Continuous, Stage, Transition

QUOTA_MM = 60
FIRST_DAY = 242  # 01/05
WEEKS = (None, 0, 1, 2, None, 3, 4, 5)
LOSS_BY_WEEK = (0.5, 1.0, 2.0, 2.5, 2.0, 0.3)  # for each mm that the crop lacks
RAIN_MM = {0: 0.5, 20: 0.25, 60: 0.25}

LEAF = Variable("leaf", Kind.NUMBER, 0, 1)
VOCABULARY = Vocabulary(
    (
        StageVocabulary(
            "sowing",
            (Variable("soil", Kind.CHOICE, labels=("sand", "loam")), LEAF),
            (Variable("seed", Kind.NUMBER, 1, 3),),
        ),
        StageVocabulary(
            "watering",
            (
                Variable("day", Kind.DATE, FIRST_DAY, FIRST_DAY + 35, 7),
                Variable("stock", Kind.NUMBER, 0, 80, 20),
                Variable("given", Kind.NUMBER, 0, QUOTA_MM, 20),
            ),
            (Variable("water", Kind.NUMBER, 0, 40, 20, resource="water"),),
            optional=True,
            clock="day",
        ),
        StageVocabulary(
            "feeding", (LEAF,), (Variable("feed", Kind.NUMBER, 0, 40, 20, resource="nitrogen"),)
        ),
    ),
    order=(0, 1, 1, 1, 2, 1, 1, 1),
)


class Field(NamedTuple):
    soil: int
    leaf: int
    stock: int
    given: int


FIELDS = [
    Field(*values)
    for values in itertools.product((0, 1), (0, 1), range(0, 81, 20), range(0, QUOTA_MM + 1, 20))
]


def is_open(stage, soil):
    """Watering opens a week later on loam, and closes a week sooner on sand."""
    return WEEKS[stage] != np.where(soil, 0, 5)


def outcomes(stage, field, value):
    """Each (chance, next field, reward)."""
    if stage == 0:  # the leaf that feeding reads is another one
        return [(0.5, field._replace(leaf=leaf), -5 * (value - 2) ** 2) for leaf in (0, 1)]
    if WEEKS[stage] is None:
        return [(1, field, 200 - 0.02 * (value - 40 * field.leaf) ** 2)]
    water = min(value, QUOTA_MM - field.given) * is_open(stage, field.soil)
    found = []
    for rain, chance in RAIN_MM.items():
        left = field.stock + water + rain - 40
        after = field._replace(stock=min(max(left, 0), 80), given=field.given + water)
        reward = LOSS_BY_WEEK[WEEKS[stage]] * min(left, 0) - 0.5 * water - 3 * (water > 0)
        found.append((chance, after, reward))
    return found


def space(words):
    def of(v):
        if v.labels:
            return Categorical(v.name, v.labels)
        return Continuous(v.name, v.low, v.high, v.step, v.resource)

    return Stage(
        words.name, (*map(of, words.observations),), (*map(of, words.decisions),), words.clock
    )


class Orchard(ExplicitProcess):
    """Six weekly visits around a single stage, with a quota: small enough to be solved exactly."""

    vocabulary = VOCABULARY

    def __init__(self):
        stages = tuple(space(VOCABULARY.stages[index]) for index in VOCABULARY.order)
        mdps = []
        for stage, (decision,) in enumerate(s.decisions for s in stages):
            chances = np.zeros((len(FIELDS), decision.level_count, len(FIELDS)))
            rewards = np.zeros(chances.shape[:2])
            for (i, field), (j, value) in itertools.product(
                enumerate(FIELDS), enumerate(decision.levels)
            ):
                for chance, after, reward in outcomes(stage, field, value):
                    chances[i, j, FIELDS.index(after)] += chance
                    rewards[i, j] += chance * reward
            mdps.append(Mdp(chances, rewards))
        opening = np.array([f.stock in (40, 80) and f.given == 0 for f in FIELDS])
        super().__init__(mdps, opening / opening.sum())
        self.stages = stages
        self._columns = dict(zip(Field._fields, np.array(FIELDS, float).T, strict=True))

    def seen(self, stage, numbers):
        known = {name: column[numbers] for name, column in self._columns.items()}
        if WEEKS[stage] is not None:
            known["day"] = np.full(len(numbers), FIRST_DAY + 7.0 * WEEKS[stage])
            known[DUE] = 1.0 * is_open(stage, known["soil"])
        return known

    def observe(self, stage, state):
        names = [DUE, *(seen.name for seen in self.stages[stage].observations)]
        return {name: v for name, v in self.seen(stage, state.number).items() if name in names}

    def action(self, stage, decisions):
        (decision,) = self.stages[stage].decisions
        level = np.rint((decisions[decision.name] - decision.low) / decision.step)
        return level.clip(0, decision.level_count - 1).astype(int)

    def step(self, stage, state, decisions):
        (decision,), action = self.stages[stage].decisions, self.action(stage, decisions)
        moved = super().step(stage, state, {f"action_{stage + 1}": action})
        applied = decision.levels[action]
        if decision.name == "water":
            applied = np.diff(self._columns["given"][[state.number, moved.state.number]], axis=0)[0]
        return Transition(moved.state, moved.reward, {decision.name: applied})

    def value_of(self, policy):
        """The exact expected return. What is decided at sowing is the one thing to remember."""
        numbers = np.arange(len(FIELDS))
        sown = self.action(0, policy.decide(0, self.seen(0, numbers), len(numbers)))
        total = 0.0
        for seed in np.unique(sown):
            chances = self.initial * (sown == seed)
            for stage, mdp in enumerate(self.mdps):
                known = self.seen(stage, numbers) | {"seed": np.full(len(numbers), seed + 1.0)}
                moves, rewards = mdp.under(
                    self.action(stage, policy.decide(stage, known, len(numbers)))
                )
                total, chances = total + chances @ rewards, chances @ moves
        return total


@pytest.fixture(scope="session")
def orchard():
    return Orchard()


@pytest.fixture(scope="session")
def calendar(orchard):
    return best_fixed_plan(orchard, seed=1)
