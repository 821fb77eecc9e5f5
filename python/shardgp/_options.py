"""The options of `shardgp train`, as the parameters of an estimator."""

from __future__ import annotations

import csv
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from ._estimator import Estimator

File = str | os.PathLike[str]
Names = str | Sequence[str]

# scikit-learn takes whatever has an attribute `transform` for a transformer.
_RENAMED = {"target_transform": "transform"}
_DURATIONS = ("max_time",)
_FILES = ("inducing_file", "init_from", "validation", "scratch", "out", "report")
_NOT_OPTIONS = ("verbose", "random_state")


@dataclass(kw_only=True, eq=False, repr=False)
class Options:
    """None leaves an option at the command line's default."""

    features: Names | None = None
    ignore: Names | None = None
    categorical: Names | None = None
    missing: float | Names | Mapping[str, object] | None = None
    drop_missing: bool | None = None
    impute: bool | None = None
    allow_unseen: bool | None = None
    weights: str | None = None
    offset: str | None = None
    sphere: Names | None = None
    standardize: bool | None = None

    method: str | None = None
    layers: int | None = None
    width: int | None = None
    samples: int | None = None
    neighbours: int | None = None
    kernel: str | None = None
    likelihood: str | None = None
    mean: str | None = None
    restarts: int | None = None
    input_transform: str | None = None
    priors: str | None = None
    inducing: int | None = None
    inducing_init: str | None = None
    inducing_file: File | None = None
    init_from: File | Estimator | None = None
    fix: Names | None = None
    jitter: float | None = None

    steps: int | None = None
    batch_size: int | str | None = None
    optimizer: str | None = None
    learning_rate: float | None = None
    natural_step: float | None = None
    hyper_every: int | None = None
    precision: str | None = None
    seed: int | None = None
    random_state: int | np.random.RandomState | np.random.Generator | None = None
    validation: File | None = None
    holdout: float | None = None
    patience: int | None = None

    threads: int | None = None
    device: str | None = None
    group_size: int | None = None
    memory: str | None = None
    scratch: File | None = None
    out: File | None = None
    checkpoint_every: int | str | None = None
    max_time: float | str | None = None
    profile: bool | None = None
    resume: bool | None = None
    overwrite: bool | None = None

    def _given_options(self) -> dict[str, str]:
        """Leaves out an `init_from` that is an estimator, since the core needs it as a file."""
        given = {field.name: getattr(self, field.name) for field in fields(self)}
        if hasattr(self.init_from, "fit"):
            del given["init_from"]
        return as_options(given)

    def _items(self, name: str) -> list[str]:
        """The items of a parameter that is a list, however it was given."""
        return items_of(as_options({name: getattr(self, name)}).get(name, ""))


def items_of(option: str) -> list[str]:
    """The items of an option that is a list."""
    return [item.strip() for item in next(csv.reader([option], skipinitialspace=True))]


def seed_from(random_state: object) -> int:
    """A whole number is itself the seed. Otherwise one is drawn, for None from NumPy's state."""
    if isinstance(random_state, int | np.integer) and random_state >= 0:
        return int(random_state)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    if random_state is None or random_state is np.random:
        return int(np.random.randint(2**31))
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    raise ValueError(
        "random_state must be a whole number of at least 0, a generator of NumPy or None, not "
        f"{random_state!r}"
    )


def as_options(parameters: Mapping[str, object]) -> dict[str, str]:
    """The parameters that are not None, named and written as the core takes them."""
    given = {}
    for name, value in parameters.items():
        if value is None or name in _NOT_OPTIONS:
            continue
        if name in _FILES and isinstance(value, bool | np.bool_):
            raise TypeError(f"{name} must be a path, or None for no file, not {value}")
        if name in _DURATIONS and not isinstance(value, str):
            value = f"{value:f}s"
        given[_RENAMED.get(name, name).replace("_", "-")] = _text(value)
    return given


def _text(value: object) -> str:
    if isinstance(value, Mapping):  # as in missing={"depth": -999}
        value = [f"{key}={mark}" for key, marks in value.items() for mark in np.ravel(marks)]
    if isinstance(value, list | tuple | np.ndarray):
        return ",".join('"' + str(item).replace('"', '""') + '"' for item in value)
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)
