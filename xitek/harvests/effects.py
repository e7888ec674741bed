"""Who is blamed for an error: the farm, a soil, a field or a year. A linear mixed model.

Each of these has an effect of every kind: one on each of a field's terms, and one that is added
to each kind of reading but the yield. The last ones are the shares of the model's swings that do
not come true. A field's terms are the sum of its own, its soil's and the farm's.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from xitek.harvests.replay import INN, PROTEIN, SOIL_TEST, YIELD
from xitek.process import Floats
from xitek.trials.choices import TERM_SDS
from xitek.wheat.field_terms import TERMS

BIASED = (PROTEIN, SOIL_TEST, INN)
UNFOUNDED = {name: f"unfounded {name}" for name in (YIELD, *BIASED)}
KINDS = (*TERMS, *BIASED, *UNFOUNDED.values())
_SITE_SDS = np.array([TERM_SDS["sites"][name] for name in TERMS])
# Prior standard deviations, by level and kind (assumed). A site's doubt is shared out between the
# three lasting levels. The farm's biases are wide, so that a fault of the model or a laboratory
# on every reading is not read as nitrogen: soil tests and INNs mostly rank the fields. So are
# its unfounded shares, or the supply would be moved merely to damp swings that were not seen.
PRIOR_SDS = {
    "farm": (*_SITE_SDS * 0.2**0.5, 0.8, 40.0, 0.08, 0.25, 0.5, 0.5, 0.5),
    "soil": (*_SITE_SDS * 0.2**0.5, 0.2, 6.0, 0.02, 0.1, 0.2, 0.2, 0.2),
    "year": (0.15, 0.25, 0.07, 0.5, 10.0, 0.05, 0.3, 0.2, 0.2, 0.2),
    "field": (*_SITE_SDS * 0.6**0.5, 0.25, 4.0, 0.015, 0.05, 0.01, 0.01, 0.01),
}
# A soil that holds more water also grows more, by this slope among the built-in ones. Otherwise a
# few dry years could be fitted by a shallow soil of unheard-of potential.
_LINKS = np.eye(len(KINDS))
_LINKS[KINDS.index("growth"), KINDS.index("available_water")] = 0.15
# An adviser's soil is less sure than a trial's. One year does not yet earn that wider prior.
WIDE_PRIOR = 1.6
# Each prior counts for so many effects when the records widen or narrow it.
PRIOR_WORTHS = (1.0, 3.0, 1.0)
MOST_WIDENING = 2.0
NOISE_WORTH = 12.0
RESCALINGS = 5


class Effects:
    """The unknowns of some readings, each of which has a `field`, a `soil` and a `year`."""

    def __init__(self, readings: pd.DataFrame) -> None:
        codes = {level: pd.factorize(readings[level])[0] for level in PRIOR_SDS if level != "farm"}
        codes["farm"] = np.zeros(len(readings), np.intp)
        counts = [int(codes[level].max()) + 1 for level in PRIOR_SDS]
        firsts = np.cumsum([0, *counts])
        self.field, self.shared = codes["field"], int(firsts[-2]) * len(KINDS)
        # [readings, levels]. An owner is the farm, one soil, one year or one field.
        self._owners = np.stack([codes[level] for level in PRIOR_SDS], axis=1) + firsts[:-1]
        self._is_of = np.equal.outer(readings["variable"].to_numpy(), [*UNFOUNDED])
        level, kind = np.indices((len(counts), len(KINDS))).repeat(counts, axis=1).reshape(2, -1)
        self.prior_sds = np.array([*PRIOR_SDS.values()])[level, kind]
        names, owner = np.array([*PRIOR_SDS])[level], np.arange(len(level)) // len(KINDS)
        self.is_lasting = names != "year"
        # Effects that widen or narrow together, or -1. Those on water and growth do so on the whole
        # farm and for each owner, which gives a wrong soil or a disaster their reach. Nitrogen has
        # no such reach, since an extreme supply would excuse any fault in the model's response.
        is_of_yield = np.isin(np.array(KINDS)[kind], ("available_water", "growth"))
        self.wide_sds = self.prior_sds * np.where(is_of_yield & self.is_lasting, WIDE_PRIOR, 1)
        is_common = is_of_yield & np.isin(names, ("farm", "soil"))
        self.loosest_sds = self.wide_sds * np.where(is_common, MOST_WIDENING**2, 1)
        self.families = (
            np.where(is_of_yield & self.is_lasting, 0, -1),
            np.where(np.isin(names, ("field", "year")), level * len(KINDS) + kind, -1),
            np.where(is_of_yield, owner, -1),
        )
        of_fields = self._owners[np.unique(self.field, return_index=True)[1]]
        lasting = of_fields[:, [level != "year" for level in PRIOR_SDS]]
        sums = self._spread(lasting, np.ones((len(lasting), 1)), int(firsts[-1]))
        self.sums = sparse.csr_array(sparse.kron(sums, _LINKS))

    def design(self, slopes: Floats, swings: Floats) -> sparse.csr_array:
        """What each effect adds to each reading, from its slopes [readings, terms] and swing."""
        values = (
            np.column_stack([slopes, self._is_of[:, 1:], -swings[:, None] * self._is_of]) @ _LINKS
        )
        return self._spread(self._owners, values, len(self.prior_sds))

    def terms(self, effects: Floats) -> Floats:
        """[fields, terms]"""
        return np.asarray((self.sums @ effects).reshape(-1, len(KINDS))[:, : len(TERMS)])

    @staticmethod
    def _spread(owners: NDArray[np.intp], values: Floats, width: int) -> sparse.csr_array:
        """Each row's `values`, once in the columns of each of its owners."""
        count, kinds = values.shape
        columns = (owners[:, :, None] * kinds + np.arange(kinds)).ravel()
        rows = np.arange(count).repeat(owners.shape[1] * kinds)
        data = np.tile(values, owners.shape[1]).ravel()
        return sparse.csr_array((data, (rows, columns)), shape=(count, width))


@dataclass(frozen=True, eq=False)
class Posterior:
    """The effects given `targets` ≈ `design` @ effects, with independent errors of SD `noise`.

    Fields meet only through the `shared` effects, which come first. Each is eliminated in turn
    (a Schur complement), so that the work grows no faster than their number.
    """

    design: sparse.csr_array
    targets: Floats
    shared: int
    sds: Floats
    noise: float = 1.0

    @cached_property
    def slopes(self) -> sparse.csr_array:
        """For effects and errors that are in units of their standard deviations."""
        return sparse.csr_array(self.design.multiply(self.sds / self.noise))

    @cached_property
    def _parts(self) -> tuple[sparse.csr_array, Floats, Floats]:
        """The fields' covariance were the shared effects known, their pull on it, and theirs."""
        normal = sparse.csr_array(self.slopes.T @ self.slopes + sparse.eye_array(len(self.sds)))
        own = normal[self.shared :, self.shared :].tobsr((len(KINDS), len(KINDS)))
        own.data = np.linalg.inv(own.data)
        links = normal[:, : self.shared].toarray()
        pulls = own @ links[self.shared :]
        return (
            own.tocsr(),
            pulls,
            np.linalg.inv(links[: self.shared] - links[self.shared :].T @ pulls),
        )

    @cached_property
    def z(self) -> Floats:
        own, pulls, shared = self._parts
        of_shared, of_fields = np.split(self.slopes.T @ self.targets / self.noise, [self.shared])
        first = shared @ (of_shared - pulls.T @ of_fields)
        return np.concatenate([first, own @ of_fields - pulls @ first])

    @property
    def effects(self) -> Floats:
        return self.sds * self.z

    @property
    def residuals(self) -> Floats:
        return np.asarray(self.targets / self.noise - self.slopes @ self.z)

    def covariances(self, sums: sparse.csr_array, size: int = 1) -> Floats:
        """Of `sums` @ z, between the rows of each run of `size`: [runs, size, size]."""
        own, pulls, shared = self._parts
        of_fields = sums[:, self.shared :]
        left = (sums[:, : self.shared].toarray() - of_fields @ pulls).reshape(-1, size, self.shared)
        carried = sparse.csr_array(of_fields @ own)
        within = [
            [carried[i::size].multiply(of_fields[j::size]).sum(axis=1) for j in range(size)]
            for i in range(size)
        ]
        through = (left.reshape(-1, self.shared) @ shared).reshape(left.shape)
        return np.asarray(np.transpose(within) + through @ left.transpose(0, 2, 1))

    @property
    def settled_shares(self) -> Floats:
        """How much of each effect's prior variance the readings remove."""
        own, pulls, shared = self._parts
        of_fields = own.diagonal() + ((pulls @ shared) * pulls).sum(axis=1)
        return np.asarray(1 - np.append(shared.diagonal(), of_fields))


def rescaled(first: Posterior, families: tuple[NDArray[np.intp], ...]) -> Posterior:
    """The posterior once the spread of each family, and the noise, agree with the readings.

    A variance is the sum of its squared effects over the number that the readings settle, with
    the prior counted among them.
    """
    posterior, factors = first, np.ones((len(families), len(first.sds)))
    for family, factor, worth in [*zip(families, factors, PRIOR_WORTHS, strict=True)] * RESCALINGS:
        shares, residuals = posterior.settled_shares, posterior.residuals * posterior.noise
        squares, settled = (
            np.bincount(family + 1, each) for each in (factor * posterior.z**2, shares)
        )
        ratios = np.minimum((worth + squares) / (worth + settled), MOST_WIDENING**2)
        factor[:] = np.where(family < 0, 1, ratios[family + 1])
        free = len(residuals) - shares.sum()
        noise = np.sqrt((NOISE_WORTH + residuals @ residuals) / (NOISE_WORTH + free))
        sds = first.sds * np.minimum(np.sqrt(factors.prod(axis=0)), MOST_WIDENING)
        posterior = Posterior(first.design, first.targets, first.shared, sds, noise)
    return posterior
