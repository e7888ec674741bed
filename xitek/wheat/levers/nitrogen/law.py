"""What a nitrates programme asks of winter wheat: the figures of its clauses, and their caps."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike
from pydantic import AfterValidator, Field

from crop_model import PREVIOUS_CROPS, SOILS, Variety
from xitek.errors import InputError
from xitek.language import Language, Note
from xitek.process import Floats
from xitek.wheat.calendar import day_month, season_day
from xitek.wheat.keys import Cap, Date, Section, named
from xitek.wheat.levers.nitrogen.products import Content, Keq, Product
from xitek.wheat.stages import Ceiling

# The allowance is for a crop that was fed as usual, and is hungry all the same.
ON_TIME_DAYS = 10  # after épi 1 cm
RESERVE_KG_HA = 40  # of the balance, usually held back for the last dose
PROTEIN_RESERVE_KG_HA = 60  # for a variety whose bq is above its b (COMIFER)


def usual_reserve_kg_ha(variety: Variety) -> int:
    needs_more = variety.n_need_quality_kg_q > variety.n_need_kg_q
    return PROTEIN_RESERVE_KG_HA if needs_more else RESERVE_KG_HA


@dataclass(frozen=True)
class Given:
    """The doses so far that are known, and the names that tell them.

    The number of passes is NaN if a dose is not known.
    """

    kg_ha: Floats
    passes: Floats
    names: tuple[str, ...]


def _two_days_or_none(days: tuple[int, ...]) -> tuple[int, ...]:
    if len(days) not in (0, 2):
        raise InputError(
            'give the first and the last day, as in ["01/10", "31/01"], or [] for none'
        )
    return days


Period = Annotated[tuple[Date, ...], AfterValidator(_two_days_or_none)]
Amount = Annotated[float, Field(ge=0, le=200)]
BySoil = dict[Annotated[str, named(SOILS)], Annotated[float, Field(ge=0, le=150)]]
ByCrop = dict[Annotated[str, named(PREVIOUS_CROPS)], Annotated[float, Field(ge=-60, le=100)]]
Percent = Annotated[float, Field(ge=0, le=100)]


class Law(Section):
    """The value of each clause, in kg N/ha unless its name says otherwise.

    labels.toml says what each means. A clause that keeps its default here does not apply.
    """

    spreading_from: Date = season_day("01/09")
    type_1_banned: Period = ()
    type_2_banned: Period = ()
    capped_by_balance: bool = False
    inn_allowance_kg_ha: Amount = 0
    low_inn: float = Field(default=0.9, ge=0, le=1.5)
    max_dose_kg_ha: Cap = math.inf
    max_early_kg_ha: Cap = math.inf
    two_passes_from_kg_ha: Cap = math.inf
    three_passes_above_kg_ha: Cap = math.inf
    max_total_kg_ha: Cap = math.inf
    days_between_doses: int = Field(default=0, ge=0, le=30)
    livestock_kg_ha: Cap = math.inf
    cau: float = Field(default=1, ge=0.5, le=1)
    least_dose_kg_ha: Amount = 0
    form_allowance_pct: Percent = 0
    calcareous_form_allowance_pct: Percent = 0
    rf_kg_ha: BySoil = Field(default={})
    mh_kg_ha: BySoil = Field(default={})
    mr_kg_ha: ByCrop = Field(default={})
    mhp_kg_ha: Amount = 0
    deducts_cover_crop: bool = False
    irrigation_above_mm: float = Field(default=0, ge=0, le=400)
    lost_per_100_mm_pct: tuple[Percent, Percent, Percent] = (0, 0, 0)
    n_kg_t: dict[Product, Content] = Field(default={})
    keq_before: dict[Product, Keq] = Field(default={})
    keq_after: dict[Product, Keq] = Field(default={})
    keq_after_from: Date | None = None

    def ceilings(self, given: Given, total_kg_ha: Floats, is_early: ArrayLike) -> Iterator[Ceiling]:
        """The caps on today's dose, which `is_early` if it comes before épi 1 cm.

        `total_kg_ha` is the balance, with any allowance.
        """
        if self.capped_by_balance:
            yield Ceiling(total_kg_ha - given.kg_ha, _AT_BALANCE, ("bilan", *given.names))
        if math.isfinite(self.max_dose_kg_ha):
            yield Ceiling(self.max_dose_kg_ha, _EACH_DOSE)
        if math.isfinite(self.max_total_kg_ha):
            yield Ceiling(self.max_total_kg_ha - given.kg_ha, _IN_ALL, given.names)
        if math.isfinite(self.max_early_kg_ha) and np.any(is_early):
            early_kg_ha = np.where(is_early, self.max_early_kg_ha - given.kg_ha, np.inf)
            yield Ceiling(early_kg_ha, _EARLY, given.names)
        if math.isfinite(self.most_in(1)):
            # The running total is held to it, so a season is lawful even if no later pass is made.
            after_a_pass = np.where(given.passes == 1, self.most_in(2), np.inf)
            with_this_pass = np.where(given.passes == 0, self.most_in(1), after_a_pass)
            yield Ceiling(with_this_pass - given.kg_ha, _SPLIT, given.names)

    @property
    def most_on_time_kg_ha(self) -> float:
        """All that a crop may get from a pass before épi 1 cm and another at that stage."""
        first_kg_ha = min(self.max_early_kg_ha, self.max_dose_kg_ha, self.most_in(1))
        return min(first_kg_ha + self.max_dose_kg_ha, self.most_in(2), self.max_total_kg_ha)

    def most_in(self, passes: int) -> float:
        """The largest total that may be given in so many passes."""
        limits = (self.two_passes_from_kg_ha - 1, self.three_passes_above_kg_ha, math.inf)
        return min(limits[min(passes, 3) - 1 :])

    def described(self, say: Language) -> str:
        shown = {key: say.number(getattr(self, key), None) for key in (*_CLAUSES, "low_inn")}
        parts = [say(_OPENING, day=day_month(self.spreading_from))]
        if self.capped_by_balance:
            allowance = say(_ALLOWANCE, extra=say.number(self.inn_allowance_kg_ha, None), **shown)
            parts.append(say(_BALANCE) + allowance * bool(self.inn_allowance_kg_ha))
        parts += [say(_CLAUSES[key], **shown) for key in _CLAUSES if getattr(self, key) < math.inf]
        if self.days_between_doses:
            parts.append(say(_INTERVAL, days=self.days_between_doses))
        return say("; ").join(parts)


_AT_BALANCE = Note("the cap at the balance")
_EACH_DOSE = Note("the cap on each dose")
_IN_ALL = Note("the cap on total nitrogen")
_EARLY = Note("the cap before épi 1 cm")
_SPLIT = Note("the least number of passes")

_OPENING = Note("spreading from {day}")
_BALANCE = Note("in all, at most the balance")
_INTERVAL = Note("at least {days} days from the first dose to the second")
_ALLOWANCE = Note(
    ", plus {extra} kg N/ha when INN reads under {low_inn} in a crop that was fed on time"
)
_CLAUSES = {
    "max_total_kg_ha": Note("at most {max_total_kg_ha} kg N/ha in all"),
    "max_dose_kg_ha": Note("at most {max_dose_kg_ha} kg N/ha a dose"),
    "max_early_kg_ha": Note("at most {max_early_kg_ha} kg N/ha before épi 1 cm"),
    "two_passes_from_kg_ha": Note("two passes from {two_passes_from_kg_ha} kg N/ha"),
    "three_passes_above_kg_ha": Note("three passes above {three_passes_above_kg_ha} kg N/ha"),
}
