"""What became of the nitrogen, as columns of the season tables."""

from crop_model import Input
from weather import Note
from xitek.wheat.keys import Usual
from xitek.wheat.lever import Outcome
from xitek.wheat.stages import Trait

UNIT = "kg N/ha"

OUTCOMES = (
    Outcome(
        "nitrogen_kg_ha",
        Note("fertiliser", "engrais"),
        Usual(20, 400, UNIT),
        lambda crop, work: work.total(Input.NITROGEN),
        headline=True,
        trait=Trait(
            30, Note("{value} kg N/ha in all ({change})", "{value} kg N/ha au total ({change})")
        ),
    ),
    Outcome(
        "residual_n_kg_ha",
        Note("left at harvest", "azote restant à la récolte"),
        Usual(5, 200, UNIT),
        lambda crop, work: crop.soil_mineral_n_kg_ha,
    ),
    Outcome(
        "leached_n_kg_ha",
        Note("leaching", "lixiviation"),
        Usual(1, 150, UNIT),
        lambda crop, work: crop.leached_n_kg_ha + crop.next_winter_leaching_kg_ha,
        decimals=1,
        headline=True,
        trait=Trait(
            8, Note("{value} kg N/ha leached ({change})", "{value} kg N/ha lixiviés ({change})")
        ),
    ),
    Outcome(
        "n2o_n_kg_ha",
        Note("N₂O"),
        Usual(0.2, 10, UNIT),
        lambda crop, work: crop.n2o_n_kg_ha,
        decimals=None,
    ),
    Outcome(
        "nitrogen_passes",
        Note("nitrogen passes", "passages d'azote"),
        Usual(1, 6, ""),
        lambda crop, work: work.passes(Input.NITROGEN),
        decimals=None,
        trait=Trait(
            1,
            Note("{value} passes a year ({change})", "{value} passages par an ({change})"),
            idea="passes",
        ),
    ),
)
