"""Fit the generator's memories by simulation, until generated years vary as the real ones do.

Each weight answers for one measure, and is nudged by the gap between real and generated:

- a spell weight, for the correlation of one day with the next in its period;
- a spell retention, for the correlation days later or, for rain, the longest dry spell;
- a season weight, for the SD between years in its period. It may be negative, and then damps.
  Those of rain are shifted together until the annual total has the right SD.
"""

import numpy as np

from weather.climate import RAIN, VARIABLES, Climate, Memory, Persistence
from weather.distributions import daily_means
from weather.generator import SEASON_RETENTION, generate_years
from weather.variability import Variability, as_variables, measure, with_gaps_of
from weather.year import MONTH_OF_DAY, Floats

ROUNDS = 40
AVERAGED_ROUNDS = (
    16  # each round draws new years, so the last rounds average out the sampling noise
)
YEARS_A_ROUND = 512


def _as_persistence(retention: Floats, spell: Floats, season: Floats) -> Persistence:
    memories = {
        variable: Memory(
            spell_retention=retention[index].round(3).item(),
            spell_weight=spell[index].round(3).tolist(),
            season_weight=season[index].round(3).tolist(),
        )
        for index, variable in enumerate(VARIABLES)
    }
    return Persistence(**memories)


_START = np.full(4, 0.65), np.array([[1.2], [0.5], [0.2], [0.2]]) * np.ones(4), np.zeros((4, 4))
FIRST_GUESS = _as_persistence(*_START)


def _shortfall(real: Floats | float, generated: Floats | float) -> Floats:
    """The log of real over generated, bounded; 0 where the record cannot tell."""
    return np.asarray(np.nan_to_num(np.log((real + 1e-9) / (generated + 1e-9))).clip(-0.5, 0.5))


def _total_response(retention: Floats | float) -> Floats:
    """How much one shock adds to a memory, summed over all later days."""
    return np.asarray(np.sqrt((1 + retention) / (1 - retention)))


def _nudge(
    retention: Floats, spell: Floats, season: Floats, real: Variability, generated: Variability
) -> tuple[Floats, Floats, Floats]:
    next_day_gap = real.next_day_correlation - generated.next_day_correlation
    spell = (spell + (0.8 + 2 * spell**2) * next_day_gap).clip(-0.3, 2.5)

    later_gap = 1.8 * (real.later_correlation - generated.later_correlation)
    later_gap[RAIN] = 1.5 * _shortfall(
        real.longest_dry_spell_days, generated.longest_dry_spell_days
    )
    # Near 1 a small change in retention has a large effect, and full steps would oscillate.
    wanted = retention + (1 - retention) * later_gap
    retention = wanted.clip(0.05, 0.95)
    # Dry spells matter more than tomorrow's rain: past the bounds, the spell weights give way.
    spell[RAIN] += wanted[RAIN] - retention[RAIN]

    sd_gap = _shortfall(real.period_sd, generated.period_sd)
    sd_gap[RAIN] += _shortfall(real.annual_rain_sd, generated.annual_rain_sd) - sd_gap[RAIN].mean()
    # The season weight that would cancel all that a shock does in the long run.
    cancelling = (1 + spell * _total_response(retention)[:, None]) / _total_response(
        SEASON_RETENTION
    )
    season = (season + 1.2 * cancelling * sd_gap).clip(-0.9 * cancelling, 2.0)
    return retention, spell, season


def fit_persistence(climate: Climate, years: Floats, trends: Floats) -> Persistence:
    """The persistence of real `years` [variable, day, year], whose drift is `trends`."""
    means = daily_means(climate.monthly, climate.latitude_deg)
    wet_fraction = np.array(climate.monthly.wet_day_fraction)[MONTH_OF_DAY]
    real = measure(years, means, wet_fraction, trends)
    no_trends = np.zeros((len(VARIABLES), YEARS_A_ROUND), np.float32)
    history: list[tuple[Floats, Floats, Floats]] = [_START]
    for seed in range(ROUNDS):
        trial = climate.model_copy(update={"persistence": _as_persistence(*history[-1])})
        drawn = with_gaps_of(years, as_variables(generate_years(trial, YEARS_A_ROUND, seed)))
        history.append(_nudge(*history[-1], real, measure(drawn, means, wet_fraction, no_trends)))
    settled = zip(*history[-AVERAGED_ROUNDS:], strict=True)
    return _as_persistence(*(np.mean(weights, axis=0) for weights in settled))
