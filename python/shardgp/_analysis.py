"""Scores and Sobol indices as dictionaries, laid out like the JSON of the commands."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _core, _tables


def evaluation(result: _core.Evaluation, model: _core.Model) -> dict[str, Any]:
    levels = {column.name: column.levels for column in model.targets()}
    targets = {}
    for found in result.targets:
        own: dict[str, Any] = dict(found.scores)
        if found.confusion:
            own |= {"classes": levels[found.target], "confusion": found.confusion}
        targets[found.target] = own | {"verdict": found.verdict}
    return {"rows": result.rows, "targets": targets}


def sobol_indices(result: _core.Sensitivity, model: _core.Model) -> dict[str, Any]:
    names = [column.name for column in model.inputs()]
    found: dict[str, Any] = {}
    for kind, indices in (("first_order", result.first_order), ("total", result.total)):
        by_name = dict(zip(names, indices, strict=True))
        found[kind] = {name: index.value for name, index in by_name.items()}
        found[f"{kind}_interval"] = {name: [i.lower, i.upper] for name, i in by_name.items()}
    return found


def input_bounds(
    bounds: Mapping[str, tuple[Any, Any]], model: _core.Model
) -> dict[str, tuple[float, float]]:
    """The bounds as numbers, with dates in seconds. The core refuses names that it cannot use."""
    dates = {column.name: column for column in model.inputs() if column.is_date}
    numbers = {}
    for name, ends in bounds.items():
        if np.shape(ends) != (2,):
            raise ValueError(f"the bounds of {name!r} must be (lower, upper), not {ends!r}")
        lower, upper = (
            _tables.prediction_inputs([[end] for end in ends], [dates[name]])[:, 0]
            if name in dates
            else ends
        )
        numbers[name] = (float(lower), float(upper))
    return numbers
