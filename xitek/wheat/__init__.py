"""The wheat process: its levers, seasons, goal and baselines."""

from xitek.wheat.baselines import practice_rules
from xitek.wheat.problem import WheatProblem
from xitek.wheat.process import WheatProcess
from xitek.wheat.season import Season

__all__ = ["Season", "WheatProblem", "WheatProcess", "practice_rules"]
