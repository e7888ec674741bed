"""Replay a farm's past harvests, and learn from them what sets each field apart."""

from xitek.harvests.learning import Learning, learn_fields
from xitek.harvests.replay import PastSeasons

__all__ = ["Learning", "PastSeasons", "learn_fields"]
