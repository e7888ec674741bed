from pathlib import Path

import pytest

from xitek import InputError, open_results
from xitek.storage.folders import drafting, free_folder, write_manifest


def write(folder, names, command="explore", force=False):
    with drafting(folder, command, force) as draft:
        for name in names:
            (draft / name).write_text(f"{name} of {len(names)}", "utf-8")
        write_manifest(draft, command)


def contents(folder):
    return {path.name: path.read_text("utf-8") for path in folder.iterdir()}


def test_an_interrupted_run_leaves_nothing(tmp_path):
    def interrupted():
        with drafting(tmp_path / "a" / "b", "explore", False) as draft:
            (draft / "rules.txt").touch()
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert not list(tmp_path.iterdir())


def test_existing_work_needs_force(tmp_path):
    write(tmp_path / "out", ["rules.txt"])
    before = contents(tmp_path / "out")
    with pytest.raises(InputError, match="--force"):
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


def test_default_names_are_numbered(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    free_folder("1998").mkdir()
    assert free_folder("1998") == Path("xitek-1998-2")
    assert free_folder("1998", reuse=True) == Path("xitek-1998")


@pytest.mark.parametrize(
    ("manifest", "message"),
    [(None, "no manifest.json"), ("{", "damaged"), ('{"format_version": 2}', "upgrade XITEK")],
)
def test_a_damaged_or_newer_folder_is_named(tmp_path, manifest, message):
    if manifest:
        (tmp_path / "manifest.json").write_text(manifest, "utf-8")
    with pytest.raises(InputError, match=message):
        open_results(tmp_path)
