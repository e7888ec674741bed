"""The model's parameters as a user sees and names them."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import pandas as pd

from crop_model import DEFINITIONS
from rules.names import did_you_mean, nearest
from xitek.errors import InputError
from xitek.storage.parameters import load_parameters


def list_parameters(path: str | Path | None = None) -> pd.DataFrame:
    """Every parameter, with its value in the file if one is named."""
    parameters = load_parameters(path)
    return pd.DataFrame(
        {
            "name": name,
            "value": parameters[name],
            "unit": entry.unit,
            "low": entry.bounds[0],
            "high": entry.bounds[1],
            "status": entry.status,
            "prior": entry.prior,
            "meaning": entry.meaning,
            "source": entry.source,
        }
        for name, entry in DEFINITIONS.items()
    )


def chosen_names(patterns: Sequence[str]) -> list[str]:
    chosen: set[str] = set()
    for pattern in patterns:
        wanted = pattern.strip().lower()
        matches = {
            name for name in DEFINITIONS if wanted in name.split(".") or fnmatchcase(name, wanted)
        }
        if not matches:
            groups = dict.fromkeys(name.partition(".")[0] for name in DEFINITIONS)
            names = [name.partition(".")[2] for name in DEFINITIONS]
            known = DEFINITIONS if "." in wanted else names if nearest(wanted, names) else groups
            hint = did_you_mean(wanted, known)
            raise InputError(
                "'{pattern}' is not a parameter or a group{remedy}", pattern=pattern, remedy=hint
            )
        chosen |= matches
    return [name for name in DEFINITIONS if name in chosen]
