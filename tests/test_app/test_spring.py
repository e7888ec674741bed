"""The farm's screen, as its script asks for it."""

import pytest

import xitek
from xitek.farm import cells_of


class Farm:
    def __init__(self, site):
        self.site, self.path, self.choices = site, site.folder / "farm.db", {"year": 2027}

    def ask(self, action, **sent):
        answer = self.site.ask(f"spring/{action}", {"choices": self.choices, **sent}).json
        self.choices = answer.get("choices", self.choices)
        return answer.get("html") or answer["fault"]

    def type(self, field, **cells):
        return self.ask("edit", edits=[[field, cells]])

    def drop(self, text):
        return self.site.ask("upload?name=table.csv", text.encode()).json["name"]

    @property
    def rows(self):
        return {each.field: cells_of(each, "%d/%m") for each in xitek.read_farm(self.path, 2027)}


@pytest.fixture
def farm(empty_site):
    farm = Farm(empty_site)
    farm.ask("edit", edits=[[name, {"reliquat": "40"}] for name in ("A", "B", "C")])
    farm.choices["tab"] = "N1"
    return farm


@pytest.mark.parametrize(
    "cells",
    [{"reliquat": "4O"}, {"soil": "lune"}, {"date_N1": "31/02"}, {"date_INN": "20/04"}],
    ids=str,
)
def test_a_faulty_cell_is_marked_and_kept_while_the_others_are_advised(farm, cells):
    html = farm.type("B", **cells)
    assert html.count('aria-invalid="true"') == 1
    assert html.count("Apply 40 kg N/ha on 20/02") == 2
    assert cells.items() <= farm.rows["B"].items()


def test_commands_name_a_cell_that_was_kept_as_typed_until_a_table_mends_it(farm):
    farm.type("B", date_reliquat="01/02")
    farm.type("B", reliquat="4O")
    rules = next((farm.site.folder / "spring").glob("*/*.txt"))
    assert '"4O"' in xitek.advise_fields(rules, "N1", farm.path).table.note[1]
    farm.type("B", reliquat="45")
    assert farm.rows["B"]["date_reliquat"] == "01/02"
    farm.type("C", area_ha="grand")
    xitek.add_to_farm(farm.path, [{"field": "C", "area_ha": 3}], year=2027)
    assert list(xitek.advise_fields(rules, "N1", farm.path).table.qt_N1) == [40] * 3


def test_the_printed_plan_names_a_faulty_cell_and_plans_the_other_fields(farm):
    farm.type("B", soil="lune")
    printed = farm.site.ask("spring/print?year=2027")
    assert printed.status == 200
    assert all(text in printed.text for text in ("Balance method", "lune", "119"))


def test_a_table_is_previewed_then_merged_by_name_and_undone(farm):
    before, file = farm.rows, farm.drop("Parcelle;RSH;Objctif\nb;55;80\nc;beaucoup;\nD;20;\n")
    assert 'data-holds="Objctif"' in farm.ask("preview", file=file)
    columns = {"Objctif": "yield_objective_q_ha"}
    preview = farm.ask("preview", file=file, columns=columns)
    assert all(text in preview for text in ("1 new field", "<b>55</b>", "beaucoup"))
    assert farm.rows == before
    farm.ask("merge", file=file, columns=columns)
    assert [row["reliquat"] for row in farm.rows.values()] == [40, 55, "beaucoup", 20]
    farm.ask("undo")
    assert farm.rows == before


def test_a_soil_test_by_layers_follows_what_is_typed(farm):
    faulty = farm.drop("Parcelle;RSH 0-30;RSH 30-60\nA;10;x\n")
    assert "line 2" in farm.ask("merge", file=faulty)
    farm.ask("merge", file=farm.drop("Parcelle;RSH 0-30;RSH 30-60\nA;10;20\n"))
    farm.type("A", **{"reliquat (30-60 cm)": "25"})
    assert farm.rows["A"]["reliquat"] == 35
    farm.type("A", reliquat="50")
    assert farm.rows["A"] == {"field": "A", "harvest_year": 2027, "reliquat": 50}


def test_a_field_keeps_its_place_and_its_years_under_a_new_name(farm):
    xitek.add_to_farm(farm.path, [{"field": "A", "crop": "pois"}], year=2026)
    farm.ask("edit", edits=[["A", {"field": "Z"}]])
    assert list(farm.rows) == ["Z", "B", "C"]
    assert farm.rows["Z"]["previous_crop"] == "pois"
    assert "already exists" in farm.ask("edit", edits=[["Z", {"field": "b"}]])
    farm.ask("remove", fields=["B"])
    assert list(farm.rows) == ["Z", "C"]
    farm.ask("undo")
    assert list(farm.rows) == ["Z", "B", "C"]


def test_spreading_as_advised_leaves_what_is_on_record(farm):
    farm.type("A", qt_N1="30")
    farm.type("C", reliquat="")
    farm.ask("spread", date="25/02")
    done = [(row.get("qt_N1"), row.get("date_N1")) for row in farm.rows.values()]
    assert done == [(30, None), (40, "25/02"), (None, None)]


def test_the_sheet_that_was_chosen_outlasts_an_exploration_and_its_loss_is_told(farm, site):
    chosen = farm.choices["sheet"]
    assert f"&#34;{chosen}&#34;" in site.ask("spring").text
    farm.choices["sheet"] = "gone/rules"
    assert "no longer in this folder" in farm.ask("edit")
    assert farm.choices["sheet"] == "run/rules"
