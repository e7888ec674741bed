import errno
import json
import os
from pathlib import Path

import pytest

from xitek import InputError, open_results
from xitek.storage.files import draft_in, write_file
from xitek.storage.folders import check_free, drafting, free_folder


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
