import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from typer.testing import CliRunner

import xitek
from xitek.cli import app
from xitek.farm import Work, read_year, store

FIRST = """\
Parcelle;Récolte;Surface;Sol;Culture;Objectif;Effluent;nitrogen;Rendement;Commune
Le Pré;2025;14,125;craie;blé;80;fumier 25 20/08;20/02=40 urée 25/03=80;78;Voves
Le Pré;2026;;;colza;38;;;36;
=007;2026;9;boulbene;blé;;;;;
Le Pré;2027;;;blé;;;20/02=40;;
"""


@pytest.fixture
def farm(tmp_path, written):
    xitek.add_to_farm(tmp_path / "farm #1.db", written(FIRST))
    return tmp_path / "farm #1.db"


def add(farm, replace=False, **cells):
    return xitek.add_to_farm(farm, [{"field": "LE PRE", **cells}], year=2027, replace=replace)


def latest(farm):
    return xitek.read_farm(farm, 2027)[0]


def test_a_field_keeps_its_description_from_year_to_year(farm):
    table = read_year(farm)
    assert table.seasons[0].description == {
        **{"area_ha": 14.125, "soil": "craie", "crop": "ble"},
        **{"previous_crop": "colza", "yield_objective_q_ha": 80},
    }
    assert not table.seasons[0].work(Work.ORGANIC)
    assert "left out: =007" in table.notes[1]
    with pytest.raises(xitek.InputError, match="only for 2025–2027"):
        read_year(farm, year=2030)


def test_a_merge_says_what_changed_and_keeps_the_rest(farm):
    changes = add(farm, surface=15, reliquat=40, sol="")
    assert (changes.added, changes.changed) == ((), (("Le Pré", 2027),))
    assert list(changes.table.column) == ["area_ha", "reliquat"]
    assert "area_ha 14.125 → 15" in str(changes)
    assert latest(farm).description["soil"] == "craie"
    assert xitek.read_farm(farm, 2026)[0].description["area_ha"] == 14.125
    assert "nothing changed" in str(add(farm, surface=15))


def test_later_work_is_added_and_a_restated_list_replaces(farm):
    def doses():
        return [(each.date.day, each.amount) for each in latest(farm).work(Work.NITROGEN)]

    add(farm, nitrogen="22/02=50", INN="20/04=0,9")
    add(farm, nitrogen="25/03=80", INN="0,8", date_INN="05/05")
    assert doses() == [(22, 50), (25, 80)]
    assert [each.value for each in latest(farm).readings("INN")] == [0.9, 0.8]
    add(farm, nitrogen="22/02=50")
    assert doses() == [(22, 50)]
    add(farm, replace=True, reliquat=30)
    assert (doses(), latest(farm).values()) == ([], {"reliquat": 30})


@pytest.mark.parametrize(
    ("cells", "cause"),
    [({"qt_N1": 60}, "contradicts"), ({"sol": "crai"}, "craie"), ({"précédent": "colsa"}, "colza")],
)
def test_a_refused_table_leaves_the_file_as_it_was(farm, cells, cause):
    before = farm.read_bytes()
    with pytest.raises(xitek.InputError, match=cause):
        xitek.add_to_farm(farm, [{"field": "new"}, {"field": "Le Pré", **cells}], year=2027)
    assert farm.read_bytes() == before


def test_merges_are_undone_last_first(farm):
    before = xitek.read_farm(farm)
    xitek.add_to_farm(farm, [{"field": "Le Pré", "sol": "boulbene"}, {"field": "B"}], year=2025)
    assert latest(farm).description["soil"] == "boulbene"
    assert xitek.undo_farm(farm).removed == (("B", 2025),)
    assert xitek.read_farm(farm) == before
    assert len(xitek.undo_farm(farm).removed) == 4
    with pytest.raises(xitek.InputError, match="no merge to undo"):
        xitek.undo_farm(farm)


@pytest.mark.parametrize("lang", ["en", "fr"])
def test_what_is_shown_reads_back_as_the_same_records(farm, tmp_path, lang):
    add(farm, **{"RSH 0-30": 12, "RSH 30-60": 9, "Date RSH": "02/02", "aims_at_protein": "non"})
    shown, copy, run = tmp_path / "shown.csv", tmp_path / "copy.db", CliRunner().invoke
    run(app, ["farm", "show", str(farm), "--out", str(shown), "--lang", lang])
    assert run(app, ["farm", "add", str(copy), str(shown)]).exit_code == 0
    assert xitek.read_farm(copy) == xitek.read_farm(farm)
    shown.write_text(run(app, ["farm", "show", str(farm)]).stdout, encoding="utf-8")
    assert "nothing changed" in run(app, ["farm", "add", str(farm), str(shown)]).stdout


def test_a_study_takes_a_farm_file(farm):
    study = xitek.revise(xitek.load_study(), field={"fields": str(farm)})
    assert [(p.name, p.kind) for p in study.problem().farm.parcels] == [
        ("Le Pré", ("craie", "colza"))
    ]


def test_other_files_are_not_taken_for_a_farm(farm, written, tmp_path):
    table = written(FIRST)
    with pytest.raises(xitek.InputError, match="name the farm first"):
        xitek.add_to_farm(table, farm)
    assert table.read_text("utf-8") == FIRST
    with pytest.raises(xitek.InputError, match="does not exist"):
        xitek.show_farm(tmp_path / "absent.db")
    assert not (tmp_path / "absent.db").exists()
    (tmp_path / "cut.db").write_bytes(farm.read_bytes()[:5000])
    with pytest.raises(xitek.InputError, match="damaged"):
        xitek.show_farm(tmp_path / "cut.db")
    for pragma, cause in [("user_version", "upgrade XITEK"), ("application_id", "not a farm")]:
        with closing(sqlite3.connect(farm)) as database:
            database.execute(f"PRAGMA {pragma} = 99")
        with pytest.raises(xitek.InputError, match=cause):
            add(farm, reliquat=40)


KILLED = """
import os, sys
from pathlib import Path
from xitek.farm import FieldSeason, store
with store.open_farm(Path(sys.argv[1]), writing=True) as farm:
    farm.database.execute("PRAGMA cache_size = 1")  # so that pages reach the file at once
    farm.append([FieldSeason(str(n), 2027) for n in range(3000)], "killed")
    os._exit(9)
"""


def test_a_kill_in_mid_write_loses_only_that_merge(farm):
    before, size = xitek.read_farm(farm), farm.stat().st_size
    assert subprocess.run([sys.executable, "-c", KILLED, farm], check=False).returncode == 9
    assert farm.stat().st_size > size
    assert xitek.read_farm(farm) == before
    assert add(farm, reliquat=40).changed


def test_writers_wait_for_each_other(tmp_path):
    def write(rank):
        xitek.add_to_farm(tmp_path / "new.db", [{"field": "A", f"own {rank}": "x"}], year=2027)

    with ThreadPoolExecutor(4) as writers:
        list(writers.map(write, range(12)))
    assert len(latest(tmp_path / "new.db").unread) == 12


def test_a_file_that_stays_locked_is_named(farm, monkeypatch):
    monkeypatch.setattr(store, "WAIT_S", 0)
    with store.open_farm(farm, writing=True), pytest.raises(xitek.InputError, match="locked"):
        add(farm, reliquat=40)


def test_every_connection_is_closed_so_that_windows_can_move_the_file(farm, monkeypatch):
    opened, connect = [], sqlite3.connect
    monkeypatch.setattr(
        sqlite3, "connect", lambda *a, **k: opened.append(connect(*a, **k)) or opened[-1]
    )
    add(farm, reliquat=40), read_year(farm), xitek.undo_farm(farm)
    with pytest.raises(xitek.InputError):
        add(farm, qt_N1=60)
    assert len(opened) == 5
    for database in opened:
        with pytest.raises(sqlite3.ProgrammingError, match="closed"):
            database.execute("SELECT 1")
    assert [path.name for path in farm.parent.glob("farm*")] == [farm.name]


def test_the_remarks_of_old_advice_are_not_stored(tmp_path):
    row = {"Parcelle": "A", "qt_N1": 40, "qt_N1 pour la parcelle (kg N)": 400, "Commune": "Voves"}
    xitek.add_to_farm(tmp_path / "farm.db", [row | {"Règle": "TOUJOURS", "Remarque": "Supposé"}])
    assert xitek.read_farm(tmp_path / "farm.db")[0].unread == {"Commune": "Voves"}
