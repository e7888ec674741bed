"""What a farm's records would say of a parcel, from few simulations however many the parcels."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np

import crop_model
from crop_model import Crop, PreviousCrop, Soil
from xitek.wheat.farm import Parcel
from xitek.wheat.site import Site

ROOTING_CM = (20, 250)
SIMULATED_RESERVES_MM = (15, 40, 60, 80, 100, 125, 150, 175, 200, 250, 325, 450)
MIDDLE_RESERVE_MM = 150


def with_reserve(soil: Soil, reserve_mm: float) -> Soil:
    """The same earth, deep enough to hold that much available water."""
    depth_cm = soil.depth_cm * reserve_mm / soil.available_water_mm
    depth_cm = min(max(round(depth_cm, 9), ROOTING_CM[0]), ROOTING_CM[1])
    return replace(soil, available_water_mm=reserve_mm, depth_cm=depth_cm)


def on_record(site: Site, parcel: Parcel, figure: Callable[[Crop], float]) -> float:
    """A figure of the parcel's ordinary seasons, which depends on no other parcel of the farm.

    On a soil that is not built in, it is interpolated between set reserves under one previous
    crop, and scaled by what the parcel's own previous crop does at a middling reserve.
    """
    soil, own = parcel.field.soil, parcel.field.previous_crop

    def simulated(on: Soil, after: PreviousCrop) -> float:
        like = Parcel(replace(parcel.field, soil=on, previous_crop=after), keys=parcel.keys)
        return site.recorded((figure, like), lambda: figure(site.ordinary_crop(like)))

    if soil == crop_model.SOILS.get(soil.name):
        return simulated(soil, own)
    earth = with_reserve(soil, MIDDLE_RESERVE_MM)
    earth = replace(earth, depth_cm=round(earth.depth_cm, 3))  # the same for all its reserves

    def simulated_at(reserve_mm: float, after: PreviousCrop) -> float:
        return simulated(with_reserve(earth, reserve_mm), after)

    kind = figure, replace(parcel.field, soil=earth), parcel.keys
    at = site.recorded(kind, lambda: cache(simulated_at))
    usual = next(iter(crop_model.PREVIOUS_CROPS.values()))
    above = max(bisect_left(SIMULATED_RESERVES_MM, soil.available_water_mm), 1)
    ends_mm = SIMULATED_RESERVES_MM[above - 1 : above + 1]
    between = float(np.interp(soil.available_water_mm, ends_mm, [at(mm, usual) for mm in ends_mm]))
    return between * at(MIDDLE_RESERVE_MM, own) / max(at(MIDDLE_RESERVE_MM, usual), 1e-6)
