"""Weather files → daily record → fitted climate → generated or replayed seasons."""

import lazy_loader

# Names are listed in __init__.pyi and load on first use: reading a file does not import numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
