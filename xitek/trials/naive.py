"""The rival that the model must beat: a curve that knows only the total dose of nitrogen."""

import numpy as np
import pandas as pd

from xitek.trials.replay import Floats
from xitek.trials.variables import PROTEIN, YIELD

NAIVE_VARIABLES = (YIELD, PROTEIN, "grain_n_kg_ha")


def naive_errors(pairs: pd.DataFrame) -> pd.DataFrame:
    errors = pd.DataFrame(np.nan, pairs.index, ["naive", "naive_unseen"])
    harvests = pairs[pairs["variable"].isin(NAIVE_VARIABLES) & pairs["at_harvest"]]
    for _, every_source in harvests.groupby("variable"):
        for _, source in every_source.groupby("source"):
            errors.loc[source.index, "naive"] = _curve_errors(source, source)
            for _, trial in source.groupby("trial"):
                # A source with a single trial can only borrow the curve of the others.
                pool = source if len(source) > len(trial) else every_source
                if len(pool) > len(trial):
                    unseen = _curve_errors(pool.drop(trial.index), trial)
                    errors.loc[trial.index, "naive_unseen"] = unseen
    return errors


def _curve_errors(fitted: pd.DataFrame, judged: pd.DataFrame) -> Floats:
    """Errors of a parabola in total N, held level outside the doses on which it was fitted."""
    doses = fitted["nitrogen_kg_ha"]
    powers = np.vander(doses, min(3, doses.nunique()))
    curve = np.linalg.lstsq(powers, fitted["observed"].to_numpy())[0]
    predicted = np.polyval(curve, judged["nitrogen_kg_ha"].clip(doses.min(), doses.max()))
    return np.asarray(predicted - judged["observed"])
