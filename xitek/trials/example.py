"""The made-up trial from which users copy the format."""

from pathlib import Path

from xitek.storage.files import check_free_file, write_file

TEMPLATE = Path(__file__).parent / "template"


def write_trials_template(folder: str | Path, force: bool = False) -> Path:
    """Copy a small made-up trial, to be replaced by real measurements."""
    sources = sorted(path for path in TEMPLATE.rglob("*") if path.is_file())
    targets = [Path(folder) / source.relative_to(TEMPLATE) for source in sources]
    for target in targets:
        check_free_file(target, force)
    for source, target in zip(sources, targets, strict=True):
        write_file(target, source.read_bytes(), force)
    return Path(folder)
