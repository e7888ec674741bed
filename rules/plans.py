"""A plan that ignores observations, as a sheet."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from rules.editing import without_idle_dates
from rules.sheet import Condition, Operator, Rule, RuleSheet, constant_action, tidy
from rules.vocabulary import StageVocabulary, Vocabulary


def plan_sheet(
    vocabulary: Vocabulary,
    decisions: Mapping[str, float],
    calendars: Mapping[str, Sequence[float]] | None = None,
) -> RuleSheet:
    """A plan as a sheet. `calendars` give a repeated stage's decisions, step by step.

    A stage that neither names is left out.
    """
    stages = (tuple(_rules(stage, decisions, calendars or {})) for stage in vocabulary.stages)
    return without_idle_dates(RuleSheet(vocabulary, tuple(stages)))


def _rules(
    stage: StageVocabulary, decisions: Mapping[str, float], calendars: Mapping[str, Sequence[float]]
) -> Iterator[Rule]:
    names = [decision.name for decision in stage.decisions]
    if not any(name in decisions or name in calendars for name in names):
        return
    count = max(len(calendars.get(name, [0])) for name in names)
    columns = [calendars.get(name) or [decisions[name]] * count for name in names]
    periods = [
        tuple(map(constant_action, stage.decisions, row)) for row in zip(*columns, strict=True)
    ]
    runs = [list(run) for _, run in itertools.groupby(range(count), periods.__getitem__)]
    # The closing rule takes what would need the most rules and, of two alike, the lower amounts.
    uses = Counter(periods[run[0]] for run in runs)
    usual = min(uses, key=lambda actions: (-uses[actions], [a.constant for a in actions]))
    for run in runs:
        if periods[run[0]] != usual:
            clock = next(seen for seen in stage.observations if seen.name == stage.clock)
            tests = (
                Condition(
                    clock.name, operator, (tidy(min(clock.low + i * clock.step, clock.high)),)
                )
                for operator, i in ((Operator.AT_LEAST, run[0]), (Operator.BELOW, run[-1] + 1))
                if 0 < i < count
            )
            yield Rule(tuple(tests), periods[run[0]])
    yield Rule((), usual)
