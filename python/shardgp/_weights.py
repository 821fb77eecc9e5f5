"""scikit-learn's `sample_weight`, as a column that the option `weights` names."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from . import _frames, _ranks, _tables
from ._frames import Array
from ._options import as_options, items_of
from ._tables import Table

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

COLUMN = "(sample_weight)"


def attach(
    x: Table, sample_weight: ArrayLike | None, options: dict[str, str], comm: Intracomm | None
) -> tuple[Table, dict[str, str]]:
    """The table and the options to train with. A rank that has no rows need not pass weights."""
    rows = len(x.cells)
    with _ranks.together(comm):
        weights = None if sample_weight is None or rows == 0 else checked(sample_weight, rows)
        if weights is not None and "weights" in options:
            raise ValueError("give either sample_weight or the parameter weights, not both")
    own = (rows, None if weights is None else bool(weights.any()))
    counts = [any_counts for their_rows, any_counts in _ranks.from_all(comm, own) if their_rows > 0]
    if all(found is None for found in counts):
        return x, options
    if None in counts:
        raise ValueError("some ranks passed sample_weight, so every rank that has rows must")
    if not any(counts):
        raise ValueError("every sample_weight is zero, so there are no rows to train on")

    options = options | {"weights": COLUMN}
    if "features" in options:  # a pattern in it must not make the weights an input
        options |= as_options({"ignore": [*items_of(options.get("ignore", "")), COLUMN]})
    if weights is not None:
        x = Table(np.column_stack([x.cells, weights]), x.columns + _tables.plain([COLUMN]))
    return x, options


def checked(sample_weight: ArrayLike, rows: int) -> Array:
    """The core refuses a weight that is negative or missing, and says in which row."""
    if np.isscalar(sample_weight):
        sample_weight = np.full(rows, sample_weight)
    weights = _frames.numbers(sample_weight, "sample_weight", 0, ensure_2d=False)
    if weights.shape != (rows,):
        raise ValueError(
            f"sample_weight must have one number for each of the {rows} rows, but its shape is "
            f"{weights.shape}"
        )
    return weights
