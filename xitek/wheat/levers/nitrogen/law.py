"""What nitrates programmes ask of mineral fertiliser on winter wheat."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from crop_model import Variety
from xitek.language import Language, Note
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
        return say("separator").join(parts)


_AT_BALANCE = Note("the cap at the balance", "le plafond du bilan")
_EACH_DOSE = Note("the cap on each dose", "le plafond par apport")
_IN_ALL = Note("the cap on total nitrogen", "le plafond d'azote total")
_EARLY = Note("the cap before épi 1 cm", "le plafond avant épi 1 cm")
_SPLIT = Note("the least number of passes", "le fractionnement obligatoire")

_OPENING = Note("spreading from {day}", "épandage à partir du {day}")
_BALANCE = Note("in all, at most the balance", "au total, au plus le bilan")
_INTERVAL = Note(
    "at least {days} days from the first dose to the second",
    "au moins {days} jours entre le premier apport et le deuxième",
)
_ALLOWANCE = Note(
    ", plus {extra} kg N/ha when INN reads under {low_inn} in a crop that was fed on time",
    ", plus {extra} kg N/ha si l'INN est inférieur à {low_inn} dans une culture nourrie à temps",
)
_CLAUSES = {
    "max_total_kg_ha": Note(
        "at most {max_total_kg_ha} kg N/ha in all", "au plus {max_total_kg_ha} kg N/ha au total"
    ),
    "max_dose_kg_ha": Note(
        "at most {max_dose_kg_ha} kg N/ha a dose", "au plus {max_dose_kg_ha} kg N/ha par apport"
    ),
    "max_early_kg_ha": Note(
        "at most {max_early_kg_ha} kg N/ha before épi 1 cm",
        "au plus {max_early_kg_ha} kg N/ha avant épi 1 cm",
    ),
    "two_passes_from_kg_ha": Note(
        "two passes from {two_passes_from_kg_ha} kg N/ha",
        "deux apports à partir de {two_passes_from_kg_ha} kg N/ha",
    ),
    "three_passes_above_kg_ha": Note(
        "three passes above {three_passes_above_kg_ha} kg N/ha",
        "trois apports au-delà de {three_passes_above_kg_ha} kg N/ha",
    ),
}

_NATIONAL = Law(
    Note(
        "The dates are those of the government's nitrates simulator, and the cap at the balance "
        "is from the arrêté of 19 December 2011, annex I, in an early wording. The arrêté lets a "
        "steering tool justify more, and gives no figure: 40 kg under an INN of 0.9 is ours.",
        "Les dates sont celles du simulateur nitrates de l'État, et le plafond du bilan vient de "
        "l'arrêté du 19 décembre 2011, annexe I, dans une rédaction ancienne. L'arrêté admet un "
        "dépassement justifié par un outil de pilotage, sans le chiffrer : les 40 kg sous un INN "
        "de 0,9 sont notre hypothèse.",
    ),
    capped_by_balance=True,
    inn_allowance_kg_ha=40,
)


def _regional(en: str, fr: str, **clauses: float) -> Law:
    source = Note(f"{en} {_NATIONAL.source}", f"{fr} {_NATIONAL.source.fr}")
    law = replace(_NATIONAL, source=source, **clauses)  # type: ignore[arg-type]
    if math.isinf(min(law.max_dose_kg_ha, law.most_in(1))):
        return law
    # Otherwise two passes on two days in a row would get round a cap or a compulsory split.
    source = Note(
        f"{source} So is the week between two doses.",
        f"{source.fr} La semaine entre deux apports l'est aussi.",
    )
    return replace(law, source=source, days_between_doses=7)


PROGRAMMES = {
    "strict": _regional(
        "No region's own text: it joins the splits of Nouvelle-Aquitaine's 7th programme and a "
        "cap on each dose that is only recalled from Centre-Val de Loire's.",
        "Ce n'est le texte d'aucune région : il réunit le fractionnement du 7e programme de "
        "Nouvelle-Aquitaine et un plafond par apport cité de mémoire du Centre-Val de Loire.",
        max_dose_kg_ha=100,
        max_early_kg_ha=50,
        two_passes_from_kg_ha=110,
        three_passes_above_kg_ha=160,
    ),
    "national": _NATIONAL,
    "nouvelle-aquitaine": _regional(
        "The splits are from a transcription of the DREAL's guide to the 7th programme, page 22. "
        "Spreading opens on 16/01 in départements 24, 33, 40, 47 and 64.",
        "Le fractionnement vient d'une transcription du guide de la DREAL sur le 7e programme, "
        "page 22. L'épandage ouvre le 16/01 dans les départements 24, 33, 40, 47 et 64.",
        max_early_kg_ha=50,
        two_passes_from_kg_ha=110,
        three_passes_above_kg_ha=160,
    ),
    "centre-val-de-loire": _regional(
        "Both caps are only recalled. The 50 kg are recalled as a cap up to 15/02, and held here "
        "up to épi 1 cm.",
        "Les deux plafonds sont cités de mémoire. Les 50 kg, de mémoire un plafond jusqu'au 15/02, "
        "valent ici jusqu'à épi 1 cm.",
        max_dose_kg_ha=100,
        max_early_kg_ha=50,
    ),
    "hauts-de-france": _regional(
        "The simulator opens spreading on 15/02, where the DREAL's own answers say 01/02.",
        "Le simulateur ouvre l'épandage le 15/02, quand la foire aux questions de la DREAL dit "
        "01/02.",
        spreading_from=season_day("15/02"),
    ),
    "occitanie": _regional(
        "The numbers of passes are only recalled, and without their exceptions.",
        "Les nombres d'apports sont cités de mémoire, et sans leurs exceptions.",
        spreading_from=season_day("16/01"),
        two_passes_from_kg_ha=101,
        three_passes_above_kg_ha=150,
    ),
    "simple-caps": Law(
        Note(
            "Plausible caps, from no legal text.",
            "Des plafonds plausibles, tirés d'aucun texte réglementaire.",
        ),
        max_dose_kg_ha=120,
        max_total_kg_ha=260,
    ),
    "none": Law(Note("No regulation.", "Aucune réglementation."), season_day("01/09")),
}
