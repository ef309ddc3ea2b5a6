"""Array types, and the one way that kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile with numba, cached on disk and free of the GIL.

    The cache goes stale when a callee in another file changes: keep kernels that call each other together.
    """
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # numba found no folder that it can write to, so each run compiles anew
        return cast(Function, numba.njit(**_OPTIONS)(function))


def inner(function: Function) -> Function:
    """For what only kernels call. It needs no entry from Python, which can take longer to compile than the rest."""
    return register_jitable(**_OPTIONS)(function)
