"""What the model's variants differ in, sorted into themes that an agronomist would name."""

from dataclasses import replace

from crop_model import TERM_BOUNDS, VARIANT_COUNT
from xitek.language import Note
from xitek.wheat.levers.nitrogen import Nitrogen
from xitek.wheat.problem import WheatProblem

VARIETY = Note("how the variety differs from its catalogue notes")
INN_BIAS = Note("whether INN readings run high or low")
# Each theme has the parameters of some groups. One that is named in full is taken from its group.
THEMES = {
    Note("the dates of the crop's stages"): (
        *(
            "phenology",
            "variety.ear_1cm",
            "variety.ear_1cm_to_heading",
            "variety.vernalisation_need",
        ),
        *("variety.heading_note_effect", "variety.alternativity_effect"),
    ),
    Note("how much a well-fed crop yields"): (
        *("stand", "canopy", "growth", "grain_set", "grain_filling"),
        *("variety.max_grain_weight", "field.co2_effect"),
    ),
    Note("how much nitrogen the soil supplies and keeps"): (
        *("soil_nitrogen", "residues", "organic", "cover", "field", "losses"),
    ),
    Note("how much of the fertiliser reaches the crop"): ("fertiliser",),
    Note("how the crop takes up nitrogen and turns it into protein"): (
        *("crop_nitrogen", "variety.protein_note_effect"),
    ),
    Note("how much the crop suffers from drought or from a wet soil"): (
        *("atmosphere", "water", "roots", "field.initial_moisture", "field.drying_with_warming"),
    ),
    Note("the harm done by diseases, pests, lodging and a wet harvest"): (
        *("disease", "rust", "fungicide", "fusarium", "pests", "accidents", "variety"),
        *("field_work", "ripening", "quality"),
    ),
    Note("how much fields differ in what nobody sees"): ("luck",),
    VARIETY: ("varieties",),
    INN_BIAS: (),
}
_THEME_OF = {name: theme for theme, names in THEMES.items() for name in names}


def theme_of(name: str) -> Note | None:
    """The theme of a parameter or a term. Those that only serve trials have none."""
    return _THEME_OF.get(name) or _THEME_OF.get(name.partition(".")[0])


def doubting_only(theme: Note, problem: WheatProblem) -> WheatProblem:
    """The problem with variants that differ in that theme alone."""
    departures = problem.parameters.variants or {}
    variants = {name: own for name, own in departures.items() if theme_of(name) == theme}
    for variety in problem.farm.varieties if theme != VARIETY else ():
        terms = (f"varieties.{variety.name}.{term}" for term in TERM_BOUNDS["varieties"])
        variants |= dict.fromkeys(terms, (0.0,) * VARIANT_COUNT)
    sure = {} if theme == INN_BIAS else {"inn_bias_sd": 0.0}
    levers = tuple(
        v.model_copy(update=sure) if isinstance(v, Nitrogen) else v for v in problem.levers
    )
    return replace(
        problem, parameters=replace(problem.parameters, variants=variants), levers=levers
    )
