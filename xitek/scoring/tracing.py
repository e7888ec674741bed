"""One season played stage by stage, with what its crop does each day."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

import crop_model
import weather
from xitek.process import Episodes, Floats, PlayedStage, Policy, Transition, begin, play_stages
from xitek.wheat import Season, WheatProcess


@dataclass(frozen=True)
class TracedStage(PlayedStage[Season]):
    """A stage of one season. `planned` holds its decisions once bound, before any day passes."""

    planned: Transition[Season]

    def passes(self, input: crop_model.Input) -> Iterator[tuple[int, float]]:
        """The day and amount of each pass that was really made: one waits for fair weather."""
        morning, end = self.planned.state.crop, self.end.state.crop
        for day in range(int(morning.day.item()), int(end.day.item())):
            if morning.applied(input) >= end.applied(input):
                return
            evening = morning.advance(day + 1)
            if amount := (evening.applied(input) - morning.applied(input)).item():
                yield day, amount
            morning = evening


def traced_season(
    process: WheatProcess, policy: Policy, season: Episodes
) -> tuple[list[TracedStage], dict[str, Floats]]:
    """Its stages in order of play, and each daily series, which is NaN on the days not played."""
    stages: list[TracedStage] = []
    daily: dict[str, Floats] = {}
    for stage in play_stages(process, policy, begin(process, season)):
        planned = process.plan(stage.opening.stage, stage.opening.state, stage.asked)
        for name, days in crop_model.trace(planned.state.crop, stage.end.state.crop.day).items():
            series = daily.setdefault(name, np.full(weather.SEASON_DAYS, np.nan))
            np.copyto(series[: len(days)], days[:, 0], where=np.isfinite(days[:, 0]))
        stages.append(TracedStage(stage.opening, stage.asked, stage.end, planned))
    return stages, daily
