"""The SI…ALORS rule language: data, parser, checks, printers and batched execution."""

from rules.errors import Finding, RuleError, Severity
from rules.execution import decide, first_match
from rules.expressions import parse_value
from rules.files import read_rules, review_rules
from rules.parser import Review, parse_rules
from rules.printer import Printer, format_rules
from rules.sheet import Action, Condition, Operator, Rule, RuleSheet, Term, constant_action
from rules.vocabulary import NOT_YET, Kind, StageVocabulary, Variable, Vocabulary

__all__ = [
    "NOT_YET",
    "Action",
    "Condition",
    "Finding",
    "Kind",
    "Operator",
    "Printer",
    "Review",
    "Rule",
    "RuleError",
    "RuleSheet",
    "Severity",
    "StageVocabulary",
    "Term",
    "Variable",
    "Vocabulary",
    "constant_action",
    "decide",
    "first_match",
    "format_rules",
    "parse_rules",
    "parse_value",
    "read_rules",
    "review_rules",
]
