"""The shipped model's errors on measured field trials."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files


@dataclass(frozen=True)
class Errors:
    yield_rmse_t_ha: float  # of dry grain
    protein_rmse_pct: float
    stage_mae_days: float


@dataclass(frozen=True)
class Accuracy:
    plots: int
    trials: int
    fitted: Errors  # the shipped values, on the plots that they were fitted to
    unseen: Errors  # the same fit, cross-validated by whole year: the figure to quote


def shipped_accuracy() -> Accuracy:
    table = tomllib.loads(files("crop_model").joinpath("accuracy.toml").read_text(encoding="utf-8"))
    errors = {name: Errors(**entry) for name, entry in table.items() if isinstance(entry, dict)}
    return Accuracy(table["plots"], table["trials"], **errors)
