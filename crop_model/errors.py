"""The error raised for a user's mistake."""

from typing import Self


class ParameterError(ValueError):
    """A parameter, soil, variety or plan cannot be used. The message says which, and the mend."""

    def __init__(
        self, template: str = "", /, code: str = "bad-parameter", **values: object
    ) -> None:
        super().__init__(template.format(**values) if values else template)
        self.code, self.template, self.values = code, template, values  # to translate it by

    def format(self, /, **values: object) -> Self:
        """The same error, with its blanks filled in."""
        return type(self)(self.template, self.code, **values)
