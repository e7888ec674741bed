"""From a problem to strategies: baselines, learners, rules and alternatives."""
