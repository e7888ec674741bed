"""Rule files with their study: text, CSV, JSON and workbooks both ways; Markdown and HTML out."""

from xitek.sheets.opening import OpenedRules, current_rules, open_rules

__all__ = ["OpenedRules", "current_rules", "open_rules"]
