"""The model's digest changes when a result does, and only then."""

import pytest

import crop_model
from tests.model_record import figures, moved, of_the_crop, read_record, updated
from xitek.storage.digests import MODEL_DIGEST


def test_the_model_gives_the_results_that_its_digest_stands_for():
    record, found = read_record(), figures()
    remedy = "if that is meant, run `python -m tests.model_record`"
    assert not moved(record["figures"], found), f"results have moved: {remedy}"
    assert found.keys() == record["figures"].keys(), f"figures have come or gone: {remedy}"
    assert record["digest"] == MODEL_DIGEST


@pytest.mark.parametrize(
    "name",
    [
        "growth.radiation_use_efficiency",
        "accidents.lodging_rate",
        "stand.frost_lethal_range",
        "rust.latent_period",
        "grain_set.lethal_heat",
        "organic.ammonia_loss",
        "cover.efficiency",
    ],
)
def test_a_process_that_changes_by_a_hundredth_gives_another_digest(name):
    shipped = crop_model.load_parameters()
    found = of_the_crop(shipped.with_values({name: 0.99 * shipped[name]}))
    assert updated(read_record(), found)["digest"] != MODEL_DIGEST


def test_rounding_a_renaming_and_one_unlucky_season_keep_the_digest():
    record = {"digest": "old", "figures": {"yield": [80.0] * 8, "thirst": [0.5] * 8}}
    found = {"yield": [80.0001] * 7 + [80.3], "water stress": [0.5] * 8}
    assert updated(record, found) == {
        "digest": "old",
        "figures": {"yield": [80.0] * 8, "water stress": [0.5] * 8},
    }
