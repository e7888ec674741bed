import math

import numpy as np
import pytest

from xitek.estimate import Estimate
from xitek.grouping import Sums, over_variants

VARIANTS = np.tile(np.arange(1, 21), 200)


def noise(sd, seed=0):
    return np.random.default_rng(seed).normal(0, sd, len(VARIANTS))


def test_without_noise_the_variants_are_twenty_observations():
    gain = over_variants(VARIANTS - 4.5, VARIANTS)
    # Of twenty sorted values, the 10 % and 90 % points have the ranks 2.1 and 18.9.
    assert (gain.low, gain.high) == pytest.approx((2.1 - 4.5, 18.9 - 4.5))
    assert gain.positive == 16
    student = 2.093  # with 19 degrees of freedom
    assert gain.margin == pytest.approx(student * np.std(range(20), ddof=1) / 20**0.5, rel=0.02)


def test_the_noise_of_seasons_does_not_pass_for_doubt_on_the_model():
    # The plain means would span 2.56 × 40 / √200 = 7.2 with no effect at all, and 12.5 with SD 4.
    def widths(effects):
        gains = (over_variants(effects + noise(40, seed), VARIANTS) for seed in range(40))
        return np.array([each.high - each.low for each in gains])

    effects = (VARIANTS - 10.5) / np.std(np.arange(20), ddof=1) * 4
    true = over_variants(effects, VARIANTS)
    assert widths(effects).mean() == pytest.approx(true.high - true.low, abs=1)
    assert widths(0).mean() < 0.6 * 7.2
    assert widths(0).min() > 0.5, "so few seasons cannot show that the variants agree"


def test_sums_add_up_whatever_the_batches():
    sample = VARIANTS + noise(10)
    parts = Sums.of(sample[:7], VARIANTS[:7]) + Sums.of(sample[7:], VARIANTS[7:])
    whole = over_variants(sample, VARIANTS)
    assert parts.applied_to(Estimate.of(sample)).by_variant == pytest.approx(whole.by_variant)


def test_one_model_or_a_season_a_variant_gives_no_range():
    for gain in (over_variants(noise(1), None), over_variants(noise(1)[:20], VARIANTS[:20])):
        assert math.isnan(gain.low)
    assert over_variants(noise(1), None) == Estimate.of(noise(1))


def test_a_gain_must_hold_in_most_variants():
    gain = over_variants(np.where(VARIANTS <= 9, 30.0, -1.0), VARIANTS)
    assert gain.mean > gain.margin
    assert not gain.exceeds(0)
    assert over_variants(np.where(VARIANTS <= 11, 30.0, -1.0), VARIANTS).exceeds(0)
