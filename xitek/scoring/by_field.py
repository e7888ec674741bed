"""What one sheet for a whole farm earns on each of its fields."""

import math
from collections.abc import Mapping

import pandas as pd

from xitek.grouping import over_variants
from xitek.scoring.playing import Played
from xitek.scoring.statistics import BASELINES, gain_columns
from xitek.wheat import WheatProblem

# A loss under this is no reason for a sheet of its own.
NOTABLE_LOSS_EUR_HA = 5


def gains_by_field(played: Mapping[str, Played], name: str, problem: WheatProblem) -> pd.DataFrame:
    """A row a field: the means of the strategy `name`, and its gain over each baseline.

    A field is `served_badly` if a baseline does better there, notably and beyond sampling error.
    """
    own, rows = played[name], []
    gains = {b: own.score_eur_ha - played[b].score_eur_ha for b in BASELINES if b in played}
    for index, parcel in enumerate(problem.farm.parcels):
        here = own.field_index == index
        soil, previous_crop = parcel.kind
        row = {"field": parcel.name, "soil": soil, "previous_crop": previous_crop}
        figures = {"area_ha": parcel.area_ha, "seasons": int(here.sum())}
        variants = None if own.variants is None else own.variants[here]
        estimates = {
            b: over_variants(gain[here], variants) for b, gain in gains.items() if here.any()
        }
        for column in ("margin_eur_ha", *problem.reported_outcomes):
            figures[column] = own.outcomes[column][here].mean() if here.any() else math.nan
        for baseline, gain in estimates.items():
            figures |= gain_columns(baseline, gain)
        losses = (0 - gain for gain in estimates.values())
        is_bad = any(loss.exceeds(NOTABLE_LOSS_EUR_HA) for loss in losses)
        rows.append({**row, **figures, "served_badly": is_bad})
    return pd.DataFrame(rows)
