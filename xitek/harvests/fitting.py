"""The terms of a farm's fields, fitted to their records by the search that calibrates trials."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from crop_model import VARIANT_COUNT
from xitek.harvests.effects import KINDS, Effects, Posterior, rescaled
from xitek.harvests.replay import INN, PROTEIN, Q_PER_DRY_T, SOIL_TEST, YIELD, PastSeasons
from xitek.harvests.work import has_doses
from xitek.process import Floats
from xitek.trials import choices, variables
from xitek.trials.search import least_misfit
from xitek.wheat.field_terms import TERM_LIMITS, TERMS, FieldTerms, with_terms

Rows = NDArray[np.bool_]

COPIES = 2 * VARIANT_COUNT
# What a good model is expected to miss on one field, as on one plot of a trial.
EXPECTED_ERRORS = {
    YIELD: choices.EXPECTED_ERRORS[variables.YIELD][0] * Q_PER_DRY_T,
    PROTEIN: choices.EXPECTED_ERRORS[variables.PROTEIN][0],
    SOIL_TEST: choices.EXPECTED_ERRORS["soil_mineral_n_kg_ha"][0],
    INN: 0.1,
}
OWN_LUCK_SHARE = 0.6  # of the variance of a season's hidden variation; the rest is the year's
# Water acts only below some reserve, so slopes are taken over a wide span.
SLOPE_STEPS = np.array([choices.TERM_SDS["sites"][name] for name in TERMS]) / 2
# A reading is absurd so far from what the others predict of it, with lasting effects that are so
# much wider than their priors. So is a yield under this share of the model's, even every year.
ABSURD_SDS, WIDE_PRIOR, ABSURD_YIELD_SHARE = 3.5, 1.5, 0.17
MOST_GATINGS = 6


class FarmFit:
    """The readings of past seasons, and the effects that explain those that are `used`."""

    def __init__(self, past: PastSeasons) -> None:
        self.past, pairs = past, zip(past.seasons, past.problem.farm.fields, strict=True)
        owners = [(s.field.casefold(), f.soil.name, s.harvest_year) for s, f in pairs]
        field, soil, year = zip(*(owners[rank] for rank in past.readings["season"]), strict=True)
        self.readings = past.readings.assign(field=field, soil=soil, year=year)
        self.readings["soil"] = self.readings.groupby("field")["soil"].transform("last")
        self.effects = Effects(self.readings)
        self.fields = [*dict.fromkeys(field)]
        self._season, self._observed = (past.readings[n].to_numpy() for n in ("season", "observed"))
        self._planned = past.planned().crop
        is_fed = np.array([*map(has_doses, past.seasons)])[self._season]
        self.used = is_fed | self.readings["variable"].eq(YIELD).to_numpy()
        self.absurd = np.zeros(len(self.readings), dtype=bool)
        self._effects = np.zeros(len(self.effects.prior_sds))
        self._measure_luck()
        self._leave_out_the_absurd()
        for _ in range(2):
            self._search(self._posterior(self.used))
            self._measure_luck()

    def terms(self, rows: Rows) -> dict[str, FieldTerms]:
        """What the used ones among these rows teach of each field, by its name in lower case."""
        posterior = self._posterior(rows & self.used)
        means = (self.effects.sums @ posterior.effects).reshape(-1, len(KINDS))
        sums = sparse.csr_array(self.effects.sums.multiply(posterior.sds))
        covariances, own = posterior.covariances(sums, len(KINDS)), slice(len(TERMS))
        return {
            name: FieldTerms.of(
                np.clip(mean[own], -TERM_LIMITS, TERM_LIMITS),
                covariance[own, own],
                protein_pct=mean[KINDS.index(PROTEIN)],
            )
            for name, mean, covariance in zip(self.fields, means, covariances, strict=True)
        }

    def _by_season(self, effects: Floats) -> Floats:
        terms = np.zeros((len(self.past.seasons), len(TERMS)))
        terms[self._season] = self.effects.terms(effects)[self.effects.field]
        return terms

    def _simulated(self, terms: Floats) -> Floats:
        return self.past.run(with_terms(self._planned, terms), ~self.absurd)[1][:, 0]

    def _slopes(self, effects: Floats) -> Floats:
        terms = np.clip(self._by_season(effects), -TERM_LIMITS, TERM_LIMITS)
        spans = [
            self._simulated(terms + s) - self._simulated(terms - s) for s in np.diag(SLOPE_STEPS)
        ]
        return np.asarray(np.transpose(spans) / (2 * SLOPE_STEPS))

    def _measure_luck(self) -> None:
        """At the effects found so far: the slopes, and what hidden variation does to readings."""
        terms = self._by_season(self._effects)
        copies = with_terms(self.past.planned(copies=COPIES).crop, terms.repeat(COPIES, axis=0))
        values = self.past.run(copies, ~self.absurd)[1]
        self._means, self._term_slopes = values.mean(axis=1), self._slopes(self._effects)
        self._skew = self._means - self._simulated(terms)  # mishaps cost more than luck brings
        self._luck = (values - self._means[:, None]) * np.sqrt(OWN_LUCK_SHARE / COPIES)

    def _weights(self, rows: Rows) -> sparse.csr_array:
        """[rows, readings]: makes independent the errors of a season, which share its luck."""
        picked = np.flatnonzero(rows)
        season = np.unique(self._season[picked], return_inverse=True)[1]
        place = np.arange(len(picked)) - np.searchsorted(season, season)
        shape = season.max(initial=0) + 1, place.max(initial=0) + 1
        luck, own, column = np.zeros((*shape, COPIES)), np.ones(shape), np.zeros(shape, np.intp)
        errors = self.readings["variable"].map(EXPECTED_ERRORS).to_numpy() * choices.PLOT_SHARE
        luck[season, place], own[season, place] = self._luck[picked], errors[picked] ** 2
        column[season, place] = picked
        covariance = luck @ luck.transpose(0, 2, 1) + own[:, None] * np.eye(shape[1])
        roots = np.linalg.inv(np.linalg.cholesky(covariance))[season, place]
        places = np.arange(len(picked)).repeat(shape[1]), column[season].ravel()
        return sparse.csr_array((roots.ravel(), places), shape=(len(picked), len(rows)))

    def _linear(self, weights: sparse.csr_array) -> Posterior:
        """Under the priors, with the model taken as linear around the effects found so far."""
        terms = self._by_season(self._effects)[self._season]
        targets = self._observed - self._means + (self._term_slopes * terms).sum(axis=1)
        design = weights @ self.effects.design(self._term_slopes)
        return Posterior(design, weights @ targets, self.effects.shared, self.effects.prior_sds)

    def _posterior(self, rows: Rows) -> Posterior:
        """One year cannot tell a lasting effect from luck, so it leaves the priors as they are."""
        linear, years = self._linear(self._weights(rows)), self.readings["year"][rows].nunique()
        return rescaled(linear, self.effects.families) if years > 1 else linear

    def _search(self, near: Posterior) -> None:
        """Lasting terms go through the crop model. The other effects add to what it gives."""
        weights, design = (
            self._weights(self.used) / near.noise,
            self.effects.design(self._term_slopes),
        )

        def residuals(z: Floats) -> Floats:
            terms = self._by_season(near.sds * z)
            added = design @ (near.sds * z) - (self._term_slopes * terms[self._season]).sum(axis=1)
            return np.asarray(
                weights @ (self._simulated(terms) + self._skew + added - self._observed)
            )

        def slopes(z: Floats) -> sparse.csr_array:
            lasting = self.effects.design(self._slopes(near.sds * z))
            is_lasting = self.effects.is_lasting
            both = lasting.multiply(near.sds * is_lasting) + design.multiply(near.sds * ~is_lasting)
            return sparse.csr_array(weights @ both)

        unbounded = np.full(len(near.sds), np.inf)
        self._effects = near.sds * least_misfit(residuals, slopes, -unbounded, unbounded, near.z)[0]

    def _leave_out_the_absurd(self) -> None:
        """The worst of each field goes first, since it makes the others look wrong too."""
        is_yield = self.readings["variable"].eq(YIELD).to_numpy()
        found = is_yield & (self._observed <= ABSURD_YIELD_SHARE * self._means)
        for _ in range(MOST_GATINGS):
            self.absurd |= found
            self.used &= ~found
            if self.readings["variable"][found].eq(SOIL_TEST).any():
                self._measure_luck()  # it no longer sets the soil
            surprises = self.readings.assign(sds=self._surprises()).groupby("field")["sds"]
            found = (surprises.transform("max").clip(lower=ABSURD_SDS) <= surprises.obj).to_numpy()
            if not found.any():
                break

    def _surprises(self) -> Floats:
        """How far each used reading lies from what all the others predict, in its own SDs."""
        weights = self._weights(self.used)
        linear = self._linear(weights)
        linear = replace(linear, sds=linear.sds * np.where(self.effects.is_lasting, WIDE_PRIOR, 1))
        explained = linear.covariances(sparse.csr_array(weights.T @ linear.slopes))[:, 0, 0]
        precisions = weights.multiply(weights).sum(axis=0) - explained
        return np.asarray(
            abs(weights.T @ linear.residuals) / np.sqrt(np.maximum(precisions, 1e-12))
        )
