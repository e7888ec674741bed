"""The error raised for a user's mistake."""


class InputError(ValueError):
    """A study, an option or a folder cannot be used. The message says where, why and the mend."""
