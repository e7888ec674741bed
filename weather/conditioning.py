"""What real days tell of the generator's memories, by a Kalman filter (Kalman, 1960).

Scores and memories are both linear in the shocks, so the filter is exact for temperature,
radiation and range. A day's rain only bounds its score, and counts as a noisy reading of it.
"""

import numpy as np
import pandas as pd

from weather.climate import RAIN, TEMPERATURE, WET_DAY_MM, Climate
from weather.distributions import CHANCES, SCORES
from weather.generator import Memories, climate_tables
from weather.variability import as_variables, is_wet
from weather.year import MONTH_OF_DAY, Floats, day_index

ROUNDING_VARIANCE = 0.01  # of a score; it also keeps the filter's matrices invertible


def _rain_score(rain_mm: float, amounts_mm: Floats) -> tuple[float, float]:
    """The reading of the score, and its variance, that tell as much as this day's rain does."""
    if is_wet(np.asarray(rain_mm)):
        # The amount is the table's times 3u², whose density is 1 / (2 √(3x)) up to 3.
        excess_mm = np.maximum(amounts_mm - WET_DAY_MM, 1e-3)
        could_be = 3 * excess_mm >= min(rain_mm - WET_DAY_MM, excess_mm[-1])
        likelihood = is_wet(amounts_mm) * could_be / np.sqrt(excess_mm)
    else:
        likelihood = 1.0 * ~is_wet(amounts_mm)
    weights = likelihood * CHANCES + 1e-30
    mean = np.average(SCORES, weights=weights)
    variance = min(np.average((SCORES - mean) ** 2, weights=weights), 0.99)
    # Undo the standard normal prior, which the filter brings in again.
    return float(mean / (1 - variance)), float(variance / (1 - variance))


def _scores(values: Floats, means: Floats, quantiles: Floats) -> tuple[Floats, Floats]:
    """A day's four scores, NaN where it has no value, and the variance of each reading."""
    departures = values / np.maximum(means, 1e-6)
    departures[TEMPERATURE] = values[TEMPERATURE] - means[TEMPERATURE]
    scores = np.array([np.interp(departures[v], quantiles[v], SCORES) for v in range(4)])
    variances = np.full(4, ROUNDING_VARIANCE)
    if not np.isnan(values[RAIN]):
        scores[RAIN], variances[RAIN] = _rain_score(values[RAIN], means[RAIN] * quantiles[RAIN])
    return scores, variances


def memories_after(climate: Climate, days: pd.DataFrame) -> Memories:
    """The generator's memories after `days`, which are consecutive and NaN where not measured."""
    tables = climate_tables(climate)
    retention = tables.retention.T.ravel().astype(float)
    # From (spell memories, season memories, today's shocks) to tomorrow's memories.
    fading = np.c_[
        np.diag(retention), np.sqrt(1 - retention**2)[:, None] * np.tile(np.eye(4), (2, 1))
    ]
    mean, covariance = np.zeros(8), np.eye(8)
    dates = pd.DatetimeIndex(days.index)
    for day, values in zip(day_index(dates), as_variables(days.to_numpy().T).T, strict=True):
        month = MONTH_OF_DAY[day]
        joint_mean, joint = np.r_[mean, np.zeros(4)], np.zeros((12, 12))
        joint[:8, :8], joint[8:, 8:] = covariance, tables.mixing[month] @ tables.mixing[month].T
        scores, variances = _scores(values, tables.means[day], tables.quantiles[month])
        seen = ~np.isnan(scores)
        shock, spell, season = map(np.diag, tables.weights[month].T)
        scoring = np.c_[spell, season, shock][seen]
        spread = scoring @ joint @ scoring.T + np.diag(variances[seen])
        gain = np.linalg.solve(spread, scoring @ joint).T
        mean = fading @ (joint_mean + gain @ (scores[seen] - scoring @ joint_mean))
        covariance = fading @ (joint - gain @ scoring @ joint) @ fading.T
    return Memories(mean, covariance)
