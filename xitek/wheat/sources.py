"""Where seasons come from: the generator, real years, or a real season continued."""

from collections import Counter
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
    @property
    def times(self) -> int:
        """How many episodes in a row play one season's weather."""
        return 1

    def episode_count(self, seasons: int) -> int:
        """How many episodes to play, when so many seasons are asked for."""
        return seasons

    def numbers(self, episodes: Episodes) -> NDArray[np.int64]:
        """What names each season in tables."""

    def draws(self, episodes: Episodes) -> Draws:
        """What chance decides in each season, apart from its weather."""
        return Draws(episodes.seed, episodes.stream, self.numbers(episodes))

    def variants(self, episodes: Episodes) -> NDArray[np.intp] | None:
        """The variant of the model that grows each season, which its number alone sets.

        Sixteen variants share a batch evenly, and the next batch takes the next sixteen.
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
        winters = _drawn_winters(climate, tuple(scenarios), episodes.stream)
        each = _WINTERS // len(scenarios)
        ranks = each * scenario_ranks(scenarios, draws.numbers) + ranks % each
        return winters[ranks].transpose(1, 2, 0)

    def weather(
        self, climate: weather.Climate, scenarios: Scenarios, episodes: Episodes
    ) -> weather.Seasons: ...


@dataclass(frozen=True)
class Generated(SeasonSource):
    """Seasons drawn from the climate, each under the scenario that `scenario_ranks` deals it."""

    def numbers(self, episodes: Episodes) -> NDArray[np.int64]:
        return episodes.first + np.arange(episodes.count)

    def weather(
        self, climate: weather.Climate, scenarios: Scenarios, episodes: Episodes
    ) -> weather.Seasons:
        seed, stream, first, count = episodes.seed, episodes.stream, episodes.first, episodes.count
        today = weather.generate_seasons(climate, seed, stream, first, count)
        ranks = scenario_ranks(scenarios, self.numbers(episodes))
        return _under_scenarios(today, climate, scenarios, ranks)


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

    def episode_count(self, seasons: int) -> int:
        return self.count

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


def by_ensemble(scenarios: Scenarios) -> dict[str, tuple[weather.Scenario | None, ...]]:
    """The members of each ensemble, by its name. Any other scenario, and a member that
    comes without the others, is alone under its own.
    """
    groups: dict[str, tuple[weather.Scenario | None, ...]] = {}
    sizes = Counter(each.ensemble for each in scenarios if each)
    for each in scenarios:
        name = each.name if each else weather.CURRENT
        if each and each.ensemble and sizes[each.ensemble] > 1:
            name = each.ensemble
        groups[name] = (*groups.get(name, ()), each)
    return groups


def scenario_ranks(scenarios: Scenarios, numbers: NDArray[np.int64]) -> NDArray[np.int64]:
    """The rank of each season's scenario. A whole ensemble weighs as much as a lone scenario."""
    groups = by_ensemble(scenarios).values()
    chosen, ranks = _dealt(numbers, len(groups), "ensemble"), np.empty_like(numbers)
    for rank, members in enumerate(groups):
        if (own := chosen == rank).any():
            places = np.array([scenarios.index(member) for member in members])
            ranks[own] = places[_dealt(numbers[own] // len(groups), len(members), "member")]
    return ranks


def _dealt(numbers: NDArray[np.int64], count: int, name: str) -> NDArray[np.int64]:
    """One of `count` for each number. Each deal gives them all, and starts at random.

    A fixed order would keep in step with that of the model's variants.
    """
    if count == 1:
        return np.zeros_like(numbers)
    starts = count * Draws(0, Stream.TRAINING, numbers // count).uniform(name)
    return (numbers + starts.astype(np.int64)) % count


def _under_scenarios(
    today: weather.Seasons, climate: weather.Climate, scenarios: Scenarios, ranks: NDArray[np.int64]
) -> weather.Seasons:
    """Each of today's seasons under the scenario of its rank."""
    if len(scenarios) == 1:
        return weather.under_scenario(today, climate, scenarios[0])
    mixed: dict[str, Any] = {name: np.empty_like(getattr(today, name)) for name in _DAILY}
    mixed |= {name: np.empty(len(ranks)) for name in ("co2_ppm", "warming_c")}
    for rank in np.unique(ranks):
        own = np.flatnonzero(ranks == rank)
        days: dict[str, Any] = {name: getattr(today, name)[:, own] for name in _DAILY}
        changed = weather.under_scenario(replace(today, **days), climate, scenarios[rank])
        for name, values in mixed.items():
            values[..., own] = getattr(changed, name)
    return replace(today, **mixed)


def _winters_of(seasons: weather.Seasons) -> NDArray[np.float32]:
    """Their weather from September to March, as [seasons, days, variable]."""
    days = [getattr(seasons, name)[:WINTER_DAYS].T for name in _DAILY]
    return np.ascontiguousarray(np.stack(days, axis=-1), np.float32)


@lru_cache(maxsize=20)
def _drawn_winters(
    climate: weather.Climate, scenarios: tuple[weather.Scenario | None, ...], stream: Stream
) -> NDArray[np.float32]:
    """As many for each scenario, end to end. Each stream has its own, and no seed changes them."""
    ranks = np.arange(len(scenarios)).repeat(_WINTERS // len(scenarios))
    today = weather.generate_seasons(climate, 0, stream, _FIRST_WINTER, len(ranks))
    return _winters_of(_under_scenarios(today, climate, scenarios, ranks))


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
