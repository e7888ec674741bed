"""What became of the nitrogen, as columns of the season tables."""

from weather import Note
from xitek.wheat.keys import Usual
from xitek.wheat.lever import Outcome
from xitek.wheat.levers.nitrogen.keys import UNIT
from xitek.wheat.stages import Trait

OUTCOMES = (
    Outcome(
        "nitrogen_kg_ha",
        Note("fertiliser"),
        Usual(20, 400, UNIT),
        headline=True,
        trait=Trait(
            30,
            Note("{value} kg N/ha in all ({change})"),
            idea="nitrogen",
        ),
    ),
    Outcome("balance_kg_ha", Note("balance"), Usual(20, 400, UNIT)),
    Outcome(
        "residual_n_kg_ha",
        Note("left at harvest"),
        Usual(5, 200, UNIT),
    ),
    Outcome("autumn_n_kg_ha", Note("soil N in November"), Usual(10, 250, UNIT)),
    Outcome(
        "leached_n_kg_ha",
        Note("leaching"),
        Usual(1, 150, UNIT),
        decimals=1,
        headline=True,
        trait=Trait(8, Note("{value} kg N/ha leached ({change})")),
    ),
    Outcome("leached_after_harvest_kg_ha", Note("leaching after harvest"), Usual(1, 150, UNIT), 1),
    Outcome("drainage_mm", Note("drainage"), Usual(20, 1500, "mm")),
    Outcome("nitrate_mg_l", Note("nitrate in drainage"), Usual(5, 250, "mg/L")),
    Outcome(
        "n2o_n_kg_ha",
        Note("N₂O"),
        Usual(0.2, 10, UNIT),
        decimals=None,
    ),
    Outcome(
        "nitrogen_passes",
        Note("nitrogen passes"),
        Usual(1, 6, ""),
        decimals=None,
        trait=Trait(
            1,
            Note("{value} passes a year ({change})"),
            idea="passes",
        ),
    ),
)
