"""Amounts worked out as on a balance sheet: the season's budget, less what was given."""

from dataclasses import replace

from rules.sheet import Action, Term, tidy
from rules.vocabulary import Variable, Vocabulary


def remainder_terms(decision: Variable, vocabulary: Vocabulary) -> tuple[Term, ...]:
    """What is left of the budget when `decision` is taken. Empty if its resource has no budget."""
    if decision.resource is None:
        return ()
    known = vocabulary.known_at(vocabulary.stage_index(decision))
    budgets = [v for v in known if v.budget == decision.resource and v.searched]
    given = [v for v in known if v.totals == decision.resource] or sorted(
        (v for v in known if v.resource == decision.resource), key=vocabulary.stage_index
    )
    return (Term(budgets[0].name), *(Term(v.name, -1.0) for v in given)) if budgets else ()


def is_balance(action: Action, vocabulary: Vocabulary) -> bool:
    """Whether an amount is what is left of the budget, give or take a constant."""
    terms = remainder_terms(vocabulary[action.decision], vocabulary) if action.terms else ()
    return bool(terms) and action.terms == terms


def within_range(formula: Action, decision: Variable) -> Action:
    """The formula, stating the ends of the range and the least pass where it had no bounds."""
    ceiling = decision.high if formula.ceiling is None else min(formula.ceiling, decision.high)
    if decision.low > 0 or formula.floor:
        floor = max(formula.floor or 0, decision.low, decision.smallest)
        return replace(formula, floor=min(floor, ceiling), ceiling=ceiling)
    skip_below = max(formula.skip_below or 0, min(decision.smallest, ceiling))
    if skip_below > decision.step:
        return replace(formula, floor=None, ceiling=ceiling, skip_below=tidy(skip_below))
    return replace(formula, floor=decision.low, ceiling=ceiling, skip_below=None)
