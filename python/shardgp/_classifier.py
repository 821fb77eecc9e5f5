"""Gaussian process classification."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import assert_all_finite, check_consistent_length
from sklearn.utils.multiclass import check_classification_targets

from . import _core, _frames, _labels, _ranks
from ._estimator import Estimator
from ._frames import Array
from ._labels import label_key
from ._tables import Table

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm


@dataclass(kw_only=True, eq=False, repr=False)
class Classifier(ClassifierMixin, Estimator):
    """A Gaussian process for the labels in y.

    The parameters are the options that `shardgp train --help` lists, with underscores, and None
    means the default. The likelihood is by default bernoulli for two classes and softmax for more.
    `verbose` prints progress. `random_state` gives the seed if `seed` is None, and `init_from` may
    be a fitted estimator.
    """

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        comm: Intracomm | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Trains on arrays or frames. With `comm`, each rank passes its own rows, or none.

        A `sample_weight` of 3 counts like three copies of the row.
        """
        inputs, (targets, seen), options = self._read(X, y, comm, self._read_labels)
        found = [part for part in _ranks.from_all(comm, seen) if len(part) > 0]
        classes = np.unique(np.concatenate(found)) if found else seen
        if len(classes) == 1:
            raise ValueError(f"y has one class, {classes[0]}; a classifier needs at least two")
        if len({label_key(label) for label in classes}) < len(classes):
            raise ValueError("two labels in y spell the same number or word; rename one")
        options.setdefault("likelihood", "bernoulli" if len(classes) == 2 else "softmax")
        self._train(X, inputs, targets, sample_weight, options, comm)
        self.classes_: NDArray[Any] = classes
        return self

    def predict_proba(self, X: ArrayLike) -> Array:
        """Rows × classes, in the order of `classes_`.

        A class has the probability 0 if all its training rows were dropped.
        """
        rows = self._rows(X)
        (found,) = self._predict(rows, self._targets[0], "probabilities")
        by_key = dict(zip(map(label_key, self._levels()), found.T, strict=True))
        never = np.where(rows.dropped, np.nan, 0)
        return np.column_stack([by_key.get(label_key(label), never) for label in self.classes_])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The most probable class of each row, or NaN for a row that `drop_missing` drops."""
        best, dropped = self._most_probable(X)
        if dropped.any():
            best = best.astype(np.float64 if best.dtype.kind in "iuf" else object)
            best[dropped] = np.nan
        return best

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy. With `drop_missing`, rows that lack a value are left out."""
        best, dropped = self._most_probable(X)
        if self.drop_missing:
            name = self._model.targets()[self._targets[0]].name
            labels, present = _labels.present_labels(y, name, self._marks())
            check_consistent_length(best, present, sample_weight)
            kept = present & ~dropped
            y, best = labels[kept[present]], best[kept]
            sample_weight = None if sample_weight is None else np.asarray(sample_weight)[kept]
        return float(accuracy_score(y, best, sample_weight=sample_weight))

    def _most_probable(self, X: ArrayLike) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        """Each row's class, and which rows are dropped."""
        probabilities = self.predict_proba(X)
        return self.classes_[probabilities.argmax(axis=1)], np.isnan(probabilities[:, 0])

    def _read_labels(self, y: Any, least_rows: int) -> tuple[Table, NDArray[Any]]:
        """The labels as positions among this rank's classes, and those classes."""
        name = (_frames.names_of(y) or ["y"])[0]
        labels, present = _labels.present_labels(y, name, self._marks(), fitting=True)
        if len(labels) >= max(least_rows, 1):
            assert_all_finite(labels, input_name="y")
            check_classification_targets(labels)
        classes, positions = np.unique(labels, return_inverse=True)
        column = _core.Column(name, [str(label) for label in classes], False, False)
        return Table(_labels.with_gaps(positions, present), [column]), classes

    def _levels(self) -> list[str]:
        return self._model.targets()[self._targets[0]].levels

    def _open(self, model: _core.Model, targets: list[int]) -> None:
        super()._open(model, targets)
        numbers = [key for key in map(label_key, self._levels()) if isinstance(key, float)]
        if len(numbers) < len(self._levels()):
            self.classes_ = np.unique(self._levels())
        else:
            whole = all(number.is_integer() for number in numbers)
            self.classes_ = np.unique(np.array(numbers, dtype=np.int64 if whole else np.float64))
