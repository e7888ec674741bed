import numpy as np
import pytest

import weather
from xitek.advice.fields import RealFields
from xitek.farm import read_fields
from xitek.harvests import PastSeasons
from xitek.study import load_study
from xitek.study.setting import resolve
from xitek.wheat.field_terms import FieldTerms

COLUMN_OF = {"soil_test": "reliquat"}
USUAL = {"soil": "limon-moyen", "previous_crop": "colza", "nitrogen": "20/02=40 25/03=80 05/05=40"}


@pytest.fixture(scope="session")
def setting():
    return resolve(load_study(None))


@pytest.fixture(scope="session")
def known():
    """Terms that are sure."""

    def terms(supply=0.0, water=0.0, growth=0.0):
        return FieldTerms(mean=(supply, water, growth))

    return terms


@pytest.fixture(scope="session")
def replayed(setting):
    """The past seasons of some rows, each year on generated weather."""

    def past(rows, setting=setting):
        rows = [USUAL | {"field": "A", "harvest_year": 2021} | row for row in rows]
        real = RealFields.of(read_fields(rows).seasons, setting)
        climate, years = setting.problem.climate, {row["harvest_year"] for row in rows}
        seasons = {year: weather.generate_seasons(climate, 7, 0, year, 1) for year in years}
        return PastSeasons(real.seasons, real.process.problem, seasons)

    return past


@pytest.fixture(scope="session")
def recorded(replayed):
    """The rows that fields of these true terms would give, with luck and errors if `seed`."""

    def rows_of(truth, years=5, seed=None, tests=False, **cells):
        blank = {"yield_q_ha": 80, "protein_pct": 11} | ({"reliquat": 40} if tests else {})
        rows = [
            {"field": name, "harvest_year": 2021 + year, **blank, **cells}
            for year in range(years)
            for name in truth
        ]
        past, copies, rng = replayed(rows), 40, np.random.default_rng(seed)
        values = past.run(past.planned([truth[row["field"]] for row in rows], copies).crop)[1]
        lucks = rng.integers(copies, size=len(rows))
        for each in past.readings.itertuples():
            own = values[each.Index]
            noisy = own[lucks[each.season]] * rng.normal(1, 0.04)
            value = own.mean() if seed is None else noisy
            rows[each.season][COLUMN_OF.get(each.variable, each.variable)] = round(value, 2)
        return rows

    return rows_of
