"""What a field's harvests have taught, as a farm file and a study hold it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pydantic import BaseModel, ConfigDict, Field

from weather.notes import spans
from xitek.language import Note
from xitek.wheat.farm import Farm, Parcel
from xitek.wheat.field_terms import FieldTerms

IS_LEARNED = Note(
    "Simulations use what was learned from the harvests of {years}. That does not change the "
    "balance."
)


class LearnedField(BaseModel):
    """The `terms` that the harvests of some `years` gave a field, which hold on that soil alone."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    field: str = Field(max_length=200)
    soil: str = Field(max_length=200)
    available_water_mm: float = Field(gt=0)
    mineralisation_kg_ha: float = Field(ge=0)
    years: tuple[int, ...] = Field(min_length=1, max_length=200)
    terms: FieldTerms

    def figures(self) -> dict[tuple[str, str], tuple[float, ...]]:
        """By name and unit: the soil's figure, then the field's low end, median and high end."""
        described = {
            ("mineralisation", "kg_ha"): ("nitrogen_supply", self.mineralisation_kg_ha),
            ("available_water", "mm"): ("available_water", self.available_water_mm),
            ("potential", "pct"): ("growth", 100.0),
        }
        factors = self.terms.factors()
        return {
            key: (figure, *(figure * factor for factor in factors[term]))
            for key, (term, figure) in described.items()
        }

    def suits(self, parcel: Parcel) -> bool:
        soil = parcel.field.soil
        is_as_deep = math.isclose(soil.available_water_mm, self.available_water_mm, abs_tol=0.1)
        return soil.name == self.soil and is_as_deep


def with_learned(farm: Farm, learned: Sequence[LearnedField]) -> tuple[Farm, list[list[Note]]]:
    """The farm with the terms of each parcel that has some, and for each, a note that says so."""
    by_name = {each.field.casefold(): each for each in learned}
    pairs = [(parcel, by_name.get(parcel.name.casefold())) for parcel in farm.parcels]
    parcels = (replace(p, terms=own.terms) if own and own.suits(p) else p for p, own in pairs)
    return Farm(tuple(parcels)), [[*_notes(*pair)] for pair in pairs]


def _notes(parcel: Parcel, learned: LearnedField | None) -> Iterator[Note]:
    if learned and learned.suits(parcel):
        yield IS_LEARNED.format(years=spans([*learned.years]))
    elif learned:
        yield Note("What past harvests taught is not used: it was learned on another soil.")
