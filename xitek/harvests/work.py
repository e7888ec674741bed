"""The work of past field-seasons as one itinerary, with a usual day for what has no date."""

import datetime
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

import numpy as np

from crop_model import Input
from xitek.farm import Delay, FieldSeason, Operation, Work
from xitek.wheat import outlook
from xitek.wheat.calendar import season_day
from xitek.wheat.itinerary import Application, Seeding
from xitek.wheat.lever import Lever

Days = Mapping[str, float]  # of a season's stages, under their names in the rules

USUAL_DAYS = {
    "N1": Delay("J_1cm", -35),
    "N2": Delay("J_1cm", 0),
    "N3": Delay("J_derniere_feuille", 0),
    "N4": Delay("J_epiaison", 0),
    "regulateur": Delay("J_1cm", 10),
    "T1": Delay("J_2_noeuds", 0),
    "T2": Delay("J_derniere_feuille", 0),
    "T3": Delay("J_floraison", 0),
}
# How an amount that has neither a date nor a stage is taken to have been split.
USUAL_SPLITS = {
    Work.NITROGEN: {"N1": 0.25, "N2": 0.5, "N3": 0.25},
    Work.IRRIGATION: {"T1": 1 / 3, "N4": 1 / 3, "T3": 1 / 3},
    Work.FUNGICIDE: {"T2": 1.0},
    Work.REGULATOR: {"regulateur": 1.0},
}
USUAL_NITROGEN_KG_HA = 180.0
FIRST_DOSE_DAY = season_day("15/02")


def has_doses(season: FieldSeason) -> bool:
    """Whether its mineral nitrogen is on record, be it 0."""
    return any(each.amount is not None for each in season.work(Work.NITROGEN))


def seeding_of(seasons: Sequence[FieldSeason], varieties: Sequence[str]) -> Seeding:
    def sown(season: FieldSeason) -> list[object]:
        own = outlook.USUAL_SOWN | season.values()
        day, variety, seeds_m2 = (own[name] for name in outlook.USUAL_SOWN)
        return [
            season.day(day) if isinstance(day, datetime.date) else day,
            varieties.index(variety) if isinstance(variety, str) else variety,
            seeds_m2,
        ]

    day, variety, seeds_m2 = np.array([*map(sown, seasons)], dtype=float).T
    return Seeding(day, variety.astype(np.intp), seeds_m2)


def applications_of(
    seasons: Sequence[FieldSeason], stages: Sequence[Days], levers: Sequence[Lever]
) -> Iterator[Application]:
    """Each season's first application of an input, then its second…, as arrays [seasons]."""
    passes = [[*_passes(*pair, levers)] for pair in zip(seasons, stages, strict=True)]
    for input in Input:
        own = ([(o.day, o.amount) for o in each if o.input is input] for each in passes)
        for nth in zip_longest(*own, fillvalue=(0.0, 0.0)):
            yield Application(input, *np.array(nth, dtype=float).T)


def usual_split(total_kg_ha: float, stages: Sequence[Days]) -> Iterator[Application]:
    """That much ammonium nitrate in every season."""
    for stage, share in USUAL_SPLITS[Work.NITROGEN].items():
        days = np.array([_usual_day(stage, each) for each in stages])
        yield Application(Input.NITROGEN, days, share * total_kg_ha)


def _usual_day(stage: str, stages: Days) -> float:
    anchor, days = USUAL_DAYS[stage]
    return max(stages[anchor] + days, FIRST_DOSE_DAY)


def _passes(season: FieldSeason, stages: Days, levers: Sequence[Lever]) -> Iterator[Application]:
    assumed = () if has_doses(season) else (Operation(Work.NITROGEN, amount=USUAL_NITROGEN_KG_HA),)
    for each in (*season.operations, *assumed):
        input = outlook.input_of(each.kind, each.product, levers)
        if not (input and each.amount):
            continue
        if each.date:
            yield Application(input, season.day(each.date), each.amount)
        elif each.delay and each.delay.anchor in stages:
            yield Application(input, stages[each.delay.anchor] + each.delay.days, each.amount)
        else:
            split = {each.stage: 1.0} if each.stage in USUAL_DAYS else USUAL_SPLITS[each.kind]
            for stage, share in split.items():
                yield Application(input, _usual_day(stage, stages), share * each.amount)
