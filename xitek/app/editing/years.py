"""Kinds of year, by their weather, and one season day by day."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

import rules
import weather
from rules.execution import as_written
from xitek.estimate import Estimate
from xitek.extraction.rule_policy import RulePolicy
from xitek.language import Language
from xitek.process import Episodes, Floats, Values
from xitek.scoring.tracing import traced_season
from xitek.wheat import WheatProcess
from xitek.wheat.calendar import day_month, season_day


@dataclass(frozen=True)
class KindOfYear:
    """A third of the seasons. `gain` is one sheet's over the other there, in €/ha."""

    label: str
    bounds: str
    gain: Estimate
    won_share: float
    lost_share: float


@dataclass(frozen=True)
class Decided:
    """What a sheet did as a stage opened, with the readings that its rules test."""

    stage: str
    date: str
    rule: str
    observed: dict[str, str]
    applied: dict[str, str]
    was_bounded: bool


@dataclass(frozen=True, eq=False)
class SeasonStory:
    """`daily` has the columns of `simulate(daily=True)`, and a row for each day of the season."""

    daily: pd.DataFrame
    decisions: tuple[Decided, ...]
    outcomes: dict[str, float]


def weather_figures(seasons: weather.Seasons) -> Values:
    """What tells years apart, whatever is done to the crop."""

    def days(first: str, last: str) -> slice:
        return slice(season_day(first), season_day(last) + 1)

    winter = days("01/12", "28/02")
    return {
        "winter_rain": seasons.rain_mm[days("01/10", "28/02")].sum(axis=0, dtype=float),
        "winter_cold": (seasons.tmin_c[winter] + seasons.tmax_c[winter]).mean(0, dtype=float) / 2,
        "spring_rain": seasons.rain_mm[days("01/03", "31/05")].sum(axis=0, dtype=float),
        "june_heat": seasons.tmax_c[days("01/06", "30/06")].mean(axis=0, dtype=float),
    }


def kinds_of_year(figures: Values, gains: Floats, say: Language) -> dict[str, list[KindOfYear]]:
    def thirds(name: str, values: Floats) -> Iterator[KindOfYear]:
        cuts = np.quantile(values, [1 / 3, 2 / 3])
        low, high = (say.number(cut, int(cuts[1] < 50)) for cut in cuts)
        labels = say(f"year.{name}.thirds").split(" | ")
        for rank, bounds in enumerate((f"< {low}", f"{low} – {high}", f"> {high}")):
            own = gains[np.searchsorted(cuts, values) == rank]
            shares = float(np.mean(own > 0)), float(np.mean(own < 0))
            yield KindOfYear(labels[rank], bounds, Estimate.of(own), *shares)

    return {say(f"year.{name}"): list(thirds(name, values)) for name, values in figures.items()}


def season_story(
    process: WheatProcess, sheet: rules.RuleSheet, season: Episodes, lang: str
) -> SeasonStory:
    vocabulary, printer = sheet.vocabulary, rules.Printer(sheet.vocabulary, lang)

    def written(names: list[str], known: Values) -> dict[str, str]:
        variables = (vocabulary[name] for name in names)
        return {v.name: printer.value(v, as_written(v, known).item()) for v in variables}

    stages, daily = traced_season(process, RulePolicy(sheet), season)
    bare, decisions = rules.without_ranges(sheet), []
    for index, stage in zip(vocabulary.order, stages, strict=True):
        before, asked, planned, held = stage.opening, stage.asked, stage.planned, bare.stages[index]
        if held and before.due.item():
            rank = rules.first_match(held, vocabulary, before.known, 1).item()
            tested = [name for rule in held[: rank + 1] for name in rule.variables]
            idle = {
                n for n in planned.applied if not planned.applied.get(vocabulary[n].dates or "", 1)
            }
            told = [name for name in planned.applied if name not in idle]
            decisions.append(
                Decided(
                    vocabulary.stages[index].name,
                    day_month(before.state.crop.day.item()),
                    printer.rule(held[rank], rank),
                    written(tested, before.known),
                    written(told, {**before.known, **planned.applied}),
                    any(planned.applied[name].item() != asked[name].item() for name in told),
                )
            )
    daily["nitrogen_index"][daily["biomass_g_m2"] == 0] = np.nan  # there is no crop to read
    table = pd.DataFrame({"date": map(day_month, range(weather.SEASON_DAYS)), **daily})
    outcomes = {name: values.item() for name, values in stages[-1].end.state.outcomes.items()}
    return SeasonStory(table, tuple(decisions), outcomes)
