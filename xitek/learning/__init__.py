"""Learners and exact solvers for any finite-horizon process. Nothing here knows of wheat."""

import lazy_loader

# Names are listed in __init__.pyi and load on first use: reading a study imports no learner.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
