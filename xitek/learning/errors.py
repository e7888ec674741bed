"""What can go wrong while learning."""


class LearningError(ValueError):
    """A learner, a setting, a process or a stored Q-function cannot be used."""


class Diverged(LearningError):  # noqa: N818
    """One learner's values ran away. Other learners can still run on the same process."""
