"""Gaussian process regression."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Self, overload

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils import Tags, check_consistent_length

from . import _frames, _tables
from ._decisions import DecisionMaker
from ._frames import Array
from ._options import Names, seed_from
from ._rows import Rows
from ._tables import Table

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm


@dataclass(kw_only=True, eq=False, repr=False)
class Regressor(RegressorMixin, DecisionMaker):
    """A Gaussian process for each column of numbers in y.

    The parameters are the options that `shardgp train --help` lists, with underscores, and None
    means the default. `--transform` is called `target_transform`. `verbose` prints progress.
    `random_state` gives the seed if `seed` is None, and `init_from` may be a fitted estimator.

    With several targets, every result has one more axis, last, for them, and NaN in y is an empty
    cell. With `outputs="correlated"` the targets learn from each other.
    """

    bound: str | None = None
    objective: str | None = None
    pep_alpha: float | None = None
    target_transform: Names | None = None
    outputs: str | None = None
    latents: int | None = None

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
        inputs, targets, options = self._read(X, y, comm, _read_targets)
        self._train(X, inputs, targets, sample_weight, options, comm)
        return self

    @overload
    def predict(
        self,
        X: ArrayLike,
        return_std: Literal[False] = ...,
        return_cov: Literal[False] = ...,
        *,
        latent: bool = ...,
    ) -> Array: ...
    @overload
    def predict(
        self, X: ArrayLike, return_std: Literal[True], *, latent: bool = ...
    ) -> tuple[Array, Array]: ...
    @overload
    def predict(
        self, X: ArrayLike, *, return_cov: Literal[True], latent: bool = ...
    ) -> tuple[Array, Array]: ...
    def predict(
        self,
        X: ArrayLike,
        return_std: bool = False,
        return_cov: bool = False,
        *,
        latent: bool = False,
    ) -> Array | tuple[Array, Array]:
        """The mean of new observations, and their standard deviation or joint covariance.

        These include the noise. With `latent` they are those of the latent function instead.
        """
        if return_std and return_cov:
            raise ValueError("ask for return_std or return_cov, not both")
        rows = self._rows(X)
        prefix = "latent_" if latent else ""
        mean, variance = self._members(rows, prefix + "mean", prefix + "variance")
        if return_cov:
            return mean, self._by_target(lambda target: self._covariance(rows, target, latent))
        return (mean, np.sqrt(variance)) if return_std else mean

    def predict_target_covariance(self, X: ArrayLike, *, latent: bool = False) -> Array:
        """The covariance between the targets at each row: rows × targets × targets.

        It includes the noise, which must be Gaussian, unless `latent` is set. For a target with a
        log transform it is that of the logarithm.
        """

        def at_rows(x: Array, _first: int) -> Array:
            return np.stack([self._model.target_covariance(row[None], bool(latent)) for row in x])

        return self._rows(X).map(at_rows)[:, self._targets][:, :, self._targets]

    def predict_interval(self, X: ArrayLike, level: float = 0.95) -> tuple[Array, Array]:
        """The ends of a new observation's central interval, whose probability is `level`."""
        if not 0 < level < 1:
            raise ValueError(f"level must be above 0 and below 1, such as 0.9, not {level}")
        rows = self._rows(X)
        if level == 0.95:  # the model has a faster way to find this one
            lower, upper = self._members(rows, "lower", "upper")
            return lower, upper
        return self._quantile(rows, (1 - level) / 2), self._quantile(rows, (1 + level) / 2)

    def predict_gradient(self, X: ArrayLike, of: Literal["mean", "variance"] = "mean") -> Array:
        """The derivatives of the mean or the variance: rows × inputs.

        They are by the day for a date, and zero for a category.
        """
        if of not in ("mean", "variance"):
            raise ValueError(f"of must be 'mean' or 'variance', not {of!r}")
        rows = self._rows(X)
        units = np.array([86_400 if column.is_date else 1 for column in self._model.inputs()])

        def of_target(target: int) -> Array:
            found = rows.map(lambda x, _: getattr(self._model.gradients(x, target), of))
            return np.asarray(found * units)

        return self._by_target(of_target)

    def sample_y(
        self,
        X: ArrayLike,
        n_samples: int = 1,
        random_state: int | np.random.RandomState | np.random.Generator | None = 0,
        *,
        latent: bool = True,
    ) -> Array:
        """Draws of the latent function: rows × samples, or rows × targets × samples.

        With `latent=False`, each draw is the expected observation under its function, in the data's
        units, as `shardgp sample` writes it. A whole number as `random_state` gives the same
        functions at any rows.
        """
        rows = self._rows(X)
        if n_samples < 1:
            raise ValueError(f"n_samples must be at least 1, not {n_samples}")
        seed = seed_from(random_state)
        draws = self._by_target(
            lambda target: rows.map(
                lambda x, first: self._model.sample(x, n_samples, seed, target, bool(latent), first)
            )
        )
        return draws if draws.ndim == 2 else draws.swapaxes(1, 2)

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R² of the predictions. With `drop_missing`, rows that lack a value are left out."""
        predicted = self.predict(X)
        names = [self._model.targets()[target].name for target in self._targets]
        observed = _tables.observed_numbers(y, names)
        if observed.shape[1] == len(names):  # otherwise r2_score says what is wrong
            observed = self._recode(Table(observed, _tables.plain(names)))
        if self.drop_missing:
            check_consistent_length(predicted, observed, sample_weight)
            kept = ~np.isnan(np.column_stack([predicted, observed])).any(axis=1)
            predicted, observed = predicted[kept], observed[kept]
            sample_weight = None if sample_weight is None else np.asarray(sample_weight)[kept]
        elif observed.shape == predicted.shape and np.isnan(observed).any():
            return _mean_r2(observed, predicted, sample_weight)
        return float(r2_score(observed, predicted, sample_weight=sample_weight))

    def _quantile(self, rows: Rows, probability: float) -> Array:
        return self._by_target(
            lambda target: rows.map(lambda x, _: self._model.quantile(x, probability, target))
        )

    def _by_target(self, compute: Callable[[int], Array]) -> Array:
        return _stack([compute(target) for target in self._targets])

    def _members(self, rows: Rows, *names: str) -> list[Array]:
        by_target = [self._predict(rows, target, *names) for target in self._targets]
        return [_stack(parts) for parts in zip(*by_target, strict=True)]

    def _covariance(self, rows: Rows, target: int, latent: bool) -> Array:
        covariance = self._model.covariance(rows.x, target)
        covariance[rows.dropped] = covariance[:, rows.dropped] = np.nan
        if latent:
            return covariance
        mean, variance, latent_mean = self._predict(rows, target, "mean", "variance", "latent_mean")
        if np.any(np.abs(mean - latent_mean) > 1e-9 * (np.abs(mean) + np.sqrt(variance))):
            raise ValueError(
                "this model's observations are not its latent function plus noise, so return_cov "
                "needs latent=True"
            )
        np.fill_diagonal(covariance, variance)
        return covariance

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


def _mean_r2(observed: Array, predicted: Array, sample_weight: ArrayLike | None) -> float:
    """The mean over the targets of R² on the cells that have a value."""
    weights = np.ones(len(observed)) if sample_weight is None else np.asarray(sample_weight)
    scores = [
        r2_score(y[kept], mean[kept], sample_weight=weights[kept])
        for y, mean, kept in zip(observed.T, predicted.T, ~np.isnan(observed.T), strict=True)
        if kept.any()
    ]
    return float(np.mean(scores))


def _read_targets(y: Any, least_rows: int) -> Table:
    cells = _frames.numbers(y, "y", least_rows, ensure_2d=False)
    cells = cells[:, np.newaxis] if cells.ndim == 1 else cells
    names = ["y"] if cells.shape[1] == 1 else _tables.numbered("y", cells.shape[1])
    return Table(cells, _tables.plain(_frames.names_of(y) or names))


def _stack(by_target: Sequence[Array]) -> Array:
    return by_target[0] if len(by_target) == 1 else np.stack(by_target, axis=-1)
