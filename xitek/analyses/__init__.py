"""Analyses around the best rules: alternatives, and what a change would be worth."""
