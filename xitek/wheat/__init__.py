"""The wheat process: its levers, seasons, goal and baselines."""

from xitek.wheat.baselines import fixed_rules, practice_rules
from xitek.wheat.problem import WheatProblem
from xitek.wheat.process import WheatProcess
from xitek.wheat.season import Season

__all__ = ["Season", "WheatProblem", "WheatProcess", "fixed_rules", "practice_rules"]
