"""The error raised for a user's mistake."""


class InputError(ValueError):
    """Something that the user gave cannot be used. The message gives place, cause and remedy.

    `WeatherError`, `RuleError`, `ParameterError` and `LearningError` are kinds of it.
    """

    __slots__ = ()  # keeps the layout of ValueError, which the standalone errors start from
