import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from xitek.errors import MISTAKES
from xitek.storage import parameters as storage
from xitek.storage.parameters import (
    load_parameters,
    parameters_from_table,
    parameters_table,
    parameters_toml,
)
from xitek.trials import predict_trials

RUE = "growth.radiation_use_efficiency"
SHIPPED = load_parameters()
FORMAT_1 = Path(__file__).parents[1] / "test_project/format_1/results/parameters.toml"
CHANGED_IN_FORMAT_1 = {"growth.memory": 4.5}


@pytest.fixture
def load(tmp_path):
    def from_text(text, encoding="utf-8"):
        (tmp_path / "p.toml").write_bytes(text.encode(encoding))
        parameters = load_parameters(tmp_path / "p.toml")
        assert (tmp_path / "p.toml").read_bytes() == text.encode(encoding)
        return parameters

    return from_text


def test_a_saved_file_or_table_gives_the_same_parameters(load):
    drawn = SHIPPED.draw_assumed(np.random.default_rng(1))
    drawn = replace(
        drawn, varieties={"Sidéral": {"vigour": 0.1}}, sites={'St. "A"': {"growth": -0.2}}
    )
    read = load(parameters_toml(drawn, "Two\nlines"))
    assert read == drawn == pickle.loads(pickle.dumps(drawn))
    assert not read.notes
    assert parameters_from_table(parameters_table(drawn), "a sheet") == drawn
    assert parameters_table(SHIPPED) == {
        "format_version": 3,
        "variants": {},
        "remaining_errors": {},
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_overrides_only_what_it_names(load, encoding):
    text = '[growth]\r\nradiation_use_efficiency = 4\r\n[varieties."Sidéral"]\r\nvigour = 0.1\r\n'
    parameters = load(text, encoding)
    assert parameters.values == {**SHIPPED.values, RUE: 4}
    assert parameters.varieties == {"Sidéral": {"vigour": 0.1}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[growth]\nradiation_use_eficiency = 3", RUE),
        ("[growth]\nradiation_use_efficiency = 30", "give a number from"),
        ("format_version = 1\n[growth]\nradiation_use_efficiency = 30", "give a number from"),
        ("[growth]\nradiation_use_efficiency = nan", "give a number from"),
        ('[growth]\nradiation_use_efficiency = "3"', "give a number from"),
        ("[growth]\nradiation_use_efficiency = 3,5", "line 2"),
        ("radiation_use_efficiency = 3", "under its .group."),
        ("[sites.A]\ngrowht = 0.1", "sites.A.growth"),
        ("format_version = 4\n[growth]", "upgrade"),
        ("", "no parameter"),
    ],
)
def test_a_bad_file_is_refused_by_name(load, text, message):
    with pytest.raises(MISTAKES, match=f"p.toml.*{message}"):
        load(text)


@pytest.mark.parametrize(
    ("name", "meant"), [("Rubisco", "Rubisko"), ("Sideral", "Sidéral"), ("APACHE", None)]
)
def test_a_misspelt_variety_is_questioned(load, name, meant):
    notes = load(f"[varieties.{name}]\nvigour = 0.1\n[varieties.Hereward]\nvigour = 0.1").notes
    assert [note.rpartition(". ")[2] for note in notes] == [f"Did you mean {meant}?"] * bool(meant)


def test_terms_that_narrowly_miss_a_site_of_the_trials_are_questioned(load, folder):
    notes = predict_trials(folder, load('[sites."Made up farm"]\ngrowth = 0.1')).notes
    assert any("Did you mean Made-up farm?" in note for note in notes)


def test_in_format_1_what_its_user_changed_is_kept_and_the_rest_follows_the_new_model():
    parameters = load_parameters(FORMAT_1)
    assert parameters.values == {**SHIPPED.values, **CHANGED_IN_FORMAT_1}
    assert parameters.varieties
    assert parameters.sites
    assert any("growth.memory" in note and "calibrate again" in note for note in parameters.notes)


def edited(**values):
    lines = FORMAT_1.read_text(encoding="utf-8").splitlines()
    names = [line.partition(" =")[0] for line in lines]
    for name, value in values.items():
        lines[names.index(name)] = f"{name} = {value}"
    return "\n".join(lines)


def test_a_retired_parameter_is_named(load):
    parameters = load(edited(light_saturation=0.05))
    assert parameters.values == {**SHIPPED.values, **CHANGED_IN_FORMAT_1}
    assert any("no longer has growth.light_saturation" in note for note in parameters.notes)
    assert any("growth.light_saturation" in note for note in load(edited()).notes)
    assert "no longer has" in load("[growth]\nlight_saturation = 0.05").notes[0]


def test_a_parameter_with_a_new_scale_keeps_its_users_change_as_a_share(load):
    parameters = load(edited(radiation_use_efficiency=0.9 * 4.649))
    assert parameters[RUE] == pytest.approx(0.9 * SHIPPED[RUE])
    assert any("90 % of the shipped value" in note for note in parameters.notes)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("end", ["low", "high"])
def test_every_value_that_an_earlier_format_allowed_still_opens(version, end):
    table = {"format_version": version}
    for full_name, then in storage._shipped_in_format(version).items():
        group, name = full_name.split(".")
        table.setdefault(group, {})[name] = getattr(then, end)
    parameters = parameters_from_table(table, "extreme.toml")
    assert parameters.with_values(parameters.values) == parameters
    assert any("outside today's bounds" in note for note in parameters.notes)


def test_format_2_keeps_what_was_changed_and_follows_todays_model_for_the_rest(load):
    as_shipped = "[canopy]\nleaf_area_per_nitrogen = 0.03635\n[losses]\nsurplus_spread = 58\n"
    changed = "[growth]\nradiation_use_efficiency = 3.5\n[field]\nresidue_release = 0.5\n"
    rescaled = "[grain_filling]\nstorage = 0.7484\n"  # 1.2 times the 0.6237 of its day
    parameters = load(f"format_version = 2\n{as_shipped}{changed}{rescaled}")
    storage_share = pytest.approx(1.2 * SHIPPED["grain_filling.storage"], rel=1e-3)
    assert parameters.values == {**SHIPPED.values, RUE: 3.5, "grain_filling.storage": storage_share}
    notes = " ".join(parameters.notes)
    assert "no longer has field.residue_release" in notes
    assert "left as shipped: losses.surplus_spread" in notes
    assert "XITEK 0.2.0" in notes
