"""What a farm's harvests teach of its fields, and whether that predicts other years better."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from xitek.estimate import SDS_80
from xitek.farm.schema import HARVESTED
from xitek.farm.sheets import some
from xitek.harvests.fitting import EXPECTED_ERRORS, FarmFit, Rows
from xitek.harvests.replay import INN, PROTEIN, SOIL_TEST, YIELD, PastSeasons, Terms
from xitek.language import Note
from xitek.process import Floats
from xitek.trials import guard, variables
from xitek.trials.ranges import remaining_error
from xitek.wheat.field_terms import FieldTerms
from xitek.wheat.outlook import Q_PER_DRY_T

# A field with so many years is judged on its own errors. If its farm gains nothing, it must cut
# them to this share, which chance seldom does.
JUDGED_YEARS, CLEAR_GAIN = 3, 0.8
REMAINING_WORTH_YEARS = 3  # what the trials' remaining error counts for beside a farm's own

_IN_WORDS = {
    YIELD: Note("a yield of {value:g} q/ha"),
    PROTEIN: Note("a protein content of {value:g} %"),
    SOIL_TEST: Note("a soil test of {value:g} kg N/ha"),
    INN: Note("an INN of {value:g}"),
}


class LeftOut(NamedTuple):
    field: str
    harvest_year: int
    variable: str
    observed: float


@dataclass(frozen=True, eq=False)
class Learning:
    """What was `found` of each field, and the `terms` that pass the guard and are to be applied.

    `table` has a row for each past season. Beside its yield and its protein, it gives what the
    model expects `_untaught`, and `_expected` from terms that were learned without that year.
    Each has an 80 % range. `errors` compares the two, unless there is only one year.
    """

    terms: Mapping[str, FieldTerms]
    found: Mapping[str, FieldTerms]
    table: pd.DataFrame
    errors: pd.DataFrame
    left_out: Sequence[LeftOut]
    notes: Sequence[Note]


class _Expected(NamedTuple):
    """Of each harvested value, for each season."""

    means: pd.DataFrame
    sds: pd.DataFrame


def learn_fields(past: PastSeasons) -> Learning:
    """Each field's nitrogen supply, available water and potential, from one past season or more."""
    readings, names = past.readings, [each.field.casefold() for each in past.seasons]
    years = pd.Series([each.harvest_year for each in past.seasons])
    unseen: list[FieldTerms | None] = [None] * len(names)
    found: dict[str, FieldTerms] = {}
    used = absurd = np.zeros(len(readings), dtype=bool)
    if len(readings):
        fit = FarmFit(past)
        used, absurd = fit.used, fit.absurd
        found = fit.terms(used) if used.any() else {}
        for fold in guard.folds_of(years, guard.DEFAULT_FOLDS):
            if (others := used & ~fold[readings["season"]]).any():
                taught = fit.terms(others)
                for rank in np.flatnonzero(fold):
                    unseen[rank] = taught.get(names[rank])

    untaught, expected = (_expect(past, terms, ~absurd) for terms in (None, unseen))
    errors = _errors(past, used, untaught, expected, unseen)
    remaining = _remaining_errors(past, errors)
    spelt = {each.field.casefold(): each.field for each in past.seasons}
    sized = {"remaining_errors": tuple(remaining.items())}
    found = {spelt[name]: each.model_copy(update=sized) for name, each in found.items()}
    refused = _refused(errors, list(found))
    left_out = [
        LeftOut(past.seasons[rank].field, past.seasons[rank].harvest_year, variable, observed)
        for rank, variable, observed in readings[absurd][["season", "variable", "observed"]].values
    ]
    table = pd.DataFrame({"field": [each.field for each in past.seasons], "harvest_year": years})
    for name, shipped in _shipped_errors(past, "field_").items():
        table[name] = readings[readings["variable"] == name].groupby("season")["observed"].last()
        own = np.array([remaining[name] if each else shipped for each in unseen])
        table = table.assign(
            **_ranged(f"{name}_untaught", untaught, name, shipped),
            **_ranged(f"{name}_expected", expected, name, own),
        )
    return Learning(
        {name: each for name, each in found.items() if name not in refused},
        found,
        table,
        guard.unseen_errors(errors),
        left_out,
        (*past.notes, *map(_named, left_out), *_verdict(errors, len(found), refused)),
    )


def _expect(past: PastSeasons, terms: Terms | None, believed: Rows) -> _Expected:
    sample = past.sampled(terms, believed)
    values, doses_kg_ha = {name: getattr(sample, name) for name in HARVESTED}, sample.nitrogen_kg_ha
    for name, (rank, each) in product(HARVESTED, enumerate(terms or ())):
        if each:
            values[name][rank] = each.as_weighed(name, values[name][rank], doses_kg_ha[rank])
    means, sds = ({n: of(own, axis=1) for n, own in values.items()} for of in (np.mean, np.std))
    return _Expected(pd.DataFrame(means), pd.DataFrame(sds))


def _errors(
    past: PastSeasons, used: Rows, untaught: _Expected, expected: _Expected, unseen: Terms
) -> pd.DataFrame:
    """Those on each harvested value that was predicted from other years."""
    rows = past.readings[used & past.readings["variable"].isin(HARVESTED)]
    return pd.DataFrame(
        [
            (
                *(past.seasons[rank].field.casefold(), past.seasons[rank].harvest_year, name),
                *(each.means[name][rank] - observed for each in (untaught, expected)),
                *(EXPECTED_ERRORS[name], expected.sds[name][rank]),
            )
            for rank, name, observed in rows[["season", "variable", "observed"]].values
            if unseen[rank]
        ],
        columns=["field", "year", "variable", "without", "with", "sd", "simulated_sd"],
    )


def _refused(errors: pd.DataFrame, fields: Sequence[str]) -> list[str]:
    """The fields whose terms are not to be applied."""
    helps_the_farm = errors.empty or not guard.does_worse(errors, YIELD)
    ratios = {
        name: guard.error_ratio(own)
        for name, own in errors.groupby("field")
        if own["year"].nunique() >= JUDGED_YEARS
    }
    most = 1 if helps_the_farm else CLEAR_GAIN
    if len(fields) == 1:
        return [] if helps_the_farm else [*fields]
    return [name for name in fields if ratios.get(name.casefold(), 1) > most]


def _shipped_errors(past: PastSeasons, prefix: str) -> dict[str, float]:
    errors = past.problem.parameters.remaining_errors
    return {
        YIELD: errors[prefix + variables.YIELD] * Q_PER_DRY_T,
        PROTEIN: errors[prefix + variables.PROTEIN],
    }


def _remaining_errors(past: PastSeasons, errors: pd.DataFrame) -> dict[str, float]:
    """The farm's own, drawn towards that of a trial whose soil is known."""
    remaining = _shipped_errors(past, "")
    for name, own in errors.groupby("variable"):
        sd = remaining_error(own["with"].to_numpy(), own["simulated_sd"].to_numpy(), own["year"])
        worths = REMAINING_WORTH_YEARS, np.sqrt(own["year"].value_counts()).sum()
        remaining[str(name)] = (
            np.average(np.square([remaining[str(name)], sd]), None, worths) ** 0.5
        )
    return {name: round(float(sd), 2) for name, sd in remaining.items()}


def _ranged(
    column: str, expected: _Expected, name: str, error: Floats | float
) -> dict[str, Floats]:
    mean, half = expected.means[name].to_numpy(), SDS_80 * np.hypot(expected.sds[name], error)
    return {
        column: mean,
        f"{column}_low": np.maximum(mean - half, 0),
        f"{column}_high": mean + half,
    }


def _named(each: LeftOut) -> Note:
    return Note(
        "{field}, {year}: {reading} is too far from the model and from the other records to be "
        "learned from. It is left out: check it and its unit."
    ).format(
        field=each.field,
        year=str(each.harvest_year),
        reading=_IN_WORDS[each.variable].format(value=each.observed),
    )


def _verdict(errors: pd.DataFrame, fields: int, refused: Sequence[str]) -> Iterator[Note]:
    if not fields:
        yield Note("There is no yield, protein, soil test or INN to learn from.")
    elif errors.empty:
        yield Note(
            "It takes the harvests of two years to check what is learned. Until then, each field "
            "is moved only a little."
        )
    for row in guard.unseen_errors(errors).itertuples():
        yield Note(
            "With each year left out in turn, the error on yield is {without:.1f} q/ha without "
            "learning and {learned:.1f} with it."
            if row.variable == YIELD
            else "With each year left out in turn, the error on protein is {without:.2f} points "
            "without learning and {learned:.2f} with it."
        ).format(without=row.rmse_without, learned=row.rmse_with)
    if len(refused) < fields and guard.error_ratio(errors[errors["variable"] == PROTEIN]) > 1:
        yield Note(
            "On the fields where it is applied, the gain on yield outweighs the loss on protein."
        )
    if refused and len(refused) == fields:
        yield Note("Learning predicts these harvests no better, so nothing is applied.")
    elif refused:
        yield Note(
            "Learning predicts the harvests of {names} no better, so it is not applied to them."
        ).format(names=some(refused))
