"""Arrays and data frames as the matrices of numbers that the core takes."""

from __future__ import annotations

import datetime
import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _frames
from ._core import Column
from ._frames import Array, Frame
from ._labels import label_key


@dataclass(frozen=True)
class Table:
    cells: Array
    columns: list[Column]
    units: dict[str, str] = field(default_factory=dict)  # NumPy's type of each column of durations


def numbered(stem: str, count: int) -> list[str]:
    return [f"{stem}{i + 1}" for i in range(count)]


def plain(names: Iterable[str]) -> list[Column]:
    return [Column(name, [], False, False) for name in names]


def training_inputs(frame: Frame, least_rows: int) -> Table:
    """Categories and text become levels, and dates seconds. The core decides what text means."""
    names = frame.names or numbered("x", frame.shape[1])
    if frame.numbers is not None:
        return Table(frame.numbers, plain(names))
    return _read(frame, list(enumerate(names)), {}, {}, least_rows)


def new_rows(
    frame: Frame, places: Sequence[int], wanted: Sequence[Column], units: Mapping[str, str]
) -> Table:
    """The columns at `places`, described so that the model can recode them as `wanted`."""
    names = [column.name for column in wanted]
    if frame.numbers is not None and not any(column.levels for column in wanted):
        is_whole = list(places) == list(range(frame.shape[1]))
        return Table(frame.numbers if is_whole else frame.numbers[:, places], plain(names))
    by_name = {column.name: column for column in reversed(wanted)}
    return _read(frame, list(zip(places, names, strict=True)), by_name, units, 1)


def observed_numbers(y: Any, names: Sequence[str]) -> Array:
    """`y` as rows × targets. A frame that has all their `names` is matched by name."""
    frame = _frames.frame_or_none(y)
    if frame is not None and frame.names and set(names) <= set(frame.names):
        y = np.column_stack([_frames.values_of(frame.column(frame.names.index(n))) for n in names])
    cells = _frames.numbers(y, "y", 1, ensure_2d=False)
    return cells[:, np.newaxis] if cells.ndim == 1 else cells


def _read(
    frame: Frame,
    names: Sequence[tuple[int, str]],
    wanted: Mapping[str, Column],
    known_units: Mapping[str, str],
    least_rows: int,
) -> Table:
    cells = np.empty((frame.shape[0], len(names)), order="F")
    columns = []
    units = dict(known_units)
    for i, (place, name) in enumerate(names):
        try:
            cells[:, i], column = _read_column(frame.column(place), name, wanted.get(name), units)
        except (TypeError, ValueError) as error:
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(f"in the column {name!r} of X: {error}") from None
        columns.append(column)
    return Table(_frames.numbers(cells, "X", least_rows), columns, units)


def _read_column(
    source: Any, name: str, wanted: Column | None, units: dict[str, str]
) -> tuple[Array, Column]:
    """`wanted` is the model's own column, or None in training. New durations add to `units`."""
    if _has_levels(source, wanted) if wanted else _frames.is_categorical(source):
        positions, levels = _frames.factorize(source)
        return positions, Column(name, levels, False, False)
    values = _frames.values_of(source)
    if values.dtype.kind == "O" and wanted and wanted.is_date and _frames.is_pandas(source):
        values = _parsed_by_pandas(source, values)
    if values.dtype.kind == "M":
        if wanted is None or wanted.is_date or wanted.levels:
            return _seconds(values), Column(name, [], True, False)
        values = _dates_as_counts(values, name, source)
    elif values.dtype.kind == "m":
        unit = np.dtype(units.setdefault(name, values.dtype.name))
        values = values / np.ones((), unit)
    elif values.dtype.kind in "OUS":
        if (found := _objects_as_numbers(values, source)) is None:
            positions, texts = _frames.factorize(source if _frames.is_pandas(source) else values)
            return positions, Column(name, texts, False, True)
        values = found
    elif values.dtype.kind == "c":
        raise ValueError(f"{values.dtype} is not a type of real numbers")
    return values.astype(np.float64, copy=False), Column(name, [], False, False)


def _has_levels(source: Any, wanted: Column) -> bool:
    """Booleans and dates that were named in `categorical` have their numbers as levels."""
    words = (level for level in wanted.levels if isinstance(label_key(level), str))
    if not wanted.levels or any(level != "(missing)" for level in words):
        return bool(wanted.levels)
    _, texts = _frames.factorize(source)
    return not (set(texts) <= {"True", "False"} or _frames.values_of(source).dtype.kind == "M")


def _objects_as_numbers(values: NDArray[Any], source: Any) -> Array | None:
    """None if the cells are text or dates. Only in an array does text count as what it spells."""
    types = set(map(type, values)) - {type(None)}
    if any(issubclass(kind, datetime.date | np.datetime64) for kind in types):
        return None
    if types and all(issubclass(k, str) for k in types) and not isinstance(source, np.ndarray):
        return None
    if pandas := sys.modules.get("pandas"):  # its NA is no number
        values = np.where(pandas.isna(values), np.array(None), values)
    try:
        return values.astype(np.float64)
    except ValueError:
        if any(issubclass(kind, str | bytes) for kind in types):
            return None
        raise


def _parsed_by_pandas(series: Any, values: NDArray[Any]) -> NDArray[Any]:
    """pandas reads a few more spellings of ISO dates than the core does, such as 20240131."""
    if any(isinstance(cell, str) for cell in values):
        with suppress(ValueError):
            dates = sys.modules["pandas"].to_datetime(series, utc=True, format="ISO8601")
            return _frames.values_of(dates)
    return values


def _seconds(dates: NDArray[Any]) -> Array:
    if np.datetime_data(dates.dtype)[0] in ("ps", "fs", "as"):  # too fine to divide by a second
        dates = dates.astype("datetime64[ns]")
    return np.asarray((dates - np.datetime64(0, "s")) / np.timedelta64(1, "s"))


def _dates_as_counts(dates: NDArray[Any], name: str, source: Any) -> Array:
    """Earlier releases trained on dates from outside pandas as counts of their own unit."""
    if _frames.is_pandas(source):
        raise ValueError("it holds dates, but the model was trained on numbers")
    warnings.warn(
        f"the model was trained on numbers in {name!r}, so its dates are taken as counts of their "
        f"unit, {dates.dtype}; fit again to train on dates",
        stacklevel=7,
    )
    return np.where(np.isnat(dates), np.nan, dates.astype(np.int64))
