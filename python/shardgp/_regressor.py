"""Gaussian process regression."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Self, overload

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils import Tags, check_random_state

from . import _tables
from ._estimator import Estimator
from ._options import Names
from ._tables import Array, Table

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm


@dataclass(kw_only=True, eq=False, repr=False)
class Regressor(RegressorMixin, Estimator):
    """A Gaussian process for each column of numbers in y.

    The parameters are the options that `shardgp train --help` lists, with underscores, and None
    means the default. `--transform` is called `target_transform`. `verbose` prints progress.

    With several targets, every result has one more axis, last, for them.
    """

    bound: str | None = None
    pep_alpha: float | None = None
    target_transform: Names | None = None

    def fit(self, X: ArrayLike, y: ArrayLike, comm: Intracomm | None = None) -> Self:
        """Trains on arrays or frames. With `comm`, each rank passes its own rows, or none."""
        inputs, targets, options = self._read(X, y, comm, _read_targets)
        self._train(_tables.names_of(X) is not None, inputs, targets, options, comm)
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
        x = self._inputs(X)
        prefix = "latent_" if latent else ""
        mean, variance = self._members(x, prefix + "mean", prefix + "variance")
        if return_cov:
            return mean, self._by_target(lambda target: self._covariance(x, target, latent))
        return (mean, np.sqrt(variance)) if return_std else mean

    def predict_interval(self, X: ArrayLike) -> tuple[Array, Array]:
        """The lower and upper ends of a new observation's central 95% interval."""
        lower, upper = self._members(self._inputs(X), "lower", "upper")
        return lower, upper

    def predict_gradient(self, X: ArrayLike, of: Literal["mean", "variance"] = "mean") -> Array:
        """The derivatives of the mean or the variance: rows × inputs.

        They are by the day for a date, and zero for a category.
        """
        if of not in ("mean", "variance"):
            raise ValueError(f"of must be 'mean' or 'variance', not {of!r}")
        x = self._inputs(X)
        units = np.array([86_400 if column.is_date else 1 for column in self._model.inputs()])

        def of_target(target: int) -> Array:
            parts = self._in_parts(x, lambda rows: getattr(self._model.gradients(rows, target), of))
            return np.asarray(np.concatenate(parts) * units)

        return self._by_target(of_target)

    def sample_y(
        self,
        X: ArrayLike,
        n_samples: int = 1,
        random_state: int | np.random.RandomState | None = 0,
    ) -> Array:
        """Draws of the latent function: rows × samples, or rows × targets × samples.

        A whole number as `random_state` gives the same functions at any rows.
        """
        x = self._inputs(X)
        if n_samples < 1:
            raise ValueError(f"n_samples must be at least 1, not {n_samples}")
        drawn = check_random_state(random_state).randint(2**31)
        seed = int(random_state if isinstance(random_state, int | np.integer) else drawn)
        draws = self._by_target(
            lambda target: np.concatenate(
                self._in_parts(x, lambda rows: self._model.sample(rows, n_samples, seed, target))
            )
        )
        return draws if draws.ndim == 2 else draws.swapaxes(1, 2)

    def _by_target(self, compute: Callable[[int], Array]) -> Array:
        return _stack([compute(target) for target in self._targets])

    def _members(self, x: Array, *names: str) -> list[Array]:
        by_target = [self._predict(x, target, *names) for target in self._targets]
        return [_stack(parts) for parts in zip(*by_target, strict=True)]

    def _covariance(self, x: Array, target: int, latent: bool) -> Array:
        covariance = self._model.covariance(x, target)
        if latent:
            return covariance
        mean, variance, latent_mean = self._predict(x, target, "mean", "variance", "latent_mean")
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


def _read_targets(y: Any, least_rows: int) -> Table:
    cells = _tables.numbers(y, "y", least_rows, ensure_2d=False)
    cells = cells[:, np.newaxis] if cells.ndim == 1 else cells
    names = ["y"] if cells.shape[1] == 1 else _tables.numbered("y", cells.shape[1])
    return Table(cells, _tables.plain(_tables.names_of(y) or names))


def _stack(by_target: Sequence[Array]) -> Array:
    return by_target[0] if len(by_target) == 1 else np.stack(by_target, axis=-1)
