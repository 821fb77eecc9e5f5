"""What the regressor and the classifier share: training, matching columns, and analysis."""

from __future__ import annotations

import json
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from . import (
    _analysis,
    _core,
    _frames,
    _labels,
    _progress,
    _ranks,
    _start,
    _tables,
    _variations,
    _weights,
)
from ._frames import Array
from ._options import File, Options, as_options, seed_from
from ._rows import Rows
from ._saved import SavedAsFile
from ._tables import Table
from ._variations import Variations

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

T = TypeVar("T")

_SHARED_WITH_EVALUATE = ("threads", "missing", "drop_missing", "allow_unseen")


@dataclass(kw_only=True, eq=False, repr=False)
class Estimator(Options, SavedAsFile):
    verbose: bool = False

    _model_type = _core.Model

    def evaluate(self, X: ArrayLike, y: ArrayLike, *, report: File | None = None) -> dict[str, Any]:
        """Scores the model on rows whose targets are known. `report` names an HTML page to write.

        The result is that of `shardgp evaluate --json`, such as `["targets"]["y"]["rmse"]`. Each
        target also has a `verdict` on its accuracy and on whether to trust its uncertainty. With
        `drop_missing`, rows that lack a value are left out, and `dropped_rows` counts them.
        """
        x, dropped = self._recoded(X)
        targets = [self._model.targets()[target] for target in self._targets]
        names = [column.name for column in targets]
        shared = {name: getattr(self, name) for name in _SHARED_WITH_EVALUATE}
        options = as_options({"report": report, "target": names} | shared)
        if targets[0].levels:
            observed = _labels.positions_among(targets[0], y, self._items("missing"), dropped)
        else:
            observed = _tables.observed_numbers(y, names)
        found = _core.evaluate(self._model, x, observed, options, _progress.monitor(self.verbose))
        return _analysis.evaluation(found, self._model)

    def sensitivity(
        self,
        bounds: Variations | None = None,
        *,
        inputs: Variations | None = None,
        points: int | None = None,
        draws: int | None = None,
        seed: int | None = None,
    ) -> dict[str, Any]:
        """Finds which inputs matter, as Sobol indices with 95% intervals.

        Each input is uniform within its `bounds`, given as `{name: (lower, upper)}`, or else within
        its training range. In place of bounds, `inputs` gives distributions, such as
        `{name: ("normal", mean, sd)}`. The other arguments and the result are those of
        `shardgp sensitivity --json`, such as `["targets"]["y"]["total"]["x1"]`.
        """
        check_is_fitted(self)
        model = self._model
        if bounds is not None and inputs is not None:
            raise ValueError("give bounds or inputs, not both")
        given = _variations.read("bounds", bounds, model) + _variations.read(
            "inputs", inputs, model
        )
        names = [model.targets()[target].name for target in self._targets]
        options = as_options(
            {"points": points, "draws": draws, "seed": seed, "threads": self.threads}
        )
        monitor = _progress.monitor(self.verbose)
        only = self._targets[0] if len(names) == 1 else None
        found = _core.sensitivity_over(model, given, only, options, monitor)
        indices = [_analysis.sobol_indices(own, model) for own in found]
        together = {"together": indices[-1]} if len(names) > 1 else {}
        return {"targets": dict(zip(names, indices[:-1], strict=True)), **together}

    # An estimator in `init_from` is a fitted model to start from, not a step to tune or to refit.
    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters, by name."""
        return dict(super().get_params(deep=False))

    def __sklearn_clone__(self) -> Self:
        twin: Self = super().__sklearn_clone__()
        twin.init_from = self.init_from
        return twin

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = bool(self.drop_missing or self.impute)
        return tags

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
                frame = _frames.as_frame(X, least_rows)
                inputs = _tables.training_inputs(frame, least_rows, self._items("categorical"))
            observed, options = targets(y, least_rows), self._given_options()
            seed = None if self.random_state is None else seed_from(self.random_state)
        if (seed := _ranks.from_all(comm, seed)[0]) is not None:
            options.setdefault("seed", str(seed))
        return inputs, observed, options

    def _train(
        self,
        X: Any,
        x: Table,
        y: Table,
        sample_weight: ArrayLike | None,
        options: dict[str, str],
        comm: Intracomm | None,
    ) -> None:
        leads = comm is None or comm.rank == 0
        monitor = _progress.monitor(self.verbose) if leads else _core.Monitor()
        weighted, options = _weights.attach(x, sample_weight, options, comm)
        columns = weighted.columns + y.columns
        with (
            _start.as_option(self, comm) as start,
            _ranks.together(comm),
            _ranks.duplicate(comm) as own,
        ):
            run = _core.train(weighted.cells, y.cells, options | start, monitor, columns, own)
        names = [column.name for column in x.columns]
        layouts = _ranks.from_all(comm, (names, _frames.names_of(X) == names, x.units))
        self._adopt(run.model(), *next(layout for layout in layouts if layout[0]))
        self.summary_: dict[str, Any] = json.loads(run.summary())
        if not run.finished() and leads:
            message = f"training stopped at step {run.steps()}, before it had finished"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)

    def _open(self, model: _core.Model, targets: list[int]) -> None:
        self._adopt(model, [column.name for column in model.inputs()], True, {})
        self._targets = targets
        self.summary_ = json.loads(model.description())

    def _adopt(
        self, model: _core.Model, names: list[str], named: bool, units: dict[str, str]
    ) -> None:
        self._model: _core.Model = model
        self._targets = list(range(len(model.targets())))
        self._names = names
        self._units = units
        self.n_features_in_ = len(names)
        self.__dict__.pop("feature_names_in_", None)
        if named:
            self.feature_names_in_ = np.array(names, dtype=object)

    def _matched(self, X: Any) -> Table:
        """The model's inputs, and its offset and noise if they are there: by name or by place."""
        check_is_fitted(self)
        frame = _frames.as_frame(X, 1)
        names = frame.names
        if names is None or not hasattr(self, "feature_names_in_"):
            names = self._names
            if frame.shape[1] != len(names):
                raise ValueError(
                    f"X has {frame.shape[1]} features, but {type(self).__name__} is expecting "
                    f"{len(names)} features as input"
                )
        wanted = self._model.inputs()
        extra = [name for name in (self._model.offset_column(), self._model.noise_column()) if name]
        names = _in_case_of(names, [column.name for column in wanted] + extra)
        while extra and extra[-1] not in names:
            extra.pop()
        wanted += _tables.plain(extra)
        for column in wanted:
            if names.count(column.name) != 1:
                found = "several columns" if column.name in names else "no column"
                raise ValueError(f"X has {found} {column.name!r}, and the model needs one")
        places = [names.index(column.name) for column in wanted]
        units = getattr(self, "_units", {})  # an earlier release's pickle has none
        return _tables.new_rows(frame, places, wanted, units)

    def _recode(self, table: Table) -> Array:
        marks = as_options({"missing": self.missing}).get("missing", "")
        return self._model.recode(table.cells, table.columns, marks, bool(self.allow_unseen))

    def _recoded(self, X: Any) -> tuple[Array, NDArray[np.bool_]]:
        """`X` in the model's coding, and which of its rows are dropped for a missing value."""
        table = self._matched(X)
        x = self._recode(table)
        missing = np.isnan(x)
        if self._model.imputes():
            missing[:, : len(self._model.inputs())] = False
        if missing.any() and not self.drop_missing:
            row, i = np.argwhere(missing)[0]
            raise ValueError(
                f"in row {row} of X, {table.columns[i].name!r} is missing (NaN); fill it in, or "
                "set drop_missing=True to get NaN for such rows"
            )
        return x, np.asarray(missing.any(axis=1))

    def _rows(self, X: Any) -> Rows:
        """`X`, ready to predict. Gives the warnings that the `predict` command gives."""
        x, dropped = self._recoded(X)
        for warning in self._model.warnings(x):
            warnings.warn(warning, stacklevel=3)
        return Rows(x, dropped, len(self._model.inputs()), self.threads or 1)

    def _predict(self, rows: Rows, target: int, *names: str) -> list[Array]:
        """The named members of the prediction."""
        parts = rows.in_parts(lambda x, _: self._model.predict(x, target, "lower" in names))
        return [rows.joined([getattr(part, name) for part in parts]) for name in names]


def _in_case_of(names: list[str], wanted: list[str]) -> list[str]:
    """The `names`, with any that is `wanted` in another letter case changed to that case."""
    absent = {name.casefold(): name for name in wanted if name not in names}
    return [name if name in wanted else absent.get(name.casefold(), name) for name in names]
