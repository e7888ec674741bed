"""Past seasons under a sheet's nitrogen, with all their other work as it was done."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from crop_model import VARIANT_COUNT
from rules import RuleSheet
from xitek.advice.history import middle
from xitek.estimate import Estimate
from xitek.extraction.rule_policy import RulePolicy
from xitek.farm import FieldSeason, Operation, Work
from xitek.grouping import over_variants
from xitek.harvests import PastSeasons
from xitek.harvests.replay import Terms, to_harvest
from xitek.known import Known
from xitek.process import Floats, Transition, Values, begin_in, play_stages
from xitek.wheat import Season, WheatProblem, WheatProcess, outlook
from xitek.wheat.itinerary import Seeding
from xitek.wheat.levers.nitrogen import Nitrogen
from xitek.wheat.levers.sowing import VARIETY
from xitek.wheat.outcomes import MARGIN
from xitek.wheat.stages import WorkedOut

COPIES = 3 * VARIANT_COUNT
EFFECTS = (MARGIN, "yield_q_ha", "protein_pct", "leached_n_kg_ha")


@dataclass(frozen=True)
class Hindsight:
    """For each past season: the nitrogen that was `spread`, and the sheet's usual `doses`.

    `changes` holds what the sheet does to each of `EFFECTS`, as [seasons, copies].
    """

    spread_kg_ha: Floats
    doses: list[list[tuple[str, float]]]
    changes: dict[str, Floats]


class _Refertilised(WheatProcess):
    """The process in which only nitrogen is decided. A real reliquat sets the soil, and is read."""

    def __init__(self, problem: WheatProblem, days: Floats, reliquats_kg_ha: Floats) -> None:
        super().__init__(problem)
        self.days, self.reliquats_kg_ha = days, reliquats_kg_ha
        self.dose_positions = [
            position
            for position, index in enumerate(self.vocabulary.order)
            if isinstance(self.levers[index], Nitrogen)
        ]

    def tested(self, season: Season) -> Season:
        crop = season.crop.advance(self.days).with_soil_mineral_n(self.reliquats_kg_ha)
        return replace(season, crop=crop)

    def opened(self, position: int, season: Season) -> Season:
        if position == self.dose_positions[0]:
            season = self.tested(season)
        return (
            _harvested(season) if position == len(self.stages) else super().opened(position, season)
        )

    def observed(self, position: int, season: Season) -> Season:
        season = super().observed(position, season)
        if outlook.RELIQUAT in season.known:
            real = self.reliquats_kg_ha
            read = np.where(np.isnan(real), season.known[outlook.RELIQUAT], real)
            season = replace(season, known=Known(season.known, {outlook.RELIQUAT: read}))
        for each in self.declared[self.vocabulary.order[position]].observations:
            if isinstance(each, WorkedOut):
                known = Known(season.known, {each.variable.name: each.work_out(season)})
                season = replace(season, known=known)
        return season

    def plan(self, stage: int, state: Season, decisions: Values) -> Transition[Season]:
        planned = super().plan(stage, state, decisions)
        if stage in self.dose_positions:
            return planned
        sown = {} if stage else _sown(state)
        known = Known(planned.state.known, sown)
        state = replace(planned.state, crop=state.crop, itinerary=state.itinerary, known=known)
        return Transition(state, planned.reward, {**planned.applied, **sown})


def hindsight(past: PastSeasons, terms: Terms, sheet: RuleSheet) -> Hindsight:
    """The sheet against the doses on record, on the same weather and the same draws."""
    unfed = replace(past, seasons=[*map(_without_nitrogen, past.seasons)])
    keys = Nitrogen.among(past.problem.levers)
    days, kg_ha = np.array([_reliquat(each, keys) for each in past.seasons]).repeat(COPIES, 0).T
    process, as_done = _Refertilised(past.problem, days, kg_ha), past.planned(terms, COPIES)
    start = begin_in(process, process.observed(0, unfed.planned(terms, COPIES)), len(days))
    played = list(play_stages(process, RulePolicy(sheet), start))
    ours = played[-1].end.state.outcomes
    theirs = past.problem.outcomes(_harvested(process.tested(as_done)))

    def by_season(values: Floats) -> Floats:
        return np.reshape(values, (-1, COPIES))

    names, amounts = [], []
    for position in process.dose_positions:
        stage = process.vocabulary.stages[process.vocabulary.order[position]]
        names.append(stage.name)
        amount = next(each.name for each in stage.decisions if each.resource)
        amounts.append(by_season(played[position].end.known[amount]))
    return Hindsight(
        by_season(theirs["nitrogen_kg_ha"]).mean(axis=1),
        [[*_typical(names, own)] for own in np.stack(amounts, axis=1)],
        {name: by_season(ours[name] - theirs[name]) for name in EFFECTS},
    )


def mean_change(changes: Floats, weights: Floats) -> Estimate:
    """The weighted mean of changes [seasons, copies], with its range over the variants."""
    return over_variants(np.average(changes, 0, weights), np.arange(COPIES) % VARIANT_COUNT)


def _typical(stages: list[str], amounts: Floats) -> Iterator[tuple[str, float]]:
    """The passes of the copy whose doses [stages, copies] stay nearest to the median."""
    totals = np.cumsum(amounts, axis=0)
    typical = np.abs(totals - [[middle(own)] for own in totals]).sum(axis=0).argmin()
    return ((stage, float(kg)) for stage, kg in zip(stages, amounts[:, typical], strict=True) if kg)


def _without_nitrogen(season: FieldSeason) -> FieldSeason:
    others = (each for each in season.operations if each.kind is not Work.NITROGEN)
    return replace(season, operations=(*others, Operation(Work.NITROGEN, amount=0.0)))


def _reliquat(season: FieldSeason, keys: Nitrogen) -> tuple[float, float]:
    """The day and the value of the soil test, if there is one that precedes every dose."""
    test = season.measured(outlook.RELIQUAT)
    if not (test and isinstance(test.value, float)):
        return 0, np.nan
    dated = [season.day(each.date) for each in season.work(Work.NITROGEN) if each.date]
    day = season.day(test.date) if test.date else min([keys.soil_test_day, *dated])
    is_early = day <= min(dated, default=np.inf)
    return (min(day, keys.soil_test_day), max(test.value, 1)) if is_early else (0, np.nan)


def _sown(season: Season) -> Values:
    (seeding,) = season.itinerary.of_kind(Seeding)
    figures = seeding.day, seeding.variety_index, seeding.seeds_m2
    names = outlook.SOWING_DAY, VARIETY, outlook.DENSITY
    return {name: np.zeros(season.count) + own for name, own in zip(names, figures, strict=True)}


def _harvested(season: Season) -> Season:
    return replace(season, crop=to_harvest(season.crop))
