"""Learners and exact solvers for any finite-horizon process. Nothing here knows of wheat."""

from xitek.learning.errors import Diverged, LearningError
from xitek.learning.fixed import FixedPlan, best_fixed_plan
from xitek.learning.grid import check_stages
from xitek.learning.learners import (
    DEFAULT_LEARNERS,
    LEARNERS,
    Learned,
    check_settings,
    evaluate_policy_into_q,
    learn,
)
from xitek.learning.luck import episode_luck
from xitek.learning.q_function import QFunction, load_q_function, save_q_function
from xitek.learning.training import CurvePoint

__all__ = [
    "DEFAULT_LEARNERS",
    "LEARNERS",
    "CurvePoint",
    "Diverged",
    "FixedPlan",
    "Learned",
    "LearningError",
    "QFunction",
    "best_fixed_plan",
    "check_settings",
    "check_stages",
    "episode_luck",
    "evaluate_policy_into_q",
    "learn",
    "load_q_function",
    "save_q_function",
]
