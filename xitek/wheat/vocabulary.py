"""A vocabulary of rules as learners see it: plain numbers and labels."""

from rules import Kind, Variable, Vocabulary
from xitek.process import Categorical, Continuous, Stage


def stages_of(vocabulary: Vocabulary) -> tuple[Stage, ...]:
    """In order of play, with a repeated stage once for each visit."""

    def space(variables: tuple[Variable, ...]) -> tuple[Continuous | Categorical, ...]:
        return tuple(
            Categorical(v.name, v.labels)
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
