"""What users read in place of a name: of a soil, a crop, a sheet or a study's key."""

import tomllib
from importlib import resources

from xitek.language import Language, Note

LABELS: dict[str, dict[str, str]] = tomllib.loads(
    resources.files(__name__).joinpath("labels.toml").read_text("utf-8")
)


def label(kind: str, name: str) -> str:
    """The label of a name, by its table in labels.toml. A user's own name stays as it is."""
    family, _, rank = name.rpartition("-")
    if rank.isdecimal() and family in LABELS.get(f"{kind}s", ()):
        return Note(LABELS[f"{kind}s"][family], rank=rank)
    return Note(LABELS[kind][name]) if name in LABELS[kind] else name


def shown_name(name: str, say: Language) -> str:
    """A strategy, soil, crop or scenario in a report. English keeps the names that files use."""
    if say.code == "en":
        return name
    labels = (label(kind, name) for kind in ("sheet", "choice", "reported"))
    return next((say(found) for found in labels if isinstance(found, Note)), name)
