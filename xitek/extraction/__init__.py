"""From what was learned to a sheet that an agronomist can read, check and sign."""

import lazy_loader

# Names are listed in __init__.pyi and load on first use: playing a sheet imports no search.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
