"""A season under way can be put right by what is measured in it."""

import numpy as np
import pytest

from crop_model import Event, ParameterError

END = 380


def test_a_soil_test_resets_the_profile_where_there_is_one(bare_field):
    crop = bare_field(count=2).advance(100)
    tested = crop.with_soil_mineral_n([75, np.nan]).soil_mineral_n_kg_ha
    assert tested == pytest.approx([75, crop.soil_mineral_n_kg_ha[1]])


def test_a_low_inn_is_believed_and_lowers_protein(bare_field, manage):
    crop = manage(bare_field(count=2)).advance(END, Event.FLAG_LEAF)
    corrected = crop.with_nitrogen_index([0.4, np.nan])
    assert corrected.nitrogen_index == pytest.approx([0.4, crop.nitrogen_index[1]])
    change = corrected.advance(END).grain_n_kg_ha - crop.advance(END).grain_n_kg_ha
    assert change[0] < -10
    assert change[1] == 0


@pytest.mark.parametrize(
    "stage", [Event.EAR_1CM, Event.SECOND_NODE, Event.FLAG_LEAF, Event.HEADING]
)
def test_an_observed_stage_falls_on_its_day_and_moves_maturity(bare_field, manage, stage):
    crop = manage(bare_field(count=3))
    usual = crop.advance(END)
    days = usual.read(stage.value)
    last = crop.with_observed_stage(stage, days + np.array([-8, 8, np.nan])).advance(END)
    assert (last.read(stage.value) - days).tolist() == [-8, 8, 0]
    assert np.sign(last.maturity_day - usual.maturity_day).tolist() == [-1, 1, 0]


def test_two_stages_are_observed_in_turn(bare_field, manage):
    crop = manage(bare_field(count=8)).with_observed_stage(Event.EAR_1CM, 200).advance(210)
    last = crop.with_observed_stage(Event.HEADING, 265).advance(END)
    assert set(last.ear_1cm_day) == {200}
    assert set(last.heading_day) == {265}


@pytest.mark.parametrize(
    ("today", "stage", "day", "message"),
    [
        (0, Event.MATURITY, 300, "Only stages"),
        (0, Event.EAR_1CM, 30, "too early"),
        (280, Event.HEADING, 260, "already past"),
    ],
)
def test_an_impossible_observation_is_refused(bare_field, manage, today, stage, day, message):
    with pytest.raises(ParameterError, match=message):
        manage(bare_field(count=1)).advance(today).with_observed_stage(stage, day)
