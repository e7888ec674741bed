"""Soils, varieties and previous crops, in the figures that an agronomist knows."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from importlib.resources import files
from numbers import Real
from typing import Any, TypeVar

from crop_model.errors import ParameterError

Entry = TypeVar("Entry")


def _within(low: float, high: float, **default: Any) -> Any:
    return field(metadata={"range": (low, high)}, **default)


def _check_ranges(figures: Any) -> None:
    for figure in fields(figures):
        if "range" not in figure.metadata:
            continue
        low, high = figure.metadata["range"]
        value = getattr(figures, figure.name)
        subject = f"{figures.name!r}: " if hasattr(figures, "name") else ""
        if isinstance(value, bool) or not isinstance(value, Real) or not low <= value <= high:
            raise ParameterError(
                "{key} is {value!r}; give a number from {low:g} to {high:g}."
            ).format(key=f"{subject}{figure.name}", value=value, low=low, high=high)


@dataclass(frozen=True)
class Soil:
    """A soil, down to the depth that roots can reach."""

    name: str
    depth_cm: float = _within(20, 250)
    available_water_mm: float = _within(15, 450)  # réserve utile
    humus_mineralisation_kg_ha: float = _within(0, 200)  # Mh, from late winter to harvest
    residual_n_kg_ha: float = _within(0, 80, default=30.0)  # Rf, left by a well-judged dose
    wilting_point_pct: float = _within(1, 40, default=13.0)  # of the soil's volume
    drainage_rate: float = _within(0.02, 1, default=0.5)  # share of excess water gone in a day
    # Growth with ample water and nitrogen. A trial plot on a good soil is near 108.
    fertility_pct: float = _within(40, 130, default=92.0)
    capillary_rise_mm_day: float = _within(0, 3, default=0.0)  # from the rock, into a dry soil
    ph: float = _within(4, 9.5, default=7.0)  # of the topsoil; 8 or more on chalk and limestone
    # What the soil releases over the same months beyond Mh, where the balance's figure is low.
    extra_mineralisation_kg_ha: float = _within(-100, 100, default=0.0)

    def __post_init__(self) -> None:
        _check_ranges(self)
        if self.available_water_mm > 3.5 * self.depth_cm:
            raise ParameterError(
                "Soil {name!r}: {depth_cm:g} cm cannot hold {available_water_mm:g} mm of "
                "available water; soils hold 0.5 to 2.5 mm a cm."
            ).format(
                name=self.name, depth_cm=self.depth_cm, available_water_mm=self.available_water_mm
            )


@dataclass(frozen=True)
class Variety:
    """A variety. Notes run from 1 to 9, as in the French catalogue; the defaults are typical."""

    name: str
    heading_note: float = _within(1, 9, default=6.5)  # high is early
    alternativity_note: float = _within(1, 9, default=3.0)  # high needs little cold
    lodging_note: float = _within(1, 9, default=6.0)  # high is resistant
    disease_note: float = _within(1, 9, default=6.0)  # high is resistant
    protein_note: float = _within(1, 9, default=5.0)  # high is richer at the same yield
    vigour_pct: float = _within(50, 130, default=100.0)  # growth, against current varieties
    thousand_grain_weight_g: float = _within(25, 70, default=45.0)
    n_need_kg_q: float = _within(2, 4.5, default=3.0)  # b
    n_need_quality_kg_q: float = _within(2, 4.5, default=3.0)  # bq, aiming at 11.5 % protein
    fusarium_note: float = _within(1, 9, default=5.0)  # high is resistant
    yellow_rust_note: float = _within(1, 9, default=6.0)  # high is resistant

    def __post_init__(self) -> None:
        _check_ranges(self)


@dataclass(frozen=True)
class PreviousCrop:
    """What the last crop leaves behind."""

    name: str
    residue_effect_kg_ha: float = _within(-60, 100, default=0.0)  # Mr; sets the residues' nitrogen
    # In a deep loam, on 1 September or at its harvest if that is later.
    mineral_n_left_kg_ha: float = _within(0, 300, default=35.0)
    take_all_risk: float = _within(0, 20, default=0.0)  # 1 for a second wheat
    fusarium_risk: float = _within(0, 10, default=1.0)  # 3 or 4 after maize
    residues_t_ha: float = _within(0, 20, default=4.0)  # dry matter dug in, roots included
    # Days from 1 September until its harvest usually starts; 0 if it is over by then.
    harvest_day: float = _within(0, 100, default=0.0)

    def __post_init__(self) -> None:
        _check_ranges(self)


@dataclass(frozen=True)
class Field:
    """A field, and the varieties that may be sown in it."""

    soil: Soil
    previous_crop: PreviousCrop
    varieties: tuple[Variety, ...]
    disease_control: float = _within(0, 1)  # share of foliar loss that usual fungicides prevent
    weed_pressure: float = _within(0, 20, default=1.0)  # 3 to 5 in a blackgrass field
    cover_crop_effect_kg_ha: float = _within(0, 100, default=0.0)  # MrCi
    irrigation_nitrate_mg_l: float = _within(0, 300, default=0.0)
    is_straw_removed: bool = False  # that of the wheat itself

    def __post_init__(self) -> None:
        _check_ranges(self)
        if not self.varieties:
            raise ParameterError("Field: there is no variety to sow; name at least one.")


def _built_in(table: str, kind: Callable[..., Entry]) -> dict[str, Entry]:
    text = files("crop_model").joinpath("catalogue.toml").read_text(encoding="utf-8")
    return {name: kind(name, **figures) for name, figures in tomllib.loads(text)[table].items()}


SOILS = _built_in("soils", Soil)
VARIETIES = _built_in("varieties", Variety)
PREVIOUS_CROPS = _built_in("previous_crops", PreviousCrop)
