"""Rows to predict, some of which may lack a value."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ._frames import Array

T = TypeVar("T")

_ROWS_AT_A_TIME = 4096  # so that Ctrl-C is heard in a long prediction


class Rows:
    """Each dropped row is replaced by a stand-in, so that every other row keeps its number."""

    def __init__(self, x: Array, dropped: NDArray[np.bool_], inputs: int, threads: int) -> None:
        self.x = x
        self.dropped = dropped
        self._threads = threads
        if dropped.all():  # 0 is valid for any input, and 1 for any column after the inputs
            x[:, :inputs], x[:, inputs:] = 0, 1
        elif dropped.any():
            x[dropped] = x[dropped.argmin()]

    def in_parts(self, compute: Callable[[Array, int], T]) -> list[T]:
        """Calls `compute` with each part of the rows, and with the number of its first row."""
        firsts = range(0, len(self.x), _ROWS_AT_A_TIME)
        parts = [self.x[first : first + _ROWS_AT_A_TIME] for first in firsts]
        if len(parts) == 1 or self._threads == 1:
            return list(map(compute, parts, firsts))
        with ThreadPoolExecutor(self._threads) as pool:
            return list(pool.map(compute, parts, firsts))

    def joined(self, parts: list[Array]) -> Array:
        """The results of all the parts, with NaN in the rows that are dropped."""
        whole = np.concatenate(parts)
        whole[self.dropped] = np.nan
        return whole

    def map(self, compute: Callable[[Array, int], Array]) -> Array:
        return self.joined(self.in_parts(compute))
