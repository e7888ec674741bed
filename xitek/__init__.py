"""Explore winter wheat strategies by simulation and learning, and read them as short rules."""

import lazy_loader

# Names are listed in __init__.pyi and load on first use, which keeps `xitek --help` quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
