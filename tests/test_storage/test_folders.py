import errno
import json
import os
import shutil
import signal
from pathlib import Path

import pytest

from xitek import InputError, open_results
from xitek.storage.files import draft_in, write_file, write_files
from xitek.storage.folders import check_free, drafting, free_folder
from xitek.storage.manifest import read_manifest


def write(folder, names, command="explore", force=False, tell=print):
    with drafting(folder, command, force, tell) as draft:
        for name in names:
            (draft / name).write_text(f"{name} of {len(names)}", "utf-8")


def contents(folder):
    return {path.name: path.read_text("utf-8") for path in folder.iterdir()}


def test_an_interrupted_run_leaves_nothing(tmp_path):
    def interrupted():
        with drafting(tmp_path / "a" / "b", "explore", False, print) as draft:
            (draft / "rules.txt").touch()
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert not list(tmp_path.iterdir())


def test_existing_work_needs_force(tmp_path):
    write(tmp_path / "out", ["rules.txt"])
    before = contents(tmp_path / "out")
    with pytest.raises(InputError, match="already exists"):
        write(tmp_path / "out", ["rules.txt", "more.txt"])
    with pytest.raises(InputError, match="another command"):
        write(tmp_path / "out", ["summary.csv"], "evaluate", force=True)
    assert contents(tmp_path / "out") == before


def test_force_replaces_the_earlier_run_and_keeps_the_users_files(tmp_path):
    write(tmp_path, ["rules.txt", "stale.txt"])
    (tmp_path / "mine.txt").write_text("my edits", "utf-8")
    write(tmp_path, ["rules.txt"], force=True)
    after = contents(tmp_path)
    assert set(after) == {"rules.txt", "mine.txt", "manifest.json"}
    assert (after["rules.txt"], after["mine.txt"]) == ("rules.txt of 1", "my edits")


def test_force_sets_aside_a_users_file_that_has_the_name_of_a_result(tmp_path):
    (tmp_path / "study.toml").write_text("my study", "utf-8")
    (tmp_path / "study-yours.toml").write_text("an older one", "utf-8")
    for _ in range(2):
        write(tmp_path, ["study.toml"], force=True)
    after = contents(tmp_path)
    del after["manifest.json"]
    assert after == {
        "study.toml": "study.toml of 1",
        "study-yours.toml": "an older one",
        "study-yours-2.toml": "my study",
    }


def test_force_keeps_what_the_user_edited_and_says_where(tmp_path):
    write(tmp_path, ["rules.txt", "study.toml", "stale.txt", "fixed.txt"])
    for name in ("rules.txt", "study.toml", "stale.txt"):
        (tmp_path / name).write_text(f"my {name}", "utf-8")
    told = []
    write(tmp_path, ["rules.txt", "study.toml", "fixed.txt"], force=True, tell=told.append)
    after = contents(tmp_path)
    del after["manifest.json"]
    assert after == {
        **{name: f"{name} of 3" for name in ("rules.txt", "study.toml", "fixed.txt")},
        "rules-yours.txt": "my rules.txt",
        "study-yours.toml": "my study.toml",
        "stale.txt": "my stale.txt",
    }
    assert len(told) == 2
    assert "rules-yours.txt" in told[0]


def test_an_edited_study_is_not_parted_from_its_climate(tmp_path):
    write(tmp_path, ["study.toml", "climate.toml"])
    (tmp_path / "study.toml").write_text("mine", "utf-8")
    write(tmp_path, ["study.toml", "climate.toml", "rules.txt"], force=True)
    kept = contents(tmp_path / "earlier")
    assert (kept["study.toml"], kept["climate.toml"]) == ("mine", "climate.toml of 2")


def test_force_keeps_all_of_a_format_1_folder_as_its_edits_cannot_be_told(tmp_path):
    manifest = {"format_version": 1, "xitek_version": "0.1.0", "command": "explore"}
    (tmp_path / "manifest.json").write_text(json.dumps(manifest | {"files": ["rules.txt"]}))
    (tmp_path / "rules.txt").write_text("perhaps mine", "utf-8")
    write(tmp_path, ["rules.txt"], force=True)
    assert contents(tmp_path / "earlier")["rules.txt"] == "perhaps mine"


OLD, NEW = ["rules.txt", "summary.csv"], ["rules.txt", "summary.csv", "more.txt"]


def before_each_move(monkeypatch, act):
    rename = Path.rename
    monkeypatch.setattr(Path, "rename", lambda source, to: (act(source), rename(source, to))[1])


def hold_open(monkeypatch, path):
    def refuse(source):
        if source == path:
            raise PermissionError(errno.EACCES, "Used by another process")

    before_each_move(monkeypatch, refuse)


def is_whole(folder):
    manifest = read_manifest(folder)
    return all((folder / n).exists() and not manifest.is_changed(folder, n) for n in manifest.files)


def test_a_result_that_is_open_in_excel_leaves_both_runs_whole(tmp_path, monkeypatch):
    write(tmp_path, OLD)
    before = contents(tmp_path)
    hold_open(monkeypatch, tmp_path / "summary.csv")
    with pytest.raises(InputError, match=r"summary.csv cannot be written.*kept in .*new-run"):
        write(tmp_path, NEW, force=True)
    assert is_whole(tmp_path / "new-run")
    shutil.rmtree(tmp_path / "new-run")
    assert contents(tmp_path) == before


def test_a_run_whose_name_was_taken_meanwhile_is_kept(tmp_path):
    def two_at_once():
        with drafting(tmp_path / "out", "explore", False, print) as draft:
            (draft / "rules.txt").write_text("the slower run", "utf-8")
            write(tmp_path / "out", OLD)

    with pytest.raises(InputError, match=r"already exists.*kept in"):
        two_at_once()
    assert contents(tmp_path / "new-run")["rules.txt"] == "the slower run"


def test_ctrl_c_during_the_swap_waits_for_its_end(tmp_path, monkeypatch):
    def press(source):
        if source == tmp_path / "summary.csv":
            signal.raise_signal(signal.SIGTERM)

    write(tmp_path, OLD)
    before_each_move(monkeypatch, press)
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path, NEW, force=True)
    signal.signal(signal.SIGTERM, handler)
    assert set(contents(tmp_path)) == {*NEW, "manifest.json"}
    assert is_whole(tmp_path)


def test_a_kill_at_any_move_leaves_a_whole_run_that_is_named(tmp_path, monkeypatch):
    folder, left = tmp_path / "run", []
    write(folder, OLD)
    before_each_move(
        monkeypatch, lambda _: left.append(shutil.copytree(folder, tmp_path / str(len(left))))
    )
    write(folder, NEW, force=True)
    assert len(left) > len(OLD) + len(NEW)
    for state in left:
        if not (state / "manifest.json").exists():
            with pytest.raises(InputError, match="no whole run: name ") as refusal:
                open_results(state)
            state = Path(str(refusal.value).rpartition("name ")[2])
        assert is_whole(state)


def test_several_files_are_replaced_together_or_not_at_all(tmp_path, monkeypatch):
    write_files(tmp_path, {"a.csv": "first", "b.csv": "first"})
    write_files(tmp_path, {"a.csv": "second", "b.csv": "second"}, force=True)
    hold_open(monkeypatch, tmp_path / "b.csv")
    with pytest.raises(InputError, match=r"b.csv cannot be written"):
        write_files(tmp_path, {"a.csv": "third", "b.csv": "third"}, force=True)
    assert contents(tmp_path) == {"a.csv": "second", "b.csv": "second"}


def test_the_draft_of_a_killed_run_takes_no_name_and_goes_once_old(tmp_path):
    young, old = draft_in(tmp_path), draft_in(tmp_path)
    young.mkdir()
    old.mkdir()
    os.utime(old, (0, 0))
    write(tmp_path, ["rules.txt"])
    assert (young.exists(), old.exists()) == (True, False)


def test_a_folder_that_cannot_be_made_is_refused_before_the_work(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="is a file"):
        check_free(tmp_path / "file" / "out", "explore", False)


def test_a_folder_has_the_permissions_of_any_other(tmp_path):
    write(tmp_path / "out", ["rules.txt"])
    (tmp_path / "plain").mkdir()
    assert (tmp_path / "out").stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_a_full_disk_leaves_the_file_as_it_was(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = write_file(tmp_path / "mine.txt", "my rules")
    monkeypatch.setattr(os, "fsync", full)
    for name in ("mine.txt", "new.txt"):
        with pytest.raises(InputError, match=f"{name} cannot be written .No space"):
            write_file(tmp_path / name, "other rules", force=True)
    assert contents(tmp_path) == {path.name: "my rules"}


def test_default_names_are_numbered(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    free_folder("1998").mkdir()
    assert free_folder("1998") == Path("xitek-1998-2")
    assert free_folder("1998", reuse=True) == Path("xitek-1998")


@pytest.mark.parametrize(
    ("manifest", "message"),
    [(None, "no manifest.json"), ("{", "damaged"), ('{"format_version": 99}', "upgrade XITEK")],
)
def test_a_damaged_or_newer_folder_is_named(tmp_path, manifest, message):
    if manifest:
        (tmp_path / "manifest.json").write_text(manifest, "utf-8")
    with pytest.raises(InputError, match=message):
        open_results(tmp_path)
