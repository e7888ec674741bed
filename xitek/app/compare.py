"""The fourth screen: every sheet on a map, and two of them side by side."""

import numpy as np
from starlette.responses import JSONResponse, Response

import xitek
from rules import RuleSheet
from xitek.app import charts
from xitek.app.context import Context, route
from xitek.app.edit import variety_warnings
from xitek.app.editing.years import season_figures
from xitek.app.workspace import not_found
from xitek.errors import MISTAKES
from xitek.language import Note
from xitek.process import Floats
from xitek.report.climate_change import crop_table, future_lines
from xitek.report.practice_changes import change_tables

# Each daily series to draw, with its title, its scale and the resource whose passes it marks.
DAILY_SERIES = {
    "biomass_g_m2": (Note("Dry biomass (g/m²)"), 1, None),
    "nitrogen_index": (Note("Nitrogen nutrition index"), 1, None),
    "soil_mineral_n_kg_ha": (Note("Mineral N in the soil (kg/ha)"), 1, "nitrogen"),
    "available_water_mm": (Note("Available soil water, and daily rain (mm)"), 1, "water"),
    "diseased_share": (Note("Diseased leaf area (%)"), 100, "fungicide"),
    "lodged_fraction": (Note("Lodged area (%)"), 100, "regulator"),
}
_LEAST_WIN_EUR_HA = 0.05  # a smaller gap would print as 0.0


def _names(context: Context) -> tuple[str, str]:
    return context.query.get("a", "rules"), context.query.get("b", "practice")


def _pair(context: Context) -> tuple[RuleSheet, RuleSheet]:
    a, b = map(context.bench.sheet, _names(context))
    return a, b


def _sheets(context: Context) -> tuple[dict[str, RuleSheet], list[str]]:
    """The sheets that can run, and what is wrong with the others."""
    sheets, faults = {}, []
    for name in context.bench.sheet_files():
        try:
            sheets[name] = context.bench.sheet(name)
        except MISTAKES as error:
            faults.append(context.translate(error).splitlines()[0])
    return sheets, faults


def comparison(context: Context) -> Response:
    bench, (sheets, faults), pair = context.bench, _sheets(context), _pair(context)
    gains = {n: bench.effects(s, bench.practice, lang=context.lang) for n, s in sheets.items()}
    figures = gains["practice"]
    axes = [name for name, effect in figures.items() if not (effect.is_money or effect.standings)]
    axes.append("bad_years")
    usual = next((name for name in axes if name.startswith("nitrogen")), axes[0])
    return context.page(
        "compare",
        bench=bench,
        names=_names(context),
        pair=pair,
        sheets=sheets,
        faults=faults,
        gains=gains,
        effects=bench.effects(*pair, lang=context.lang),
        cautions=[bench.cautions(sheet, lang=context.lang) for sheet in pair],
        on_variety=variety_warnings(context, pair[0], _names(context)[1]),
        features=bench.kinds_of_year(*pair, lang=context.lang),
        axes={name: figures[name] for name in axes},
        across=asked if (asked := context.query.get("across")) in axes else usual,
        charts=charts,
    )


def _season_at(share: float, values: Floats, above: float = -np.inf) -> int | None:
    """The number of the season that ranks at `share` of those whose value is `above`, if any is."""
    order = np.argsort(values, kind="stable")
    order = order[values[order] > above]
    return int(order[int(share * len(order))]) + 1 if len(order) else None


def season(context: Context) -> Response:
    bench, pair = context.bench, _pair(context)
    a, b = map(bench.scores_eur_ha, pair)
    picks = {
        "typical": _season_at(0.5, a + b),
        "bad": _season_at(0.05, a + b),
        "for_a": _season_at(0.75, a - b, _LEAST_WIN_EUR_HA),
        "for_b": _season_at(0.75, b - a, _LEAST_WIN_EUR_HA),
    }
    asked = context.query.get("season") or str(picks["typical"])
    if not (asked.isdecimal() and len(asked) < 9 and 1 <= int(asked) <= len(a)):
        raise not_found()
    stories = [bench.story(sheet, int(asked) - 1, context.lang) for sheet in pair]
    series = {
        (name, title): [(s.daily[name] * scale, s.passes.get(resource or "", {})) for s in stories]
        for name, (title, scale, resource) in DAILY_SERIES.items()
    }
    html = context.part(
        "season",
        bench=bench,
        names=_names(context),
        stories=stories,
        gap=(a - b)[int(asked) - 1],
        picks=picks,
        number=int(asked),
        count=len(a),
        series={
            n: sides for n, sides in series.items() if any(v.max() > 0.5 or p for v, p in sides)
        },
        figures=season_figures(stories, bench.problem, context.say),
        charts=charts,
    )
    return JSONResponse({"html": html})


def scenarios(context: Context) -> Response:
    bench, (sheets, _) = context.bench, _sheets(context)
    grid = {
        scenario: {
            name: bench.effects(sheet, bench.practice, xitek.WhatIf(scenario=scenario))
            for name, sheet in sheets.items()
        }
        for scenario, members in bench.scenarios.items()
        if len(members) == 1
    }
    return JSONResponse({"html": context.part("scenarios", grid=grid, sheets=sheets)})


def ensemble(context: Context) -> Response:
    bench, say, name = context.bench, context.say, context.query.get("ensemble")
    if name not in bench.ensembles:
        raise not_found()
    sides = dict(zip("AB", _names(context), strict=True))
    future = bench.future({side: bench.sheet(own) for side, own in sides.items()}, name)
    titles = {side: f"{side} ({context.named('sheet', own)})" for side, own in sides.items()}
    rivals = {side: title for side, title in titles.items() if sides[side] != "practice"}
    changes = bench.results.practice_changes
    changes = None if changes is None else changes[changes["ensemble"].isin(["", name])]
    html = context.part(
        "ensemble",
        lines=list(future_lines([[future]], rivals, bench.problem.goal, say)) if rivals else [],
        crop=crop_table([future], "A", titles["A"], say),
        members=future.members,
        gains={side.lower(): future.gains(side, "practice").tolist() for side in rivals},
        changes=change_tables(changes, bench.results.process, say),
        seasons=bench.seasons.count,
        charts=charts,
    )
    return JSONResponse({"html": html})


ROUTES = [
    route("/runs/{run}/compare", comparison),
    route("/runs/{run}/season", season),
    route("/runs/{run}/scenarios", scenarios),
    route("/runs/{run}/ensemble", ensemble),
]
