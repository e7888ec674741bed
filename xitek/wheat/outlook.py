"""A real crop: how it was sown and fed, what corrects its state, and what is forecast of it."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

import crop_model
from crop_model import MINERAL_FERTILISERS, Crop, Event
from weather import SEASON_DAYS, Note
from xitek.errors import InputError
from xitek.process import Floats
from xitek.wheat.calendar import day_month, season_day
from xitek.wheat.itinerary import Application, Combining, Itinerary, Seeding
from xitek.wheat.lever import Lever
from xitek.wheat.levers.harvest import CONTRACT_MOISTURE_PCT
from xitek.wheat.levers.irrigation import Irrigation
from xitek.wheat.levers.nitrogen import Nitrogen
from xitek.wheat.levers.sowing import USUAL_SEEDS_M2, USUAL_SOWING
from xitek.wheat.parcel_words import DOSES, NOTHING, VARIETY
from xitek.wheat.season import Season
from xitek.wheat.stages import date, number
from xitek.wheat.what_if import ByDate

SOWING_DAY, DENSITY = "date_semis", "densite"
USUAL_SOWN = {SOWING_DAY: season_day(USUAL_SOWING), VARIETY: 0, DENSITY: USUAL_SEEDS_M2[0][1]}
# A soil test is taken before the dose that it decides, even if that dose came so much earlier.
EARLY_DOSE_DAYS = 14
# A stage that is seen further from the model's own date casts doubt on what the model was told.
FAR_DAYS = 14

STAGES = {
    "J_1cm": Event.EAR_1CM,
    "J_derniere_feuille": Event.FLAG_LEAF,
    "J_epiaison": Event.HEADING,
}
# What an outlook reads, even where the study's rules do not know it.
MEASUREMENTS = (
    date(SOWING_DAY, "20/09", "15/12"),
    date("J_1cm", "01/03", "15/05"),
    date("J_derniere_feuille", "10/04", "10/06"),
    date("J_epiaison", "25/04", "20/06"),
    number("reliquat", 0, 150, 5, "kg N/ha"),
    number("N_sol", 0, 150, 5, "kg N/ha"),
    number("INN", 0.4, 1.4, 0.05),
)
_DOSE = re.compile(r"(\d\d?/\d\d?)(?:/\d{2,4})?\s*[=:]\s*(\d+(?:[.,]\d+)?)")


@dataclass(frozen=True)
class Quantity:
    """It is read on the crop of today, or at harvest. Without `decimals` it is a day."""

    label: Note
    read: Callable[[Crop, Crop], Floats]
    decimals: int | None = None


QUANTITIES = {
    "J_1cm": Quantity(Note("épi 1 cm"), lambda _, end: np.floor(end.ear_1cm_day)),
    "J_epiaison": Quantity(Note("heading", "épiaison"), lambda _, end: np.floor(end.heading_day)),
    "J_maturite": Quantity(Note("maturity", "maturité"), lambda _, end: np.floor(end.maturity_day)),
    "yield_q_ha": Quantity(Note("yield, q/ha", "rendement, q/ha"), lambda _, e: e.yield_q_ha, 1),
    "protein_pct": Quantity(
        Note("protein, %", "protéines, %"),
        lambda _, end: np.where(end.yield_q_ha > 0, end.protein_pct, np.nan),
        1,
    ),
    "INN": Quantity(
        Note("INN today", "INN du jour"),
        lambda now, _: np.where(_is_growing(now), now.nitrogen_index, np.nan),
        2,
    ),
}


@dataclass(frozen=True)
class Correction:
    day: float
    corrected: Callable[[Season], Crop]

    def applied(self, season: Season) -> Season:
        season = replace(season, crop=season.crop.advance(self.day))
        return replace(season, crop=self.corrected(season))


def model_errors() -> dict[str, float]:
    """Of the shipped model, on field trials that it was not fitted to."""
    unseen = crop_model.shipped_accuracy().unseen
    return {
        "yield_q_ha": 10 * unseen.yield_rmse_t_ha / (1 - CONTRACT_MOISTURE_PCT / 100),
        "protein_pct": unseen.protein_rmse_pct,
        "stage_days": unseen.stage_mae_days,
    }


def dated_work(
    levers: Sequence[Lever],
    cells: Mapping[str, object],
    nitrogen: ByDate,
    fertiliser: str | None,
    irrigation: ByDate,
) -> list[Application]:
    """A row's own doses, written "20/02=40 25/03=80", stand in place of `nitrogen`."""
    if (text := str(cells.get(DOSES, ""))).lower() in NOTHING:
        nitrogen = {USUAL_SOWING: 0}
    elif re.search(r"\w", _DOSE.sub("", text)):
        raise InputError(f'{DOSES} = {text[:60]}: write each dose as in "20/02=40 25/03=80"')
    elif text:
        nitrogen = [(day, float(kg_ha.replace(",", "."))) for day, kg_ha in _DOSE.findall(text)]
    options = {"nitrogen": nitrogen, "fertiliser": fertiliser, "irrigation": irrigation}
    return [work for kind in (Nitrogen, Irrigation) for work in kind.among(levers).what_if(options)]


def seeding(sown: Mapping[str, float]) -> Seeding:
    return Seeding(sown[SOWING_DAY], int(sown[VARIETY]), sown[DENSITY])


def usual_harvest() -> Combining:
    return Combining(0, CONTRACT_MOISTURE_PCT)


def nitrogen_kg_ha(work: Itinerary) -> float:
    return float(np.mean(work.total(*MINERAL_FERTILISERS)))


def unseen_stages(seen: Mapping[str, float], today: int) -> list[str]:
    """Those dated after today, which are no observations."""
    return [name for name in STAGES if seen.get(name, 0) > today]


def far_from_the_model(seen: Mapping[str, float], uncorrected: Crop) -> dict[str, float]:
    """The model's own day for the first stage that was seen, if that is far off."""
    for name in (name for name in STAGES if name in seen):
        stage = STAGES[name]
        day = float(np.floor(np.median(uncorrected.advance(SEASON_DAYS, stage).read(stage.value))))
        return {name: day} if abs(day - seen[name]) > FAR_DAYS else {}
    return {}


def of_development(seen: Mapping[str, float], sowing_day: float, today: int) -> list[Correction]:
    """A sowing that is on record took place on its day, whatever the model thinks of the soil."""
    corrections, day = [], min(sowing_day + 1, today)
    if seen.get(SOWING_DAY, np.inf) <= today:
        corrections += [
            Correction(sowing_day, lambda season: _keeping_dates(season.crop, True)),
            Correction(sowing_day + 1, lambda season: _keeping_dates(season.crop, False)),
        ]
    earlier = SOWING_DAY
    for name in (name for name in STAGES if name in seen):
        if seen[name] <= day:
            raise InputError(f"{name} = {day_month(seen[name])} must come after {earlier}")
        corrections.append(Correction(day, partial(_at_stage, STAGES[name], seen[name])))
        earlier, day = name, seen[name] + 1
    return corrections


def of_nitrogen(
    seen: Mapping[str, float], levers: Sequence[Lever], work: Itinerary, crop: Crop, today: int
) -> Iterator[Correction]:
    """`crop` dates épi 1 cm. Each season draws the error that the study gives a measurement."""
    keys = Nitrogen.among(levers)
    doses = [
        float(np.min(each.day))
        for each in work.applications(*MINERAL_FERTILISERS)
        if np.any(each.amount)
    ]
    ear_1cm = float(np.median(crop.advance(SEASON_DAYS, Event.EAR_1CM).day))
    days = {
        "reliquat": min([keys.soil_test_day, today, *doses]),
        "N_sol": min([ear_1cm, today, *(d for d in doses if d > ear_1cm - EARLY_DOSE_DAYS)]),
    }

    def true(name: str, sd: float, season: Season) -> Floats:
        error = sd * season.draws.normal(f"the measured {name}")
        return np.maximum(seen[name] + error, sd / 10)

    def tested(name: str, season: Season) -> Crop:
        return season.crop.with_soil_mineral_n(true(name, keys.soil_n_kg_ha, season))

    for name in (name for name in days if name in seen):
        yield Correction(days[name], partial(tested, name))
    if "INN" in seen:
        yield Correction(today, lambda s: s.crop.with_nitrogen_index(true("INN", keys.inn, s)))


def corrected(season: Season, corrections: Iterable[Correction]) -> Season:
    for correction in corrections:
        season = correction.applied(season)
    return season


def _is_growing(crop: Crop) -> NDArray[np.bool_]:
    return (crop.nitrogen_index > 0) & np.isinf(crop.maturity_day)


def _at_stage(stage: Event, day: float, season: Season) -> Crop:
    return season.crop.with_observed_stage(stage, day)


def _keeping_dates(crop: Crop, exactly: bool) -> Crop:
    return replace(crop, planned={**crop.planned, "keeps_exact_dates": np.float32(exactly)})
