"""Sparse variational Gaussian processes for large tables, as scikit-learn estimators.

>>> model = shardgp.Regressor(inducing=20).fit(X, y)
>>> mean, std = model.predict(X, return_std=True)
"""

from __future__ import annotations

from os import PathLike

from . import _core
from ._classifier import Classifier
from ._core import __version__
from ._decisions import suggest
from ._regressor import Regressor
from ._series import SeriesModel

__all__ = ["Classifier", "Regressor", "SeriesModel", "__version__", "load", "suggest"]


def load(
    path: str | PathLike[str], target: str | None = None, *, threads: int = 1
) -> Regressor | Classifier:
    """Opens a run's folder, a model file or a checkpoint as a fitted estimator.

    `target` picks one of several targets. A classifier of several targets needs it. For the model
    of a series, use `SeriesModel.load`. `threads` share the work of factorising the model.
    """
    model = _core.Model.load(path, threads)
    names = [column.name for column in model.targets()]
    is_classifier = bool(model.targets()[0].levels)
    if target not in names and (target is not None or (is_classifier and len(names) > 1)):
        raise ValueError(f"target must be one of {names}, not {target!r}")
    estimator = Classifier() if is_classifier else Regressor()
    estimator._open(model, list(range(len(names))) if target is None else [names.index(target)])
    return estimator
