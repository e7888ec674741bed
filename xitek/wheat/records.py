"""What a farm's records would say of a parcel, from few simulations however many the parcels."""

from dataclasses import replace

from crop_model import Soil

ROOTING_CM = (20, 250)


def with_reserve(soil: Soil, reserve_mm: float) -> Soil:
    """The same earth, deep enough to hold that much available water."""
    depth_cm = soil.depth_cm * reserve_mm / soil.available_water_mm
    depth_cm = min(max(round(depth_cm, 9), ROOTING_CM[0]), ROOTING_CM[1])
    return replace(soil, available_water_mm=reserve_mm, depth_cm=depth_cm)
