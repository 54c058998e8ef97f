"""Compare SAT and SMT encodings with native solvers on our puzzles or on your own.

The public names are those of `__init__.pyi`. Each is imported on first use, so that
`import clausework` stays quick.
"""

from typing import Any

import lazy_loader

_imported, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> Any:
    if name in ("compare", "export", "replay", "report", "run", "tune"):
        from clausework.worker.system import require_fork

        require_fork()  # before locking a file fails less clearly
    return _imported(name)
