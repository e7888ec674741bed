"""How the variants of the model depart from it, and the error that they leave unexplained."""

import tomllib
import zlib
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

VARIANT_COUNT = 20
# What each variant adds to a value, under `group.name`, or to a term, under `kind.owner.name`.
Departures = Mapping[str, tuple[float, ...]]

# What a catalogue does not tell of a variety, as standard deviations of its terms (assumed). Notes
# are given to half a point, and a variety's yield is known to about 2 q/ha.
VARIETY_SDS = {"heading_note": 0.4, "ear_1cm": 0.04, "protein_note": 0.6, "vigour": 0.02}

_SCORES = [NormalDist().inv_cdf((rank + 0.5) / VARIANT_COUNT) for rank in range(VARIANT_COUNT)]


@lru_cache(maxsize=4096)
def normal_scores(name: str) -> NDArray[np.float64]:
    """0 for the model itself, then a standard normal for each variant, which `name` alone sets.

    They are evenly spaced quantiles in a shuffled order, so that so few have a mean of 0.
    """
    rng = np.random.default_rng(zlib.crc32(name.casefold().encode()))
    return np.append(0.0, rng.permutation(_SCORES) / np.std(_SCORES))


@cache
def shipped_variants() -> tuple[Departures, Mapping[str, float]]:
    """The departures, and the standard deviation of each remaining error."""
    table = tomllib.loads(files("crop_model").joinpath("variants.toml").read_text(encoding="utf-8"))
    return {name: tuple(own) for name, own in table["variants"].items()}, table["remaining_errors"]
