"""What the trial commands write, never over a user's file unless forced."""

from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

import pandas as pd

import rules
from xitek.errors import InputError

TEMPLATE = Path(__file__).parent / "template"


def check_free(paths: Iterable[Path], force: bool) -> None:
    for path in paths:
        if path.is_dir():
            raise InputError(f"{path} is a folder: give the name of a file.")
        if path.exists() and not force:
            raise InputError(f"{path} already exists: choose another name, or add --force.")
        if blocking := next((parent for parent in path.parents if parent.is_file()), None):
            raise InputError(
                f"{blocking} is a file, where a folder is needed: choose another name."
            )


def write_table(table: pd.DataFrame, file: Path | TextIO) -> None:
    """CSV in which a name that a spreadsheet would run as a formula stays text."""
    texts = {
        name: table[name].map(rules.as_text)
        for name in table.columns.intersection(["plot", "trial", "source"])
    }
    table.assign(**texts).to_csv(
        file,
        index=False,
        float_format="%.5g",
        date_format="%Y-%m-%d",
        lineterminator="\n",
        encoding="utf-8",
    )


def write_trials_template(folder: str | Path, force: bool = False) -> Path:
    """Copy a small made-up trial, to be replaced by real measurements."""
    sources = sorted(path for path in TEMPLATE.rglob("*") if path.is_file())
    targets = [Path(folder) / source.relative_to(TEMPLATE) for source in sources]
    check_free(targets, force)
    for source, target in zip(sources, targets, strict=True):
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(source.read_bytes())
    return Path(folder)
