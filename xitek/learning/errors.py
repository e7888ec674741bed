"""What can go wrong while learning."""

from xitek.errors import InputError


class LearningError(InputError):
    """A learner, a setting, a process or a stored Q-function cannot be used."""


class Diverged(LearningError):  # noqa: N818
    """One learner's values ran away. Other learners can still run on the same process."""
