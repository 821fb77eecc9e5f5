"""Bounds and distributions of the inputs, as the core takes them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from . import _core, _frames, _tables

Variations = Mapping[str, Any]
Kind = Literal["bounds", "inputs"]

_SECONDS_A_DAY = 86_400
_FORMS = {"bounds": "{name: (lower, upper)}", "inputs": "{name: (distribution, a, b)}"}


def read(kind: Kind, given: object, model: _core.Model | None) -> list[_core.InputVariation]:
    """The core refuses names, levels and numbers that it cannot use."""
    if given is None:
        return []
    if not isinstance(given, Mapping):
        raise TypeError(
            f"{kind} must be a dictionary of {_FORMS[kind]}, not {type(given).__name__}"
        )
    columns = {column.name: column for column in model.inputs()} if model else {}
    for name in given:
        if not isinstance(name, str):
            example = next(iter(columns), "x1")
            raise TypeError(
                f"the keys of {kind} must be names of inputs, such as {example!r}, not {name!r}"
            )
    return [_variation(kind, name, given[name], columns.get(name), model) for name in given]


def _variation(
    kind: Kind, name: str, value: Any, column: _core.Column | None, model: _core.Model | None
) -> _core.InputVariation:
    if column.levels if column else (model is None and _has_words(value)):
        return _category(kind, name, value, column is None)
    distribution, values = _distribution(kind, value)
    is_date = column.is_date if column else any(not _is_number(item) for item in values)
    dates = (1 if distribution.endswith("normal") else 2) if is_date else 0
    try:
        if len(values) != (1 if distribution == "fixed" else 2):
            raise ValueError
        numbers = _seconds(values[:dates], column, model) if is_date else []
        numbers += [float(item) * (_SECONDS_A_DAY if is_date else 1) for item in values[dates:]]
    except (TypeError, ValueError):
        numbers = [np.nan]
    if np.isnan(numbers).any():
        form = f"two {'dates' if column and is_date else 'numbers'}, (lower, upper)"
        if kind == "inputs":
            form = "a tuple such as ('normal', mean, sd) or ('fixed', value)"
        if model is None and isinstance(value, list):
            form += ", or else a category's levels as words"
        what = "bounds" if kind == "bounds" else "distribution"
        raise ValueError(f"the {what} of {name!r} must be {form}, not {value!r}")
    return _core.InputVariation(name, distribution, numbers[0], numbers[-1], [], is_date)


def _distribution(kind: Kind, value: Any) -> tuple[str, list[Any]]:
    """The name and the values. In place of a distribution, a single number is fixed."""
    if kind == "inputs" and _is_number(value):
        return "fixed", [value]
    values = list(value) if np.iterable(value) and not isinstance(value, str | set) else []
    if kind == "bounds":
        return "uniform", values
    return (values[0].lower(), values[1:]) if values and isinstance(values[0], str) else ("", [])


def _category(kind: Kind, name: str, value: Any, is_new: bool) -> _core.InputVariation:
    if isinstance(value, tuple) and kind == "inputs" and value[:1] in (("fixed",), ("uniform",)):
        value = list(value[1:])
    if isinstance(value, tuple) and not is_new:
        raise ValueError(
            f"{name!r} is a category, so it cannot have bounds; give a list of its levels"
        )
    items = list(value) if np.iterable(value) and not isinstance(value, str) else [value]
    levels = [str(_frames.text_of(item)) for item in items]
    if not levels:
        raise ValueError(f"{name!r} needs at least one level")
    return _core.InputVariation(
        name, "uniform", 0, 0, sorted(levels) if isinstance(value, set) else levels, False
    )


def _is_number(item: Any) -> bool:
    return isinstance(item, int | float | np.number)


def _has_words(value: Any) -> bool:
    """Whether there is a text among the values that is not a date."""
    items = value if isinstance(value, list | tuple | set) else [value]
    try:
        np.array([item for item in items if isinstance(item, str)], dtype="datetime64[s]")
    except ValueError:
        return True
    return False


def _seconds(
    dates: list[Any], column: _core.Column | None, model: _core.Model | None
) -> list[float]:
    if column is None or model is None:
        since = np.array(dates, dtype="datetime64[us]") - np.datetime64(0, "s")
        return [float(seconds) for seconds in since / np.timedelta64(1, "s")]
    frame = _frames.as_frame(np.array([[date] for date in dates], dtype=object), 1)
    table = _tables.new_rows(frame, [0], [column], {})
    return [float(cell) for cell in model.recode(table.cells, table.columns, "", False)[:, 0]]
