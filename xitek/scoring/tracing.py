"""One season played stage by stage, with what its crop does each day."""

from dataclasses import dataclass

import numpy as np

import crop_model
import weather
from xitek.process import Episodes, Floats, Policy, Position, Transition, Values, begin, play
from xitek.wheat import Season, WheatProcess


@dataclass(frozen=True)
class TracedStage:
    """`planned` holds the decisions once bound, before any day has passed."""

    opening: Position[Season]
    asked: Values
    planned: Transition[Season]
    end: Position[Season]


def traced_season(
    process: WheatProcess, policy: Policy, season: Episodes
) -> tuple[list[TracedStage], dict[str, Floats]]:
    """Its stages in order of play, and each daily series, which is NaN on the days not played."""
    position, stages = begin(process, season), []
    daily: dict[str, Floats] = {}
    for stage in range(len(process.stages)):
        asked = policy.decide(stage, position.known, 1)
        planned, end = process.plan(stage, position.state, asked), play(process, position, asked)
        for name, days in crop_model.trace(planned.state.crop, end.state.crop.day).items():
            series = daily.setdefault(name, np.full(weather.SEASON_DAYS, np.nan))
            np.copyto(series[: len(days)], days[:, 0], where=np.isfinite(days[:, 0]))
        stages.append(TracedStage(position, asked, planned, end))
        position = end
    return stages, daily
