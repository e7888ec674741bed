"""Past field-seasons, replayed together on their real weather as they were managed."""

import datetime
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import weather
from crop_model import MINERAL_FERTILISERS, VARIANT_COUNT, Crop, Event
from crop_model.readings import SOIL_TEST_DEPTH_CM
from crop_model.variants import normal_scores
from weather import Record
from xitek.farm import FieldSeason, Work
from xitek.farm.sheets import some
from xitek.harvests.past_weather import side_by_side, weather_by_year
from xitek.harvests.work import (
    USUAL_NITROGEN_KG_HA,
    applications_of,
    has_doses,
    seeding_of,
    usual_split,
)
from xitek.language import Note
from xitek.process import Episodes, Floats, Stream
from xitek.wheat import Season, WheatProblem, outlook
from xitek.wheat.draws import Draws
from xitek.wheat.farm import Farm
from xitek.wheat.field_terms import FieldTerms, with_drawn_terms
from xitek.wheat.itinerary import Itinerary, Operation, Seeding
from xitek.wheat.levers.nitrogen import Nitrogen
from xitek.wheat.sources import Scenarios, SeasonSource

YIELD, PROTEIN, SOIL_TEST, INN = "yield_q_ha", "protein_pct", "soil_test", outlook.INN
STAGE_NAMES = (*outlook.COMING_STAGES, "J_maturite")
# A stage that is dated further from the model's day is a slip, or that of another crop.
BELIEVED_STAGE_DAYS = 30
COPIES, PART_SEASONS = 2 * VARIANT_COUNT, 200

Terms = Sequence[FieldTerms | None]  # one for each field-season


class Sample(NamedTuple):
    """Harvests as [seasons, copies], and the model's `readings` as [rows, copies]."""

    yield_q_ha: Floats
    protein_pct: Floats
    nitrogen_kg_ha: Floats
    readings: Floats


class _EvenDraws(Draws):
    """Evenly spaced normals and then their opposites, so that a few copies have no bias."""

    def normal(self, name: str) -> Floats:
        sets, ranks = np.divmod(self.numbers, VARIANT_COUNT)
        scores = np.array([normal_scores(f"{name} {n // 2}")[1:] for n in range(sets.max() + 1)])
        return np.asarray(scores[sets, ranks] * (-1.0) ** sets * (not self.are_medians))


@dataclass(frozen=True)
class _Copies(SeasonSource):
    """Each real season so many times in a row. Every season's copies meet the same draws."""

    seasons: Sequence[weather.Seasons]
    copies: int

    def numbers(self, episodes: Episodes) -> NDArray[np.int64]:
        return np.arange(episodes.count) % self.copies

    def draws(self, episodes: Episodes) -> Draws:
        return _EvenDraws(0, Stream.VALIDATION, self.numbers(episodes), self.copies == 1)

    def variants(self, episodes: Episodes) -> NDArray[np.intp] | None:
        return None if self.copies == 1 else 1 + self.numbers(episodes) % VARIANT_COUNT

    def weather(
        self, climate: weather.Climate, scenarios: Scenarios, episodes: Episodes
    ) -> weather.Seasons:
        return side_by_side(self.seasons, self.copies)


@dataclass(frozen=True, eq=False)
class PastSeasons:
    """Field-seasons, a problem whose farm has a parcel for each, and the weather of each year.

    A batch holds `copies` of each field-season in a row. A single copy is the fitted model with
    every draw at its median. Several, best a multiple of 20, are spread over the variants and the
    hidden variation.
    """

    seasons: Sequence[FieldSeason]
    problem: WheatProblem
    weather: Mapping[int, weather.Seasons]
    notes: Sequence[Note] = ()

    @classmethod
    def of(cls, seasons: Sequence[FieldSeason], problem: WheatProblem, record: Record) -> Self:
        """Those of `seasons` whose weather is on record. `problem` has a parcel for each."""
        years, notes = weather_by_year(record, problem.climate, (s.harvest_year for s in seasons))
        pairs = zip(seasons, problem.farm.parcels, strict=True)
        kept = [(s, replace(p, terms=None)) for s, p in pairs if s.harvest_year in years]
        if kept:
            problem = replace(problem, farm=Farm(tuple(parcel for _, parcel in kept)))
        if unknown := [f"{s.field} {s.harvest_year}" for s, _ in kept if not has_doses(s)]:
            note = Note(
                "No nitrogen is on record for {seasons}, so {kg_ha:.0f} kg N/ha are assumed and "
                "only the yield is learned from. Give the doses, or 0 if there were none."
            )
            notes.append(note.format(seasons=some(unknown), kg_ha=USUAL_NITROGEN_KG_HA))
        return cls([season for season, _ in kept], problem, years, notes)

    def bare(self, terms: Terms | None = None, copies: int = 1) -> Season:
        """The fields on 1 September, with their manure planned and nothing else."""
        source = _Copies([self.weather[each.harvest_year] for each in self.seasons], copies)
        problem = replace(self.problem, source=source, scenarios=(None,))
        index = np.arange(len(self.seasons)).repeat(copies)
        bare = problem.bare_fields(Episodes(0, Stream.VALIDATION, 0, len(index)), index)
        crop = with_drawn_terms(bare.crop, terms or (), index, bare.draws)
        return replace(bare, crop=crop, site=self.problem.site)

    def planned(self, terms: Terms | None = None, copies: int = 1) -> Season:
        """The same with all their work planned, and their development set by any stage seen."""
        return self._with_work(self.bare(terms, copies), self._work)

    def at_dose(self, total_kg_ha: float) -> Crop:
        """One planned copy of each season, with that much nitrogen in place of its own doses."""
        others = reduce(Itinerary.without, MINERAL_FERTILISERS, self._work)
        doses = Itinerary(tuple(usual_split(total_kg_ha, self._stage_days)))
        return self._with_work(self.bare(), others + doses).crop

    def _with_work(self, bare: Season, once: Itinerary) -> Season:
        copies = bare.count // len(self.seasons)
        work = Itinerary(tuple(_repeated(each, copies) for each in once.operations))
        crop = work.planned(bare.crop).keeping_dates(True)
        crop = _protected(crop, self._usual_protection.repeat(copies))
        for event, days in self._seen_stages.items():
            crop = crop.with_observed_stage(event, days.repeat(copies))
        return replace(bare, crop=crop, itinerary=bare.itinerary + work)

    def harvested(self, terms: Terms | None = None, copies: int = 1) -> Season:
        planned = self.planned(terms, copies)
        return replace(planned, crop=self.run(planned.crop, believed=True)[0])

    def sampled(self, terms: Terms | None, believed: NDArray[np.bool_] | bool = False) -> Sample:
        """`COPIES` of each season, run a part at a time to bound the memory."""
        is_believed, found = np.broadcast_to(believed, len(self.readings)), []
        for part, own in self._parts:
            rows = self.readings["season"].between(own.start, own.stop - 1).to_numpy()
            planned = part.planned(terms and terms[own], COPIES).crop
            crop, values = part.run(planned, is_believed[rows])
            figures = crop.yield_q_ha, crop.protein_pct, crop.nitrogen_applied_kg_ha
            found.append([*(each.reshape(-1, COPIES) for each in figures), values])
        return Sample(*map(np.concatenate, zip(*found, strict=True)))

    @cached_property
    def _parts(self) -> list[tuple["PastSeasons", slice]]:
        return list(self.in_parts(PART_SEASONS))

    def in_parts(self, size: int) -> Iterator[tuple["PastSeasons", slice]]:
        """So many seasons at a time, with their ranks."""
        for own in (slice(first, first + size) for first in range(0, len(self.seasons), size)):
            problem = replace(self.problem, farm=Farm(self.problem.farm.parcels[own]))
            yield PastSeasons(self.seasons[own], problem, self.weather), own

    def run(self, crop: Crop, believed: NDArray[np.bool_] | bool = False) -> tuple[Crop, Floats]:
        """A planned crop at harvest, and the model's value for each of `readings` [rows, copies].

        A soil test that is `believed` then sets the soil, as in an outlook. A fit believes none:
        their errors would push it towards a soil so rich that no test matters.
        """
        count, readings = len(self.seasons), self.readings
        values = np.zeros((len(readings), copies := crop.forcing.seasons // count))
        imposed = (
            readings["observed"].where(readings["variable"].eq(SOIL_TEST) & believed).to_numpy()
        )
        for rows, own, days, depths_cm in self._visits:
            crop = crop.advance(days.repeat(copies))
            tested = _mineral_n_kg_ha(crop, depths_cm.repeat(copies)).reshape(count, copies)[own]
            index = crop.nitrogen_index.reshape(count, copies)[own]
            values[rows] = np.where(depths_cm[own, None] > 0, tested, index)
            scale = np.full((count, copies), np.nan)
            scale[own] = np.maximum(imposed[rows, None], 1) / np.maximum(tested, 1e-3)
            crop = crop.with_soil_mineral_n(scale.ravel() * crop.soil_mineral_n_kg_ha)
        crop = to_harvest(crop)
        for name, (rows, own) in self._at_harvest.items():
            values[rows] = getattr(crop, name).reshape(count, copies)[own]
        return crop, values

    @cached_property
    def readings(self) -> pd.DataFrame:
        """What was measured: `season` (its rank), `variable`, `day`, `depth_cm` and `observed`."""
        rows = (row for rank in range(len(self.seasons)) for row in self._readings_of(rank))
        table = pd.DataFrame(rows, columns=["season", "variable", "day", "depth_cm", "observed"])
        return table.sort_values(["season", "day"], kind="stable", ignore_index=True)

    def _readings_of(self, rank: int) -> Iterator[tuple[int, str, float, float, float]]:
        """A reading with no date is taken just before the dose that it decides."""
        season, stages = self.seasons[rank], self._stage_days[rank]
        doses = self._work.applications(*MINERAL_FERTILISERS)
        days = [np.ravel(o.day)[rank] for o in doses if np.ravel(o.amount)[rank]]
        early = outlook.EARLY_DOSE_DAYS

        def before_its_dose(day: float) -> float:
            return float(min([day, *(each for each in days if each > day - early)]))

        usual_days = {
            outlook.RELIQUAT: min([Nitrogen.among(self.problem.levers).soil_test_day, *days]),
            "N_sol": before_its_dose(stages["J_1cm"]),
            INN: before_its_dose(stages["J_derniere_feuille"]),
            **dict.fromkeys((YIELD, PROTEIN), np.inf),
        }
        for name, usual_day in usual_days.items():
            variable = name if name in (INN, YIELD, PROTEIN) else SOIL_TEST
            for each in season.readings(name):
                day = season.day(each.date) if each.date and usual_day < np.inf else usual_day
                depth_cm = each.layer_cm[1] if each.layer_cm else SOIL_TEST_DEPTH_CM
                if isinstance(each.value, float):
                    yield rank, variable, day, depth_cm * (variable == SOIL_TEST), each.value

    @cached_property
    def _visits(self) -> list[tuple[NDArray[np.intp], NDArray[np.intp], Floats, Floats]]:
        """Each season's first reading, then its second…: rows, seasons, and all days and depths."""
        early, visits = self.readings[self.readings["day"] < np.inf], []
        for _, nth in early.groupby(early.groupby("season").cumcount()):
            spread = nth.set_index("season").reindex(range(len(self.seasons)))
            days, depths_cm = spread[["day", "depth_cm"]].fillna(0.0).to_numpy(dtype=float).T
            visits.append((nth.index.to_numpy(), nth["season"].to_numpy(), days, depths_cm))
        return visits

    @cached_property
    def _at_harvest(self) -> dict[str, tuple[NDArray[np.intp], NDArray[np.intp]]]:
        own = {name: self.readings[self.readings["variable"] == name] for name in (YIELD, PROTEIN)}
        return {n: (r.index.to_numpy(), r["season"].to_numpy(np.intp)) for n, r in own.items()}

    @cached_property
    def _seeding(self) -> Seeding:
        return seeding_of(self.seasons, [each.name for each in self.problem.farm.varieties])

    @cached_property
    def _work(self) -> Itinerary:
        applications = applications_of(self.seasons, self._stage_days, self.problem.levers)
        return Itinerary((self._seeding, *applications, outlook.usual_harvest()))

    @cached_property
    def _sown(self) -> Season:
        bare = self.bare()
        return replace(bare, crop=self._seeding.planned(bare.crop).keeping_dates(True))

    @cached_property
    def _seen_stages(self) -> dict[Event, Floats]:
        """The day of the last stage that was seen in each season, and NaN for its others."""
        grown, seen = self._sown.crop.advance(weather.SEASON_DAYS, Event.HEADING), {}
        is_free = np.ones(len(self.seasons), dtype=bool)
        for name, event in reversed(outlook.STAGES.items()):
            dates = [(each, each.values().get(name)) for each in self.seasons]
            days = np.array(
                [s.day(d) if isinstance(d, datetime.date) else np.nan for s, d in dates]
            )
            is_used = is_free & (abs(days - grown.read(event.value)) <= BELIEVED_STAGE_DAYS)
            if is_used.any():
                seen[event], is_free = np.where(is_used, days, np.nan), is_free & ~is_used
        return seen

    @cached_property
    def _stage_days(self) -> list[dict[str, float]]:
        crop = self._sown.crop
        for event, days in self._seen_stages.items():
            crop = crop.with_observed_stage(event, days)
        grown = replace(self._sown, crop=crop.advance(weather.SEASON_DAYS, Event.MATURITY))
        days = np.array([outlook.QUANTITIES[name].read(grown) for name in STAGE_NAMES])
        days = np.minimum(days, weather.SEASON_DAYS)
        return [dict(zip(STAGE_NAMES, own, strict=True)) for own in days.T.tolist()]

    @cached_property
    def _usual_protection(self) -> Floats:
        """The share of foliar loss that is prevented by sprays that are not on record.

        A season with none on record had the usual programme, even if the study decides its sprays.
        """

        def share(season: FieldSeason, usual: float, in_the_study: float) -> float:
            doses = [each.amount for each in season.work(Work.FUNGICIDE) if each.amount is not None]
            return in_the_study * any(doses) if doses else usual

        usual = [each.disease_control for each in self.problem.farm.fields]
        in_the_study = self._sown.crop.advance(0).read("disease_control")
        return np.array([*map(share, self.seasons, usual, in_the_study)])


def to_harvest(crop: Crop) -> Crop:
    """A crop that keeps the dates on record, at its harvest, which waits for fit weather."""
    ripe = crop.advance(weather.SEASON_DAYS, Event.MATURITY).keeping_dates(False)
    return ripe.advance(weather.SEASON_DAYS)


def _repeated(work: Operation, copies: int) -> Operation:
    arrays: dict[str, Any] = {
        n: v.repeat(copies) for n, v in vars(work).items() if isinstance(v, np.ndarray)
    }
    return replace(work, **arrays)


def _protected(crop: Crop, share: Floats) -> Crop:
    blocks = crop.forcing.lane_order.to_blocks(share)
    return replace(crop, planned={**crop.planned, "disease_control": blocks})


def _mineral_n_kg_ha(crop: Crop, depth_cm: Floats) -> Floats:
    """What a soil test finds down to that depth."""
    sampled = (depth_cm - crop.read_layers("top_cm")) / crop.read_layers("thickness_cm")
    in_soil = (crop.read_layers("mineral_n_kg_ha") * np.clip(sampled, 0, 1)).sum(axis=0)
    return np.asarray(in_soil + crop.read("surface_fertiliser_kg_ha"))
