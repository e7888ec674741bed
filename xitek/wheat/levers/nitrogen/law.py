"""What nitrates programmes ask of mineral fertiliser on winter wheat."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from crop_model import Variety
from xitek.language import Language, Note, joined
from xitek.process import Floats
from xitek.wheat.calendar import day_month, season_day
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


@dataclass(frozen=True)
class Law:
    """Amounts are in kg N/ha. Each attribute but `source` is also a key of the study."""

    source: Note
    spreading_from: int = season_day("01/02")
    capped_by_balance: bool = False
    inn_allowance_kg_ha: float = 0
    low_inn: float = 0.9
    max_dose_kg_ha: float = math.inf
    max_early_kg_ha: float = math.inf
    two_passes_from_kg_ha: float = math.inf
    three_passes_above_kg_ha: float = math.inf
    max_total_kg_ha: float = math.inf
    days_between_doses: int = 0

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

_NATIONAL = Law(
    Note(
        "The dates are those of the government's nitrates simulator, and the cap at the balance "
        "is from the arrêté of 19 December 2011, annex I, in an early wording. The arrêté lets a "
        "steering tool justify more, and gives no figure: 40 kg under an INN of 0.9 is ours."
    ),
    capped_by_balance=True,
    inn_allowance_kg_ha=40,
)


def _regional(source: Note, **clauses: float) -> Law:
    source = joined(" ", [source, _NATIONAL.source])
    law = replace(_NATIONAL, source=source, **clauses)  # type: ignore[arg-type]
    if math.isinf(min(law.max_dose_kg_ha, law.most_in(1))):
        return law
    # Otherwise two passes on two days in a row would get round a cap or a compulsory split.
    source = Note("{source} So is the week between two doses.", source=source)
    return replace(law, source=source, days_between_doses=7)


PROGRAMMES = {
    "strict": _regional(
        Note(
            "No region's own text: it joins the splits of Nouvelle-Aquitaine's 7th programme and "
            "a cap on each dose that is only recalled from Centre-Val de Loire's."
        ),
        max_dose_kg_ha=100,
        max_early_kg_ha=50,
        two_passes_from_kg_ha=110,
        three_passes_above_kg_ha=160,
    ),
    "national": _NATIONAL,
    "nouvelle-aquitaine": _regional(
        Note(
            "The splits are from a transcription of the DREAL's guide to the 7th programme, page "
            "22. Spreading opens on 16/01 in départements 24, 33, 40, 47 and 64."
        ),
        max_early_kg_ha=50,
        two_passes_from_kg_ha=110,
        three_passes_above_kg_ha=160,
    ),
    "centre-val-de-loire": _regional(
        Note(
            "Both caps are only recalled. The 50 kg are recalled as a cap up to 15/02, and held "
            "here up to épi 1 cm."
        ),
        max_dose_kg_ha=100,
        max_early_kg_ha=50,
    ),
    "hauts-de-france": _regional(
        Note("The simulator opens spreading on 15/02, where the DREAL's own answers say 01/02."),
        spreading_from=season_day("15/02"),
    ),
    "occitanie": _regional(
        Note("The numbers of passes are only recalled, and without their exceptions."),
        spreading_from=season_day("16/01"),
        two_passes_from_kg_ha=101,
        three_passes_above_kg_ha=150,
    ),
    "simple-caps": Law(
        Note("Plausible caps, from no legal text."),
        max_dose_kg_ha=120,
        max_total_kg_ha=260,
    ),
    "none": Law(Note("No regulation."), season_day("01/09")),
}
