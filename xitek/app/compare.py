"""The fourth screen: every sheet on a map, and two of them side by side."""

import numpy as np
from numpy.typing import NDArray
from starlette.responses import JSONResponse, Response

import xitek
from xitek.app import charts
from xitek.app.visit import Visit, route
from xitek.app.workspace import refusal

DAILY_SERIES = ("biomass_g_m2", "nitrogen_index", "soil_mineral_n_kg_ha", "available_water_mm")


def _names(visit: Visit) -> tuple[str, str]:
    return visit.query.get("a", "rules"), visit.query.get("b", "practice")


def _pair(visit: Visit) -> tuple[xitek.RuleSheet, xitek.RuleSheet]:
    a, b = map(visit.bench.sheet, _names(visit))
    return a, b


def _sheets(visit: Visit) -> tuple[dict[str, xitek.RuleSheet], list[str]]:
    """Those that can run, and what is wrong with the others."""
    sheets, faults = {}, []
    for name in visit.bench.sheet_files():
        try:
            sheets[name] = visit.bench.sheet(name)
        except xitek.InputError as error:
            faults.append(visit.told(error).splitlines()[0])
    return sheets, faults


def comparison(visit: Visit) -> Response:
    bench, (sheets, faults), pair = visit.bench, _sheets(visit), _pair(visit)
    gains = {n: bench.effects(s, bench.practice, lang=visit.lang) for n, s in sheets.items()}
    figures = gains["practice"]
    axes = [name for name, effect in figures.items() if not effect.is_money] + ["bad_years"]
    usual = next((name for name in axes if name.startswith("nitrogen")), axes[0])
    return visit.page(
        "compare",
        bench=bench,
        names=_names(visit),
        pair=pair,
        sheets=sheets,
        faults=faults,
        gains=gains,
        axes={name: figures[name] for name in axes},
        across=asked if (asked := visit.query.get("across")) in axes else usual,
        charts=charts,
    )


def season(visit: Visit) -> Response:
    bench, pair = visit.bench, _pair(visit)
    a, b = map(bench.scores_eur_ha, pair)

    def ranked(values: NDArray[np.float64], share: float) -> int:
        return int(np.argsort(values, kind="stable")[int(share * len(values))]) + 1

    picks = {
        "typical": ranked(a + b, 0.5),
        "bad": ranked(a + b, 0.05),
        "for_a": ranked(a - b, 0.95),
        "for_b": ranked(a - b, 0.05),
    }
    asked = visit.query.get("season") or str(picks["typical"])
    if not (asked.isdecimal() and len(asked) < 9 and 1 <= int(asked) <= len(a)):
        raise refusal("app.no_such_page")
    html = visit.part(
        "season",
        names=_names(visit),
        stories=[bench.story(sheet, int(asked) - 1, visit.lang) for sheet in pair],
        picks=picks,
        number=int(asked),
        count=len(a),
        series=DAILY_SERIES,
        charts=charts,
    )
    return JSONResponse({"html": html})


def scenarios(visit: Visit) -> Response:
    bench, (sheets, _) = visit.bench, _sheets(visit)
    grid = {
        scenario: {
            name: bench.effects(sheet, bench.practice, xitek.WhatIf(scenario=scenario), visit.lang)
            for name, sheet in sheets.items()
        }
        for scenario in bench.scenarios
    }
    return JSONResponse({"html": visit.part("scenarios", grid=grid, sheets=sheets)})


ROUTES = [
    route("/runs/{run}/compare", comparison),
    route("/runs/{run}/season", season),
    route("/runs/{run}/scenarios", scenarios),
]
