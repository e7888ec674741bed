"""Where seasons come from: the generator, real years, or a real season continued."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

import crop_model
import weather
from crop_model import VARIANT_COUNT
from crop_model.forcing import WINTER_DAYS
from xitek.process import BATCH, Episodes, Stream
from xitek.wheat.draws import Draws

Scenarios = Sequence[weather.Scenario | None]

_DAILY = ("tmin_c", "tmax_c", "rain_mm", "radiation_mj_m2")
# The winters that follow generated seasons, numbered far beyond any of those.
_FIRST_WINTER, _WINTERS = 2**30, 1024
# The kernel takes one variant for 64 seasons, so a batch of 1,024 has room for so many.
_VARIANTS_IN_A_BATCH = 16


class SeasonSource(Protocol):
    def numbers(self, episodes: Episodes) -> NDArray[np.int64]:
        """What names each season in tables."""

    def draws(self, episodes: Episodes) -> Draws:
        """What chance decides in each season, apart from its weather."""
        return Draws(episodes.seed, episodes.stream, self.numbers(episodes))

    def variants(self, episodes: Episodes) -> NDArray[np.intp] | None:
        """The variant of the model that grows each season, which its number alone sets.

        Sixteen variants share a batch evenly, and the next batch takes the next sixteen. Each
        deal starts one further on, so that scenarios, which also come in turn, meet them all.
        """
        numbers, share = self.numbers(episodes), _VARIANTS_IN_A_BATCH
        seats = (numbers + numbers // share) % share + share * (numbers // BATCH)
        return (1 + seats % VARIANT_COUNT).astype(np.intp)

    def next_winters(
        self, climate: weather.Climate, scenarios: Scenarios, episodes: Episodes
    ) -> NDArray[np.float32]:
        """The winter after each season, [days, variable, seasons], drawn apart from the season."""
        draws = self.draws(episodes)
        ranks = np.minimum(draws.uniform("next winter") * _WINTERS, _WINTERS - 1).astype(np.intp)
        winters = np.empty((episodes.count, WINTER_DAYS, len(_DAILY)), np.float32)
        for turn, scenario in enumerate(scenarios):
            own = draws.numbers % len(scenarios) == turn
            winters[own] = _drawn_winters(climate, scenario, episodes.stream)[ranks[own]]
        return winters.transpose(1, 2, 0)

    def weather(
        self, climate: weather.Climate, scenarios: Scenarios, episodes: Episodes
    ) -> weather.Seasons: ...


@dataclass(frozen=True)
class Generated(SeasonSource):
    """Season i is under scenario i modulo their number, with `co2_ppm` if that is given."""

    co2_ppm: float | None = None

    def numbers(self, episodes: Episodes) -> NDArray[np.int64]:
        return episodes.first + np.arange(episodes.count)

    def weather(
        self, climate: weather.Climate, scenarios: Scenarios, episodes: Episodes
    ) -> weather.Seasons:
        seed, stream, first, count = episodes.seed, episodes.stream, episodes.first, episodes.count
        seasons, *others = versions = [
            weather.generate_seasons(climate, seed, stream, first, count, scenario)
            for scenario in scenarios
        ]
        if others:
            turn = self.numbers(episodes) % len(versions)
            mixed: dict[str, Any] = {
                name: np.choose(turn, [getattr(version, name) for version in versions])
                for name in (*_DAILY, "co2_ppm", "warming_c")
            }
            seasons = replace(seasons, **mixed)
        return seasons if self.co2_ppm is None else replace(seasons, co2_ppm=self.co2_ppm)


@dataclass(frozen=True)
class Replayed(SeasonSource):
    """Real years in turn, each played so many `times` in a row.

    What a weather record does not tell, such as the soil's nitrogen or the year's pests, is set at
    its median, unless it `is_drawn` for each play. Neither depends on the seed or on other years.
    """

    replay: "weather.RealSeasons"
    times: int = 1
    is_drawn: bool = False

    @property
    def count(self) -> int:
        return len(self.replay.harvest_years) * self.times

    def draws(self, episodes: Episodes) -> Draws:
        plays = (episodes.first + np.arange(episodes.count)) % self.times
        numbers = self.numbers(episodes) * self.times + plays
        return Draws(0, Stream.TEST, numbers, are_medians=not self.is_drawn)

    def variants(self, episodes: Episodes) -> NDArray[np.intp] | None:
        """Each year meets the variants in turn, or only the fitted model if nothing is drawn."""
        plays = (episodes.first + np.arange(episodes.count)) % self.times
        return (1 + plays % VARIANT_COUNT).astype(np.intp) if self.is_drawn else None

    def numbers(self, episodes: Episodes) -> NDArray[np.int64]:
        return np.array(self.replay.harvest_years)[self._ranks(episodes)]

    def next_winters(
        self, climate: weather.Climate, scenarios: Scenarios, episodes: Episodes
    ) -> NDArray[np.float32]:
        """The winter of the next year replayed. The last year is followed by the first."""
        ranks = (self._ranks(episodes) + 1) % len(self.replay.harvest_years)
        return _winters_of(self.replay.seasons)[ranks].transpose(1, 2, 0)

    def weather(
        self, climate: weather.Climate, scenarios: Scenarios, episodes: Episodes
    ) -> weather.Seasons:
        seasons, ranks = self.replay.seasons, self._ranks(episodes)
        chosen: dict[str, Any] = {name: getattr(seasons, name)[:, ranks] for name in _DAILY}
        co2_ppm = np.broadcast_to(seasons.co2_ppm, len(self.replay.harvest_years))[ranks]
        chosen["co2_ppm"] = co2_ppm
        return replace(seasons, **chosen)

    def _ranks(self, episodes: Episodes) -> NDArray[np.int64]:
        return (episodes.first + np.arange(episodes.count)) % self.count // self.times


@dataclass(frozen=True)
class Continued(SeasonSource):
    """One real season up to today, then weather drawn from its state today, with no scenario."""

    so_far: "weather.SeasonToDate"

    def numbers(self, episodes: Episodes) -> NDArray[np.int64]:
        return Generated().numbers(episodes)

    def variants(self, episodes: Episodes) -> NDArray[np.intp] | None:
        """In turn, so that a few hundred seasons meet them all."""
        return (1 + self.numbers(episodes) % VARIANT_COUNT).astype(np.intp)

    def weather(
        self, climate: weather.Climate, scenarios: Scenarios, episodes: Episodes
    ) -> weather.Seasons:
        seed, stream, first, count = episodes.seed, episodes.stream, episodes.first, episodes.count
        return weather.continue_season(self.so_far, seed, stream, first, count)


def _winters_of(seasons: weather.Seasons) -> NDArray[np.float32]:
    """Their weather from September to March, as [seasons, days, variable]."""
    days = [getattr(seasons, name)[:WINTER_DAYS].T for name in _DAILY]
    return np.ascontiguousarray(np.stack(days, axis=-1), np.float32)


@lru_cache(maxsize=20)
def _drawn_winters(
    climate: weather.Climate, scenario: weather.Scenario | None, stream: Stream
) -> NDArray[np.float32]:
    """Each stream has its own, and no seed changes them."""
    seasons = weather.generate_seasons(climate, 0, stream, _FIRST_WINTER, _WINTERS, scenario)
    return _winters_of(seasons)


def forcing_of(
    seasons: weather.Seasons, variants: NDArray[np.intp] | None = None
) -> crop_model.Forcing:
    return crop_model.prepare_forcing(
        seasons.tmin_c,
        seasons.tmax_c,
        seasons.rain_mm,
        seasons.radiation_mj_m2,
        weather.DAY_OF_YEAR,
        seasons.latitude_deg,
        seasons.co2_ppm,
        seasons.warming_c,
        variants,
    )
