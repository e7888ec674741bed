"""The COMIFER balance sheet (méthode du bilan), in the form that the programme gives it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cache, partial
from typing import Self

import numpy as np

from crop_model import PREVIOUS_CROPS, SOILS, Crop, Event, Input, PreviousCrop, Soil
from weather import SEASON_DAYS, Note
from xitek.language import Language
from xitek.process import Floats
from xitek.wheat.calendar import season_day
from xitek.wheat.lever import Term
from xitek.wheat.levers.nitrogen.keys import STEERED, UNIT, NitrogenKeys
from xitek.wheat.levers.nitrogen.soil_test import SoilTest
from xitek.wheat.records import on_record
from xitek.wheat.season import FieldBook
from xitek.wheat.site import Site

NITRATE_PER_N = 4.43
CALCAREOUS_PH = 8
AMPLE_TOTALS_KG_HA = (170, 260)
AMPLE_SPLIT = {"20/02": 0.25, "25/03": 0.45, "30/04": 0.3}


@dataclass(frozen=True)
class Balance:
    """Its terms, for each field, in the order of `TERMS`, and then the least dose."""

    need_kg_q: Floats
    yield_q_ha: Floats
    left_at_harvest_kg_ha: Floats
    leached_kg_ha: Floats
    absorbed_kg_ha: Floats
    reliquat_kg_ha: Floats
    humus_kg_ha: Floats
    grassland_kg_ha: Floats
    residues_kg_ha: Floats
    cover_crop_kg_ha: Floats
    irrigation_water_kg_ha: Floats
    cau: Floats
    organic_kg_ha: Floats
    form_allowance_pct: Floats
    least_dose_kg_ha: Floats

    @property
    def dose_kg_ha(self) -> Floats:
        """X, as `formula` words it."""
        needs_kg_ha = (
            self.need_kg_q * self.yield_q_ha + self.left_at_harvest_kg_ha + self.leached_kg_ha
        )
        supply_kg_ha = (
            self.absorbed_kg_ha
            + self.reliquat_kg_ha
            + self.humus_kg_ha
            + self.grassland_kg_ha
            + self.residues_kg_ha
            + self.cover_crop_kg_ha
            + self.irrigation_water_kg_ha
        )
        lacking_kg_ha = (needs_kg_ha - supply_kg_ha) / self.cau - self.organic_kg_ha
        dose_kg_ha = np.round(lacking_kg_ha * (1 + self.form_allowance_pct / 100))
        return np.where(dose_kg_ha <= 0, 0.0, np.maximum(dose_kg_ha, self.least_dose_kg_ha))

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
        """Those that are always written, the others where they count, and then X."""
        values = (getattr(self, field.name) for field in fields(self))
        terms = (Term(*t[:2], value, t[2]) for t, value in zip(TERMS, values, strict=False))
        return [
            *(
                t
                for t in terms
                if t.symbol not in _NEUTRAL or np.any(t.value != _NEUTRAL[t.symbol])
            ),
            Term("X", Note("dose of the balance"), self.dose_kg_ha, UNIT),
        ]


TERMS = (
    ("b", Note("the variety's need"), "kg N/q"),
    ("Y", Note("yield objective"), "q/ha"),
    ("Rf", Note("left in the soil at harvest"), UNIT),
    ("L", Note("leached since the reliquat"), UNIT),
    ("Pi", Note("absorbed by the end of winter"), UNIT),
    ("Ri", Note("reliquat"), UNIT),
    ("Mh", Note("from humus"), UNIT),
    ("Mhp", Note("from a ploughed grassland"), UNIT),
    ("Mr", Note("from the previous crop"), UNIT),
    ("MrCi", Note("from a cover crop"), UNIT),
    ("Nirr", Note("in irrigation water"), UNIT),
    ("CAU", Note("fertiliser efficiency"), ""),
    ("Xa", Note("from organic products"), UNIT),
    ("V", Note("allowance for solution or urea, to be justified by the weather and soil"), "%"),
)
_NEUTRAL = {"L": 0, "CAU": 1, "V": 0}
_FORMULA = Note("bilan = {formula}, rounded down to a multiple of {step} kg N/ha, with:")
_MEASURED = Note("as measured")
_BY_PARCEL = Note("{low} to {high}, by field")
_LINE = Note("{symbol}, {label}: {value}")


def needs_kg_q(keys: NitrogenKeys, site: Site) -> list[float]:
    varieties = site.farm.varieties
    return [v.n_need_quality_kg_q if keys.aims_at_protein else v.n_need_kg_q for v in varieties]


def measures_reliquat(keys: NitrogenKeys, site: Site) -> bool:
    return "reliquat" not in site.unmeasured and bool({"N1", STEERED} & set(keys.nitrogen))


def formula(terms: list[Term], least_dose_kg_ha: float) -> str:
    """X, from the `terms` of a balance."""
    symbols = [term.symbol for term in terms]
    text = f"b × Y + Rf{' + L' * ('L' in symbols)} − Pi − Ri − Mh − Mhp − Mr − MrCi − Nirr"
    text = f"({text}) / CAU − Xa" if "CAU" in symbols else f"{text} − Xa"
    text = f"({text}) × (1 + V / 100)" if "V" in symbols else text
    if not least_dose_kg_ha:
        return text
    return Note("{formula}, or {least:g} if that lies between 0 and {least:g}").format(
        formula=text, least=least_dose_kg_ha
    )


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

    terms = Balance.of(keys, FieldBook(site, np.arange(len(site.farm.parcels)), {})).terms()
    return [
        say(_FORMULA, formula=formula(terms, keys.law.least_dose_kg_ha), step=keys.dose_step_kg_ha),
        *(say(_LINE, symbol=t.symbol, label=say(t.label), value=shown(t)) for t in terms[:-1]),
    ]


def _terms_by_parcel(study: NitrogenKeys, site: Site) -> Floats:
    """[terms, parcels]. Without a soil test, the reliquat is that of an ordinary year."""

    def terms(index: int) -> list[float]:
        parcel = site.farm.parcels[index]
        keys, soil = study.on(parcel), parcel.field.soil
        law, before = keys.law, parcel.field.previous_crop
        is_tested = measures_reliquat(keys, site)
        return [
            needs_kg_q(keys, site)[0],
            keys.yield_objective_q_ha
            # Whatever its manure, the crop is not short of nitrogen.
            or round(on_record(site, replace(parcel, keys=()), attainable_yield_q_ha)),
            _soil_term(keys.Rf, law.rf_kg_ha, soil, "residual_n_kg_ha"),
            round(SoilTest.of(parcel).leached_kg_ha(soil, law)),
            keys.absorbed_n_kg_ha,
            np.nan if is_tested else usual_reliquat_kg_ha(keys, site, index),
            _soil_term(keys.Mh, law.mh_kg_ha, soil, "humus_mineralisation_kg_ha"),
            law.mhp_kg_ha * is_grassland(before) if keys.Mhp is None else keys.Mhp,
            residue_effect_kg_ha(before, law.mr_kg_ha),
            keys.cover_crop_n_kg_ha * law.deducts_cover_crop,
            round(irrigation_n_kg_ha(keys))
            * (keys.planned_irrigation_mm > law.irrigation_above_mm),
            law.cau,
            round(sum(each.effective_kg_ha for each in keys.spreadings(parcel))),
            _form_allowance_pct(keys, soil),
            law.least_dose_kg_ha,
        ]

    return np.array([terms(index) for index in range(len(site.farm.parcels))]).T


def _soil_term(own: float | None, by_soil: Mapping[str, float], soil: Soil, figure: str) -> float:
    """The field's own term, or else the programme's, unless the user has described the soil's."""
    described_kg_ha: float = getattr(soil, figure)
    if described_kg_ha == getattr(SOILS.get(soil.name), figure, None):
        described_kg_ha = by_soil.get(soil.name, described_kg_ha)
    return described_kg_ha if own is None else own


def is_grassland(crop: PreviousCrop) -> bool:
    return crop == PREVIOUS_CROPS.get("prairie")


def residue_effect_kg_ha(crop: PreviousCrop, by_crop: Mapping[str, float]) -> float:
    """Mr. What the crop model gives a grassland is Mhp in the balance."""
    usual_kg_ha = 0 if is_grassland(crop) else crop.residue_effect_kg_ha
    is_built_in = crop == PREVIOUS_CROPS.get(crop.name)
    return by_crop.get(crop.name, usual_kg_ha) if is_built_in else usual_kg_ha


def irrigation_n_kg_ha(keys: NitrogenKeys) -> float:
    return keys.planned_irrigation_mm / 100 * keys.irrigation_nitrate_mg_l / NITRATE_PER_N


def _form_allowance_pct(keys: NitrogenKeys, soil: Soil) -> float:
    """None where ammonitrate is on offer: a search would choose a form for its allowance."""
    law = keys.law
    if "ammonitrate" in keys.fertiliser:
        return 0
    if soil.ph < CALCAREOUS_PH:
        return law.form_allowance_pct
    return max(law.form_allowance_pct, law.calcareous_form_allowance_pct)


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
