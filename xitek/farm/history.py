"""What a field keeps from one year to the next."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from xitek.farm.names import WINTER_WHEAT
from xitek.farm.record import FieldSeason
from xitek.farm.schema import CROP, LASTING, LASTING_IN_WHEAT, PREVIOUS_CROP


def is_winter_wheat(season: FieldSeason) -> bool:
    """Whether its crop is winter wheat, as it is where no crop is given."""
    return season.description.get(CROP, WINTER_WHEAT[0]) in WINTER_WHEAT


def with_history(seasons: Sequence[FieldSeason]) -> list[FieldSeason]:
    """The same records, each completed from the other years of its field.

    Its area and soil are those last given or, before that, first given. Its previous crop is the
    crop of the year before, and its objective that of its last wheat.
    """
    by_field: dict[str, list[int]] = {}
    for index in sorted(range(len(seasons)), key=lambda index: seasons[index].harvest_year):
        by_field.setdefault(seasons[index].field.casefold(), []).append(index)
    completed = list(seasons)
    for indices in (indices for indices in by_field.values() if len(indices) > 1):
        crops = {seasons[i].harvest_year + 1: seasons[i].description.get(CROP) for i in indices}
        lasting: dict[str, Any] = {}
        of_wheat: dict[str, Any] = {}
        for index in reversed(indices):
            lasting |= _among(seasons[index], LASTING)
        for index in indices:
            season = seasons[index]
            lasting |= _among(season, LASTING)
            kept = dict(lasting)
            if is_winter_wheat(season):
                of_wheat |= _among(season, LASTING_IN_WHEAT)
                kept |= of_wheat
            if crop := crops.get(season.harvest_year):
                kept[PREVIOUS_CROP] = crop
            completed[index] = replace(season, description={**kept, **season.description})
    return completed


def _among(season: FieldSeason, columns: Sequence[str]) -> dict[str, Any]:
    return {name: season.description[name] for name in columns if name in season.description}
