"""The outlooks of many fields, shared out between processes."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property, partial
from itertools import chain
from typing import Any

from xitek.advice.ensemble import Ensemble
from xitek.advice.fields import RealFields
from xitek.advice.forecast import Forecast, Forecaster
from xitek.advice.suitability import Choice
from xitek.errors import MISTAKES
from xitek.farm import FieldSeason
from xitek.language import Language, Note
from xitek.process import Episodes
from xitek.runtime.parallel import Shared, Workers
from xitek.runtime.progress import Progress, counted
from xitek.study.setting import Setting

FEW_FIELDS = 60  # which one process forecasts in less time than others take to start
FIELDS_A_TASK = 5


@dataclass(frozen=True)
class ManyFields:
    """The fields of an outlook, with all that another process needs to forecast them."""

    seasons: Sequence[FieldSeason]
    setting: Setting
    ensemble: Ensemble
    episodes: Episodes
    sowing_day: float | None
    fertiliser: str
    say: Language

    def __reduce__(self) -> tuple[Any, ...]:
        # Without what was worked out, which holds functions and may grow while it is being sent.
        return ManyFields, tuple(getattr(self, each.name) for each in fields(self))

    @cached_property
    def real(self) -> RealFields:
        return RealFields.of(self.seasons, self.setting)

    @cached_property
    def _forecaster(self) -> Forecaster:
        return Forecaster(self.real, self.ensemble, self.episodes, self.sowing_day, self.fertiliser)

    def forecast(self, field: int, choice: Choice | None) -> Forecast:
        try:
            return self._forecaster.forecast(field, choice, self.say)
        except MISTAKES as cause:
            raise self.seasons[field].error(cause) from None

    def forecasts(
        self, choices: Sequence[Choice | None], workers: Workers, progress: Progress
    ) -> Iterator[Forecast]:
        """Each field's, under its choice of rules. Fields that are alike are simulated once."""
        firsts: dict[Hashable, int] = {}
        twins = [firsts.setdefault(self.real.likeness(n), n) for n in range(len(self.seasons))]
        work, shared = [(field, choices[field]) for field in firsts.values()], Shared(self)
        parts = (work[n : n + FIELDS_A_TASK] for n in range(0, len(work), FIELDS_A_TASK))
        found = chain.from_iterable(workers.run(partial(_forecasts, shared, p) for p in parts))
        simulated = counted(found, len(work), Note("Simulating"), progress)
        by_field = dict(zip(firsts.values(), simulated, strict=True))
        return (by_field[twin] for twin in twins)


def _forecasts(
    shared: Shared[ManyFields], work: Sequence[tuple[int, Choice | None]]
) -> list[Forecast]:
    return [shared.value.forecast(field, choice) for field, choice in work]
