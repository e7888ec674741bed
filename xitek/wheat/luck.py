"""All that chance decides in a season: its weather, its field and its measurement errors."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
from scipy.special import ndtr

import crop_model
import weather
from xitek.process import Episodes, Floats, Stream, Values
from xitek.wheat.management import Measurement
from xitek.wheat.problem import WheatProblem

_BLOCK = 1024
_APART_FROM_WEATHER = 0x4C55434B  # keeps these draws off the generator's streams
_MEASUREMENTS = get_args(Measurement)


@dataclass(frozen=True)
class Luck:
    """Every measurement has its draw, used or not, so studies that differ stay paired."""

    free_day: Floats
    measurement_normals: Values
    field_normals: Floats


def _normals(episodes: Episodes) -> Floats:
    rows = 1 + len(_MEASUREMENTS) + crop_model.LUCK_DRAWS
    first_block, skipped = divmod(episodes.first, _BLOCK)
    last_block = (episodes.first + episodes.count - 1) // _BLOCK
    return np.hstack(
        [
            np.random.default_rng(
                [_APART_FROM_WEATHER, episodes.seed, episodes.stream, block]
            ).standard_normal((rows, _BLOCK))
            for block in range(first_block, last_block + 1)
        ]
    )[:, skipped : skipped + episodes.count]


def _luck_from(normals: Floats, free_days: tuple[int, int]) -> Luck:
    first, last = free_days
    return Luck(
        free_day=np.minimum(first + np.floor(ndtr(normals[0]) * (last - first + 1)), last),
        measurement_normals=dict(zip(_MEASUREMENTS, normals[1:], strict=False)),
        field_normals=normals[1 + len(_MEASUREMENTS) :],
    )


def draw_luck(episodes: Episodes, free_days: tuple[int, int]) -> Luck:
    return _luck_from(_normals(episodes), free_days)


def luck_of_years(seed: int, harvest_years: Sequence[int], free_days: tuple[int, int]) -> Luck:
    """A real year's luck goes with its number, whichever other years are replayed."""
    years = np.array(harvest_years)
    span = Episodes(seed, Stream.TEST, int(years.min()), int(np.ptp(years)) + 1)
    return _luck_from(_normals(span)[:, years - span.first], free_days)


def draw_weather(problem: WheatProblem, episodes: Episodes) -> weather.Seasons:
    """Generated seasons; season i is under the problem's scenario i modulo their number."""
    versions = [
        weather.generate_seasons(
            problem.climate,
            episodes.seed,
            episodes.stream,
            episodes.first,
            episodes.count,
            scenario,
        )
        for scenario in problem.scenarios
    ]
    if len(versions) == 1:
        return versions[0]
    turn = (episodes.first + np.arange(episodes.count)) % len(versions)
    mixed: dict[str, Any] = {
        name: np.choose(turn, [getattr(version, name) for version in versions])
        for name in ("tmin_c", "tmax_c", "rain_mm", "radiation_mj_m2", "co2_ppm")
    }
    return dataclasses.replace(versions[0], **mixed)


def forcing_of(seasons: weather.Seasons) -> crop_model.Forcing:
    return crop_model.prepare_forcing(
        seasons.tmin_c,
        seasons.tmax_c,
        seasons.rain_mm,
        seasons.radiation_mj_m2,
        weather.DAY_OF_YEAR,
        seasons.latitude_deg,
        seasons.co2_ppm,
    )


def bare_field(problem: WheatProblem, seasons: weather.Seasons, luck: Luck) -> crop_model.Crop:
    """The field on 1 September."""
    forcing = forcing_of(seasons)
    return crop_model.start(forcing, problem.field, problem.parameters, luck.field_normals)
