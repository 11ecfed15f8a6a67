"""How the package compiles its Numba kernels.

Kernels are serial and release the GIL, so callers can run them on their own threads. Numba's
thread pools are never used: they break in forked processes.
"""

import functools
import logging
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numba
from numba.core import event

P = ParamSpec("P")
R = TypeVar("R")

# NaN and infinity keep their meaning, and sums keep their order unless a kernel asks otherwise.
_FAST = {"contract", "arcp", "nsz", "afn"}


def _compile(function: Callable[P, R], flags: set[str]) -> Callable[P, R]:
    options = {"nogil": True, "fastmath": flags, "error_model": "numpy"}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # Neither the install nor the home folder can hold a cache.
        return numba.njit(**options)(function)


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function on its first call and keep the machine code on disk."""
    return _compile(function, _FAST)


def summing_kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Like `kernel`, but free to reorder sums, which lets a reduction use vector instructions."""
    return _compile(function, _FAST | {"reassoc"})


def inline(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a helper of kernels, to be merged into their loops."""
    return numba.njit(fastmath=_FAST, error_model="numpy", forceinline=True)(function)


@functools.cache
def _announce() -> None:
    logging.getLogger(__name__).info("compiling for this processor; later runs skip this step")


class _Announcer(event.Listener):
    """Explains the pause when one of our kernels is not in the cache."""

    def on_start(self, compilation: Any) -> None:
        if compilation.data["dispatcher"].py_func.__module__.startswith(f"{__package__}."):
            _announce()

    def on_end(self, compilation: Any) -> None:
        pass


if logging.getLogger(__name__).isEnabledFor(logging.INFO):  # Otherwise Numba is left as it is.
    event.register("numba:compile", _Announcer())
