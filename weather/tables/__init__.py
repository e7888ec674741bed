"""Tables as people save them: CSV, TSV or workbooks, with titles, decimal commas and any dates.

Nothing here knows about weather. Faults raise `TableError`, naming the file and the line.
"""

import lazy_loader

# Names are listed in __init__.pyi and load on first use: reading a text does not import pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
