"""What sets a field apart from its description, and how that reaches its simulated seasons."""

from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from crop_model import TERM_BOUNDS, Crop, Parameters
from xitek.estimate import SDS_80
from xitek.language import Note
from xitek.process import Floats
from xitek.wheat.draws import Draws

TERMS = tuple(TERM_BOUNDS["sites"])  # those of a trial's site; `growth` is the potential
TERM_LIMITS = np.array([*TERM_BOUNDS["sites"].values()])
DOSES_KG_HA = (0, 60, 120, 190, 300)

Finite = Annotated[float, Field(ge=-1000, le=1000)]
Triple = tuple[Finite, Finite, Finite]


class FieldTerms(BaseModel):
    """A normal distribution over the logarithms of three factors, in the order of `TERMS`.

    They multiply the nitrogen supply, the available water and the growth of the described soil.
    The rest only brings a predicted harvest nearer to what is weighed, and changes no decision.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    mean: Triple
    covariance: tuple[Triple, Triple, Triple] = ((0, 0, 0),) * 3
    yield_bias_q_ha: Finite = 0.0
    protein_bias_pct: Finite = 0.0
    # The model's mean yield over the field's years at each of `DOSES_KG_HA`, and the share of a
    # season's departure from it that does not come true.
    usual_yields_q_ha: tuple[Finite, Finite, Finite, Finite, Finite] = (0, 0, 0, 0, 0)
    unfounded_share: float = Field(default=0.0, ge=0, le=1)
    # Standard deviations on years that were not learned from, by outcome.
    remaining_errors: tuple[tuple[str, Finite], ...] = ()

    def as_weighed(self, name: str, simulated: Floats, nitrogen_kg_ha: Floats) -> Floats:
        """A simulated `yield_q_ha` or `protein_pct` as the field's records would have it."""
        if name == "protein_pct":
            return np.where(simulated > 0, simulated + self.protein_bias_pct, simulated)
        departure = simulated - np.interp(nitrogen_kg_ha, DOSES_KG_HA, self.usual_yields_q_ha)
        weighed = simulated + self.yield_bias_q_ha - self.unfounded_share * departure
        return np.where(simulated > 0, np.maximum(weighed, 0), simulated)

    def at_ends_of_supply(self) -> list["FieldTerms"]:
        """The field as it likely is if its supply lies at either end of its 80 % range."""
        with_supply = np.array(self.covariance[0])
        shift = SDS_80 * with_supply / max(np.sqrt(with_supply[0]), 1e-9)
        return [FieldTerms(mean=(self.mean + sign * shift).tolist()) for sign in (-1, 1)]

    def factors(self) -> dict[str, tuple[float, float, float]]:
        """Each term as a factor: the low end of its 80 % range, its median and the high end."""
        half = SDS_80 * np.sqrt(np.abs(np.diag(self.covariance)))
        ends = np.clip(self.mean + np.outer([-1, 0, 1], half), -TERM_LIMITS, TERM_LIMITS)
        return {name: tuple(own) for name, own in zip(TERMS, np.exp(ends).T.tolist(), strict=True)}


def with_drawn_terms(
    bare: Crop, fields: Sequence[FieldTerms | None], index: NDArray[np.intp], draws: Draws
) -> Crop:
    """The crop with each season's terms drawn from those of its field, `fields[index]`."""
    if not any(fields):
        return bare
    distinct, places = np.unique(index, return_inverse=True)
    own = [fields[each] for each in distinct]
    means = np.array([each.mean if each else np.zeros(3) for each in own])
    variances, axes = np.linalg.eigh(
        [each.covariance if each else np.zeros((3, 3)) for each in own]
    )
    roots = (axes * np.sqrt(np.maximum(variances, 0))[:, None]) @ axes.transpose(0, 2, 1)
    normals = np.array([draws.normal(f"the field's lasting {name}") for name in TERMS])
    drawn = means[places] + np.einsum("sij,js->si", roots[places], normals)
    return with_terms(bare, drawn)


def with_terms(bare: Crop, terms: Floats) -> Crop:
    """The crop with these terms [seasons, terms], each kept within its bounds."""
    return bare.with_site_terms(*np.clip(terms, -TERM_LIMITS, TERM_LIMITS).T)


def with_site_terms(bare: Crop, names: Sequence[str], index: NDArray[np.intp]) -> Crop:
    """The crop with the terms that a calibration found for the site named `names[index]`."""
    if not bare.parameters.sites:
        return bare
    own = np.array(names)[index].tolist()
    return bare.with_site_terms(*(bare.by_season.terms("sites", own, name) for name in TERMS))


def site_notes(names: Sequence[str], parameters: Parameters) -> Iterator[Note]:
    """Which of the fields of these names take the terms of a calibration's site."""
    sites = {site.casefold() for site in parameters.sites}
    for name in (name for name in names if name.casefold() in sites):
        supply, water, growth = (np.exp(parameters.term("sites", name, each)) for each in TERMS)
        yield Note(
            "{field} is simulated with the calibration's terms for that site: nitrogen supply × "
            "{supply:.2f}, available water × {water:.2f}, growth × {growth:.2f}."
        ).format(field=name, supply=supply, water=water, growth=growth)
