"""From what was learned to a sheet that an agronomist can read, check and sign."""

from rules import Finding, RuleError, RuleSheet, format_rules
from xitek.extraction.constants import adaptation_steps
from xitek.extraction.evidence import found_again, rule_evidence
from xitek.extraction.polishing import polish_sheet
from xitek.extraction.pruning import prune_sheet
from xitek.extraction.ranges import add_ranges
from xitek.extraction.sweeps import extract_sheet

__all__ = [
    "Finding",
    "RuleError",
    "RuleSheet",
    "adaptation_steps",
    "add_ranges",
    "extract_sheet",
    "format_rules",
    "found_again",
    "polish_sheet",
    "prune_sheet",
    "rule_evidence",
]
