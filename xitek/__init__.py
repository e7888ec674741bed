"""Explore winter wheat strategies by simulation and learning, and read them as short rules."""

from importlib.util import find_spec as _find_spec
from pathlib import Path as _Path

import lazy_loader as _lazy_loader


def _refuse_namesakes() -> None:
    """Our packages have common names, and Python would quietly prefer a user's own file."""
    for name in ("crop_model", "rules", "weather"):
        spec = _find_spec(name)
        ours = _Path(__file__).resolve().parents[1] / name
        if spec and spec.origin and _Path(spec.origin).resolve().parent != ours:
            raise ImportError(f"{spec.origin} hides XITEK's own `{name}` package: rename it")


def _join_errors() -> None:
    """The standalone packages cannot import `InputError`, so their errors are put under it here.

    `except` looks at real base classes only: registering them as virtual ones would not do.
    """
    from crop_model.errors import ParameterError
    from rules.errors import RuleError
    from weather.errors import WeatherError
    from xitek.errors import InputError

    for error in (ParameterError, RuleError, WeatherError):
        error.__bases__ = (InputError,)


_refuse_namesakes()
_join_errors()

# Names are listed in __init__.pyi and load on first use, which keeps `xitek --help` quick.
__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)
