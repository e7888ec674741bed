"""Learners and exact solvers for any finite-horizon process. Nothing here knows of wheat."""

from xitek.learning.catalogue import DEFAULT_LEARNERS, LEARNERS, check_settings
from xitek.learning.conformance import check_process
from xitek.learning.errors import Diverged, LearningError
from xitek.learning.exact import (
    Mdp,
    Solution,
    average_reward,
    backward_induction,
    discounted_values,
    finite_horizon_values,
    relative_value_iteration,
    value_iteration,
)
from xitek.learning.explicit import ExplicitProcess
from xitek.learning.fixed import FixedPlan, best_fixed_plan
from xitek.learning.grid import check_stages
from xitek.learning.learners import Learned, evaluate_policy_into_q, learn
from xitek.learning.luck import episode_luck
from xitek.learning.q_function import QFunction, load_q_function, save_q_function
from xitek.learning.training import CurvePoint

__all__ = [
    "DEFAULT_LEARNERS",
    "LEARNERS",
    "CurvePoint",
    "Diverged",
    "ExplicitProcess",
    "FixedPlan",
    "Learned",
    "LearningError",
    "Mdp",
    "QFunction",
    "Solution",
    "average_reward",
    "backward_induction",
    "best_fixed_plan",
    "check_process",
    "check_settings",
    "check_stages",
    "discounted_values",
    "episode_luck",
    "evaluate_policy_into_q",
    "finite_horizon_values",
    "learn",
    "load_q_function",
    "relative_value_iteration",
    "save_q_function",
    "value_iteration",
]
