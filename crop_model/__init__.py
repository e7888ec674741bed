"""A daily model of winter wheat, run on many seasons at once and resumable at any morning.

`processes/` holds the science, and `engine/` what makes it fast.
"""

import lazy_loader

# Names are listed in __init__.pyi and load on first use: the catalogue does not import numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
