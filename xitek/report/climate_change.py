"""What scenarios and ensembles do to a strategy, in a few lines and tables."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from xitek.language import Language, Note
from xitek.language.labels import shown_name
from xitek.process import Floats
from xitek.report.descriptions import described_cell
from xitek.report.tables import Table
from xitek.scoring.futures import Future
from xitek.wheat.calendar import day_month, season_day
from xitek.wheat.goal import Goal

MOST_PLACES_TABULATED = 120
YIELD, MARGIN, BAD_YEARS = "yield_q_ha", "margin_eur_ha", "bad_year_share"

Shown = Callable[[float], str]


def over_members(values: Floats, shown: Shown, say: Language, unit: str = "") -> str:
    """Their median with its unit, and then their range if they are several."""
    if not len(values := values[~np.isnan(values)]):
        return "–"
    median = f"{shown(float(np.median(values)))} {unit}".rstrip()
    span = say("{low} to {high}", low=shown(values.min()), high=shown(values.max()))
    return f"{median} ({span})" if len(values) > 1 else median


def signed(say: Language, decimals: int = 1) -> Shown:
    return partial(say.number, decimals=decimals, signed=True)


def future_lines(
    places: Sequence[Sequence[Future]], names: Mapping[str, str], goal: Goal, say: Language
) -> Iterator[str]:
    """On the first place, then over all. `names` are the strategies' titles, the best first."""
    best = next(iter(names))
    for future, *elsewhere in zip(*places, strict=True):
        if future.is_ensemble:
            yield _crop_line(future, best, say)
            for name, title in names.items():
                yield _gain_line(future, name, title, goal, say)
            for name, title in names.items() if elsewhere else ():
                yield _places_line([future, *elsewhere], name, title, say)
        elif future.changes_co2:
            yield _co2_line(future, best, say)


def _co2_line(future: Future, name: str, say: Language) -> str:
    (change,), (without,) = (future.changes(name, YIELD, each) for each in (True, False))
    return say(
        "Under {scenario} the yield changes by {change} q/ha. An assumed effect of CO₂, which "
        "no trial here tests, accounts for {by_co2} q/ha; without it the change is {without}.",
        scenario=shown_name(future.name, say),
        change=say.number(change, 1, signed=True),
        by_co2=say.number(change - without, 1, signed=True),
        without=say.number(without, 1, signed=True),
    )


def _crop_line(future: Future, name: str, say: Language) -> str:
    def figures(with_co2: bool) -> dict[str, str]:
        grain, margin = (future.changes(name, each, with_co2) for each in (YIELD, MARGIN))
        return {
            "grain": over_members(grain, signed(say), say, "q/ha"),
            "margin": over_members(margin, signed(say, 0), say, "€/ha"),
            "bad": over_members(future.values(name, BAD_YEARS, with_co2), say.percent, say),
        }

    line = say(
        "Under {ensemble}, as the median (and range) of its members, the yield changes by {grain} "
        "and the margin by {margin}. Today's worst year in ten comes in {bad} of years.",
        ensemble=shown_name(future.name, say),
        **figures(True),
    )
    without = say(
        "Without the assumed effect of CO₂, which no trial here tests: {grain}, {margin} and "
        "{bad} of years.",
        **figures(False),
    )
    return f"{line} {without}" if future.changes_co2 else line


def _gain_line(future: Future, name: str, title: str, goal: Goal, say: Language) -> str:
    """How a strategy stands against both baselines over the members of an ensemble."""

    def figures(baseline: str, with_co2: bool = True) -> dict[str, object]:
        gains = future.gains(name, baseline, with_co2)
        return {
            "wins": int((gains > 0).sum()),
            "gain": over_members(gains, signed(say), say, "€/ha"),
        }

    count = len(future.members)
    parts = [
        say(
            "Under {ensemble}, {name} beats practice in {wins} of the {count} members (clearly in "
            "{clear}), with a gain of {gain}."
            if goal.worst_share == 1
            else "Under {ensemble}, {name} beats practice in {wins} of the {count} members, with "
            "a gain of {gain} in the worst years.",
            name=title,
            count=count,
            ensemble=shown_name(future.name, say),
            clear=future.clear_wins(name, "practice"),
            **figures("practice"),
        )
    ]
    if future.changes_co2:
        held = figures("practice", with_co2=False)
        parts.append(say("Without the effect of CO₂: in {wins}, with {gain}.", **held))
    if future.gains(name, "fixed").any():
        parts.append(
            say("Against the best fixed plan: in {wins}, with {gain}.", **figures("fixed"))
        )
    if goal.limits:
        met, usual = (future.within_limits(each, goal) for each in (name, "practice"))
        line = say("It meets every limit in {met}, and practice in {usual}.")
        parts.append(line.format(met=met, usual=usual))
    return " ".join(parts)


def _places_line(futures: Sequence[Future], name: str, title: str, say: Language) -> str:
    gains = [future.gains(name, "practice") for future in futures]
    weakest = int(np.argmin([np.median(each) for each in gains]))
    every, none = sum((each > 0).all() for each in gains), sum((each <= 0).all() for each in gains)
    return say(
        "Of the {count} pairs of climate and soil, {name} beats practice in every member of "
        "{scenario} on {every}, in some on {some} and in none on {none}. It does worst at "
        "{climate}, {soil}: {gain}.",
        count=len(futures),
        name=title,
        every=int(every),
        some=int(len(futures) - every - none),
        none=int(none),
        gain=over_members(gains[weakest], signed(say), say, "€/ha"),
        **described_cell(futures[weakest].labels, say),
    )


def crop_table(futures: Sequence[Future], name: str, title: str, say: Language) -> Table | None:
    """The season of one strategy today, and under each future of one place."""
    if not futures:
        return None

    def date(day_of_year: float) -> str:
        return day_month(round(season_day("31/12") + day_of_year))

    tenths, whole = partial(say.number, decimals=1), say.number
    lines: list[tuple[str, str, Shown, bool]] = [
        (Note("Warming over the year (°C)"), "warming_c", signed(say), True),
        (Note("Ear at 1 cm"), "ear_1cm_day_of_year", date, True),
        (Note("Heading"), "heading_day_of_year", date, True),
        (Note("Maturity"), "maturity_day_of_year", date, True),
        (Note("Days above 25 °C, from flowering to maturity"), "hot_filling_days", tenths, True),
        (Note("Water that the crop lacked (mm)"), "water_deficit_mm", whole, True),
        (Note("Yield (q/ha)"), YIELD, tenths, True),
        (Note("Yield without the effect of CO₂ (q/ha)"), YIELD, tenths, False),
        (Note("Protein (%)"), "protein_pct", tenths, True),
        (Note("Mean margin (€/ha)"), MARGIN, whole, True),
        (Note("Margin without the effect of CO₂ (€/ha)"), MARGIN, whole, False),
        (Note("Bad years"), BAD_YEARS, say.percent, True),
        (Note("Bad years without the effect of CO₂"), BAD_YEARS, say.percent, False),
    ]
    first, has_co2 = futures[0], any(future.changes_co2 for future in futures)
    rows = [
        {
            say("On average"): say(label),
            say("Today"): over_members(np.array([first.todays(name, column)]), shown, say),
            **{
                shown_name(f.name, say): over_members(f.values(name, column, with_co2), shown, say)
                for f in futures
            },
        }
        for label, column, shown, with_co2 in lines
        if with_co2 or has_co2
    ]
    caption = say(
        "Figures of {name} ({climate}, {soil}). A bad year has a margin below {threshold} €/ha, "
        "as one in ten has today.",
        name=title,
        threshold=say.number(first.todays(name, "margin_p10_eur_ha")),
        **described_cell(first.labels, say),
    )
    return Table(caption, rows)


def place_tables(
    places: Sequence[Sequence[Future]], names: Mapping[str, str], say: Language
) -> Iterator[Table]:
    """For each ensemble, a row for each climate and soil, if there are several."""
    best = next(iter(names))

    def row(future: Future) -> dict[str, str]:
        def shown(values: Floats) -> str:
            return over_members(values, signed(say), say)

        cells = {
            say("Climate, soil"): "{climate}, {soil}".format(**described_cell(future.labels, say)),
            say("Change in yield (q/ha)"): shown(future.changes(best, YIELD)),
            say("The same without CO₂"): shown(future.changes(best, YIELD, with_co2=False)),
            say("Bad years"): over_members(future.values(best, BAD_YEARS), say.percent, say),
        }
        for name, title in names.items():
            gains = future.gains(name, "practice")
            heading = say("{name} against practice: members won, and gain (€/ha)", name=title)
            cells[heading] = f"{(gains > 0).sum()}/{len(gains)}, {shown(gains)}"
        return cells

    for futures in zip(*places, strict=True) if len(places) > 1 else ():
        if futures[0].is_ensemble:
            ensemble = shown_name(futures[0].name, say)
            caption = say(
                "{ensemble}. Yields are those of {name}.", ensemble=ensemble, name=names[best]
            )
            if (left_out := len(futures) - MOST_PLACES_TABULATED) > 0:
                caption += f" {say('{count} more places are in summary.csv.', count=left_out)}"
            yield Table(caption, [row(each) for each in futures[:MOST_PLACES_TABULATED]])
