"""The science: one module a process. `day.py` runs them in their daily order."""
