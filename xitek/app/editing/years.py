"""Kinds of year, by their weather, and one season day by day."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import pandas as pd

import rules
import weather
from rules.execution import as_written
from xitek.estimate import Estimate
from xitek.extraction.rule_policy import RulePolicy
from xitek.grouping import Variants, over_variants
from xitek.language import Language, Note
from xitek.process import Episodes, Floats, Values
from xitek.report.descriptions import capitalised, described_quantity
from xitek.scoring.tracing import TracedStage, traced_season
from xitek.wheat import WheatProblem, WheatProcess
from xitek.wheat.calendar import day_month, season_day
from xitek.wheat.itinerary import Application, Itinerary, Seeding
from xitek.wheat.outcomes import MARGIN, outcomes_of

# Each feature of the weather: its title, then the labels of its thirds.
_FEATURES = {
    "winter_rain": Note("Rain, October to February (mm) | Dry | Average | Wet"),
    "winter_cold": Note("Winter's mean temperature (°C) | Cold | Average | Mild"),
    "spring_rain": Note("Rain, March to May (mm) | Dry | Average | Wet"),
    "june_heat": Note("June's mean daily high (°C) | Cool | Average | Hot"),
}


@dataclass(frozen=True)
class KindOfYear:
    """A third of the seasons. `gain` is one sheet's over the other there, in €/ha."""

    label: str
    bounds: str
    gain: Estimate
    won_share: float
    lost_share: float


@dataclass(frozen=True)
class StageDecision:
    """What a sheet decided on `date`, as a stage opened, with the readings that its rules test.

    `done` holds the day of each piece of work, or "" for one that was never carried out.
    """

    stage: str
    date: str
    rule: str
    observed: dict[str, str]
    applied: dict[str, str]
    was_bounded: bool
    done: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class SeasonStory:
    """One season. `daily` has the columns of `simulate(daily=True)`, and a row for each day.

    `passes` gives, for each resource, the amount applied on each day of the season that had any.
    """

    daily: pd.DataFrame
    decisions: tuple[StageDecision, ...]
    outcomes: dict[str, float]
    passes: dict[str, dict[int, float]]


def weather_figures(seasons: weather.Seasons) -> Values:
    """The figures that tell years apart, whatever is done to the crop."""

    def days(first: str, last: str) -> slice:
        return slice(season_day(first), season_day(last) + 1)

    winter = days("01/12", "28/02")
    return {
        "winter_rain": seasons.rain_mm[days("01/10", "28/02")].sum(axis=0, dtype=float),
        "winter_cold": (seasons.tmin_c[winter] + seasons.tmax_c[winter]).mean(0, dtype=float) / 2,
        "spring_rain": seasons.rain_mm[days("01/03", "31/05")].sum(axis=0, dtype=float),
        "june_heat": seasons.tmax_c[days("01/06", "30/06")].mean(axis=0, dtype=float),
    }


def kinds_of_year(
    figures: Values, gains: Floats, variants: Variants, say: Language
) -> dict[str, list[KindOfYear]]:
    def thirds(labels: Sequence[str], values: Floats) -> Iterator[KindOfYear]:
        cuts = np.quantile(values, [1 / 3, 2 / 3])
        low, high = (say.number(cut, int(cuts[1] < 50)) for cut in cuts)
        for rank, bounds in enumerate((f"< {low}", f"{low} – {high}", f"> {high}")):
            own = gains[here := np.searchsorted(cuts, values) == rank]
            shares = float(np.mean(own > 0)), float(np.mean(own < 0))
            gain = over_variants(own, None if variants is None else variants[here])
            yield KindOfYear(labels[rank], bounds, gain, *shares)

    worded = ((say(_FEATURES[name]).split(" | "), values) for name, values in figures.items())
    return {title: list(thirds(labels, values)) for (title, *labels), values in worded}


def season_story(
    process: WheatProcess, sheet: rules.RuleSheet, season: Episodes, lang: str
) -> SeasonStory:
    vocabulary, printer = sheet.vocabulary, rules.Printer(sheet.vocabulary, lang)

    def written(names: list[str], known: Values) -> dict[str, str]:
        variables = (vocabulary[name] for name in names)
        return {v.name: printer.value(v, as_written(v, known).item()) for v in variables}

    stages, daily = traced_season(process, RulePolicy(sheet), season)
    end = stages[-1].end.state
    resources = {d.resource for stage in process.declared for d in stage.decisions if d.resource}
    inputs = {input for resource in resources for input in resource.inputs}
    passes = {input: dict(p for stage in stages for p in stage.passes(input)) for input in inputs}

    def done(stage: TracedStage) -> Iterator[str]:
        earlier = len(stage.opening.state.itinerary.operations)
        for work in stage.planned.state.itinerary.operations[earlier:]:
            if not isinstance(work, Application):
                day = (
                    end.crop.sowing_day if isinstance(work, Seeding) else end.crop.harvest_day
                ).item()
            elif work.input in inputs and np.any(work.amount):
                day = _day_applied(work, end.itinerary, passes[work.input])
            else:
                continue
            yield day_month(day) if np.isfinite(day) else ""

    bare, decisions = rules.without_ranges(sheet), []
    for index, stage in zip(vocabulary.order, stages, strict=True):
        before, asked, planned, held = stage.opening, stage.asked, stage.planned, bare.stages[index]
        if held and before.due.item():
            rank = rules.first_match(held, vocabulary, before.known, 1).item()
            tested = [name for rule in held[: rank + 1] for name in rule.variables]
            idle = {
                n for n in planned.applied if not planned.applied.get(vocabulary[n].dates or "", 1)
            }
            made = [name for name in planned.applied if name not in idle]
            decisions.append(
                StageDecision(
                    vocabulary.stages[index].name,
                    day_month(before.state.crop.day.item()),
                    printer.rule(held[rank], rank),
                    written(tested, before.known),
                    written(made, {**before.known, **planned.applied}),
                    any(planned.applied[name].item() != asked[name].item() for name in made),
                    tuple(done(stage)),
                )
            )
    daily["nitrogen_index"][daily["biomass_g_m2"] == 0] = np.nan  # there is no crop to read
    table = pd.DataFrame({"date": map(day_month, range(weather.SEASON_DAYS)), **daily})
    outcomes = {name: values.item() for name, values in end.outcomes.items()}
    by_resource = {r.name: dict(p for i in r.inputs for p in passes[i].items()) for r in resources}
    return SeasonStory(table, tuple(decisions), outcomes, by_resource)


def _day_applied(own: Application, planned: Itinerary, passes: Mapping[int, float]) -> float:
    """The day on which an application was made, or infinity: the crop takes them in order."""
    earlier = (each for each in planned.applications(own.input) if np.less(each.day, own.day))
    before = np.sum([np.sum(each.amount) for each in earlier])
    totals = zip(passes, accumulate(passes.values()), strict=True)
    return next((day for day, total in totals if total > before + 0.01), np.inf)


def season_figures(
    stories: Sequence[SeasonStory], problem: WheatProblem, say: Language
) -> dict[str, list[str]]:
    """By label, each story's margin and headline outcomes, and any other outcome that differs."""
    outcomes = {n: o for n, o in outcomes_of(problem.levers).items() if n in stories[0].outcomes}
    figures = {MARGIN: [say.number(story.outcomes[MARGIN], 1) for story in stories]}
    for name, outcome in outcomes.items():
        shown = [say.number(story.outcomes[name], outcome.decimals or 0) for story in stories]
        if len(set(shown)) > 1 or (outcome.headline and name in problem.reported_outcomes):
            figures[name] = shown
    return {capitalised(described_quantity(name, say)): shown for name, shown in figures.items()}
