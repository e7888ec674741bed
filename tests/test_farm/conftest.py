import pytest


@pytest.fixture
def written(tmp_path):
    """Writes a table, whose rows may be separated by bars."""

    def write(text, name="fields.csv", encoding="utf-8"):
        (tmp_path / name).write_text(text.replace("|", "\n"), encoding=encoding)
        return tmp_path / name

    return write
