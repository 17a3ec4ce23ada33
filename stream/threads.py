"""Keeps FAISS and BLAS to one thread. Their pools spin between calls, which can triple the cost of a batch."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from threadpoolctl import ThreadpoolController


def start_no_pools() -> None:
    """For a process of adwatch's own, before it imports them."""
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(variable, "1")


@contextmanager
def one_thread() -> Iterator[None]:
    """For a call from somebody's program, which gets its pools back afterwards."""
    with _pools().limit(limits=1):
        yield


@cache
def _pools() -> "ThreadpoolController":
    # The controller finds the libraries that are loaded by then.
    import faiss  # noqa: F401
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
