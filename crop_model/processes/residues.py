"""Buried crop residues, and the microbes that hold nitrogen as they break them down.

The equations are those of STICS (`mineral.f90` and `ResiduParamDec.f90`), for one pool.
"""

from typing import NamedTuple

from crop_model.engine.lanes import layer_of
from crop_model.engine.maths import ONE, TINY, ZERO, fraction, maximum, minimum, where
from crop_model.state import OneSeason, Real

LAST_TRACE_C_KG_HA = Real(10.0)


class Residues(NamedTuple):
    base_decay: Real
    decay_per_nitrogen: Real
    assimilation: Real
    base_microbial_c_n: Real
    microbial_c_n_slope: Real
    least_microbial_c_n: Real
    humification_ceiling: Real
    humification_slope: Real
    humus_n_c: Real
    starved_pace: Real
    microbial_reach: Real


def decay_rate(n_c: Real, residues: Residues) -> Real:
    """The share that decays in a day at 15 °C, for a residue of this N:C ratio (`kres`)."""
    return residues.base_decay + residues.decay_per_nitrogen * n_c


def microbial_c_n(n_c: Real, residues: Residues) -> Real:
    """The C:N ratio of the microbes that feed on it (`CsurNbio`)."""
    line = residues.base_microbial_c_n - residues.microbial_c_n_slope * n_c
    return maximum(line, residues.least_microbial_c_n)


def humified_share(n_c: Real, residues: Residues) -> Real:
    """The share of their carbon that becomes humus when they die (`hres`)."""
    return ONE - residues.humification_ceiling / (ONE + residues.humification_slope * n_c)


def decompose(season: OneSeason, residues: Residues) -> None:
    """Residues decay into microbes, which release spare nitrogen or draw on the topsoil's.

    Short of nitrogen, they work more slowly and grow poorer in it, as in STICS. That they reach
    only a share of the topsoil's in a day is ours. What they will pass on to humus is booked at
    once, so `microbial_n_kg_ha` is what they will give back.
    """
    topsoil = layer_of(season, 0)
    n_c = season.residue_n_kg_ha / (season.residue_c_kg_ha + TINY)
    unhindered = fraction(decay_rate(n_c, residues) * season.microbial_activity)
    need_per_c = residues.assimilation / microbial_c_n(n_c, residues) - n_c
    within_reach_kg_ha = topsoil.mineral_n_kg_ha * fraction(
        residues.microbial_reach * season.microbial_activity
    )
    need_kg_ha = maximum(need_per_c * unhindered * season.residue_c_kg_ha, TINY)
    fed = minimum(within_reach_kg_ha / need_kg_ha, ONE)
    pace = residues.starved_pace + (ONE - residues.starved_pace) * fed
    share = where(season.residue_c_kg_ha > LAST_TRACE_C_KG_HA, unhindered * pace, ONE)

    carbon_kg_ha, nitrogen_kg_ha = share * season.residue_c_kg_ha, share * season.residue_n_kg_ha
    taken_kg_ha = minimum(need_per_c * carbon_kg_ha, within_reach_kg_ha)  # negative if released
    in_microbes_kg_ha = nitrogen_kg_ha + taken_kg_ha
    humus_c_kg_ha = humified_share(n_c, residues) * residues.assimilation * carbon_kg_ha
    humified_kg_ha = minimum(residues.humus_n_c * humus_c_kg_ha, maximum(in_microbes_kg_ha, ZERO))

    season.residue_c_kg_ha -= carbon_kg_ha
    season.residue_n_kg_ha -= nitrogen_kg_ha
    season.microbial_n_kg_ha += in_microbes_kg_ha - humified_kg_ha
    season.humified_n_kg_ha += humified_kg_ha
    topsoil.mineral_n_kg_ha -= taken_kg_ha
    season.mineralised_n_kg_ha -= taken_kg_ha
