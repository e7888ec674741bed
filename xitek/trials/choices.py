"""What a calibration fits, and how much it listens to each measurement."""

from crop_model import DEFINITIONS

# A parameter is fitted by default when parameters.toml gives it that status, and a prior.
FITTED_NAMES = tuple(name for name, entry in DEFINITIONS.items() if entry.status == "fitted")
PRIOR_SDS_IN_BOUNDS = 6
TERM_SDS = {
    "varieties": {"heading_note": 1.0, "ear_1cm": 0.1, "protein_note": 1.2, "vigour": 0.04},
    "sites": {"nitrogen_supply": 0.4, "available_water": 0.25, "growth": 0.07},
}

# The error expected of a good model on one plot: so much in the variable's unit, plus a share of
# the value measured.
EXPECTED_ERRORS = {
    "grain_yield_dry_t_ha": (0.7, 0.0),
    "protein_pct": (1.0, 0.0),
    "grain_n_kg_ha": (30, 0.1),
    "crop_n_kg_ha": (6, 0.12),
    "biomass_t_ha": (0.25, 0.1),
    "grains_per_m2": (2500, 0.0),
    "lai": (0.2, 0.15),
    "soil_mineral_n_kg_ha": (20, 0.0),
    "emergence": (8, 0.0),
    "ear_1cm": (5.5, 0.0),
    "heading": (4, 0.0),
    "anthesis": (5, 0.0),
    "maturity": (6, 0.0),
}

# That error has four parts, given here as shares of it. What is not known of a soil is common to a
# site, and a season's mishaps are common to a trial.
# A series (plots that differ only in nitrogen) shares its place in the field and its treatment.
# The rest is the plot's own. The smaller a share, the more the fit attends to that part: the
# level of trials, the contrasts between series, or the shape of the response to nitrogen.
SITE_SHARE = 0.1
UNMEASURED_SITE_SHARE = 0.35  # where not even the available water is known
TRIAL_SHARE = 0.35
SERIES_SHARE = 0.38
PLOT_SHARE = 0.55
# Site and variety terms would mistake a season's mishaps for a trait, so they allow for more.
TRIAL_SHARE_WITH_TERMS = 1.4

# The error expected on the slope of a series' curve at its measured best rate, which is what
# sets that rate. Nitrogen pays down to 5.4 kg of dry grain a kg.
SLOPE_ERROR_KG_KG = 3.0
# The same on a trial's mean response to fungicides.
FUNGICIDE_ERROR_T_HA = 0.5

# Plots in a trial past which more add less: n count as √(n × this).
FULL_TRIAL = 3
