"""A trial's variety, from the catalogue or from the little that is known of it."""

import numpy as np

from crop_model import VARIETIES, Parameters, Variety
from xitek.trials.sheets import key

CURRENT_RELEASE_YEAR = 2012  # of the varieties whose vigour is 100 %
OLDEST_RELEASE_YEAR = 1962
USUAL_AGE_YEARS = 8
PARIS_BASIN_LATITUDE_DEG = 48.0
TYPICAL_HEADING_NOTE = 6.5

FEED, UNKNOWN_USE, BREAD = -1, 0, 1
# British and German varieties of the reference trials: about when each was released, and what it
# was bred for. Both are recalled, and neither is fitted.
FOREIGN_VARIETIES = {
    "maris_fundin": (1974, FEED),
    "brimstone": (1985, FEED),
    "apollo": (1988, FEED),
    "hereward": (1991, BREAD),
    "crusoe": (2012, BREAD),
    "alcedo": (1974, BREAD),
    "borenos": (1987, BREAD),
    "discus": (2007, BREAD),
    "julius": (2008, BREAD),
}
_BUILT_IN = {key(name): name for name in VARIETIES}


def is_built_in(name: str) -> bool:
    return key(name) in _BUILT_IN


def catalogue_spelling(name: str) -> str:
    return _BUILT_IN.get(key(name), name)


def variety_of(
    name: str, harvest_year: int, latitude_deg: float, parameters: Parameters
) -> Variety:
    """The built-in variety of that name, or else one typical of its time, its place and its use."""
    if name in VARIETIES:
        return VARIETIES[name]
    released, use = FOREIGN_VARIETIES.get(key(name), (harvest_year - USUAL_AGE_YEARS, UNKNOWN_USE))
    years_behind = max(CURRENT_RELEASE_YEAR - max(released, OLDEST_RELEASE_YEAR), 0)
    north_deg = min(max(latitude_deg - PARIS_BASIN_LATITUDE_DEG, -4), 6)
    lateness = parameters["trial_defaults.lateness_with_latitude"] * north_deg
    richness = parameters["trial_defaults.bread_wheat_protein"] * use
    lag = parameters["trial_defaults.breeding_progress"] * years_behind
    return Variety(
        name,
        heading_note=TYPICAL_HEADING_NOTE - lateness,
        lodging_note=parameters["trial_defaults.lodging_note"],
        disease_note=parameters["trial_defaults.disease_note"],
        protein_note=min(max(parameters["trial_defaults.protein_note"] + richness, 1), 9),
        vigour_pct=100 * np.exp(-lag - parameters["trial_defaults.bread_wheat_loss"] * use),
    )
