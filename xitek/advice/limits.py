"""What limited past seasons: the yield that each gains when one thing at a time is put right."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

import weather
from crop_model import VARIANT_COUNT, Crop, Input
from crop_model.engine.lanes import Block
from xitek.harvests import PastSeasons
from xitek.harvests.replay import YIELD, Terms
from xitek.language import Note
from xitek.process import Floats
from xitek.wheat.calendar import season_day

COPIES = 2 * VARIANT_COUNT
NOTABLE_Q_HA = 5  # a crop that is fed and sprayed for its best margin loses less to either
NOTHING, UNKNOWN = "nothing", "unknown"

WATERING_DAYS = range(season_day("01/04"), season_day("20/07"), 5)
HARMLESS_DEFICIT = 0.25  # of the soil's available water
MORE_NITROGEN_KG_HA = {season_day("15/03"): 40, season_day("15/04"): 40}
WINTER = slice(season_day("01/11"), season_day("15/03"))
LATE_SPRING = slice(season_day("01/05"), season_day("30/06"))
HOT_C = 25  # above which grain shrivels (Arvalis)


class Limit(NamedTuple):
    """`lifted` gives a planned crop without it, from the climate's ordinary seasons."""

    label: Note
    lifted: Callable[[Crop, weather.Seasons], Crop]
    keeps_soil_tests: bool = True


def _watered(crop: Crop, _: weather.Seasons) -> Crop:
    """Pure water, in amounts that keep the soil moist and never make it drain."""
    crop = growing = _with_rows(crop, irrigation_n_kg_ha_mm=0)
    wanted_mm = (1 - HARMLESS_DEFICIT) * crop.read_layers("capacity_mm").sum(axis=0)
    for day in WATERING_DAYS:
        growing = growing.advance(day)
        lacking_mm = np.clip(wanted_mm - growing.available_water_mm, 0, 50)
        amount_mm = lacking_mm * np.isinf(growing.maturity_day)
        crop, growing = (each.plan(Input.WATER, day, amount_mm) for each in (crop, growing))
    return crop


def _fed(crop: Crop, _: weather.Seasons) -> Crop:
    for day, kg_ha in MORE_NITROGEN_KG_HA.items():
        crop = crop.plan(Input.NITROGEN, day, kg_ha)
    return crop


def _healthy(crop: Crop, _: weather.Seasons) -> Crop:
    pressures = ("disease_pressure", "rust_inoculum", "fusarium_pressure", "take_all_pressure")
    return _with_rows(crop, **dict.fromkeys(pressures, 0))


def _standing(crop: Crop, _: weather.Seasons) -> Crop:
    return _with_rows(crop, storm_exposure=0)


def _after_a_usual_winter(crop: Crop, usual: weather.Seasons) -> Crop:
    usual_mm = usual.rain_mm[WINTER].sum(axis=0).mean()
    return _with_weather(crop, "rain_mm", WINTER, lambda mm: mm / _share(mm, usual_mm).clip(min=1))


def _as_bright_as_usual(crop: Crop, usual: weather.Seasons) -> Crop:
    usual_mj_m2 = usual.radiation_mj_m2[LATE_SPRING].sum(axis=0).mean()

    def brighter(mj_m2: Block) -> ArrayLike:
        return np.asarray(mj_m2 / _share(mj_m2, usual_mj_m2).clip(0.1, 1))

    return _with_weather(crop, "radiation_mj_m2", LATE_SPRING, brighter)


def _never_hot(crop: Crop, _: weather.Seasons) -> Crop:
    for name in ("tmin_c", "tmax_c"):
        crop = _with_weather(
            crop, name, slice(LATE_SPRING.start, None), lambda c: c.clip(max=HOT_C)
        )
    return crop


LIMITS = {
    "water": Limit(Note("lack of water"), _watered),
    "nitrogen": Limit(Note("lack of nitrogen"), _fed),
    "disease": Limit(Note("disease"), _healthy),
    "lodging": Limit(Note("lodging"), _standing),
    # The soil test holds what the winter did, and would undo the change.
    "wet_winter": Limit(Note("a wet winter"), _after_a_usual_winter, keeps_soil_tests=False),
    "light": Limit(Note("a dull May and June"), _as_bright_as_usual),
    "heat": Limit(Note("heat after April"), _never_hot),
}
LABELS = {name: limit.label for name, limit in LIMITS.items()} | {
    NOTHING: Note("nothing notable"),
    UNKNOWN: Note("something that the model does not know"),
}


def losses_q_ha(past: PastSeasons, terms: Terms, believed: NDArray[np.bool_]) -> dict[str, Floats]:
    """For each limit, the mean yield that each season loses to it, over the model's variants."""
    planned, usual = past.planned(terms, COPIES).crop, past.problem.site.ordinary_weather()

    def yield_q_ha(crop: Crop, keeps_soil_tests: bool) -> Floats:
        harvested, _ = past.run(crop, believed & keeps_soil_tests)
        figures = harvested.yield_q_ha, harvested.nitrogen_applied_kg_ha
        rows = zip(terms, *(each.reshape(-1, COPIES) for each in figures), strict=True)
        # Where a field's records do not bear the model's swings out, its losses shrink with them.
        weighed = [own.as_weighed(YIELD, q, kg) if own else q for own, q, kg in rows]
        return np.asarray(np.mean(weighed, axis=1))

    as_it_was = {keeps: yield_q_ha(planned, keeps) for keeps in (True, False)}
    return {
        name: np.maximum(yield_q_ha(lifted(planned, usual), keeps) - as_it_was[keeps], 0)
        for name, (_, lifted, keeps) in LIMITS.items()
    }


def main_limit(losses_q_ha: Mapping[str, float], surprise_q_ha: float) -> str:
    """The largest loss that is notable. A harvest below its range counts as a loss too."""
    losses = {NOTHING: NOTABLE_Q_HA, **losses_q_ha, UNKNOWN: -surprise_q_ha}
    return max(reversed(losses), key=losses.__getitem__)


def describe_limits(losses_q_ha: Mapping[str, float], surprise_q_ha: float) -> Iterator[Note]:
    """The notable losses in words. `surprise_q_ha` is 0 for a harvest that is within its range."""
    if surprise_q_ha < 0:
        yield Note(
            "Something that the model does not know cost about {loss:.0f} q/ha, such as weeds, "
            "pests, hail or a slip in the record."
        ).format(loss=-surprise_q_ha)
    ranked = sorted(losses_q_ha.items(), key=lambda pair: -pair[1])
    if notable := [
        Note("{limit} ({loss:.0f} q/ha)", limit=LABELS[name], loss=loss)
        for name, loss in ranked
        if loss >= NOTABLE_Q_HA
    ]:
        yield Note("Limited by {limits}.", limits=notable)
    elif surprise_q_ha >= 0:
        yield Note("The model finds no notable limit.")
    if surprise_q_ha > 0:
        yield Note("The harvest is {gain:.0f} q/ha above what the model can explain.").format(
            gain=surprise_q_ha
        )


def _share(days: Block, usual_total: float) -> Block:
    """Each season's total over these days, as a share of the usual one."""
    return np.asarray(days.sum(axis=-1, keepdims=True) / max(usual_total, 1), np.float32)


def _with_weather(
    crop: Crop, name: str, days: slice, changed: Callable[[Block], ArrayLike]
) -> Crop:
    return replace(crop, forcing=crop.forcing.with_days(name, days, changed))


def _with_rows(crop: Crop, **rows: float) -> Crop:
    return replace(crop, planned={**crop.planned, **{n: np.float32(v) for n, v in rows.items()}})
