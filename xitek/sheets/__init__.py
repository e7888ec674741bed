"""Rule files with their study: text, CSV, JSON and workbooks both ways; Markdown and HTML out."""

from rules import Finding, RuleSheet, format_rules
from xitek.sheets.opening import OpenedRules, current_rules, open_rules

__all__ = [
    "Finding",
    "OpenedRules",
    "RuleSheet",
    "current_rules",
    "format_rules",
    "open_rules",
]
