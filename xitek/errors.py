"""The errors raised for a user's mistake.

The packages that stand alone cannot derive their errors from `InputError`. Inside XITEK, catch
`MISTAKES`. Users meet those errors only through `as_input_errors`, which makes them kinds of it.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import crop_model.errors
import rules.errors
import weather.errors
from weather.causes import system_cause as system_cause
from weather.causes import validation_cause as validation_cause

_STANDALONE = (
    weather.errors.WeatherError,
    rules.errors.RuleError,
    crop_model.errors.ParameterError,
)
MISTAKES = (weather.errors.Mistake, *_STANDALONE)


class InputError(weather.errors.Mistake):
    """Something that the user gave cannot be used. The message gives place, cause and remedy.

    `code` names the kind of mistake, and `values` holds what the message quotes.
    """


class WeatherError(InputError, weather.errors.WeatherError):
    """A weather file, climate or scenario cannot be used."""


class RuleError(InputError, rules.errors.RuleError):
    """Rules cannot be used."""

    code = "bad-rules"


class ParameterError(InputError, crop_model.errors.ParameterError):
    """A parameter, soil, variety or plan cannot be used."""

    code = "bad-parameter"


@contextmanager
def as_input_errors() -> Iterator[None]:
    """Raises any mistake as the `InputError` of its kind. It also decorates functions."""
    try:
        yield
    except InputError:
        raise
    except MISTAKES as error:
        kinds = zip(_STANDALONE, (WeatherError, RuleError, ParameterError), strict=True)
        kind = next((kind for theirs, kind in kinds if isinstance(error, theirs)), InputError)
        ours = kind("{cause}", error.code, cause=error)
        ours.values = error.values
        raise ours.with_traceback(error.__traceback__) from None
