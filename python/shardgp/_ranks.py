"""Keeping the ranks of an mpi4py communicator together."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

T = TypeVar("T")


def from_all(comm: Intracomm | None, value: T) -> list[T]:
    return [value] if comm is None else comm.allgather(value)


@contextmanager
def together(comm: Intracomm | None) -> Iterator[None]:
    """An exception in the block, on any rank, is raised on all."""
    try:
        yield
    except BaseException as error:
        kind = next((k for k in (TypeError, ValueError) if isinstance(error, k)), RuntimeError)
        from_all(comm, (kind, str(error) or type(error).__name__))
        raise
    failures: list[tuple[type[Exception], str] | None] = from_all(comm, None)
    for rank, failure in enumerate(failures):
        if failure is not None:
            raise failure[0](f"on rank {rank}: {failure[1]}")


@contextmanager
def duplicate(comm: Intracomm | None) -> Iterator[Intracomm | None]:
    """A communicator on which our messages cannot meet the caller's."""
    if comm is None:
        yield None
        return
    own = comm.Dup()
    try:
        yield own
    finally:
        own.Free()
