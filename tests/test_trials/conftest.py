import pytest

from xitek.trials import write_trials_template


@pytest.fixture
def folder(tmp_path):
    """A copy of the made-up trial."""
    return write_trials_template(tmp_path / "essais d'été")


@pytest.fixture
def edit(folder):
    """Replaces the first occurrence of some text in one of its files."""

    def replace(name, old, new):
        text = (folder / name).read_text(encoding="utf-8")
        assert old in text
        (folder / name).write_text(text.replace(old, new, 1), encoding="utf-8")

    return replace
