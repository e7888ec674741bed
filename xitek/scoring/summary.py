"""The table of summary.csv, gathered from cells as they finish in any order."""

import sys
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

import weather
from xitek.process import Floats
from xitek.scoring.cells import Cell, Scored
from xitek.scoring.statistics import PERCENTILES

_BAD_YEARS = ("bad_year_share", "bad_year_share_without_co2")


@dataclass(frozen=True)
class Rows:
    """A cell's rows, as arrays by strategy that take a few kilobytes.

    `margins_eur_ha` holds their percentiles, and if it is known, the same under today's CO₂.
    """

    cell: Cell
    columns: tuple[str, ...]
    figures: Floats
    margins_eur_ha: Floats

    @classmethod
    def of(cls, scored: Scored) -> Self:
        statistics = scored.statistics.values()
        columns = tuple(map(sys.intern, next(iter(statistics)).row))
        figures = [[each.row[name] for name in columns] for each in statistics]
        margins = [
            [*filter(None, (each.margins_eur_ha, each.margins_without_co2_eur_ha))]
            for each in statistics
        ]
        return cls(scored.cell, columns, np.array(figures), np.array(margins))


def summary_of(cells: list[Rows]) -> pd.DataFrame:
    """A row for each strategy in each cell.

    With scenarios, a bad year is one whose margin is below that of the strategy's worst year in
    ten under today's climate, in the same place.
    """
    columns = max((rows.columns for rows in cells), key=len)  # today's lack those on CO₂
    widths = (((0, 0), (0, len(columns) - len(rows.columns))) for rows in cells)
    figures = [
        np.pad(r.figures, w, constant_values=np.nan) for r, w in zip(cells, widths, strict=True)
    ]
    labels = pd.DataFrame(
        {"strategy": name, **rows.cell.labels} for rows in cells for name in rows.cell.strategies
    )
    summary = labels.join(pd.DataFrame(np.concatenate(figures), columns=list(columns)))
    summary["seasons"] = summary["seasons"].astype(int)
    if any(rows.cell.scenario for rows in cells):
        summary = summary.join(_against_today(cells))
    if any(rows.cell.ensemble for rows in cells):
        names = [
            c.ensemble and c.label_of(c.ensemble)
            for c in (r.cell for r in cells)
            for _ in c.strategies
        ]
        summary.insert(2, "ensemble", pd.Series(names))
    return summary


def _against_today(cells: list[Rows]) -> pd.DataFrame:
    def place(cell: Cell) -> tuple[str, ...]:
        return cell.labels["climate"], cell.labels["soil"], cell.label_of(weather.CURRENT)

    thresholds_eur_ha = {
        (place(rows.cell), name): figures[rows.columns.index("margin_p10_eur_ha")]
        for rows in cells
        if rows.cell.scenario is None
        for name, figures in zip(rows.cell.strategies, rows.figures, strict=True)
    }
    table = []
    for rows in cells:
        cell, site = rows.cell, place(rows.cell)
        warming_c = cell.scenario.warming_c(cell.problem.climate) if cell.scenario else 0.0
        for name, curves in zip(cell.strategies, rows.margins_eur_ha, strict=True):
            shares = (np.interp(thresholds_eur_ha[site, name], c, PERCENTILES) for c in curves)
            table.append({"warming_c": warming_c, **dict(zip(_BAD_YEARS, shares, strict=False))})
    return pd.DataFrame(table)
