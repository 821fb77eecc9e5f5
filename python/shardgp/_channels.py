"""A series as the matrix of samples × channels that the core takes."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _frames, _tables
from ._frames import Array, Frame


def read(series: Any) -> tuple[Array, list[str] | None]:
    """The samples, and the channels' names if the series has any."""
    frame = _frames.frame_or_none(series)
    if frame is not None:
        return _columns(frame, list(range(frame.shape[1]))), frame.names
    if np.asarray(series).dtype.kind in "Mm":
        raise ValueError("the series holds times; pass the samples, and give their rate as `rate`")
    cells = _frames.numbers(series, "series", 1, ensure_2d=False)
    return (cells[:, np.newaxis], _frames.names_of(series)) if cells.ndim == 1 else (cells, None)


def matched(series: Any, channels: list[str]) -> tuple[Array, list[int] | int]:
    """The samples in the order of `channels`, and the index that puts results in the given order.

    A frame is matched by name, unless it has none of the names.
    """
    frame = _frames.frame_or_none(series)
    if frame is None or not frame.names or not set(channels) & set(frame.names):
        samples, _ = read(series)
        is_flat = frame is None and np.ndim(series) == 1
        return samples, 0 if is_flat else list(range(samples.shape[1]))
    for name in channels:
        if frame.names.count(name) != 1:
            found = "several columns" if name in frame.names else "no column"
            raise ValueError(f"the series has {found} {name!r}, and the model needs one")
    order = [channels.index(name) for name in frame.names if name in channels]
    return _columns(frame, [frame.names.index(name) for name in channels]), order


def _columns(frame: Frame, places: list[int]) -> Array:
    names = frame.names or _tables.numbered("column", frame.shape[1])
    cells = np.empty((frame.shape[0], len(places)), order="F")
    for i, place in enumerate(places):
        try:
            values = _frames.values_of(frame.column(place))
            cells[:, i] = values.astype(
                np.float64, casting="unsafe" if values.dtype == object else "same_kind"
            )
        except (TypeError, ValueError):
            raise ValueError(
                f"the column {names[place]!r} of the series does not hold numbers; pass only the "
                "channels, and give their rate as `rate`"
            ) from None
    return _frames.numbers(cells, "series", 1)
