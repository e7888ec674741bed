import functools
import operator

import numpy as np
import pytest

from xitek import load_study
from xitek.estimate import Estimate
from xitek.scoring.histogram import Histogram
from xitek.scoring.playing import Played
from xitek.scoring.statistics import finished, statistics_of
from xitek.wheat.goal import Goal

SAMPLE = np.random.default_rng(0).normal(1200, 200, 1000).round(1)


def merged(kind):
    return functools.reduce(operator.add, map(kind.of, np.split(SAMPLE, [1, 300, 950])))


def test_estimate_of_parts_are_those_of_the_whole():
    estimate = merged(Estimate)
    assert estimate.mean == pytest.approx(SAMPLE.mean())
    assert estimate.se == pytest.approx(SAMPLE.std(ddof=1) / np.sqrt(1000))


@pytest.mark.parametrize("share", [0.001, 0.1, 0.5, 1.0])
def test_histograms_of_parts_give_the_quantiles_of_the_whole(share):
    histogram = merged(Histogram)
    assert histogram.quantiles(share) == pytest.approx(np.quantile(SAMPLE, share))
    lowest = np.sort(SAMPLE)[: round(1000 * share)]
    assert histogram.mean_of_lowest(share) == pytest.approx(lowest.mean())


def test_gains_are_paired():
    def played(scores):
        grain = {"protein_pct": np.resize([11, 11.5, 12, 13], len(scores))}
        nitrogen = {"nitrogen_kg_ha": np.resize([180, 190], len(scores)), "balance_kg_ha": 180}
        outcomes = {"score_eur_ha": scores, "margin_eur_ha": scores, **grain, **nitrogen}
        outcomes = {name: 0 * scores + values for name, values in outcomes.items()}
        return Played(outcomes, {}, {"qt_N1": 0 * scores}, None)

    strategies = {
        "fixed": played(SAMPLE),
        "practice": played(SAMPLE - 3),
        "own": played(SAMPLE + 5),
    }
    cell = finished(statistics_of(strategies, load_study().problem()), Goal())
    rows = {name: statistics.row for name, statistics in cell.items()}
    own = rows["own"]
    assert (own["over_balance_share"], own["milling_share"]) == pytest.approx((1 / 2, 3 / 4))
    assert (own["gain_vs_fixed"], own["gain_vs_practice"]) == pytest.approx((5, 8))
    assert own["gain_vs_fixed_se"] == pytest.approx(0, abs=1e-9)
    assert [row["regret_eur_ha"] for row in rows.values()] == pytest.approx([5, 8, 0])
