"""A real field's season, played from its diary up to today and from there to harvest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rules import Kind
from weather import SEASON_DAYS
from xitek.advice.diary import Diary, Entry, Status
from xitek.process import Policy, Values
from xitek.wheat import Season, WheatProcess
from xitek.wheat.itinerary import Figure, Itinerary
from xitek.wheat.outlook import corrected
from xitek.wheat.stages import WorkedOut

# What is seen today stands for a stage that opens within so many days.
NEAR_DAYS = 3


@dataclass(frozen=True)
class Player:
    """Without a `policy`, only the work of the diary is done, and nothing is observed."""

    process: WheatProcess
    policy: Policy | None
    diary: Diary

    @property
    def past(self) -> list[Entry]:
        today = self.diary.today
        return [e for e in self.diary.entries if e.day < today and e.status is not Status.TO_COME]

    @property
    def ahead(self) -> list[Entry]:
        past = {entry.position for entry in self.past}
        return [entry for entry in self.diary.entries if entry.position not in past]

    @property
    def upcoming(self) -> list[int]:
        """The positions of the stages that are open, or else of the first that will be."""
        firsts = {e.stage.name: e for e in reversed(self.ahead) if e.status is Status.TO_COME}
        day = min((entry.day for entry in firsts.values()), default=0)
        return [
            e.position for e in firsts.values() if e.day <= max(day, self.diary.today) + NEAR_DAYS
        ]

    def until_today(self, bare: Season) -> Season:
        season, waiting = _with_work(bare, self.diary.work), list(self.diary.corrections)
        for entry in self.past:
            season = corrected(season, [each for each in waiting if each.day <= entry.day])
            waiting = [each for each in waiting if each.day > entry.day]
            season = self.played(entry, self.opened(entry, season))
        season, today = corrected(season, waiting), float(self.diary.today)
        visit_days = {name: np.full(season.count, today) for name in season.next_visit_day}
        return replace(season, crop=season.crop.advance(today), next_visit_day=visit_days)

    def through(self, entries: Sequence[Entry], season: Season) -> Season:
        for entry in entries:
            season = self.played(entry, self.opened(entry, season))
        return season

    def harvested(self, entries: Sequence[Entry], season: Season) -> Season:
        season = self.through(entries, season)
        return replace(season, crop=season.crop.advance(SEASON_DAYS))

    def opened(self, entry: Entry, season: Season) -> Season:
        """What the user has seen stands in place of what the model would read."""
        if not entry.position and entry.status is Status.PLANNED:
            season = self.process.observed(0, season) if self.policy else season
        elif self.policy:
            season = self.process.opened(entry.position, season)
        elif entry.status is Status.GIVEN:
            return replace(season, crop=entry.stage.opens.reached(season))
        if not self.policy:
            return season
        season = with_known(season, self.seen_at(entry))
        for each in entry.stage.observations:
            is_typed = each.variable.name in self.diary.seen
            if isinstance(each, WorkedOut) and each.needs and not is_typed:
                season = with_known(season, {each.variable.name: each.work_out(season)})
        return season

    def seen_at(self, entry: Entry) -> dict[str, float]:
        """Today's INN says nothing of a visit that is past, nor of a stage that is weeks away."""
        today, stage = self.diary.today, entry.stage
        is_now = entry.day == today if stage.visits else entry.day <= today + NEAR_DAYS
        return {
            name: self.diary.seen[name]
            for each in stage.observations
            if (name := each.variable.name) in self.diary.seen
            and (
                is_now
                or isinstance(each, WorkedOut)
                or each.once
                or (each.variable.kind is Kind.DATE and not stage.visits)
            )
        }

    def played(self, entry: Entry, season: Season, instead: Values | None = None) -> Season:
        """What is on record is done as it stands. Ranges and regulation bind all the rest."""
        if entry.status in (Status.TO_COME, Status.ASSUMED):
            assert self.policy is not None
            decisions = self.policy.decide(entry.position, season.known, season.count)
            return self.process.plan(entry.position, season, {**decisions, **(instead or {})}).state
        season = with_known(season, entry.decisions)
        if entry.status is Status.GIVEN:
            return _with_work(season, Itinerary(tuple(entry.stage.work(season.known, season))))
        if entry.stage.visits and self.policy:
            later = season.crop.day + entry.stage.visits.every_days
            return replace(
                season, next_visit_day={**season.next_visit_day, entry.stage.name: later}
            )
        return season


def with_known(season: Season, values: Mapping[str, Figure]) -> Season:
    alike = {name: np.zeros(season.count) + value for name, value in values.items()}
    return replace(season, known={**season.known, **alike})


def _with_work(season: Season, work: Itinerary) -> Season:
    return replace(season, crop=work.planned(season.crop), itinerary=season.itinerary + work)
