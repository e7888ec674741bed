"""From what was learned to a sheet that an agronomist can read, check and sign."""

from rules import Finding, RuleError, RuleSheet, format_rules
from xitek.sheet.evidence import found_again, rule_evidence
from xitek.sheet.extraction import extract_sheet
from xitek.sheet.polishing import polish_sheet
from xitek.sheet.pruning import prune_sheet
from xitek.sheet.ranges import add_ranges

__all__ = [
    "Finding",
    "RuleError",
    "RuleSheet",
    "add_ranges",
    "extract_sheet",
    "format_rules",
    "found_again",
    "polish_sheet",
    "prune_sheet",
    "rule_evidence",
]
