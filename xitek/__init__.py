"""Explore winter wheat strategies by simulation and learning, and read them as short rules."""

from importlib.util import find_spec as _find_spec
from pathlib import Path as _Path
from types import FunctionType as _FunctionType

import lazy_loader as _lazy_loader


def _refuse_namesakes() -> None:
    """Our packages have common names, and Python would quietly prefer a user's own file."""
    for name in ("crop_model", "rules", "weather"):
        spec = _find_spec(name)
        ours = _Path(__file__).resolve().parents[1] / name
        if spec and spec.origin and _Path(spec.origin).resolve().parent != ours:
            raise ImportError(f"{spec.origin} hides XITEK's own `{name}` package: rename it")


_refuse_namesakes()

from xitek.errors import as_input_errors as _as_input_errors  # noqa: E402

# Names are listed in __init__.pyi and load on first use, which keeps `xitek --help` quick.
_load, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    found = _load(name)
    if isinstance(found, _FunctionType):
        found = globals()[name] = _as_input_errors()(found)
        found.__module__, found.__qualname__ = __name__, name  # where pickle will look for it
    return found
