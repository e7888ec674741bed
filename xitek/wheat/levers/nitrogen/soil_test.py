"""A real field's reliquat: when it was taken, and what the rain has leached of it since."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from crop_model import SOILS, Soil
from xitek.wheat.calendar import season_day
from xitek.wheat.farm import Parcel
from xitek.wheat.levers.nitrogen.law import Law

SOIL_TEST = "soil_test"  # among a parcel's keys
RELIQUAT_DAYS = season_day("01/01"), season_day("31/03")
# COMIFER's chart: 100 mm drain through a deep loam that is tested in three layers, down to 90 cm.
CHART_SOIL, CHART_MM, CHART_CM, CHART_MIDDLES_CM = "limon-profond", 100, 90, (15, 45, 75)
FLUSHING_RATIO = 3  # times the rain that the chart's last layer gets, all is lost (assumed)


@dataclass(frozen=True)
class SoilTest:
    """Each of the `layers` is a top and a bottom in cm, and kg N/ha. `rain_mm` fell after `day`."""

    day: int | None = None
    layers: tuple[tuple[float, float, float], ...] = ()
    rain_mm: float = 0

    @classmethod
    def of(cls, parcel: Parcel) -> Self:
        found: Self = parcel.own_keys.get(SOIL_TEST) or cls()
        return found

    @property
    def opening_day(self) -> int | None:
        """Its day, if it is one on which a balance can open."""
        return self.day if RELIQUAT_DAYS[0] <= (self.day or 0) <= RELIQUAT_DAYS[1] else None

    def leached_kg_ha(self, soil: Soil, law: Law) -> float:
        """L of the balance. The soil is taken to be at field capacity, so all the rain drains.

        The chart is carried to another rain, layer or soil by the ratio of the rain to the water
        that the soil holds under the layer (ours).
        """
        if not (self.rain_mm and self.layers):
            return 0
        charted = SOILS[CHART_SOIL]
        ratios = [CHART_MM / _water_mm(charted, CHART_CM - cm) for cm in CHART_MIDDLES_CM]
        chart = [0, *ratios, FLUSHING_RATIO * ratios[-1]], [0, *law.lost_per_100_mm_pct, 100]
        bottom_cm = max(min(soil.depth_cm, CHART_CM), self.layers[-1][1])
        return sum(
            kg_ha / 100 * float(np.interp(self.rain_mm / under_mm, *chart))
            for top, bottom, kg_ha in self.layers
            for under_mm in [_water_mm(soil, bottom_cm - (top + bottom) / 2)]
        )


def even_layers(kg_ha: float, depth_cm: float) -> tuple[tuple[float, float, float], ...]:
    """Three layers that share a reliquat which is known only as a whole."""
    return tuple((depth_cm * n / 3, depth_cm * (n + 1) / 3, kg_ha / 3) for n in range(3))


def _water_mm(soil: Soil, thickness_cm: float) -> float:
    """At field capacity."""
    return thickness_cm * (soil.wilting_point_pct / 10 + soil.available_water_mm / soil.depth_cm)
