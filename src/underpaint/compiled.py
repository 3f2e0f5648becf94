"""Loops compiled by numba. Importing it is slow, so modules with kernels are imported when used."""

from collections.abc import Callable
from contextlib import suppress
from typing import ParamSpec, TypeVar, cast

import numba

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """It releases the GIL, checks no bounds, and may reorder sums of floats."""
    compiled = numba.njit(nogil=True, fastmath=True, error_model="numpy")(function)
    # With no writable folder for the cache, each run compiles afresh.
    with suppress(RuntimeError):
        compiled.enable_caching()
    return cast(Callable[Arguments, Result], compiled)
