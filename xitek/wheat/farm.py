"""The fields of a problem, and which of them each season belongs to."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

import crop_model
from xitek.wheat.draws import Draws
from xitek.wheat.field_terms import FieldTerms


@dataclass(frozen=True)
class Parcel:
    """`keys` are those of levers, under the study's [field] table, that it sets otherwise.

    `terms` are what its harvests taught. They act on the crop, and never on the balance.
    """

    field: crop_model.Field
    name: str = ""
    area_ha: float = 1.0
    keys: tuple[tuple[str, Any], ...] = ()
    terms: FieldTerms | None = None

    @property
    def own_keys(self) -> Mapping[str, Any]:
        return dict(self.keys)

    @property
    def kind(self) -> tuple[str, str]:
        """Its soil and previous crop, which a farmer knows without observing anything."""
        return self.field.soil.name, self.field.previous_crop.name


@dataclass(frozen=True)
class Farm:
    """All parcels offer the same varieties."""

    parcels: tuple[Parcel, ...]

    def __post_init__(self) -> None:
        if len({field.varieties for field in self.fields}) != 1:
            raise ValueError("a farm needs a parcel or more, and one list of varieties")

    @property
    def fields(self) -> list[crop_model.Field]:
        return [parcel.field for parcel in self.parcels]

    @property
    def varieties(self) -> tuple[crop_model.Variety, ...]:
        return self.parcels[0].field.varieties

    def with_varieties(self, varieties: tuple[crop_model.Variety, ...]) -> "Farm":
        parcels = (replace(p, field=replace(p.field, varieties=varieties)) for p in self.parcels)
        return Farm(tuple(parcels))

    @property
    def soil_label(self) -> str:
        """For the column `soil` of a table."""
        first, *others = {field.soil.name for field in self.fields}
        return "mixed" if others else first

    @property
    def names(self) -> NDArray[np.object_] | None:
        """Of the parcels, if they come from a table."""
        names = [parcel.name for parcel in self.parcels]
        return np.array(names, dtype=object) if any(names) else None

    def field_index(self, draws: Draws) -> NDArray[np.intp]:
        """A season falls on a parcel with a chance that is its share of the area."""
        areas_ha = np.cumsum([parcel.area_ha for parcel in self.parcels])
        return np.searchsorted(areas_ha[:-1] / areas_ha[-1], draws.uniform("field"))
