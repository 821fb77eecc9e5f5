"""The options of `shardgp train`, as the parameters of an estimator."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields

import numpy as np

File = str | os.PathLike[str]
Names = str | Sequence[str]

# scikit-learn takes whatever has an attribute `transform` for a transformer.
_RENAMED = {"target_transform": "transform"}
_DURATIONS = ("max_time",)


@dataclass(kw_only=True, eq=False, repr=False)
class Options:
    """None leaves an option at the command line's default."""

    features: Names | None = None
    ignore: Names | None = None
    categorical: Names | None = None
    missing: float | Names | None = None
    drop_missing: bool | None = None
    standardize: bool | None = None

    method: str | None = None
    layers: int | None = None
    width: int | None = None
    samples: int | None = None
    kernel: str | None = None
    likelihood: str | None = None
    mean: str | None = None
    inducing: int | None = None
    inducing_init: str | None = None
    inducing_file: File | None = None
    init_from: File | None = None
    fix: Names | None = None
    jitter: float | None = None

    steps: int | None = None
    batch_size: int | None = None
    optimizer: str | None = None
    learning_rate: float | None = None
    natural_step: float | None = None
    hyper_every: int | None = None
    precision: str | None = None
    seed: int | None = None
    validation: File | None = None
    holdout: float | None = None
    patience: int | None = None

    threads: int | None = None
    memory: str | None = None
    scratch: File | None = None
    out: File | None = None
    checkpoint_every: int | str | None = None
    max_time: float | str | None = None
    profile: bool | None = None
    resume: bool | None = None
    overwrite: bool | None = None

    def _given_options(self) -> dict[str, str]:
        return as_options({field.name: getattr(self, field.name) for field in fields(self)})


def as_options(parameters: Mapping[str, object]) -> dict[str, str]:
    """The parameters that are not None, named and written as the core takes them."""
    given = {}
    for name, value in parameters.items():
        if value is None or name == "verbose":
            continue
        if name in _DURATIONS and not isinstance(value, str):
            value = f"{value:f}s"
        given[_RENAMED.get(name, name).replace("_", "-")] = _text(value)
    return given


def _text(value: object) -> str:
    if isinstance(value, list | tuple | np.ndarray):
        return ",".join('"' + str(item).replace('"', '""') + '"' for item in value)
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)
