"""Stages fall between two evenings, so that results do not jump from one day to the next.

A stage's `*_day` in the state is d if it is reached on the evening of day d, and d − 0.5 if at
midday. Readings round it up to the day.
"""

from crop_model.engine.maths import ONE, TINY, ZERO, Condition, first_day, fraction, minimum
from crop_model.state import OneSeason, Real

ALMOST_A_DAY = Real(0.999)


def dated(stage_day: Real, excess: Real, daily_gain: Real, season: OneSeason) -> Real:
    """The stage's date, once a sum that rose by `daily_gain` today passes its threshold."""
    since_days = minimum(excess / (daily_gain + TINY), ALMOST_A_DAY)
    return first_day(stage_day, excess >= ZERO, season.day - since_days)


def after(stage_day: Real, season: OneSeason) -> Real:
    """The share of today that comes after the stage."""
    return fraction(season.day - stage_day)


def between(first_stage_day: Real, last_stage_day: Real, season: OneSeason) -> Real:
    """The share of today that lies between two stages."""
    return after(first_stage_day, season) - after(last_stage_day, season)


def cleared(season: OneSeason) -> Real:
    """1 once the previous crop is harvested, which it must be if the wheat is sown."""
    return after(minimum(season.previous_harvest_day, season.sowing_day), season)


def reached(stage_day: Real, season: OneSeason) -> Condition:
    """Whether the stage comes by this evening."""
    return stage_day <= season.day


def not_past(stage_day: Real, season: OneSeason) -> Condition:
    """Whether some of today comes before the stage."""
    return stage_day > season.day - ONE


def is_today(stage_day: Real, season: OneSeason) -> Condition:
    return reached(stage_day, season) & not_past(stage_day, season)
