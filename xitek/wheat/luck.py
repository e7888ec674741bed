from xitek.wheat.sources import forcing_of

__all__ = ["forcing_of"]
