from dataclasses import dataclass

import numpy as np
import pytest

from rules import Kind, StageVocabulary, Variable, Vocabulary, parse_rules
from xitek.process import Transition
from xitek.wheat.vocabulary import stages_of


def dose(name):
    return Variable(name, Kind.NUMBER, 0, 100, 10, resource="nitrogen")


VOCABULARY = Vocabulary(
    (
        StageVocabulary("early", (Variable("soil", Kind.NUMBER, 0, 100, 5),), (dose("first"),)),
        StageVocabulary(
            "late",
            (
                Variable("drought", Kind.NUMBER, 0, 1, 0.1),
                Variable("gossip", Kind.NUMBER, 0, 1, 0.1),
            ),
            (
                dose("second"),
                Variable("product", Kind.CHOICE, 0, 2, labels=("poor", "best", "fair")),
            ),
        ),
    )
)


@dataclass(frozen=True)
class Garden:
    """The best first dose is 100 − soil; the best second is 60, or 0 in a drought of 0.7 or more.

    Each costs `sharpness` × its error², and their total error² costs `coupling` more.
    Gossip tells nothing. Luck makes every dose pay more or less than its mean.
    """

    sharpness: float = 0.02
    coupling: float = 0.0
    vocabulary = VOCABULARY
    stages = stages_of(VOCABULARY)

    def start(self, episodes):
        random = np.random.default_rng((episodes.seed, episodes.stream, episodes.first))
        soil, drought, gossip, luck = random.random((episodes.count, 4)).T
        return {"soil": 100 * soil, "drought": drought, "gossip": gossip, "luck": luck - 0.5}

    def observe(self, stage, state):
        return {seen.name: state[seen.name] for seen in self.stages[stage].observations}

    def step(self, stage, state, decisions):
        applied = {name: np.clip(values, 0, 100) for name, values in decisions.items()}
        state = state | applied
        if stage == 0:
            return Transition(state, np.zeros_like(state["soil"]), applied)
        early = state["first"] - (100 - state["soil"])
        late = state["second"] - 60 * (state["drought"] < 0.7)
        loss = self.sharpness * (early**2 + late**2) + self.coupling * (early + late) ** 2
        loss += np.array([50, 0, 0.2])[state["product"].astype(int)]
        return Transition(state, state["luck"] * (state["first"] + state["second"]) - loss, applied)


@pytest.fixture(scope="session")
def garden():
    return Garden


@pytest.fixture(scope="session")
def garden_sheet():
    """By default, the best sheet."""

    def sheet(
        early="ALWAYS first = 100 - soil (min 0 ; max 100)",
        late="IF drought >= 0.7 THEN second = 0 AND product = best\n"
        "ELSE second = 60 AND product = best",
    ):
        return parse_rules(f"STAGE early\n{early}\nSTAGE late\n{late}", VOCABULARY)

    return sheet
