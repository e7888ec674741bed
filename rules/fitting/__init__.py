"""Rules fitted to a table of what each decision earns in each case, by least regret."""

from rules.fitting.cases import Cases, GainCurve
from rules.fitting.growth import grow_rules
from rules.fitting.tuning import nearby_actions, neighbours, tune_rules, worth

__all__ = [
    "Cases",
    "GainCurve",
    "grow_rules",
    "nearby_actions",
    "neighbours",
    "tune_rules",
    "worth",
]
