"""Keeps FAISS and BLAS to one thread. Their pools spin between calls, which can triple the cost of a batch."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from threadpoolctl import ThreadpoolController

_lock = threading.Lock()


def start_no_pools() -> None:
    """For a process of adwatch's own, before it imports them."""
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(variable, "1")


@contextmanager
def one_thread() -> Iterator[None]:
    """For a call from somebody's program, which gets its pools back afterwards."""
    with _lock:
        # A pool may serve the whole process. One that another call has limited is left for that call to restore.
        larger = [pool.filepath for pool in _pools().lib_controllers if pool.num_threads > 1]
        limit = _pools().select(filepath=larger).limit(limits=1)
    with limit:
        yield


@cache
def _pools() -> "ThreadpoolController":
    # The controller finds the libraries that are loaded by then.
    import faiss  # noqa: F401
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
