"""Studies: their keys, their files, and what their names stand for."""

from xitek.study.model import Study
from xitek.study.reading import load_study, revise

__all__ = ["Study", "load_study", "revise"]
