from dataclasses import replace

import numpy as np
import pytest

import rules
import xitek
from xitek import Episodes, RulePolicy, Stream
from xitek.learning import best_fixed_plan
from xitek.scoring.by_field import gains_by_field
from xitek.scoring.playing import play_all
from xitek.search.baselines import fixed_rules
from xitek.search.by_kind import fixed_rules_by_kind
from xitek.trials import curves
from xitek.wheat.farm import Farm, Parcel

SEASONS = Episodes(1, Stream.TEST, 0, 2048)
FIELDS = {
    "rich": {"soil": "limon-profond", "previous_crop": "luzerne"},
    "poor": {"soil": "limon-profond", "previous_crop": "ble"},
}


@pytest.fixture(scope="module")
def process():
    """Unregulated, since a cap at the balance would itself fit the dose to the field."""
    studies = {
        n: xitek.revise(field=f, regulation={"programme": "none"}) for n, f in FIELDS.items()
    }
    parcels = tuple(Parcel(study.problem().field, name) for name, study in studies.items())
    return xitek.WheatProcess(replace(studies["rich"].problem(), farm=Farm(parcels)))


@pytest.fixture(scope="module")
def played(process):
    common = best_fixed_plan(process, 1, 0.1)
    by_kind = fixed_rules_by_kind(process, common, 1, 0.1)
    assert rules.parse_rules(rules.format_rules(by_kind), process.vocabulary) == by_kind
    policies = {"common": RulePolicy(fixed_rules(process, common)), "fixed": RulePolicy(by_kind)}
    return play_all(process, policies, SEASONS)


def test_the_fixed_plan_gives_more_nitrogen_after_wheat_than_after_lucerne(played):
    own = played["fixed"]
    (rich,), (poor,) = (set(own.outcomes["nitrogen_kg_ha"][own.field_index == i]) for i in (0, 1))
    assert poor >= rich + 20
    assert own.score_eur_ha.mean() > played["common"].score_eur_ha.mean()


def test_each_field_has_its_own_balance(played):
    own = played["fixed"]
    rich, poor = (own.outcomes["balance_kg_ha"][own.field_index == i].mean() for i in (0, 1))
    assert poor > rich + 30  # Mr alone makes 60


def test_a_field_is_named_where_a_baseline_does_better(process, played):
    fixed = played["fixed"]
    losses = np.where(fixed.field_index == 1, 20.0, 2.0)
    own = replace(fixed, outcomes={**fixed.outcomes, "score_eur_ha": fixed.score_eur_ha - losses})
    table = gains_by_field({"own": own, "fixed": fixed}, "own", process.problem)
    assert list(table.field) == ["rich", "poor"]
    assert list(table.gain_vs_fixed) == pytest.approx([-2, -20])
    assert list(table.served_badly) == [False, True]
    assert table.seasons.sum() == SEASONS.count


def test_the_best_rate_varies_over_the_paris_basin_as_in_its_trials():
    """Makowski et al. (1999): SD 68 kg, of which 30 is plot error; r = −0.68 with soil N."""
    rates = np.array([0, 70, 120, 170, 220, 270.0])
    runs = [
        xitek.simulate(
            variety="Rubisko",
            nitrogen={"20/02": min(rate, 70), "25/03": max(rate - 70, 0)},
            study="paris-basin",
            seasons=400,
        )
        for rate in rates
    ]
    dry_t_ha = np.array([run.yield_q_ha / 10 * curves.DRY_SHARE for run in runs]).T
    best = [curves.best_rate_kg_ha(curves.quadratic_plateau(rates, y), rates) for y in dry_t_ha]
    assert 45 <= np.std(best) <= 72
    assert -0.8 <= np.corrcoef(best, runs[0].reliquat)[0, 1] <= -0.5
    assert runs[0].field.nunique() == 30


@pytest.mark.slow
def test_the_bars_of_the_gain_add_up_to_the_gain_over_a_plan_for_each_kind(tmp_path):
    run = xitek.explore("paris-basin", effort=0.1, seasons=2048, jobs=1, out=tmp_path / "run")
    bars = run.sensitivity.gain_by_stage
    gain = run.summary.set_index("strategy").gain_vs_fixed["rules"]
    assert bars["common plan"].mean < 0
    assert sum(bar.mean for bar in bars.values()) == pytest.approx(gain)
