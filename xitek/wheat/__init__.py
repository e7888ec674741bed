"""The wheat process: stages, observations, prices, regulation and baselines."""

from xitek.wheat.baselines import fixed_rules, practice_rules
from xitek.wheat.problem import WheatProblem
from xitek.wheat.process import Season, WheatProcess

__all__ = ["Season", "WheatProblem", "WheatProcess", "fixed_rules", "practice_rules"]
