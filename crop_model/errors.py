"""The error raised for a user's mistake."""


class ParameterError(ValueError):
    """A parameter, soil, variety or plan cannot be used. The message says which, and the mend."""
