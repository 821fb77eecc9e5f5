"""Scores and Sobol indices as dictionaries, laid out like the JSON of the commands."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _core, _frames, _tables


def evaluation(result: _core.Evaluation, model: _core.Model) -> dict[str, Any]:
    levels = {column.name: column.levels for column in model.targets()}
    targets = {}
    for found in result.targets:
        own: dict[str, Any] = {"rows": found.rows} if found.rows < result.rows else {}
        own |= dict(found.scores)
        if found.confusion:
            own |= {"classes": levels[found.target], "confusion": found.confusion}
        targets[found.target] = own | {"verdict": found.verdict}
    dropped = {"dropped_rows": result.dropped_rows} if result.dropped_rows else {}
    return {"rows": result.rows, **dropped, "targets": targets}


def sobol_indices(result: _core.Sensitivity, model: _core.Model) -> dict[str, Any]:
    names = [column.name for column in model.inputs()]
    found: dict[str, Any] = {}
    for kind, indices in (("first_order", result.first_order), ("total", result.total)):
        by_name = dict(zip(names, indices, strict=True))
        found[kind] = {name: index.value for name, index in by_name.items()}
        found[f"{kind}_interval"] = {name: [i.lower, i.upper] for name, i in by_name.items()}
    return found


def input_bounds(bounds: object, model: _core.Model) -> dict[str, tuple[float, float]]:
    """The bounds as numbers, with dates in seconds. The core refuses names that it cannot use."""
    if not isinstance(bounds, Mapping):
        raise TypeError(
            f"bounds must be a dictionary of {{name: (lower, upper)}}, not {type(bounds).__name__}"
        )
    inputs = {column.name: column for column in model.inputs()}
    numbers = {}
    for name, ends in bounds.items():
        if not isinstance(name, str):
            raise TypeError(
                f"the keys of bounds must be names of inputs, such as {next(iter(inputs))!r}, not "
                f"{name!r}"
            )
        if name in inputs and inputs[name].levels:
            raise ValueError(f"{name!r} is a category, so it cannot have bounds")
        is_date = name in inputs and inputs[name].is_date
        try:
            lower, upper = _seconds(ends, inputs[name], model) if is_date else map(float, ends)
        except (TypeError, ValueError):
            lower = upper = np.nan
        if isinstance(ends, str | set) or np.isnan([lower, upper]).any():
            kind = "dates" if is_date else "numbers"
            raise ValueError(
                f"the bounds of {name!r} must be two {kind}, (lower, upper), not {ends!r}"
            )
        numbers[name] = (lower, upper)
    return numbers


def _seconds(dates: Any, column: _core.Column, model: _core.Model) -> list[float]:
    frame = _frames.as_frame(np.array([[date] for date in dates], dtype=object), 1)
    table = _tables.new_rows(frame, [0], [column], {})
    return [float(cell) for cell in model.recode(table.cells, table.columns, "", False)[:, 0]]
