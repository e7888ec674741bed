"""Rules fitted to a table of what each decision earns in each case, by least regret."""

from rules.fitting.cases import Cases, Response
from rules.fitting.growth import grow_rules, worth
from rules.fitting.tuning import nearby_actions, neighbours, tune_rules

__all__ = ["Cases", "Response", "grow_rules", "nearby_actions", "neighbours", "tune_rules", "worth"]
