"""What can be applied to a crop."""

from enum import Enum


class Input(Enum):
    """An input, with its unit and the most that one pass may bring.

    The state has three rows for each: `<name>_due`, `<name>_applied` and `<name>_passes`.
    """

    NITROGEN = ("kg N/ha", 2000.0)  # as ammonium nitrate
    WATER = ("mm", 1000.0)
    FUNGICIDE = ("label doses", 10.0)
    MANURE = ("t/ha", 500.0)  # fresh farmyard manure

    def __init__(self, unit: str, most: float) -> None:
        self.unit, self.most = unit, most

    def row(self, kind: str) -> str:
        return f"{self.name.lower()}_{kind}"
