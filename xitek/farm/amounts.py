"""Nitrogen as the product that is bought and spread."""

from dataclasses import dataclass

from xitek.language import Note


@dataclass(frozen=True)
class Product:
    """A fertiliser, whose `grade` is the kg of N in 100 of its `unit`."""

    label: Note
    grade: float
    unit: str

    def amount(self, nitrogen_kg: float) -> float:
        return 100 * nitrogen_kg / self.grade

    def rate(self, nitrogen_kg_ha: float) -> Note:
        return Note("{product}: {amount:.0f} {unit}/ha").format(
            product=self.label, amount=self.amount(nitrogen_kg_ha), unit=self.unit
        )

    @property
    def content(self) -> Note:
        return Note("{grade:g} kg N/100 {unit}", grade=self.grade, unit=self.unit)


# Solution 39 is sold by the tonne as 30 %, at 1.3 kg/L.
PRODUCTS = {
    "ammonitrate": Product(Note("Ammonium nitrate 33.5"), 33.5, "kg"),
    "ammonitrate 27": Product(Note("Ammonium nitrate 27"), 27, "kg"),
    "uree": Product(Note("Urea 46"), 46, "kg"),
    "solution": Product(Note("Nitrogen solution 39"), 39, "L"),
}
