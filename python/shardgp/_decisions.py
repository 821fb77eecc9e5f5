"""From a fitted regressor to a decision: more rows, the next runs, an optimum and tolerances."""

from __future__ import annotations

import json
import operator
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import check_is_fitted

from . import _core, _frames, _progress, _ranks, _tables, _variations, _weights
from ._estimator import Estimator
from ._frames import Array
from ._options import File, Names, as_options
from ._variations import Variations

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

T = TypeVar("T")


def suggest(count: int, bounds: Variations, *, seed: int | None = None) -> Any:
    """A first design: `count` runs that fill the `bounds`, for when there is no model yet.

    `bounds` is `{name: (lower, upper)}`, with a list of levels for a category. The result is a
    frame of pandas or, if that is not installed, a structured array.
    """
    given = _variations.read("bounds", bounds, None)
    if not given:
        raise ValueError("bounds must name at least one input")
    options = as_options({"seed": seed})
    return _named(
        _core.first_design(given, operator.index(count), options, _progress.monitor(False))
    )


class DecisionMaker(Estimator):
    """The methods of a `Regressor` that are named after commands, and take their options.

    With `comm`, the ranks share the work, and all get the same result.
    """

    def update(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        sample_weight: ArrayLike | None = None,
        comm: Intracomm | None = None,
    ) -> Self:
        """A new estimator that has these rows too, at the same hyperparameters.

        It warns if the rows disagree with the model. With `comm`, each rank passes its own rows.
        """
        check_is_fitted(self)
        with _ranks.together(comm):
            x = observed = np.empty((0, 0))
            if comm is None or np.shape(X)[0] > 0:
                x, observed = self._with_weights(X, sample_weight), self._for_all_targets(y)
        options = {name: getattr(self, name) for name in ("missing", "drop_missing")}
        model = self._call(comm, options, _core.update, x, observed)
        updated = object.__new__(type(self))
        updated.__dict__.update(
            self.__dict__, _model=model, summary_=json.loads(model.description())
        )
        return updated

    def suggest(
        self,
        count: int = 1,
        bounds: Variations | None = None,
        *,
        candidates: ArrayLike | None = None,
        minimize: str | None = None,
        maximize: str | None = None,
        subject_to: Names | None = None,
        seed: int | None = None,
        comm: Intracomm | None = None,
    ) -> Any:
        """The runs to make next, best first: within `bounds`, or some rows of `candidates`.

        By default they lower the error everywhere. With `minimize` or `maximize`, which name a
        target, they search for the best design under limits such as `subject_to="stress<=200"`.
        The result is an array if the model was fitted to one, and otherwise a frame. With `comm`,
        every rank passes all the candidates.
        """
        check_is_fitted(self)
        if candidates is not None and bounds is not None:
            raise ValueError("give candidates or bounds, not both")
        given = _variations.read("bounds", bounds, self._model)
        options = {
            "minimize": minimize,
            "maximize": maximize,
            "subject_to": subject_to,
            "seed": seed,
        }
        count = operator.index(count)
        if candidates is None:
            found = self._call(comm, options, _core.suggest, count, given)
            return _named(found) if hasattr(self, "feature_names_in_") else _plain(found)
        with _ranks.together(comm):
            x, dropped = self._recoded(candidates)
        usable = np.flatnonzero(~dropped)
        mine = usable if comm is None else np.array_split(usable, comm.size)[comm.rank]
        found = self._call(comm, options, _core.suggest_among, count, x[mine])
        return _safe_indexing(candidates, usable[found.candidates])

    def optimize(
        self,
        bounds: Variations | None = None,
        *,
        minimize: str | None = None,
        maximize: str | None = None,
        subject_to: Names | None = None,
        probability: float | None = None,
        seed: int | None = None,
        comm: Intracomm | None = None,
    ) -> dict[str, Any]:
        """The best design on the model, as `shardgp optimize --json` gives it.

        Each limit holds there with the given `probability`, which is 0.95 by default.
        """
        check_is_fitted(self)
        given = _variations.read("bounds", bounds, self._model)
        options = {"minimize": minimize, "maximize": maximize, "subject_to": subject_to}
        more = {"probability": probability, "seed": seed}
        return dict(json.loads(self._call(comm, options | more, _core.optimize, given)))

    def propagate(
        self,
        inputs: Variations | None = None,
        *,
        limit: Names | None = None,
        report: File | None = None,
        points: int | None = None,
        draws: int | None = None,
        seed: int | None = None,
        comm: Intracomm | None = None,
    ) -> dict[str, Any]:
        """The targets' distributions and the chance of failure, as `shardgp propagate --json`.

        `inputs` is such as `{"load": ("normal", 5, 0.2), "width": ("fixed", 3)}`, and `limit` is
        one or several such as `"stress<=200"`. `report` names an HTML page to write.
        """
        check_is_fitted(self)
        given = _variations.read("inputs", inputs, self._model)
        options = {"limit": limit, "report": report, "points": points, "draws": draws, "seed": seed}
        return dict(json.loads(self._call(comm, options, _core.propagate, given)))

    def _call(
        self,
        comm: Intracomm | None,
        options: dict[str, Any],
        function: Callable[..., T],
        *first: Any,
    ) -> T:
        leads = comm is None or comm.rank == 0
        monitor = _progress.monitor(self.verbose) if leads else _core.Monitor()
        given = as_options(options | {"threads": self.threads})
        with _ranks.together(comm), _ranks.duplicate(comm) as own:
            return function(self._model, *first, given, monitor, own)

    def _with_weights(self, X: Any, sample_weight: ArrayLike | None) -> Array:
        """`X` in the model's coding, followed by the weights if the model was trained with any."""
        x, _ = self._recoded(X)
        extra = [name for name in (self._model.offset_column(), self._model.noise_column()) if name]
        if (found := x.shape[1] - len(self._model.inputs())) < len(extra):
            raise ValueError(f"X has no column {extra[found]!r}, and the model needs one")
        column = self.summary_.get("weights")
        if column is None and sample_weight is not None:
            raise ValueError("the model was trained without weights, so leave out sample_weight")
        if sample_weight is None and column not in (None, _weights.COLUMN):
            frame = _frames.as_frame(X, 1)
            if column not in (names := frame.names or self._names):
                raise ValueError(f"X has no column {column!r}; add it, or give sample_weight")
            sample_weight = _frames.values_of(frame.column(names.index(column)))
        if sample_weight is None:
            return x
        return np.column_stack([x, _weights.checked(sample_weight, len(x))])

    def _for_all_targets(self, y: Any) -> Array:
        """An estimator may have been loaded for one of several targets. The others are empty."""
        targets = self._model.targets()
        observed = _tables.observed_numbers(y, [targets[target].name for target in self._targets])
        if observed.shape[1] != len(self._targets) or len(self._targets) == len(targets):
            return observed
        cells = np.full((len(observed), len(targets)), np.nan)
        cells[:, self._targets] = observed
        return cells


def _decoded(found: _core.Suggestions) -> dict[str, NDArray[Any]]:
    columns: dict[str, NDArray[Any]] = {}
    for column, values in zip(found.inputs, np.transpose(found.runs), strict=True):
        if column.levels:
            values = np.array(column.levels, dtype=object)[values.astype(int)]
        elif column.is_date:
            values = np.round(values).astype(np.int64).astype("datetime64[s]")
        columns[column.name] = values
    return columns


def _named(found: _core.Suggestions) -> Any:
    columns = _decoded(found)
    if find_spec("pandas") is not None:
        return import_module("pandas").DataFrame(columns)
    types = [(name, values.dtype) for name, values in columns.items()]
    return np.array(list(zip(*columns.values(), strict=True)), dtype=types)


def _plain(found: _core.Suggestions) -> NDArray[Any]:
    columns = list(_decoded(found).values())
    are_numbers = all(values.dtype.kind == "f" for values in columns)
    return np.column_stack(
        columns if are_numbers else [values.astype(object) for values in columns]
    )
