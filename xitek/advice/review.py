"""A farm's past harvests, each beside what the model expected and what limited it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rules import RuleSheet
from xitek.advice import limits
from xitek.advice.fields import obstacle_to
from xitek.advice.hindsight import hindsight, mean_change
from xitek.advice.past import assumptions
from xitek.estimate import RANGE_80
from xitek.farm import FieldSeason
from xitek.farm.schema import AREA, CROP, HARVESTED
from xitek.harvests import Learning, PastSeasons
from xitek.harvests.replay import YIELD
from xitek.harvests.work import has_doses
from xitek.language import Note, plural
from xitek.process import Floats
from xitek.study.setting import Setting
from xitek.wheat.outcomes import MARGIN

SEASONS_AT_ONCE = 100

_LEFT_OUT = Note("A figure of this season is not believable, and is not learned from.")


class Range(NamedTuple):
    """A mean, and the range that holds eight cases in ten."""

    low: float = math.nan
    mean: float = math.nan
    high: float = math.nan


@dataclass
class Reviewed:
    """A field-season. One that was not replayed has only its `notes`.

    `expected` is by harvested value, from the farm's other years. `losses_q_ha` is by limit.
    `doses` are a sheet's, by stage, and `changes` what they do in place of those `spread`.
    """

    season: FieldSeason
    notes: list[str]
    expected: dict[str, Range] = field(default_factory=dict)
    losses_q_ha: dict[str, float] = field(default_factory=dict)
    is_absurd: bool = False
    spread_kg_ha: float = math.nan
    doses: list[tuple[str, float]] | None = None
    changes: dict[str, Floats] = field(default_factory=dict)

    def harvested(self, name: str) -> float:
        value = self.season.values().get(name)
        return value if isinstance(value, float) else math.nan

    @property
    def yield_q_ha(self) -> float:
        return self.harvested(YIELD)

    def change(self, name: str) -> Range:
        if (own := self.changes.get(name)) is None:
            return Range()
        low, high = np.quantile(own, RANGE_80)
        return Range(float(low), float(own.mean()), float(high))

    @property
    def surprise_q_ha(self) -> float:
        """The yield less what was expected, or 0 if it is within its range."""
        harvest, (low, mean, high) = self.yield_q_ha, self.expected.get(YIELD, Range())
        return harvest - mean if harvest < low or (harvest > high and not self.is_absurd) else 0.0

    @property
    def limit(self) -> str:
        return limits.main_limit(self.losses_q_ha, self.surprise_q_ha) if self.expected else ""

    @property
    def findings(self) -> list[Note]:
        found = limits.describe_limits(self.losses_q_ha, self.surprise_q_ha)
        return [*([_LEFT_OUT] if self.is_absurd else []), *(found if self.expected else ())]


def review_seasons(
    records: Sequence[FieldSeason],
    past: PastSeasons,
    learning: Learning,
    setting: Setting,
    sheet: RuleSheet | None,
) -> list[Reviewed]:
    """Each of the `records`, in order. `past` holds those that can be replayed."""
    has_crops = any(CROP in each.description for each in records)
    absurd, replayed = {each[:2] for each in learning.left_out}, []
    rows = learning.table.to_dict("records")
    for season, parcel, row in zip(past.seasons, past.problem.farm.parcels, rows, strict=True):
        notes: list[str] = [*assumptions(season, parcel, has_crops)]
        if not any(map(season.measured, HARVESTED)):
            notes.insert(0, Note("No harvest is on record."))
        kind = "expected" if season.field in learning.terms else "untaught"
        ends = "_low", "", "_high"
        expected = {n: Range(*(row[f"{n}_{kind}{end}"] for end in ends)) for n in HARVESTED}
        replayed.append(Reviewed(season, notes, expected, is_absurd=_key(season) in absurd))
    for part, ranks in past.in_parts(SEASONS_AT_ONCE):
        _simulate(replayed[ranks], part, learning, sheet)
    by_key = {_key(each.season): each for each in replayed}
    return [by_key.get(_key(each)) or _not_replayed(each, setting) for each in records]


def _key(season: FieldSeason) -> tuple[str, int]:
    return season.field, season.harvest_year


def _not_replayed(season: FieldSeason, setting: Setting) -> Reviewed:
    cause = obstacle_to(season, setting)
    if not cause and not any(map(season.measured, HARVESTED)):
        cause = Note("No harvest is on record.")
    cause = cause or Note("The weather does not cover this season.")
    return Reviewed(season, [Note("Not replayed."), cause])


def _simulate(
    own: Sequence[Reviewed], past: PastSeasons, learning: Learning, sheet: RuleSheet | None
) -> None:
    """Gives the seasons their losses and the sheet's effects, with all that was learned."""
    terms = [learning.terms.get(each.field) for each in past.seasons]
    readings = past.readings[["season", "variable", "observed"]].itertuples(index=False)
    believed = [
        (*_key(past.seasons[rank]), *rest) not in learning.left_out for rank, *rest in readings
    ]
    for name, losses in limits.losses_q_ha(past, terms, np.array(believed, bool)).items():
        for each, loss in zip(own, losses.tolist(), strict=True):
            each.losses_q_ha[name] = loss
    if sheet:
        found = hindsight(past, terms, sheet)
        for rank, each in enumerate(own):
            each.doses = found.doses[rank]
            if has_doses(each.season):
                each.spread_kg_ha = float(found.spread_kg_ha[rank])
                each.changes = {name: changes[rank] for name, changes in found.changes.items()}


def sheet_notes(reviewed: Sequence[Reviewed]) -> Iterator[Note]:
    """What a sheet would have changed on the whole farm, by area if every field gives its own."""
    if not (compared := [each for each in reviewed if each.changes]):
        yield Note("No season has its doses on record, so the sheet's are compared with nothing.")
        return
    areas_ha = np.array([each.season.description.get(AREA, 0.0) for each in compared])
    weights = areas_ha if areas_ha.all() else np.ones(len(compared))
    totals = [(each.spread_kg_ha, sum(kg for _, kg in each.doses or ())) for each in compared]
    spread, advised = np.average(totals, 0, weights)
    yield plural(
        "Over {count} season, the sheet would have given {advised:.0f} kg N/ha in place of "
        "{spread:.0f}. Its effects, with their 80 % range over the model's variants:",
        "Over {count} seasons, the sheet would have given {advised:.0f} kg N/ha in place of "
        "{spread:.0f}. Its effects, with their 80 % range over the model's variants:",
        len(compared),
        advised=float(advised),
        spread=float(spread),
    )
    lines = {
        MARGIN: Note("  margin {mean:+.0f} €/ha ({low:+.0f} to {high:+.0f})"),
        "protein_pct": Note("  protein {mean:+.2f} point ({low:+.2f} to {high:+.2f})"),
        "leached_n_kg_ha": Note("  leaching {mean:+.1f} kg N/ha ({low:+.1f} to {high:+.1f})"),
    }
    for name, line in lines.items():
        change = mean_change(np.array([each.changes[name] for each in compared]), weights)
        yield line.format(mean=change.mean, low=change.low, high=change.high)
