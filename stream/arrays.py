"""Writes a NumPy file whose length is not known beforehand."""

import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from numpy.lib.format import write_array_header_1_0

from adwatch.models.style.encoder import Vectors


def write_rows(path: Path, batches: Iterable[Vectors], columns: int) -> None:
    """The rows wait in a temporary file, so memory stays flat and a failure leaves `path` as it was."""
    if not path.parent.is_dir():
        raise NotADirectoryError(f"can't write {path}: {path.parent} is not a folder")
    with tempfile.TemporaryFile() as rows:
        count = 0
        for batch in batches:
            rows.write(batch.astype("<f4").tobytes())
            count += len(batch)
        rows.seek(0)
        with path.open("wb") as file:
            write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": (count, columns)})
            shutil.copyfileobj(rows, file)
