"""What a trial may apply and measure, and how each measurement is read from the model."""

from dataclasses import dataclass

from crop_model import Input
from crop_model.inputs import MINERAL_FERTILISERS, ORGANIC_FERTILISERS
from xitek.language import Note


@dataclass(frozen=True)
class TrialVariable:
    label: str
    unit: str
    reading: str  # of a crop_model.Crop
    scale: float  # from the reading's unit to this one
    plausible: tuple[float, float]
    usual_mistake: str


DIGITS = 5  # significant, in the tables that are written

# Each input, and the most that is believed of one pass.
INPUTS = {
    "nitrogen": (Input.NITROGEN, 500),
    "irrigation": (Input.WATER, 200),
    "fungicide": (Input.FUNGICIDE, 3),
    "regulator": (Input.REGULATOR, 3),
    "urea": (Input.UREA, 500),
    "solution": (Input.SOLUTION, 500),
    "manure": (Input.MANURE, 150),
    "slurry": (Input.SLURRY, 150),
    "compost": (Input.COMPOST, 150),
}

FERTILISERS = (*MINERAL_FERTILISERS, *ORGANIC_FERTILISERS)

YIELD = "grain_yield_dry_t_ha"
PROTEIN = "protein_pct"
# Yields as weighed, with the t/ha in their unit. Reading turns them into dry yields.
MOIST_YIELDS = {"yield_q_ha": 0.1, "yield_t_ha": 1.0}
GRAIN_VARIABLES = (YIELD, PROTEIN, "grain_n_kg_ha", "grains_per_m2")

MEASURES = {
    YIELD: TrialVariable(
        Note("Dry yield"),
        "t/ha",
        "dry_yield_t_ha",
        1,
        (0, 18),
        Note("check its unit. Yields in q/ha are called yield_q_ha."),
    ),
    PROTEIN: TrialVariable(
        Note("Protein"), "%", "protein_pct", 1, (4, 25), Note("is it nitrogen, a fraction or g/kg?")
    ),
    "grain_n_kg_ha": TrialVariable(
        Note("Grain nitrogen"), "kg/ha", "grain_n_kg_ha", 1, (0, 450), Note("is it in g/ha?")
    ),
    "crop_n_kg_ha": TrialVariable(
        Note("Crop nitrogen"), "kg/ha", "crop_n_kg_ha", 1, (0, 600), Note("is it in g/ha?")
    ),
    "biomass_t_ha": TrialVariable(
        Note("Biomass"), "t/ha", "biomass_g_m2", 0.01, (0, 35), Note("is it in g/m² or kg/ha?")
    ),
    "grains_per_m2": TrialVariable(
        Note("Grains"),
        "/m²",
        "grains_m2",
        1,
        (200, 50_000),
        Note("is it in thousands, or per ear?"),
    ),
    "lai": TrialVariable(
        Note("Leaf area index"), "m²/m²", "lai", 1, (0, 12), Note("is it a cover in %?")
    ),
    "soil_mineral_n_kg_ha": TrialVariable(
        Note("Soil mineral nitrogen"),
        "kg/ha",
        "soil_mineral_n_kg_ha",
        1,
        (0, 1000),
        Note("is it nitrate?"),
    ),
}
STAGES = {
    name: TrialVariable(label, "days", f"{name}_day", 1, (0, 400), "")
    for name, label in {
        "emergence": "Emergence",
        "ear_1cm": "Ear at 1 cm",
        "heading": "Heading",
        "anthesis": "Anthesis",
        "maturity": "Maturity",
    }.items()
}
VARIABLES = MEASURES | STAGES
