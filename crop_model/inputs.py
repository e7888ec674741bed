"""What can be applied to a crop."""

from enum import Enum


class Input(Enum):
    """An input, with its place among the state's ledgers, its unit and the most in one pass."""

    NITROGEN = (0, "kg N/ha", 2000.0)  # ammonium nitrate
    UREA = (1, "kg N/ha", 2000.0)
    SOLUTION = (2, "kg N/ha", 2000.0)  # urea and ammonium nitrate in water
    SLURRY = (3, "m³/ha", 500.0)  # from pigs
    MANURE = (4, "t/ha", 500.0)  # from cattle, fresh
    COMPOST = (5, "t/ha", 500.0)  # of green waste
    FUNGICIDE = (6, "label doses", 10.0)
    REGULATOR = (7, "label doses", 10.0)
    WATER = (8, "mm", 1000.0)

    def __init__(self, ledger: int, unit: str, most: float) -> None:
        self.ledger, self.unit, self.most = ledger, unit, most


MINERAL_FERTILISERS = (Input.NITROGEN, Input.UREA, Input.SOLUTION)
ORGANIC_FERTILISERS = (Input.SLURRY, Input.MANURE, Input.COMPOST)
