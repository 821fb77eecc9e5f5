"""Models of sound and of other regularly sampled series."""

from __future__ import annotations

import json
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from . import _channels, _core, _progress, _ranks
from ._frames import Array
from ._options import File, as_options
from ._saved import SavedAsFile

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

_Operation = Callable[[Array, dict[str, str], _core.Monitor], _core.SeriesEstimate]


@dataclass(kw_only=True, eq=False, repr=False)
class SeriesModel(SavedAsFile):
    """A Gaussian process over time, which fills gaps, removes noise and draws new series.

    A series is an array of samples, or of samples × channels, in which NaN marks a missing sample.
    It may also be a masked array, or a frame whose columns are the channels.

    The parameters are the options that `shardgp series fit --help` lists, with underscores, and
    None means the default. `verbose` prints progress.
    """

    rate: float | None = None
    components: int | None = None
    block: int | None = None
    noise: float | str | None = None
    steps: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    seed: int | None = None

    memory: str | None = None
    scratch: File | None = None
    out: File | None = None
    checkpoint_every: int | str | None = None
    max_time: float | str | None = None
    resume: bool | None = None
    overwrite: bool | None = None
    verbose: bool = False

    _model_type = _core.SeriesModel

    def fit(self, series: ArrayLike, *, comm: Intracomm | None = None) -> Self:
        """Learns the spectrum of each channel. With `comm`, every rank passes the whole series."""
        with _ranks.together(comm):
            samples, names = _channels.read(series)
            options = as_options(self.get_params() | {"target": names})
        leads = comm is None or comm.rank == 0
        monitor = _progress.monitor(self.verbose) if leads else _core.Monitor()
        with _ranks.together(comm), _ranks.duplicate(comm) as own:
            self._adopt(_core.SeriesModel.fit(samples, options, monitor, own))
        if not self._model.finished() and leads:
            warnings.warn(
                "the fit stopped before it had finished", ConvergenceWarning, stacklevel=2
            )
        return self

    @classmethod
    def load(cls, path: File) -> Self:
        """Opens a run's folder, a model file or a checkpoint of `shardgp series fit`."""
        fitted = cls()
        fitted._adopt(_core.SeriesModel.load(path))
        return fitted

    def impute(
        self, series: ArrayLike, *, refit: bool = True, report: File | None = None
    ) -> tuple[Array, Array]:
        """The series with its missing samples filled, and each sample's standard deviation.

        Samples that are present are kept, with a standard deviation of 0. With `refit` the model is
        refitted around each gap. `report` names an HTML page to write.
        """
        check_is_fitted(self)
        return self._estimate(self._model.impute, series, refit=refit, report=report)

    def denoise(
        self, series: ArrayLike, *, noise: float | str = "floor", refit: bool = True
    ) -> tuple[Array, Array]:
        """The series without its white noise, and each sample's standard deviation.

        `noise` is the noise's standard deviation, "floor" for the floor of this series' spectrum,
        or "learned" for the model's own.
        """
        check_is_fitted(self)
        return self._estimate(self._model.denoise, series, noise=noise, refit=refit)

    def synthesize(self, samples: int, seed: int = 0) -> Array:
        """Draws a new series, with an axis for the channels if there are several.

        With the same seed, a longer series starts with the same samples.
        """
        check_is_fitted(self)
        drawn = self._model.synthesize(_whole("samples", samples, 1), _whole("seed", seed, 0))
        return drawn[:, 0] if drawn.shape[1] == 1 else drawn

    def _adopt(self, model: _core.SeriesModel) -> None:
        self._model: _core.SeriesModel = model
        self.summary_: dict[str, Any] = json.loads(model.description())

    def _estimate(
        self, operation: _Operation, series: ArrayLike, **options: object
    ) -> tuple[Array, Array]:
        samples, order = _channels.matched(series, list(self.summary_["targets"]))
        found = operation(samples, as_options(options), _progress.monitor(self.verbose))
        return found.mean[:, order], np.sqrt(found.variance[:, order])


def _whole(name: str, value: object, least: int) -> int:
    if not isinstance(value, int | np.integer):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if not least <= value < 2**63:
        raise ValueError(f"{name} must be at least {least} and below 2**63, not {value}")
    return int(value)
