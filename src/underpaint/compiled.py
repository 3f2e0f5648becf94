"""Loops compiled by numba. Importing it is slow, so modules with kernels are imported when used.

The first run after installing compiles them. That takes longest for whatever numba implements in
Python, such as `np.zeros`, `fill` and array expressions, so a `loop` is given its scratch arrays.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, ParamSpec, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys
from numba.extending import register_jitable

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_OPTIONS: dict[str, Any] = {"fastmath": True, "error_model": "numpy", "no_cfunc_wrapper": True}

as_int = cast(Callable[[Any], int], np.int64)
"""For `int` in a loop, which numba would compile anew for each type."""


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """It releases the GIL, checks no bounds, and may reorder sums of floats."""
    return _cached(function, allocates=True)


def loop(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A kernel that makes and returns no array, and so need not count references to any."""
    return _cached(function, allocates=False)


def inner(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A loop that only other loops call. It is cached as part of them."""
    return register_jitable(_nrt=False, **_OPTIONS)(function)


def _cached(function: Callable[Arguments, Result], allocates: bool) -> Callable[Arguments, Result]:
    options: dict[str, Any] = _OPTIONS | {"nogil": True, "_nrt": allocates}
    compiled: Any = numba.njit(**options)(function)
    # With no writable folder for the cache, each run compiles afresh.
    with suppress(RuntimeError):
        compiled._cache = _Cache(function, allocates)
    return cast(Callable[Arguments, Result], compiled)


class _Cache(FunctionCache):
    """numba's own first imports its whole compiler, and SciPy, which machine code does not need."""

    def __init__(self, function: Callable[..., Any], allocates: bool) -> None:
        super().__init__(function)  # type: ignore[no-untyped-call]
        self._allocates = allocates

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if self._allocates:
            rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]
