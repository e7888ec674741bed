"""The SI…ALORS rule language: data, parser, checks, printers and batched execution."""

import lazy_loader

# Names are listed in __init__.pyi and load on first use: `rules.names` imports no parser.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
