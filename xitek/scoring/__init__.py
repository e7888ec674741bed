"""Paired evaluation of strategies on shared seasons."""
