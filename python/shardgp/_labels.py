"""A classifier's labels, and how they are matched with the classes of a model."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_consistent_length, column_or_1d

from . import _frames
from ._core import Column
from ._frames import Array


def label_key(label: object) -> float | str:
    """What identifies a label. As in a file, 3, 3.0 and "3" are the same one."""
    text = unicodedata.normalize("NFC", str(label))
    try:
        return float(text) if math.isfinite(float(text)) else text
    except ValueError:
        return text


def present_labels(
    y: Any, name: str, marks: Sequence[str], fitting: bool = False
) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The labels that are not missing, and which rows hold them. `name` is that of the target."""
    frame = _frames.frame_or_none(y)
    if not fitting and frame is not None and frame.names and name in frame.names:
        y = frame.column(frame.names.index(name))
    if _frames.is_categorical(y) and not _frames.is_pandas(y):
        y = _frames.values_of(y)
    labels = column_or_1d(y, warn=fitting)
    positions, texts = _frames.factorize(labels)
    keys = {label_key(mark.removeprefix(f"{name}=")) for mark in marks}
    marked = [i for i, text in enumerate(texts) if label_key(text) in keys]
    present = ~np.isnan(positions) & ~np.isin(positions, marked)
    if isinstance(y, np.ma.MaskedArray):
        present &= ~np.ma.getmaskarray(y).ravel()
    if labels.dtype.kind == "O" and not present.all():  # only the gaps may have made them objects
        return np.array(labels[present].tolist()), present
    return labels[present], present


def positions_among(
    target: Column, y: Any, marks: Sequence[str], dropped: NDArray[np.bool_]
) -> Array:
    """`y` as one column of positions among the target's classes, with NaN for a missing label.

    A row that is `dropped` for its inputs may hold any label.
    """
    labels, present = present_labels(y, target.name, marks)
    check_consistent_length(dropped, present)
    labels, present = labels[~dropped[present]], present & ~dropped
    known = {label_key(level): i for i, level in enumerate(target.levels)}
    texts, codes = np.unique(labels.astype(str), return_inverse=True)
    for text in map(str, texts):
        if label_key(text) not in known:
            raise ValueError(f"y has the class {text!r}, which the model was not trained on")
    return with_gaps(np.array([known[label_key(text)] for text in texts])[codes], present)


def with_gaps(positions: NDArray[Any], present: NDArray[np.bool_]) -> Array:
    """A column that has `positions` in the rows that are `present`, and NaN in the others."""
    cells = np.full((len(present), 1), np.nan)
    cells[present, 0] = positions
    return cells
