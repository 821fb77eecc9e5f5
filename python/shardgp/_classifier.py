"""Gaussian process classification."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from . import _core, _ranks, _tables
from ._estimator import Estimator
from ._tables import Array, Table, label_key

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm


@dataclass(kw_only=True, eq=False, repr=False)
class Classifier(ClassifierMixin, Estimator):
    """A Gaussian process for the labels in y.

    The parameters are the options that `shardgp train --help` lists, with underscores, and None
    means the default. The likelihood is by default bernoulli for two classes and softmax for more.
    `verbose` prints progress.
    """

    def fit(self, X: ArrayLike, y: ArrayLike, comm: Intracomm | None = None) -> Self:
        """Trains on arrays or frames. With `comm`, each rank passes its own rows, or none."""
        inputs, (targets, seen), options = self._read(X, y, comm, _read_labels)
        found = [part for part in _ranks.from_all(comm, seen) if len(part) > 0]
        classes = np.unique(np.concatenate(found)) if found else seen
        if len(classes) == 1:
            raise ValueError(f"y has one class, {classes[0]}; a classifier needs at least two")
        if len({label_key(label) for label in classes}) < len(classes):
            raise ValueError("two labels in y spell the same number; rename one")
        options.setdefault("likelihood", "bernoulli" if len(classes) == 2 else "softmax")
        self._train(_tables.names_of(X) is not None, inputs, targets, options, comm)
        self.classes_: NDArray[Any] = classes
        return self

    def predict_proba(self, X: ArrayLike) -> Array:
        """Rows × classes, in the order of `classes_`."""
        (probabilities,) = self._predict(self._inputs(X), self._targets[0], "probabilities")
        keys = [label_key(label) for label in self._labels()]
        return probabilities[:, [keys.index(label_key(label)) for label in self.classes_]]

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The most probable class of each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def _labels(self) -> list[str]:
        return self._model.targets()[self._targets[0]].levels

    def _open(self, model: _core.Model, targets: list[int]) -> None:
        super()._open(model, targets)
        numbers = [key for key in map(label_key, self._labels()) if isinstance(key, float)]
        if len(numbers) < len(self._labels()):
            self.classes_ = np.unique(self._labels())
        else:
            whole = all(number.is_integer() for number in numbers)
            self.classes_ = np.unique(np.array(numbers, dtype=np.int64 if whole else np.float64))


def _read_labels(y: Any, least_rows: int) -> tuple[Table, NDArray[Any]]:
    """The labels as positions among this rank's classes, and those classes."""
    labels = column_or_1d(y, warn=True)
    if len(labels) >= max(least_rows, 1):
        assert_all_finite(labels, input_name="y")
        check_classification_targets(labels)
    classes, positions = np.unique(labels, return_inverse=True)
    name = (_tables.names_of(y) or ["y"])[0]
    column = _core.Column(name, [str(label) for label in classes], False)
    return Table(positions.astype(np.float64)[:, np.newaxis], [column]), classes
