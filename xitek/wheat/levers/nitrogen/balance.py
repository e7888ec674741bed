"""The COMIFER balance sheet (méthode du bilan), as the GREN of Nouvelle-Aquitaine writes it."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cache, partial
from typing import Self

import numpy as np

from crop_model import Crop, Event, Input
from weather import SEASON_DAYS, Note
from xitek.language import Language
from xitek.process import Floats
from xitek.wheat.calendar import season_day
from xitek.wheat.lever import Term
from xitek.wheat.levers.nitrogen.keys import STEERED, UNIT, NitrogenKeys
from xitek.wheat.records import on_record
from xitek.wheat.season import FieldBook
from xitek.wheat.site import Site

NITRATE_PER_N = 4.43
AMPLE_TOTALS_KG_HA = (170, 260)
AMPLE_SPLIT = {"20/02": 0.25, "25/03": 0.45, "30/04": 0.3}


@dataclass(frozen=True)
class Balance:
    """Its terms, for each field, in the order of `TERMS`."""

    need_kg_q: Floats
    yield_q_ha: Floats
    left_at_harvest_kg_ha: Floats
    absorbed_kg_ha: Floats
    reliquat_kg_ha: Floats
    humus_kg_ha: Floats
    residues_kg_ha: Floats
    cover_crop_kg_ha: Floats
    irrigation_water_kg_ha: Floats
    cau: Floats
    organic_kg_ha: Floats

    @property
    def dose_kg_ha(self) -> Floats:
        """X = (b·Y + Rf − Pi − Ri − Mh − Mr − MrCi − Nirr) / CAU − Xa, and never under 0."""
        needs_kg_ha = self.need_kg_q * self.yield_q_ha + self.left_at_harvest_kg_ha
        supply_kg_ha = (
            self.absorbed_kg_ha
            + self.reliquat_kg_ha
            + self.humus_kg_ha
            + self.residues_kg_ha
            + self.cover_crop_kg_ha
            + self.irrigation_water_kg_ha
        )
        return np.maximum(np.round((needs_kg_ha - supply_kg_ha) / self.cau - self.organic_kg_ha), 0)

    @classmethod
    def of(cls, keys: NitrogenKeys, book: FieldBook) -> Self:
        """NaN where the book lacks the reliquat, or the variety if varieties differ in need."""
        site, index = book.site, book.field_index
        table = site.recorded(("balance", keys), partial(_terms_by_parcel, keys, site))
        balance = cls(*table.take(index, axis=1))
        needs = needs_kg_q(keys, site)
        if len(set(needs)) > 1:
            variety = np.fmin(book["variete"], len(needs)).astype(np.intp)
            balance = replace(balance, need_kg_q=np.array([*needs, np.nan])[variety])
        if "reliquat" in book.known:
            balance = replace(balance, reliquat_kg_ha=book["reliquat"])
        return balance

    def terms(self) -> list[Term]:
        values = (getattr(self, field.name) for field in fields(self))
        return [
            *(Term(*term[:2], value, term[2]) for term, value in zip(TERMS, values, strict=True)),
            Term("X", Note("dose of the balance"), self.dose_kg_ha, UNIT),
        ]


TERMS = (
    ("b", Note("the variety's need"), "kg N/q"),
    ("Y", Note("yield objective"), "q/ha"),
    ("Rf", Note("left in the soil at harvest"), UNIT),
    ("Pi", Note("absorbed by the end of winter"), UNIT),
    ("Ri", Note("reliquat"), UNIT),
    ("Mh", Note("from humus"), UNIT),
    ("Mr", Note("from the previous crop"), UNIT),
    ("MrCi", Note("from a cover crop"), UNIT),
    ("Nirr", Note("in irrigation water"), UNIT),
    ("CAU", Note("fertiliser efficiency"), ""),
    ("Xa", Note("from organic products"), UNIT),
)
_FORMULA = Note(
    "bilan = (b × Y + Rf − Pi − Ri − Mh − Mr − MrCi − Nirr) / CAU − Xa, rounded down to a "
    "multiple of {step} kg N/ha, with:"
)
_MEASURED = Note("as measured")
_BY_PARCEL = Note("{low} to {high}, by field")
_LINE = Note("{symbol}, {label}: {value}")


def needs_kg_q(keys: NitrogenKeys, site: Site) -> list[float]:
    varieties = site.farm.varieties
    return [v.n_need_quality_kg_q if keys.aims_at_protein else v.n_need_kg_q for v in varieties]


def measures_reliquat(keys: NitrogenKeys, site: Site) -> bool:
    return "reliquat" not in site.unmeasured and bool({"N1", STEERED} & set(keys.nitrogen))


def explained(keys: NitrogenKeys, site: Site, say: Language) -> list[str]:
    by_need: dict[float, list[str]] = {}
    for variety, need in zip(site.farm.varieties, needs_kg_q(keys, site), strict=True):
        by_need.setdefault(need, []).append(variety.name)

    def shown(term: Term) -> str:
        if term.symbol == "b":
            return say("; ").join(
                f"{say.number(need, None)} {term.unit} ({', '.join(names)})"
                for need, names in by_need.items()
            )
        if np.isnan(term.value).any():
            return say(_MEASURED)
        low, high = (f"{say.number(float(f(term.value)), None)}" for f in (np.min, np.max))
        return f"{low} {term.unit}".strip() if low == high else say(_BY_PARCEL, low=low, high=high)

    book = FieldBook(site, np.arange(len(site.farm.parcels)), {})
    return [
        say(_FORMULA, step=keys.dose_step_kg_ha),
        *(
            say(_LINE, symbol=term.symbol, label=say(term.label), value=shown(term))
            for term in Balance.of(keys, book).terms()[:-1]
        ),
    ]


def _terms_by_parcel(study: NitrogenKeys, site: Site) -> Floats:
    """[terms, parcels]. Without a soil test, the reliquat is that of an ordinary year."""

    def terms(index: int) -> list[float]:
        parcel = site.farm.parcels[index]
        keys, soil = study.on(parcel), parcel.field.soil
        is_tested = measures_reliquat(keys, site)
        return [
            needs_kg_q(keys, site)[0],
            keys.yield_objective_q_ha
            # Whatever its manure, the crop is not short of nitrogen.
            or round(on_record(site, replace(parcel, keys=()), attainable_yield_q_ha)),
            soil.residual_n_kg_ha,
            keys.absorbed_n_kg_ha,
            np.nan if is_tested else usual_reliquat_kg_ha(keys, site, index),
            soil.humus_mineralisation_kg_ha,
            parcel.field.previous_crop.residue_effect_kg_ha,
            keys.cover_crop_n_kg_ha,
            round(keys.planned_irrigation_mm / 100 * keys.irrigation_nitrate_mg_l / NITRATE_PER_N),
            keys.cau,
            round(sum(spreading.equivalent_kg_ha for spreading in keys.manure)),
        ]

    return np.array([terms(index) for index in range(len(site.farm.parcels))]).T


def attainable_yield_q_ha(unfertilised: Crop) -> float:
    """The yield of a crop that is not short of nitrogen, without the best and worst year in five.

    The yield that the balance itself obtains would not do: where its dose falls short, each
    smaller yield calls for a smaller dose.
    """

    def with_total(kg_ha: float) -> float:
        crop = unfertilised
        for day, share in AMPLE_SPLIT.items():
            crop = crop.plan(Input.NITROGEN, season_day(day), share * kg_ha)
        yields_q_ha = np.sort(crop.advance(SEASON_DAYS).yield_q_ha)
        fifth = len(yields_q_ha) // 5
        return float(yields_q_ha[fifth:-fifth].mean())

    return max(map(with_total, AMPLE_TOTALS_KG_HA))


def usual_reliquat_kg_ha(keys: NitrogenKeys, site: Site, index: int) -> float:
    parcel = site.farm.parcels[index]
    manured = replace(parcel, keys=tuple(pair for pair in parcel.keys if pair[0] == "manure"))
    return round(on_record(site, manured, _mineral_n_on(keys.soil_test_day)))


@cache
def _mineral_n_on(day: int) -> Callable[[Crop], float]:
    return lambda crop: float(crop.advance(day).soil_mineral_n_kg_ha.mean())


def usual_n_sol_kg_ha(site: Site, first_dose_kg_ha: float) -> float:
    """At épi 1 cm, on the first parcel."""
    crop = site.ordinary_crop(site.farm.parcels[0]).plan(
        Input.NITROGEN, season_day("20/02"), first_dose_kg_ha
    )
    return float(crop.advance(season_day("15/05"), Event.EAR_1CM).soil_mineral_n_kg_ha.mean())
