"""What only nonograms have: design, deduction by levels, line solving, the textbook algorithms.

The names are those of `__init__.pyi`. Every nonogram question loads `textbook`, and not the rest.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
