"""Keys of a study that are each valid, but cannot hold together."""

from collections.abc import Iterator
from itertools import permutations
from typing import TYPE_CHECKING

from xitek.wheat.calendar import day_month, season_day

if TYPE_CHECKING:
    from xitek.study.model import Study

LAST_SOWING_DAY = season_day("31/01")
LAST_FIRST_DOSE_DAY = season_day("30/04")


def contradictions(study: "Study") -> list[str]:
    return [*_of_dates(study), *_of_doses(study), *_of_limits(study), *_of_prices(study)]


def _of_dates(study: "Study") -> Iterator[str]:
    ranges, legal_day = study.ranges, study.regulation.spreading_from
    for key, last_day in [
        ("date_libre", LAST_SOWING_DAY),
        ("date_semis", LAST_SOWING_DAY),
        ("date_N1", LAST_FIRST_DOSE_DAY),
    ]:
        if getattr(ranges, key)[1] > last_day:
            yield f"ranges.{key} must lie between 01/09 and {day_month(last_day)}"
    if legal_day > LAST_FIRST_DOSE_DAY:
        last = day_month(LAST_FIRST_DOSE_DAY)
        yield f"regulation.spreading_from must lie between 01/09 and {last}"
    decides_sowing = study.stages.sowing == "date_semis"
    if decides_sowing and ranges.date_libre[1] > ranges.date_semis[1]:
        yield (
            f"ranges.date_libre frees the field as late as {day_month(ranges.date_libre[1])}, "
            f"after ranges.date_semis ends on {day_month(ranges.date_semis[1])}: move one of them"
        )
    if "N1" in study.stages.nitrogen:
        if legal_day > ranges.date_N1[1]:
            yield (
                f"regulation.spreading_from ({day_month(legal_day)}) comes after the end of "
                f"ranges.date_N1 ({day_month(ranges.date_N1[1])}): move one, or drop N1"
            )
        sowing_key = study.stages.sowing
        if max(legal_day, ranges.date_N1[0]) <= getattr(ranges, sowing_key)[1]:
            yield (
                f"ranges.date_N1 and regulation.spreading_from open N1 before ranges.{sowing_key} "
                "ends: start N1 later"
            )


def _dose_ranges(study: "Study") -> dict[str, tuple[int, int]]:
    return {f"ranges.qt_{s}": getattr(study.ranges, f"qt_{s}") for s in study.stages.nitrogen}


def _of_doses(study: "Study") -> Iterator[str]:
    doses, step = _dose_ranges(study), study.ranges.dose_step_kg_ha
    for key, (low, high) in doses.items():
        if low % step or high % step:
            yield f"the ends of {key} must be multiples of ranges.dose_step_kg_ha ({step})"
        if low > study.regulation.max_dose_kg_ha:
            yield f"{key} starts above regulation.max_dose_kg_ha: lower one or raise the other"
    if sum(low for low, _ in doses.values()) > study.regulation.max_total_kg_ha:
        yield f"the lowest doses of {', '.join(doses)} add up to over regulation.max_total_kg_ha"


def _of_limits(study: "Study") -> Iterator[str]:
    doses, regulation = _dose_ranges(study), study.regulation
    most_kg_ha = sum(min(high, regulation.max_dose_kg_ha) for _, high in doses.values())
    reachable = {
        "nitrogen_kg_ha": (
            sum(low for low, _ in doses.values()),
            min(most_kg_ha, regulation.max_total_kg_ha),
        ),
        "nitrogen_passes": (
            sum(low > 0 for low, _ in doses.values()),
            sum(high > 0 for _, high in doses.values()),
        ),
    }
    limits = {f"goal.limits[{i}]": limit for i, limit in enumerate(study.goal.limits, start=1)}
    for key, limit in limits.items():
        if limit.quantity in reachable:
            least, most = reachable[limit.quantity]
            if max(limit.sign * (end - limit.bound) for end in (least, most)) < 0:
                yield (
                    f"{key} bounds {limit.quantity} at {limit.bound:g}, but stages.nitrogen, "
                    f"{', '.join(doses)} and the regulation keep it within {least:g}–{most:g}"
                )
    for (floor_key, floor), (ceiling_key, ceiling) in permutations(limits.items(), 2):
        crossed = floor.sign > 0 > ceiling.sign and floor.bound > ceiling.bound
        shares = [limit.share_of_years for limit in (floor, ceiling) if limit.share_of_years]
        overlap = not shares or sum(shares) > 1
        if floor.quantity == ceiling.quantity and crossed and overlap:
            yield f"{floor_key} asks for more {floor.quantity} than {ceiling_key} allows"


def _of_prices(study: "Study") -> Iterator[str]:
    if study.prices.protein_ceiling_pct < study.prices.protein_reference_pct:
        yield "prices.protein_ceiling_pct is below prices.protein_reference_pct"
