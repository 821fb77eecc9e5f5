"""Arrays and data frames as the matrices of numbers that the core takes."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array, column_or_1d

from ._core import Column

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Table:
    cells: Array
    columns: list[Column]


def is_frame(data: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, pandas.DataFrame)


def names_of(data: Any) -> list[str] | None:
    """The column names of a frame, or the name of a series, if they are strings."""
    names = list(data.columns) if hasattr(data, "columns") else [getattr(data, "name", None)]
    return names if names and all(isinstance(name, str) for name in names) else None


def numbered(stem: str, count: int) -> list[str]:
    return [f"{stem}{i + 1}" for i in range(count)]


def plain(names: Iterable[str]) -> list[Column]:
    return [Column(name, [], False) for name in names]


def label_key(label: object) -> float | str:
    """What identifies a label or a level. As in a file, 3, 3.0 and "3" are the same one."""
    text = str(label)
    try:
        return float(text) if math.isfinite(float(text)) else text
    except ValueError:
        return text


def numbers(data: Any, name: str, least_rows: int, **checks: Any) -> Array:
    """A dense array of doubles, copied only if it must be. Its users look for NaN themselves."""
    checks |= {"input_name": name, "ensure_min_samples": least_rows, "ensure_all_finite": False}
    cells = np.asarray(check_array(data, dtype=np.float64, **checks))
    return cells.copy() if 0 in cells.strides else cells  # Eigen takes a stride of 0 for 1


def training_inputs(X: Any, least_rows: int) -> Table:
    """A frame's categories and words become levels, and its dates seconds."""
    if not is_frame(X):
        cells = numbers(X, "X", least_rows)
        return Table(cells, plain(names_of(X) or numbered("x", cells.shape[1])))
    names = names_of(X) or numbered("x", X.shape[1])
    columns = [_describe(name, X.iloc[:, i]) for i, name in enumerate(names)]
    return Table(_encode(X, columns, least_rows), columns)


def _describe(name: str, series: Any) -> Column:
    kind = sys.modules["pandas"].api.types.infer_dtype(series)
    if kind in ("datetime64", "datetime", "date"):
        return Column(name, [], True)
    if kind in ("categorical", "string"):
        return Column(name, [str(level) for level in series.dropna().unique()], False)
    return Column(name, [], False)


def prediction_inputs(X: Any, columns: Sequence[Column]) -> Array:
    """`X`, whose columns are `columns`, in the coding that those describe."""
    if is_frame(X) or any(column.levels or column.is_date for column in columns):
        import pandas

        cells = _encode(pandas.DataFrame(X), columns, 1)
    else:
        cells = numbers(X, "X", 1)
    if not np.isfinite(cells).all():
        row, i = np.argwhere(~np.isfinite(cells))[0]
        value = "missing (NaN)" if np.isnan(cells[row, i]) else cells[row, i]
        raise ValueError(f"in row {row} of X, {columns[i].name!r} is {value}")
    return cells


def observed_targets(y: Any, columns: Sequence[Column]) -> Array:
    """`y` with a column for each of `columns`, and with each label as its position.

    A frame that has all their names is matched by name, and anything else by place.
    """
    wanted = [column.name for column in columns]
    if is_frame(y) and set(wanted) <= set(y.columns):
        y = y[wanted]
    if not columns[0].levels:
        cells = numbers(y, "y", 1, ensure_2d=False)
        return cells[:, np.newaxis] if cells.ndim == 1 else cells
    known = {label_key(level): i for i, level in enumerate(columns[0].levels)}
    labels, codes = np.unique(column_or_1d(y).astype(str), return_inverse=True)
    for label in map(str, labels):
        if label_key(label) not in known:
            raise ValueError(f"y has the class {label!r}, which the model was not trained on")
    return np.array([known[label_key(label)] for label in labels], np.float64)[codes, np.newaxis]


def _encode(frame: Any, columns: Sequence[Column], least_rows: int) -> Array:
    cells = np.empty(frame.shape, order="F")
    for i, column in enumerate(columns):
        try:
            cells[:, i] = _encode_column(frame.iloc[:, i], column)
        except ValueError as error:
            raise ValueError(f"in the column {column.name!r} of X: {error}") from None
    return numbers(cells, "X", least_rows)


def _encode_column(series: Any, column: Column) -> Any:
    pandas = sys.modules["pandas"]
    if column.levels:
        positions = {label_key(level): i for i, level in enumerate(column.levels)}
        codes, values = series.factorize()
        for value in values:
            if label_key(value) not in positions:
                raise ValueError(f"{value!r} is not among the levels that the model was trained on")
        return np.array([*(positions[label_key(value)] for value in values), np.nan])[codes]
    if column.is_date and not pandas.api.types.is_numeric_dtype(series.infer_objects()):
        moments = pandas.to_datetime(series, utc=True, format="ISO8601")
        return (moments - pandas.Timestamp("1970-01-01", tz="UTC")).dt.total_seconds()
    if series.dtype.kind in "cmM":
        raise ValueError(f"{series.dtype} is not a type of real numbers")
    return series.to_numpy(dtype=np.float64, na_value=np.nan)
