"""Weather that a climate model simulated, whose warming does not follow the calendar."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from weather.errors import WeatherError
from weather.warming import WARMING_C

MODELS_FILE = Path(__file__).parent / "ensembles" / "warming_curves.toml"
CURVES_PATHWAY = "rcp85"  # the emissions under which the models' warming is known
LAST_OBSERVED_YEAR = 2025
FIRST_PROJECTED_YEAR = 2041  # a series with a year of days from then on was not measured
LEVEL_YEARS = 20  # over which a level of warming is a mean
_PATHWAY = re.compile(r"(?<![a-z])(rcp[ _-]?\d[.,_]?\d|ssp[ _-]?\d[ _-]?\d[.,_]?\d)")


def _squeezed(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", text.lower())


def _warming_curves() -> tuple[float, dict[str, list[float]]]:
    """The exponent, and each model's (a, b), of: pivot year = a + b × level ** exponent."""
    content = tomllib.loads(MODELS_FILE.read_text("utf-8"))
    return content["exponent"], content["models"]


@dataclass(frozen=True)
class Projection:
    """A model, as "HadGEM2-ES_CCLM4-8-17", and its emissions, as "rcp85". Each may be unknown."""

    model: str = ""
    pathway: str = ""

    def pivot_year(self, level_c: float) -> int | None:
        """The year in which the model brings France to this level of warming, if it is known."""
        exponent, curves = _warming_curves()
        if self.pathway != CURVES_PATHWAY or self.model not in curves:
            return None
        start, pace = curves[self.model]
        return round(float(start + pace * level_c**exponent))

    def warming_by_year(self, days: pd.DataFrame) -> dict[float, float] | None:
        """France's warming [°C] along these days: by the model's pivot years, or else measured
        on the days from their own past. None if neither tells.
        """
        observed = {year: c for year, c in WARMING_C.items() if year <= 2005.5}
        levels_c = (2.0, 2.7, 4.0, 5.0, 6.0, 7.0)
        pivots = {pivot - 0.5: c for c in levels_c if (pivot := self.pivot_year(c))}
        if pivots:
            return observed | pivots
        mean_c = ((days["tmin"] + days["tmax"]) / 2).dropna()
        by_year = mean_c.groupby(pd.DatetimeIndex(mean_c.index).year)
        yearly_c = by_year.mean()[by_year.size() >= 330]
        past_c = yearly_c.loc[:LAST_OBSERVED_YEAR]
        if len(past_c) < LEVEL_YEARS / 2:
            return None
        past_levels_c = np.interp(past_c.index, list(WARMING_C), list(WARMING_C.values()))
        yearly_c = yearly_c.reindex(range(yearly_c.index[0], yearly_c.index[-1] + 1))
        smooth_c = yearly_c.rolling(LEVEL_YEARS + 1, center=True, min_periods=1).mean()
        smooth_c = (smooth_c - past_c.mean() + past_levels_c.mean())[yearly_c.notna()]
        later_c = smooth_c.loc[LAST_OBSERVED_YEAR + 1 :].clip(WARMING_C[2005.5], 8)
        return observed | dict(zip(later_c.index, later_c, strict=True)) if len(later_c) else None


def projection_named(*texts: str) -> Projection:
    """The model and the emissions that the first of these texts to name one gives."""
    _, curves = _warming_curves()

    def names(text: str, model: str) -> bool:
        global_model, regional_model = model.split("_")
        return all(
            _squeezed(name) in _squeezed(text)
            for name in (global_model, regional_model.partition("-")[0])
        )

    models = (model for text in texts for model in curves if names(text, model))
    pathways = (_squeezed(found[1]) for text in texts if (found := _PATHWAY.search(text.lower())))
    return Projection(next(models, ""), next(pathways, ""))


def one_projection(parts: Sequence[Projection], source: str) -> Projection:
    """The run that several files make together, such as its history and its future."""
    models = {part.model for part in parts if part.model}
    pathways = {part.pathway for part in parts if part.pathway}
    if len(models) > 1 or len(pathways) > 1:
        raise WeatherError(
            "{source} mixes {names}. Give one model's own past and future, under one pathway of "
            "emissions."
        ).format(source=source, names=sorted(models if len(models) > 1 else pathways))
    return Projection("".join(models), "".join(pathways))
