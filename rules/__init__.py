"""The SI…ALORS rule language: data, parser, checks, printers and batched execution."""

from rules.editing import reading_effort, set_decision, shorter, telling_actions, without_ranges
from rules.errors import Finding, RuleError, Severity
from rules.execution import action_values, adapts, decide, first_match, matches
from rules.expressions import parse_value
from rules.formats.cells import as_text
from rules.formats.reading import read_rules, review_rules
from rules.formats.writing import check_export, write_rules
from rules.names import fold
from rules.parser import Review, parse_rules
from rules.printer import Printer, format_rules
from rules.sheet import Action, Condition, Operator, Rule, RuleSheet, Term, constant_action, tidy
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
    "action_values",
    "adapts",
    "as_text",
    "check_export",
    "constant_action",
    "decide",
    "first_match",
    "fold",
    "format_rules",
    "matches",
    "parse_rules",
    "parse_value",
    "read_rules",
    "reading_effort",
    "review_rules",
    "set_decision",
    "shorter",
    "telling_actions",
    "tidy",
    "without_ranges",
    "write_rules",
]
