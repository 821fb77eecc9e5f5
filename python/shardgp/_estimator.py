"""What the regressor and the classifier share: training, matching columns, and analysis."""

from __future__ import annotations

import json
import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from . import _analysis, _core, _progress, _ranks, _tables
from ._options import File, Options, as_options
from ._saved import SavedAsFile
from ._tables import Array, Table

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

T = TypeVar("T")

_ROWS_AT_A_TIME = 4096  # so that Ctrl-C is heard in a long prediction


@dataclass(kw_only=True, eq=False, repr=False)
class Estimator(Options, SavedAsFile):
    verbose: bool = False

    _model_type = _core.Model

    def evaluate(self, X: ArrayLike, y: ArrayLike, *, report: File | None = None) -> dict[str, Any]:
        """Scores the model on rows whose targets are known. `report` names an HTML page to write.

        The result is that of `shardgp evaluate --json`, such as `["targets"]["y"]["rmse"]`. Each
        target also has a `verdict`, a sentence on whether its uncertainty can be trusted.
        """
        x = self._inputs(X)
        targets = [self._model.targets()[target] for target in self._targets]
        names = [column.name for column in targets]
        options = as_options({"report": report, "target": names, "threads": self.threads})
        observed = _tables.observed_targets(y, targets)
        found = _core.evaluate(self._model, x, observed, options, _progress.monitor(self.verbose))
        return _analysis.evaluation(found, self._model)

    def sensitivity(
        self,
        bounds: Mapping[str, tuple[Any, Any]] | None = None,
        *,
        points: int | None = None,
        draws: int | None = None,
        seed: int | None = None,
    ) -> dict[str, Any]:
        """Finds which inputs matter, as Sobol indices with 95% intervals.

        Each input is uniform within its `bounds`, given as `{name: (lower, upper)}`, or else within
        its training range. The other arguments and the result are those of
        `shardgp sensitivity --json`, such as `["targets"]["y"]["total"]["x1"]`.
        """
        check_is_fitted(self)
        model = self._model
        box = _analysis.input_bounds(bounds or {}, model)
        options = as_options(
            {"points": points, "draws": draws, "seed": seed, "threads": self.threads}
        )
        targets = {}
        for target in self._targets:
            found = _core.sensitivity(model, target, box, options, _progress.monitor(self.verbose))
            targets[model.targets()[target].name] = _analysis.sobol_indices(found, model)
        return {"targets": targets}

    def _read(
        self, X: Any, y: Any, comm: Intracomm | None, targets: Callable[[Any, int], T]
    ) -> tuple[Table, T, dict[str, str]]:
        """This rank's rows, checked, with `y` read by `targets`; and the options."""
        least_rows = 1 if comm is None else 0
        with _ranks.together(comm):
            if y is None:
                name = type(self).__name__
                raise ValueError(f"{name} requires y to be passed, but the target y is None")
            if comm is not None and len(X) == 0:
                inputs = Table(np.empty((0, 0)), [])
            else:
                inputs = _tables.training_inputs(X, least_rows)
            return inputs, targets(y, least_rows), self._given_options()

    def _train(
        self, named: bool, x: Table, y: Table, options: dict[str, str], comm: Intracomm | None
    ) -> None:
        leads = comm is None or comm.rank == 0
        monitor = _progress.monitor(self.verbose) if leads else _core.Monitor()
        with _ranks.together(comm), _ranks.duplicate(comm) as own:
            run = _core.train(x.cells, y.cells, options, monitor, x.columns + y.columns, own)
        layouts = _ranks.from_all(comm, ([column.name for column in x.columns], named))
        self._adopt(run.model(), *next(layout for layout in layouts if layout[0]))
        self.summary_: dict[str, Any] = json.loads(run.summary())
        if not run.finished() and leads:
            message = f"training stopped at step {run.steps()}, before it had finished"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)

    def _open(self, model: _core.Model, targets: list[int]) -> None:
        self._adopt(model, [column.name for column in model.inputs()], named=True)
        self._targets = targets
        self.summary_ = json.loads(model.description())

    def _adopt(self, model: _core.Model, names: list[str], named: bool) -> None:
        self._model: _core.Model = model
        self._targets = list(range(len(model.targets())))
        self._names = names
        self.n_features_in_ = len(names)
        self.__dict__.pop("feature_names_in_", None)
        if named:
            self.feature_names_in_ = np.array(names, dtype=object)

    def _inputs(self, X: Any) -> Array:
        """The model's inputs, and its known noise if that is there: by name, or else by place."""
        check_is_fitted(self)
        wanted = self._model.inputs()
        names = _tables.names_of(X) if _tables.is_frame(X) else None
        if names is None or not hasattr(self, "feature_names_in_"):
            names = self._names
            coded = any(column.levels or column.is_date for column in wanted)
            if not _tables.is_frame(X):
                X = np.asarray(X, dtype=object) if coded else _tables.numbers(X, "X", 1)
            if X.ndim != 2:
                raise ValueError(f"X must have two dimensions, not {X.ndim}")
            if X.shape[1] != len(names):
                raise ValueError(
                    f"X has {X.shape[1]} features, but {type(self).__name__} is expecting "
                    f"{len(names)} features as input"
                )
        if self._model.noise_column() and self._model.noise_column() in names:
            wanted += _tables.plain([self._model.noise_column()])
        for column in wanted:
            if names.count(column.name) != 1:
                found = "several columns" if column.name in names else "no column"
                raise ValueError(f"X has {found} {column.name!r}, and the model needs one")
        places = [names.index(column.name) for column in wanted]
        if places != list(range(len(names))):
            X = X.iloc[:, places] if _tables.is_frame(X) else X[:, places]
        return _tables.prediction_inputs(X, wanted)

    def _in_parts(self, x: Array, compute: Callable[[Array], T]) -> list[T]:
        parts = [x[i : i + _ROWS_AT_A_TIME] for i in range(0, len(x), _ROWS_AT_A_TIME)]
        if len(parts) == 1 or (self.threads or 1) == 1:
            return [compute(part) for part in parts]
        with ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(compute, parts))

    def _predict(self, x: Array, target: int, *names: str) -> list[Array]:
        """The named members of the prediction."""
        parts = self._in_parts(x, lambda rows: self._model.predict(rows, target, "lower" in names))
        return [np.concatenate([getattr(part, name) for part in parts]) for name in names]
