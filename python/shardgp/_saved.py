"""Saving and pickling an estimator that holds a fitted model of the core."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any, ClassVar

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._options import File


class SavedAsFile(BaseEstimator):
    """Once fitted, a subclass has `_model`, which is an instance of its `_model_type`."""

    _model_type: ClassVar[type[_core.Model] | type[_core.SeriesModel]]
    _model: _core.Model | _core.SeriesModel

    def save(self, path: File) -> None:
        """Writes a model file, which Python, the command line and C++ all read."""
        check_is_fitted(self)
        self._model.save(path)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    # A pickle holds the model file itself. So it is protected by that file's checksum, and later
    # releases open it through the file's upgrades.
    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "_model" in state:
            with tempfile.TemporaryDirectory() as folder:
                self.save(Path(folder, "model.h5"))
                state["_model"] = Path(folder, "model.h5").read_bytes()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_model" in state:
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "model.h5").write_bytes(state["_model"])
                state = {**state, "_model": self._model_type.load(Path(folder, "model.h5"))}
        super().__setstate__(state)
