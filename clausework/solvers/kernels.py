"""What every numba kernel is made with: decorators and bit instructions. This imports numba.

A module of kernels defines `warm_up()`, which calls each on a tiny input, and is reached through
`Run.load`, so that neither its import nor its compilation is ever timed.
"""

import importlib
import logging
import pkgutil
import sys
import time
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.core import event
from numba.extending import intrinsic

from clausework import solvers
from clausework.errors import Unsupported
from clausework.solvers.kernel_cache import cached

if numba.config.DISABLE_JIT:  # the kernels use machine instructions, which Python cannot run
    raise Unsupported("this needs compiled kernels, so unset NUMBA_DISABLE_JIT")

F = TypeVar("F", bound=Callable[..., Any])

# Each way into a function, from C or from Python, takes about as long to compile as a small kernel.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_CLEAR_LINE = "\r\x1b[K"


def kernel(function: F) -> F:
    """Compile on first use, keep the result on disk, and release the GIL while running."""
    return cast(F, cached(numba.njit(nogil=True, **_OPTIONS)(function)))


def borrowing(function: F) -> F:
    """A kernel that allocates nothing, so that passing arrays on needs no reference counting."""
    return cast(F, cached(numba.njit(nogil=True, _nrt=False, **_OPTIONS)(function)))


def helper(function: F) -> F:
    """Like `borrowing`, but only for kernels to call. Python cannot."""
    return cast(F, numba.njit(_nrt=False, no_cpython_wrapper=True, **_OPTIONS)(function))


def inlined(function: F) -> F:
    """A small helper of kernels, compiled into its callers."""
    return cast(F, numba.njit(inline="always", **_OPTIONS)(function))


def kernel_modules() -> list[str]:
    """The names of all our modules of kernels."""
    names = (found.name for found in pkgutil.walk_packages(solvers.__path__, f"{__package__}."))
    return [name for name in names if hasattr(importlib.import_module(name), "warm_up")]


class _Progress(event.Listener):  # type: ignore[misc]
    """Says once that kernels are being compiled, and on a terminal keeps a line on how far."""

    def __init__(self) -> None:
        self._started, self._count, self._depth = 0.0, 0, 0

    def on_start(self, compilation: Any) -> None:
        function = compilation.data["dispatcher"].py_func
        if not function.__module__.startswith("clausework."):
            return
        if not self._count:
            self._started = time.monotonic()
            logging.getLogger("clausework").warning(
                "compiling kernels; only a first use waits for this"
            )
        self._count, self._depth = self._count + 1, self._depth + 1
        seconds = time.monotonic() - self._started
        self._show(f"{seconds:.0f} s, kernel {self._count}: {function.__name__.lstrip('_')}")

    def on_end(self, compilation: Any) -> None:
        if compilation.data["dispatcher"].py_func.__module__.startswith("clausework."):
            self._depth -= 1
            if not self._depth:
                self._show("")

    def _show(self, line: str) -> None:
        if sys.stderr.isatty() and logging.getLogger("clausework").isEnabledFor(logging.WARNING):
            print(_CLEAR_LINE + line, end="", file=sys.stderr, flush=True)


event.register("numba:compile", _Progress())


@intrinsic
def popcount(typing_context: Any, word: Any) -> Any:
    """The number of set bits, as an int64."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.cast(builder, builder.ctpop(arguments[0]), word, types.int64)

    return types.int64(word), generate


@intrinsic
def trailing_zeros(typing_context: Any, word: Any) -> Any:
    """The position of the lowest set bit, as an int64; the word's width for 0."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        zeros = builder.cttz(arguments[0], context.get_constant(types.boolean, False))
        return context.cast(builder, zeros, word, types.int64)

    return types.int64(word), generate
