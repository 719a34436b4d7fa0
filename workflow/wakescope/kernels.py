"""Compiled functions whose cache follows all the code that they use."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit

from wakescope.code_hash import code_hash


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit` with a cache. Left to itself, numba would miss an edit to a callee or a constant in another file."""

    def compiled(function: Callable[..., Any]) -> Any:
        dispatcher = njit(cache=True, **options)(function)
        dispatcher._cache._cache_file._source_stamp = code_hash(Path(inspect.getfile(function)))
        return dispatcher

    return compiled
