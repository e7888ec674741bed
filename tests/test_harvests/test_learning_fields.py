import numpy as np
import pytest

from xitek.harvests import learn_fields
from xitek.wheat.field_terms import FieldTerms


@pytest.fixture
def learned(replayed):
    return lambda rows: learn_fields(replayed(rows))


def test_hidden_soils_are_recovered_within_their_ranges(known, recorded, learned):
    hidden = np.random.default_rng(1).normal(size=(20, 3))
    hidden *= [0.35, 0.25, 0.09] / hidden.std(axis=0)
    truth = {f"F{rank}": known(*own) for rank, own in enumerate(hidden)}
    learning = learned(recorded(truth, seed=1, tests=True))
    ranges = np.log([[*learning.found[name].factors().values()] for name in truth])
    low, found, high = ranges.transpose(2, 0, 1)
    assert 0.65 <= np.mean((low <= hidden) & (hidden <= high)) <= 0.95
    assert (np.std(found - hidden, axis=0) < 0.75 * hidden.std(axis=0)).all()
    assert (learning.errors["rmse_with"] < learning.errors["rmse_without"]).all()
    for name, terms in learning.terms.items():
        assert FieldTerms.model_validate_json(terms.model_dump_json()) == learning.found[name]


def test_protein_tells_a_poor_supply_from_a_poor_potential(known, recorded, learned):
    truth = {"hungry": known(supply=-0.9), "weak": known(growth=-0.12), "usual": known()}
    rows = recorded(truth, years=8, nitrogen="25/03=80")
    hungry, weak, usual = (learned(rows).found[name].mean for name in truth)
    assert hungry[0] < usual[0] - 0.3
    assert abs(weak[0] - usual[0]) < 0.2
    assert weak[2] < min(hungry[2], usual[2]) - 0.02


def test_one_harvest_moves_a_field_little_and_five_correct_a_wrong_soil(
    known, recorded, learned, replayed
):
    rows = recorded({"A": known()}, years=6, soil="sable")
    rows = [row | {"soil": "limon-profond"} for row in rows]
    coming = replayed(rows[-1:])

    def error_q_ha(terms):
        crop = coming.harvested([terms], 40).crop
        weighed = terms.as_weighed("yield_q_ha", crop.yield_q_ha, 160) if terms else crop.yield_q_ha
        return weighed.mean() - rows[-1]["yield_q_ha"]

    one, five = learned(rows[:1]), learned(rows[:5])
    assert error_q_ha(None) > 15
    assert 0.55 < error_q_ha(one.terms["A"]) / error_q_ha(None) < 0.95
    assert abs(error_q_ha(five.terms["A"])) < 0.25 * error_q_ha(None)
    assert one.errors.empty
    assert any("two years" in note for note in one.notes)


def test_a_year_that_all_fields_share_is_blamed_on_none(known, recorded, learned):
    rows = recorded({name: known() for name in "ABCDEF"})
    for row in rows[:6]:
        row["yield_q_ha"] *= 0.6
    learning = learned(rows)
    assert not learning.left_out
    # Its share of the mean would be 8 %.
    assert all(abs(terms.mean[2]) < 0.04 for terms in learning.found.values())


def test_a_field_learns_from_the_others_on_its_soil(known, recorded, learned):
    poor = recorded({name: known(growth=-0.2) for name in "ABC"})
    usual = recorded({name: known() for name in "DEF"}, soil="craie")
    new = [{"field": "like", "reliquat": 40}, {"field": "unlike", "soil": "craie", "reliquat": 40}]
    found = learned(poor + usual + new).found
    assert found["like"].mean[2] < found["unlike"].mean[2] - 0.05
    assert found["like"].covariance[2][2] > found["A"].covariance[2][2]


@pytest.mark.parametrize(
    ("column", "variable", "value"),
    [
        ("yield_q_ha", "yield_q_ha", 170),
        ("yield_q_ha", "yield_q_ha", 0),
        ("protein_pct", "protein_pct", 21),
        ("reliquat", "soil_test", 400),
    ],
)
def test_an_absurd_record_is_named_and_left_out(known, recorded, learned, column, variable, value):
    rows = recorded({"A": known(growth=-0.2), "B": known()}, years=4, tests=True)
    without, learning = (
        learned([rows[0] | {column: cell}, *rows[1:]]) for cell in (None, f"{value}")
    )
    assert learning.left_out == [("A", 2021, variable, value)]
    assert any(note.startswith("A, 2021: ") for note in learning.notes)
    assert learning.found["A"].mean == pytest.approx(without.found["A"].mean, abs=0.005)


def test_a_bias_of_every_soil_test_is_not_read_as_supply(known, recorded, learned):
    rows = recorded({name: known() for name in "ABCD"}, tests=True)
    found = learned([row | {"reliquat": row["reliquat"] + 17} for row in rows]).found
    assert all(abs(terms.mean[0]) < 0.08 for terms in found.values())  # taken at its word: 0.4


def test_what_predicts_other_years_worse_is_not_applied(known, recorded, learned):
    rows = recorded({"A": known()}, years=2)
    rows[0]["yield_q_ha"] += 12
    rows[1]["yield_q_ha"] -= 12
    learning = learned(rows)
    on_yield = learning.errors.set_index("variable").loc["yield_q_ha"]
    assert on_yield["rmse_without"] == pytest.approx(12, abs=0.1)
    assert on_yield["rmse_with"] > 12
    assert not learning.terms
    assert "nothing is applied" in learning.notes[-1]


def test_with_no_signal_no_field_moves_far(known, recorded, learned):
    learning = learned(recorded({f"F{rank}": known() for rank in range(12)}, seed=3))
    assert np.abs([terms.mean for terms in learning.found.values()]).mean(axis=0)[2] < 0.025
    assert len(learning.terms) <= 6


def test_a_year_has_next_to_no_say_in_its_own_expectation(known, recorded, learned):
    rows = recorded({"A": known(growth=-0.1)})
    changed = [rows[0] | {"yield_q_ha": rows[0]["yield_q_ha"] + 20}, *rows[1:]]
    before, after = (learned(each).table["yield_q_ha_expected"] for each in (rows, changed))
    assert abs(after - before)[0] < 0.5
    assert ((after - before)[1:] > 2).all()


def test_swings_that_never_come_true_are_discounted(known, recorded, learned):
    rows = recorded({"A": known()}, years=12, soil="argilo-calcaire-superficiel")
    true, steady = learned(rows), learned([row | {"yield_q_ha": 65} for row in rows])
    assert steady.found["A"].unfounded_share > true.found["A"].unfounded_share + 0.15
    assert (
        steady.table["yield_q_ha_expected"].std() < 0.6 * steady.table["yield_q_ha_untaught"].std()
    )


def test_records_with_nothing_measured_teach_nothing(learned):
    learning = learned([{"harvest_year": 2021}, {"harvest_year": 2022}])
    assert not learning.found
    assert learning.table["yield_q_ha_expected"].equals(learning.table["yield_q_ha_untaught"])


def test_proteins_alone_leave_the_yield_near_the_models(known, recorded, learned):
    rows = [row | {"yield_q_ha": None} for row in recorded({"A": known()}, years=3)]
    table = learned(rows).table
    assert table["yield_q_ha_expected"].values == pytest.approx(table["yield_q_ha_untaught"], abs=3)


def test_years_that_agree_are_believed_however_far_from_the_model(known, recorded, learned):
    rows = recorded({"A": known()}, years=2, soil="argilo-calcaire-superficiel")
    learning = learned([row | {"yield_q_ha": row["yield_q_ha"] + 70} for row in rows])
    assert not learning.left_out
    assert learning.terms["A"].mean[2] > 0.2


def test_soil_tests_that_ignore_the_models_swings_do_not_move_the_farms_supply(
    known, recorded, learned
):
    rows = [
        row
        for crop in ("colza", "pois", "tournesol", "luzerne")
        for row in recorded(
            {f"{crop} {n}": known() for n in range(6)}, tests=True, previous_crop=crop
        )
    ]
    usual_kg_ha = np.mean([row["reliquat"] for row in rows])
    found = learned([row | {"reliquat": usual_kg_ha} for row in rows]).found
    assert abs(np.mean([terms.mean[0] for terms in found.values()])) < 0.15
