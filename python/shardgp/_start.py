"""Starting from a fitted estimator, which the core reads as a model file."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _ranks
from ._options import Options

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm


@contextmanager
def as_option(parameters: Options, comm: Intracomm | None) -> Iterator[dict[str, str]]:
    """If `init_from` is an estimator, the option that names a temporary file of its model.

    Only rank 0 writes the file, because only that rank reads it.
    """
    source: Any = parameters.init_from
    option = {}
    with ExitStack() as stack:
        with _ranks.together(comm):
            if hasattr(source, "fit") and (comm is None or comm.rank == 0):
                if not hasattr(source, "save"):
                    raise TypeError(
                        "init_from must be a path or a fitted Regressor or Classifier, not a "
                        + type(source).__name__
                    )
                # A checkpoint remembers how its run started, and would refuse another path.
                if not (parameters.resume and Path(parameters.out or "", "checkpoint.h5").exists()):
                    path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "model.h5")
                    source.save(path)
                    option["init-from"] = str(path)
        yield _ranks.from_all(comm, option)[0]
