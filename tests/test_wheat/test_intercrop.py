"""The intercrop as a lever, and the day on which the previous crop frees the field."""

import numpy as np
import pytest

import xitek
from xitek.study.reading import study_of
from xitek.wheat.calendar import season_day

PLAN = {"nitrogen": {"20/02": 40, "25/03": 100, "05/05": 40}, "seasons": 64}
SEASONS = xitek.Episodes(1, xitek.Stream.TEST, 0, 128)


def first_stage(study):
    process = xitek.WheatProcess(study.problem())
    return process, process.observe(0, process.start(SEASONS))


def test_a_cover_is_paid_for_and_changes_only_what_follows_the_harvest():
    bare, kept, sown = (
        xitek.simulate(**PLAN, intercrop=x) for x in ("bare", "volunteers", "cover")
    )
    assert bare.equals(xitek.simulate(**PLAN))
    for table, cost_eur_ha in ((kept, 20), (sown, 70)):
        assert table.yield_q_ha.equals(bare.yield_q_ha)
        assert table.residual_n_kg_ha.equals(bare.residual_n_kg_ha)
        assert np.allclose(bare.margin_eur_ha - table.margin_eur_ha, cost_eur_ha)
    for column in ("autumn_n_kg_ha", "leached_n_kg_ha", "nitrate_mg_l"):
        assert sown[column].mean() < kept[column].mean() < bare[column].mean()
    drained = bare[bare.drainage_mm > 0]
    assert np.allclose(
        drained.nitrate_mg_l, 443 * drained.leached_n_kg_ha / drained.drainage_mm, 1e-3
    )


def test_the_next_winter_cannot_be_told_from_the_wheats_own():
    process = xitek.WheatProcess(xitek.revise("default").problem())
    forcing = process.start(xitek.Episodes(1, xitek.Stream.TEST, 0, 512)).crop.forcing
    own, following = forcing.total("rain_mm", 0, 212), forcing.following.total("rain_mm", 123, 212)
    assert abs(np.corrcoef(own, following)[0, 1]) < 0.15
    assert following.mean() == pytest.approx(own.mean(), rel=0.05)


def test_a_misspelt_intercrop_is_refused():
    with pytest.raises(xitek.InputError, match="volunteers"):
        xitek.simulate(**PLAN, intercrop="voluntiers")


def test_a_rule_chooses_the_cover_on_the_soil_test_and_the_rewards_add_up(tmp_path):
    study = xitek.revise("default", stages={"intercrop": True}, goal={"leached_n_eur_kg": 5})
    path = tmp_path / "rules.txt"
    path.write_text(
        """
        ÉTAPE semis
        TOUJOURS date_semis = 15/10 ET variete = Rubisko ET densite = 250
        ÉTAPE N1
        TOUJOURS date_N1 = 20/02 ET qt_N1 = 40
        ÉTAPE N2
        TOUJOURS date_N2 = J_1cm ET qt_N2 = 100
        ÉTAPE N3
        TOUJOURS qt_N3 = 40
        ÉTAPE recolte
        TOUJOURS humidite_recolte = 15
        ÉTAPE interculture
        SI reliquat_recolte >= 30 ALORS couvert = seme ET date_couvert = J_recolte + 10
        SINON couvert = aucun
        """,
        encoding="utf-8",
    )
    process = xitek.WheatProcess(study.problem())
    policy = xitek.RulePolicy(xitek.check_rules(path, study=study).sheet)
    end = xitek.rollout(process, policy, xitek.begin(process, SEASONS)).state
    assert np.array_equal(end.outcomes["cover_share"], end.known["reliquat_recolte"] >= 30)
    assert 0 < end.outcomes["cover_share"].mean() < 1
    charged = end.outcomes["margin_eur_ha"] - 5 * end.outcomes["leached_n_kg_ha"]
    assert end.credited_eur_ha == pytest.approx(charged)


def test_nobody_sows_on_10_october_after_grain_maize():
    rows = [{"field": "A", "previous_crop": "colza"}, {"field": "B", "previous_crop": "mais-grain"}]
    process, seen = first_stage(xitek.revise("default", field={"fields": rows}))
    after_maize = seen["precedent"] == process.vocabulary["precedent"].labels.index("mais-grain")
    assert seen["date_libre"][after_maize].min() >= season_day("15/10")
    assert seen["date_libre"][~after_maize].min() < season_day("01/10")


def test_a_stored_study_keeps_its_own_range():
    stored = {"format_version": 2, "field": {"previous_crop": "mais-grain"}}
    _, seen = first_stage(study_of(stored, "maize", "maize.toml"))
    assert seen["date_libre"].min() < season_day("25/09")
    assert seen["date_libre"].max() <= season_day("25/10")


def test_a_users_own_soil_and_crop_keep_the_ranks_that_stored_files_gave_them():
    soil = {"name": "sable", "based_on": "craie"}
    study = xitek.revise("default", field={"soil": soil, "previous_crop": {"name": "chanvre"}})
    words = xitek.WheatProcess(study.problem()).vocabulary
    assert words["sol"].labels.index("sable") == 7
    assert words["precedent"].labels.index("chanvre") == 14
