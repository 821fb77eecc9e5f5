"""The tables of pandas, polars, Arrow and NumPy, behind one small interface.

None of the first three is imported here. If a table comes from one, it has been imported already.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Frame:
    """A table whose columns are converted only when they are asked for."""

    names: list[str] | None
    shape: tuple[int, ...]
    column: Callable[[int], Any]
    numbers: Array | None = None  # the whole table, if it is an array of numbers


def _is(data: object, library: str, *types: str) -> bool:
    module = sys.modules.get(library)
    return module is not None and isinstance(data, tuple(getattr(module, name) for name in types))


def is_pandas(column: object) -> bool:
    return _is(column, "pandas", "Series")


def _is_arrow(column: object) -> bool:
    return _is(column, "pyarrow", "Array", "ChunkedArray")


def names_of(data: Any) -> list[str] | None:
    """The column names of a frame, or the name of a series, if they are strings."""
    if _is(data, "pyarrow", "Table", "RecordBatch"):
        names = list(data.column_names)
    elif isinstance(data, np.ndarray):
        names = list(data.dtype.names or [])
    elif is_pandas(data) or not hasattr(data, "columns"):
        name = getattr(data, "name", None)
        names = [name] if isinstance(name, str) and name else []
    else:
        names = list(data.columns)
    return names if names and all(isinstance(name, str) for name in names) else None


def frame_or_none(data: Any) -> Frame | None:
    """`data` as a `Frame`, if its columns have types of their own."""
    if _is(data, "pandas", "DataFrame"):
        return Frame(names_of(data), data.shape, lambda i: data.iloc[:, i])
    if _is(data, "polars", "DataFrame"):
        return Frame(names_of(data), data.shape, data.to_series)
    if _is(data, "pyarrow", "Table", "RecordBatch"):
        return Frame(names_of(data), (data.num_rows, data.num_columns), data.column)
    if isinstance(data, np.ndarray) and data.ndim == 1 and (fields := data.dtype.names):
        return Frame(list(fields), (len(data), len(fields)), lambda i: data[fields[i]])
    return None


def as_frame(X: Any, least_rows: int) -> Frame:
    """A frame, or anything that NumPy takes for an array of two dimensions."""
    if (frame := frame_or_none(X)) is not None:
        return frame
    names = names_of(X) if hasattr(X, "columns") else None
    array = np.asanyarray(X)
    if array.dtype.kind in "US":  # NumPy would turn the numbers of a mixed list into text
        array = array.astype(object) if isinstance(X, np.ndarray) else np.asarray(X, dtype=object)
    if array.dtype.kind in "OMm" and array.ndim == 2:
        return Frame(names, array.shape, lambda i: array[:, i])
    cells = numbers(array if isinstance(X, list) else X, "X", least_rows)
    return Frame(names, cells.shape, lambda i: array[:, i], cells)


def numbers(data: Any, name: str, least_rows: int, **checks: Any) -> Array:
    """A dense array of doubles, copied only if it must be. A masked cell becomes NaN."""
    if isinstance(data, np.ma.MaskedArray):
        data = np.where(np.ma.getmaskarray(data), np.float64("nan"), data.data)
    checks |= {"input_name": name, "ensure_min_samples": least_rows, "ensure_all_finite": False}
    cells = np.asarray(check_array(data, dtype=np.float64, **checks))
    return cells.copy() if 0 in cells.strides else cells  # Eigen takes a stride of 0 for 1


def is_categorical(column: Any) -> bool:
    """Whether the column's type declares it to be a category."""
    if is_pandas(column):
        return str(column.dtype).startswith(("category", "dictionary"))
    if _is(column, "polars", "Series"):
        return _is(column.dtype, "polars", "Categorical", "Enum")
    return _is_arrow(column) and _is(column.type, "pyarrow", "DictionaryType")


def values_of(column: Any) -> NDArray[Any]:
    """The column as a NumPy array, with times in UTC. A missing cell is NaN, NaT or None."""
    if is_pandas(column):
        return _pandas_values(column)
    if _is_arrow(column):
        plain = column.cast(column.type.value_type) if is_categorical(column) else column
        return np.asarray(plain)
    if isinstance(column, np.ma.MaskedArray):
        kind = column.dtype.kind
        gap: Any = np.float64("nan") if kind in "biufc" else None
        gap = np.array("NaT", column.dtype) if kind in "Mm" else gap
        return np.where(np.ma.getmaskarray(column), gap, column.data)
    return np.asarray(column)


def _pandas_values(series: Any) -> NDArray[Any]:
    pandas = sys.modules["pandas"]
    kind = series.dtype.kind
    if kind == "M":
        return np.asarray(
            pandas.DatetimeIndex(pandas.to_datetime(series, utc=True)).tz_convert(None)
        )
    if kind in "cm":
        raise ValueError(f"{series.dtype} is not a type of real numbers")
    if kind in "biuf":
        return np.asarray(series.to_numpy(dtype=np.float64, na_value=np.nan))
    return np.where(series.isna(), np.array(None), series.to_numpy(dtype=object))


def factorize(column: Any) -> tuple[Array, list[str]]:
    """Each cell's position among the column's distinct texts, or NaN; and those texts."""
    if is_pandas(column):
        codes, labels = column.factorize()
        return np.where(codes < 0, np.nan, codes), [str(text_of(label)) for label in labels]
    if _is_arrow(column):
        cells = column.to_pylist()
    elif not isinstance(column, np.ndarray):
        cells = column.to_list()
    else:
        cells = (column.astype("datetime64[us]") if column.dtype.kind == "M" else column).tolist()
    seen: dict[str, int] = {}
    texts = map(text_of, cells)
    positions = [np.nan if text is None else seen.setdefault(text, len(seen)) for text in texts]
    return np.array(positions, dtype=np.float64), list(seen)


def text_of(cell: object) -> str | None:
    """The cell as it would be written in a file, or None if it is missing."""
    if isinstance(cell, str):
        return str(cell)
    if isinstance(cell, bytes):
        return cell.decode()
    text = str(cell.astype("datetime64[us]") if isinstance(cell, np.datetime64) else cell)
    return None if text in ("None", "nan", "NaN", "NaT", "<NA>") else text
