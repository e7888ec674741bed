"""One field's outlook: its ranges, its next decision, and what there is to say of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from rules import RuleSheet, Variable
from weather import SeasonToDate
from xitek.advice.cells import shown, written
from xitek.advice.diary import Status, diary_of, middle
from xitek.advice.next_decision import next_decision, options
from xitek.advice.playing import Player
from xitek.advice.records import Records
from xitek.advice.skies import Shared
from xitek.advice.tables import advice_columns
from xitek.extraction.rule_policy import RulePolicy
from xitek.language import Language
from xitek.process import Episodes, Floats
from xitek.wheat import Season, WheatProblem, outlook
from xitek.wheat.calendar import day_month
from xitek.wheat.itinerary import Application
from xitek.wheat.parcel_words import NAME

QUANTILES = {"p10": 0.1, "p50": 0.5, "p90": 0.9}
PILOT_SEASONS = 64  # that date the stages
OPTION_SEASONS = 128  # on which options are compared
SLIPPED_DAYS = 3  # a sowing that the model delays by more is told of


@dataclass(frozen=True)
class Step:
    """A decision that is next, and its options, each as a row of a table."""

    advice: Mapping[str, Any]
    options: Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class Forecast:
    """`ranges` holds the `QUANTILES` of each quantity."""

    ranges: Mapping[str, Floats]
    notes: Sequence[str]
    steps: Sequence[Step]


@dataclass(frozen=True)
class Setup:
    """What the fields of an outlook share."""

    problem: WheatProblem
    so_far: SeasonToDate
    episodes: Episodes
    sheet: RuleSheet | None
    sowing_day: float | None

    @cached_property
    def continued(self) -> WheatProblem:
        return replace(self.problem, source=Shared(self.so_far))

    @cached_property
    def repeated(self) -> WheatProblem:
        return replace(self.problem, source=Shared(self.so_far, OPTION_SEASONS))


def forecast(setup: Setup, alone: Records, dated: Sequence[Application], say: Language) -> Forecast:
    sheet, episodes, today = setup.sheet, setup.episodes, setup.so_far.today
    process, policy = alone.process, RulePolicy(sheet) if sheet else None
    seen, days = (
        {name: float(value) for name, (value,) in typed.items() if not np.isnan(value)}
        for typed in (alone.known, alone.days)
    )
    unseen = outlook.unseen_stages(seen, today)
    seen = {name: value for name, value in seen.items() if name not in unseen}

    def bare(count: int, problem: WheatProblem = setup.continued) -> Season:
        seasons = problem.bare_fields(replace(episodes, count=count), alone.parcels[0])
        return replace(seasons, site=alone.site)

    pilot = bare(PILOT_SEASONS)
    diary = diary_of(process, policy, pilot, today, seen, days, setup.sowing_day, dated)
    player = Player(process, policy, diary)
    now = player.until_today(bare(episodes.count))

    def copied(rank: int, times: int) -> Season:
        copies = player.until_today(bare(times * OPTION_SEASONS, setup.repeated))
        return player.opened(player.ahead[rank], player.through(player.ahead[:rank], copies))

    season, steps = now, []
    for rank, entry in enumerate(player.ahead):
        season = player.opened(entry, season)
        if sheet and entry.position in player.upcoming:
            decided = next_decision(player, entry, season, sheet, alone, say)
            day = day_month(max(middle(season.crop.day), today))
            advice = {NAME: None, "stage": entry.stage.name, "opens": day}
            advice |= {k: v for k, (v,) in advice_columns(decided, alone, sheet, say).items()}
            others = options(player, entry, season, partial(copied, rank), decided)
            steps.append(Step(advice, list(others)))
        season = player.played(entry, season)
    end = player.harvested((), season)
    ranges = {n: _quantiles(q.read(now.crop, end.crop)) for n, q in outlook.QUANTITIES.items()}
    notes = [
        *(say("outlook.unseen", name=name) for name in unseen),
        *(say("outlook.far", name=n, day=day_month(d)) for n, d in diary.far_stages.items()),
        *(() if steps else alone.field_notes[0]),
        *_on_the_diary(player, end, say),
    ]
    return Forecast(ranges, notes, steps)


def _quantiles(values: Floats) -> Floats:
    """Of the seasons that have a value, if most do. A stage that never comes is at infinity."""
    if np.isnan(values).mean() > 0.5:
        return np.full(len(QUANTILES), np.nan)
    return np.quantile(values[~np.isnan(values)], [*QUANTILES.values()], method="inverted_cdf")


def _on_the_diary(player: Player, end: Season, say: Language) -> Iterator[str]:
    diary, variables = player.diary, {v.name: v for v in outlook.MEASUREMENTS}
    variables |= player.process.vocabulary.variables

    def listed(values: Mapping[str, float]) -> str:
        return ", ".join(f"{n} = {written(shown(variables[n], v), say)}" for n, v in values.items())

    def is_total(variable: Variable) -> bool:
        return bool(variable.totals and diary.seen.get(variable.name))

    if diary.assumed_sowing:
        yield say("outlook.assumed_sowing", values=listed(diary.assumed_sowing))
    sown, sowing_day = diary.entries[0], middle(end.crop.sowing_day)
    planned_day = sown.decisions[outlook.SOWING_DAY]
    if sown.status is Status.PLANNED and planned_day + SLIPPED_DAYS < min(sowing_day, diary.today):
        yield say("outlook.slipped", day=day_month(sowing_day), name=outlook.SOWING_DAY)
    yield from (say("outlook.undated", name=n) for n, v in variables.items() if is_total(v))
    if player.policy is None:
        yield say("outlook.only_given", kg_ha=say.number(outlook.nitrogen_kg_ha(end.itinerary)))
        return
    amounts = {
        name: value
        for entry in diary.entries
        for name, value in entry.decisions.items()
        if variables[name].resource and not entry.stage.visits
    }
    if amounts:
        yield say("outlook.recorded", values=listed(amounts))
    if stages := [entry.stage.name for entry in player.past if entry.status is Status.ASSUMED]:
        yield say("outlook.assumed_stages", stages=", ".join(dict.fromkeys(stages)))
