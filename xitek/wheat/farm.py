"""The fields of a problem, and which of them each season belongs to."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

import crop_model
from xitek.wheat.draws import Draws


@dataclass(frozen=True)
class Farm:
    """All fields offer the same varieties."""

    fields: tuple[crop_model.Field, ...]
    areas_ha: tuple[float, ...] = (1.0,)

    def __post_init__(self) -> None:
        if len(self.fields) != len(self.areas_ha) or len({f.varieties for f in self.fields}) != 1:
            raise ValueError("a farm needs an area for each field, and one list of varieties")

    @property
    def varieties(self) -> tuple[crop_model.Variety, ...]:
        return self.fields[0].varieties

    def field_index(self, draws: Draws) -> NDArray[np.intp]:
        """A season falls on a field with a chance that is its share of the area."""
        edges = np.cumsum(self.areas_ha[:-1]) / sum(self.areas_ha)
        return np.searchsorted(edges, draws.uniform("field"))
