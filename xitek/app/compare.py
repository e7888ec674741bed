"""The fourth screen: every sheet on a map, and two of them side by side."""

import numpy as np
from numpy.typing import NDArray
from starlette.responses import JSONResponse, Response

import xitek
from rules import RuleSheet
from xitek.app import charts
from xitek.app.context import Context, route
from xitek.app.workspace import refusal
from xitek.errors import MISTAKES

DAILY_SERIES = ("biomass_g_m2", "nitrogen_index", "soil_mineral_n_kg_ha", "available_water_mm")


def _names(context: Context) -> tuple[str, str]:
    return context.query.get("a", "rules"), context.query.get("b", "practice")


def _pair(context: Context) -> tuple[RuleSheet, RuleSheet]:
    a, b = map(context.bench.sheet, _names(context))
    return a, b


def _sheets(context: Context) -> tuple[dict[str, RuleSheet], list[str]]:
    """Those that can run, and what is wrong with the others."""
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
    axes = [name for name, effect in figures.items() if not effect.is_money] + ["bad_years"]
    usual = next((name for name in axes if name.startswith("nitrogen")), axes[0])
    return context.page(
        "compare",
        bench=bench,
        names=_names(context),
        pair=pair,
        sheets=sheets,
        faults=faults,
        gains=gains,
        axes={name: figures[name] for name in axes},
        across=asked if (asked := context.query.get("across")) in axes else usual,
        charts=charts,
    )


def season(context: Context) -> Response:
    bench, pair = context.bench, _pair(context)
    a, b = map(bench.scores_eur_ha, pair)

    def ranked(values: NDArray[np.float64], share: float) -> int:
        return int(np.argsort(values, kind="stable")[int(share * len(values))]) + 1

    picks = {
        "typical": ranked(a + b, 0.5),
        "bad": ranked(a + b, 0.05),
        "for_a": ranked(a - b, 0.95),
        "for_b": ranked(a - b, 0.05),
    }
    asked = context.query.get("season") or str(picks["typical"])
    if not (asked.isdecimal() and len(asked) < 9 and 1 <= int(asked) <= len(a)):
        raise refusal("app.no_such_page")
    html = context.part(
        "season",
        names=_names(context),
        stories=[bench.story(sheet, int(asked) - 1, context.lang) for sheet in pair],
        picks=picks,
        number=int(asked),
        count=len(a),
        series=DAILY_SERIES,
        charts=charts,
    )
    return JSONResponse({"html": html})


def scenarios(context: Context) -> Response:
    bench, (sheets, _) = context.bench, _sheets(context)
    grid = {
        scenario: {
            name: bench.effects(
                sheet, bench.practice, xitek.WhatIf(scenario=scenario), context.lang
            )
            for name, sheet in sheets.items()
        }
        for scenario in bench.scenarios
    }
    return JSONResponse({"html": context.part("scenarios", grid=grid, sheets=sheets)})


ROUTES = [
    route("/runs/{run}/compare", comparison),
    route("/runs/{run}/season", season),
    route("/runs/{run}/scenarios", scenarios),
]
