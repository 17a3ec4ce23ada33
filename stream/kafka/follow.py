"""The lines of a file that is still being written, across rotation and truncation."""

import os
import time
from collections.abc import Iterator
from io import BufferedReader
from pathlib import Path

from adwatch.schemas.ad import MAX_RECORD_BYTES
from adwatch.schemas.errors import AdwatchError

POLL_SECONDS = 0.1


def check_followable(path: Path, encoding: str = "utf-8") -> None:
    if {".csv", ".tsv", ".xlsx", ".parquet", ".gz"} & {suffix.lower() for suffix in path.suffixes}:
        raise AdwatchError(f"{path}: --follow reads plain JSON Lines only")
    if not "a\n".encode(encoding).endswith(b"a\n"):
        raise AdwatchError(f"--follow can't split {encoding} into lines. Have the file written as UTF-8")


def follow_lines(path: Path) -> Iterator[bytes]:
    """Every whole line, from the file's start and without end. A line over the limit is cut just past it."""
    while True:
        with path.open("rb") as file:
            line = b""
            for piece in _pieces(file, path):
                if len(line) <= MAX_RECORD_BYTES + 2:
                    line += piece
                if piece.endswith(b"\n"):
                    yield line
                    line = b""
            if line:
                yield line


def _pieces(file: BufferedReader, path: Path) -> Iterator[bytes]:
    """What is written to one file, until the path names another or the file is written afresh."""
    start = b""
    while True:
        replaced = _is_replaced(file, path)
        if os.fstat(file.fileno()).st_size < file.tell() or os.pread(file.fileno(), len(start), 0) != start:
            return
        while piece := file.readline(MAX_RECORD_BYTES):
            start = start or piece
            yield piece
        if replaced:
            return
        time.sleep(POLL_SECONDS)


def _is_replaced(file: BufferedReader, path: Path) -> bool:
    """A writer goes on with the old file until it has written to the new one."""
    try:
        named = path.stat()
    except FileNotFoundError:
        return False
    return named.st_size > 0 and not os.path.samestat(named, os.fstat(file.fileno()))
