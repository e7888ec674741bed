"""Rule files with their study: text, CSV, JSON and workbooks both ways; Markdown and HTML out."""

import rules
from rules import Finding, RuleSheet
from xitek.language import Language
from xitek.sheets.opening import OpenedRules, current_rules, open_rules

__all__ = [
    "Finding",
    "OpenedRules",
    "RuleSheet",
    "current_rules",
    "format_rules",
    "open_rules",
]


def format_rules(sheet: RuleSheet, lang: str = "fr") -> str:
    """The sheet as the text of a rule file."""
    return rules.format_rules(sheet, lang, Language(lang))
