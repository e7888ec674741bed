"""The terms of a farm's fields, fitted to their records by the search that calibrates trials."""

from dataclasses import replace
from itertools import repeat

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from xitek.harvests.effects import KINDS, UNFOUNDED, Effects, Posterior, rescaled
from xitek.harvests.replay import COPIES, INN, PROTEIN, SOIL_TEST, YIELD, PastSeasons
from xitek.harvests.work import has_doses
from xitek.process import Floats
from xitek.trials import choices, variables
from xitek.trials.search import least_misfit
from xitek.wheat.field_terms import DOSES_KG_HA, TERM_LIMITS, TERMS, FieldTerms, with_terms
from xitek.wheat.outlook import Q_PER_DRY_T

Rows = NDArray[np.bool_]

# What a good model is expected to miss on one field, as on one plot of a trial.
EXPECTED_ERRORS = {
    YIELD: choices.EXPECTED_ERRORS[variables.YIELD][0] * Q_PER_DRY_T,
    PROTEIN: choices.EXPECTED_ERRORS[variables.PROTEIN][0],
    SOIL_TEST: choices.EXPECTED_ERRORS["soil_mineral_n_kg_ha"][0],
    INN: 0.1,
}
UNFOUNDED_SHARE = 0.25  # of the model's swings in yield, until the records say otherwise
OWN_LUCK_SHARE = 0.6  # of the variance of a season's hidden variation; the rest is the year's
# Water acts only below some reserve, so slopes are taken over a wide span.
SLOPE_STEPS = np.array([choices.TERM_SDS["sites"][name] for name in TERMS]) / 2
# A reading is absurd so far from what the others predict of it. So is a yield under this share of
# the model's, even if every year has it.
ABSURD_SDS, ABSURD_YIELD_SHARE = 3.5, 0.17
MOST_GATINGS, NEAR_WORST = 20, 0.85
# What one year teaches cannot be checked, so its errors are taken to be so much larger.
LONE_YEAR_DOUBT = 1.5
# The posterior takes the model as linear and its variances as known. On made-up farms, its standard
# deviations need this factor to hold the truth as often as they claim.
UNDERSTATED = 1.25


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
        self._season = past.readings["season"].to_numpy()
        self._observed = past.readings["observed"].to_numpy()
        self._planned, self._dosed = past.planned().crop, [*map(past.at_dose, DOSES_KG_HA)]
        self._is_yield = self.readings["variable"].eq(YIELD).to_numpy()
        is_fed = np.array([*map(has_doses, past.seasons)])[self._season]
        self.used = usable = is_fed | self._is_yield
        self._effects = np.zeros(len(self.effects.prior_sds))
        self._measure_luck()
        is_failure = self._is_yield & (self._observed <= ABSURD_YIELD_SHARE * self._means)
        for _ in range(2):  # what looks absurd on the described soil may not on the fitted one
            self.used = self._believed(usable & ~is_failure)
            self._search(self._posterior(self.used))
            self._measure_luck()
        self.absurd = usable & ~self.used

    def terms(self, rows: Rows) -> dict[str, FieldTerms]:
        """What the used ones among these rows teach of each field, by its name in lower case."""
        posterior = self._posterior(rows & self.used)
        means = (self.effects.sums @ posterior.effects).reshape(-1, len(KINDS))
        sums = sparse.csr_array(self.effects.sums.multiply(posterior.sds))
        covariances, own = posterior.covariances(sums, len(KINDS)), slice(len(TERMS))
        years = self.readings[rows & self.used & self._is_yield].groupby("field")["year"].nunique()
        years = years.reindex(self.fields, fill_value=0).to_numpy()
        # The mean of a few years is itself a poor guide to what is usual.
        unfounded = np.clip(UNFOUNDED_SHARE + means[:, KINDS.index(UNFOUNDED[YIELD])], 0, 1)
        unfounded *= np.maximum(years - 1, 0) / np.maximum(years - 0.5, 1)
        terms = self._by_season(posterior.effects)
        usual_q_ha = self._usual_yields(terms, rows)
        biases = self._farm_biases(terms, rows & self.used)
        return {
            name: FieldTerms(
                mean=np.clip(means[rank, own], -TERM_LIMITS, TERM_LIMITS).round(4).tolist(),
                covariance=(UNDERSTATED**2 * covariances[rank, own, own]).round(6).tolist(),
                yield_bias_q_ha=round(biases[YIELD], 1),
                protein_bias_pct=round(biases[PROTEIN] + means[rank, KINDS.index(PROTEIN)], 2),
                usual_yields_q_ha=usual_q_ha[rank].round(1).tolist(),
                unfounded_share=unfounded[rank].round(2),
            )
            for rank, name in enumerate(self.fields)
        }

    def _farm_biases(self, terms: Floats, rows: Rows) -> dict[str, float]:
        """What to add to all yields and proteins as an outlook gives them, from their soil tests.

        The priors keep the terms from explaining the whole level of yield. The rest is no ground
        for a dose, but a prediction without it would lose to the farm's own mean.
        """
        free, tested = self._simulated(terms), self._simulated(terms, self.used)
        table = self.readings.assign(left=self._targets - self._skew - free, shift=free - tested)
        table["left"] *= self._is_yield * (1 - 1 / table["year"][rows].nunique())
        by_year = table[rows].groupby(["variable", "year"])[["left", "shift"]].mean()
        means = by_year.sum(axis=1).groupby("variable").mean()
        return {name: float(means.get(name, 0.0)) for name in (YIELD, PROTEIN)}

    def _usual_yields(self, terms: Floats, rows: Rows) -> Floats:
        """[fields, doses]: the model's mean over the seasons of these rows, or else 0."""
        crops = (self.past.run(with_terms(each, terms))[0] for each in self._dosed)
        yields_q_ha = np.transpose([each.yield_q_ha for each in crops])[self._season]
        of_rows = pd.DataFrame(yields_q_ha + self._skew[:, None])[rows & self.used & self._is_yield]
        means = of_rows.groupby(self.effects.field[of_rows.index]).mean()
        return np.asarray(means.reindex(range(len(self.fields)), fill_value=0.0))

    def _by_season(self, effects: Floats) -> Floats:
        terms = np.zeros((len(self.past.seasons), len(TERMS)))
        terms[self._season] = self.effects.terms(effects)[self.effects.field]
        return terms

    def _simulated(self, terms: Floats, believed: Rows | bool = False) -> Floats:
        return self.past.run(with_terms(self._planned, terms), believed)[1][:, 0]

    def _slopes(self, terms: Floats) -> Floats:
        terms = np.clip(terms, -TERM_LIMITS, TERM_LIMITS)
        spans = [
            self._simulated(terms + s) - self._simulated(terms - s) for s in np.diag(SLOPE_STEPS)
        ]
        return np.asarray(np.transpose(spans) / (2 * SLOPE_STEPS))

    def _measure_luck(self) -> None:
        """At the effects found so far: the slopes, and what hidden variation does to readings.

        A swing is a simulated yield less the field's usual one at that dose. That of another
        reading is taken from the farm's mean, with the same supply on every field.
        """
        terms = self._by_season(self._effects)
        sample = self.past.sampled([FieldTerms(mean=each) for each in terms.tolist()])
        values = sample.readings
        # Slopes grow with the supply. At each field's own, the richest would lift the whole farm.
        alike = np.where(np.equal(TERMS, "nitrogen_supply"), terms.mean(axis=0), terms)
        self._means, self._term_slopes = values.mean(axis=1), self._slopes(alike)
        self._skew = self._means - self._simulated(terms)  # mishaps cost more than luck brings
        self._luck = (values - self._means[:, None]) * np.sqrt(OWN_LUCK_SHARE / COPIES)
        curves = self._usual_yields(terms, self.used)[self.effects.field]
        doses = sample.nitrogen_kg_ha[self._season, 0]
        usual = [*map(np.interp, doses, repeat(DOSES_KG_HA), curves)]
        common = pd.Series(self._simulated(alike))
        others = common - common.groupby(self.readings["variable"]).transform("mean")
        self._swings = np.where(self._is_yield, self._means - usual, others)
        self._targets = self._observed + UNFOUNDED_SHARE * self._swings * self._is_yield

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
        targets = self._targets - self._means + (self._term_slopes * terms).sum(axis=1)
        design = weights @ self.effects.design(self._term_slopes, self._swings)
        return Posterior(design, weights @ targets, self.effects.shared, self.effects.wide_sds)

    def _posterior(self, rows: Rows) -> Posterior:
        """One year cannot tell a lasting effect from luck, so it keeps to the narrow priors."""
        linear = self._linear(self._weights(rows))
        if self.readings["year"][rows].nunique() > 1:
            return rescaled(linear, self.effects.families)
        sds = self.effects.prior_sds * np.where(self.effects.is_lasting, 1, LONE_YEAR_DOUBT)
        return replace(linear, sds=sds, noise=LONE_YEAR_DOUBT)

    def _search(self, near: Posterior) -> None:
        """Lasting terms go through the crop model. The other effects add to what it gives."""
        weights = self._weights(self.used) / near.noise
        design = self.effects.design(self._term_slopes, self._swings)

        def residuals(z: Floats) -> Floats:
            terms = self._by_season(near.sds * z)
            added = design @ (near.sds * z) - (self._term_slopes * terms[self._season]).sum(axis=1)
            expected = self._simulated(terms) + self._skew + added
            return np.asarray(weights @ (expected - self._targets))

        def slopes(z: Floats) -> sparse.csr_array:
            lasting = self.effects.design(self._slopes(self._by_season(near.sds * z)), self._swings)
            is_lasting = self.effects.is_lasting
            both = lasting.multiply(near.sds * is_lasting) + design.multiply(near.sds * ~is_lasting)
            return sparse.csr_array(weights @ both)

        unbounded = np.full(len(near.sds), np.inf)
        self._effects = near.sds * least_misfit(residuals, slopes, -unbounded, unbounded, near.z)[0]

    def _believed(self, rows: Rows) -> Rows:
        """Those that are not absurd. The worst go first, as they make the others look wrong too."""
        for _ in range(MOST_GATINGS):
            surprises = pd.Series(self._surprises(rows))
            of_field = surprises.groupby(self.readings["field"]).transform("max")
            of_year = surprises.groupby(self.readings["year"]).transform("max")
            least_sds = np.maximum(of_field, NEAR_WORST * of_year).clip(ABSURD_SDS)
            if not (absurd := (surprises >= least_sds).to_numpy()).any():
                break
            rows = rows & ~absurd
        return rows

    def _surprises(self, rows: Rows) -> Floats:
        """How far each of these rows lies from what all the others predict, in its own SDs.

        Years that agree with each other are believed, however wrong they show the soil to be.
        """
        weights = self._weights(rows)
        linear = self._linear(weights)
        if self.readings["year"][rows & self._is_yield].nunique() > 1:
            linear = replace(linear, sds=self.effects.loosest_sds)
        explained = linear.covariances(sparse.csr_array(weights.T @ linear.slopes))[:, 0, 0]
        precisions = weights.multiply(weights).sum(axis=0) - explained
        sds = np.sqrt(np.maximum(precisions, 1e-12))
        return np.asarray(abs(weights.T @ linear.residuals) / sds)
