"""A vocabulary of rules as learners see it: plain numbers and labels."""

from collections.abc import Mapping

from rules import Kind, Variable, Vocabulary
from xitek.process import Categorical, Continuous, Stage


def stages_of(
    vocabulary: Vocabulary, searched: Mapping[str, tuple[int, ...]] | None = None
) -> tuple[Stage, ...]:
    """The stages in order of play, with a repeated one once for each visit.

    `searched` holds, for some choices, the only labels that learners try.
    """

    def space(variables: tuple[Variable, ...]) -> tuple[Continuous | Categorical, ...]:
        return tuple(
            Categorical(v.name, v.labels, (searched or {}).get(v.name, ()))
            if v.kind is Kind.CHOICE
            else Continuous(v.name, v.low, v.high, v.step, v.resource, v.smallest)
            for v in variables
            if v.searched
        )

    stages = [
        Stage(words.name, space(words.observations), space(words.decisions), words.clock)
        for words in vocabulary.stages
    ]
    return tuple(stages[index] for index in vocabulary.order)
