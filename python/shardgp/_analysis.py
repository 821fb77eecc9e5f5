"""Scores and Sobol indices as dictionaries, laid out like the JSON of the commands."""

from __future__ import annotations

from typing import Any

from . import _core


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
