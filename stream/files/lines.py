"""Reads text line by line in bounded memory."""

from collections.abc import Iterator
from typing import IO

from adwatch.schemas.ad import MAX_RECORD_BYTES
from adwatch.schemas.errors import AdwatchError, RejectedRecord
from adwatch.stream.records.decoding import Record

# A record, or why it can't be used, with its place: a line number, or words such as "sheet 2, row 7".
Entry = tuple[int | str, Record | RejectedRecord]

# A small compressed file can hold an endless line, or endless empty ones. Each limit is reached in about a second.
MAX_SKIPPED_CHARACTERS = 256 * 1024 * 1024
MAX_EMPTY_ROWS = 2**20


class UnreadableFile(AdwatchError):
    """Nothing more can be read from a file."""


def check_skipped(characters: int) -> None:
    if characters > MAX_SKIPPED_CHARACTERS:
        raise UnreadableFile(f"a record goes on for over {MAX_SKIPPED_CHARACTERS >> 20} MiB")


def check_empty(rows: int) -> None:
    if rows > MAX_EMPTY_ROWS:
        raise UnreadableFile(f"over {MAX_EMPTY_ROWS:,} rows on end are empty")


def bounded_lines(text: IO[str], first: str = "") -> Iterator[str]:
    """Each line. Of one that is over the limit on a record, only enough to show that it is.

    `first` is a line that has been read in this way already.
    """
    line = first or text.readline(MAX_RECORD_BYTES + 1)
    while line:
        yield line
        skipped = 0
        while len(line) > MAX_RECORD_BYTES and not line.endswith("\n"):
            line = text.readline(MAX_RECORD_BYTES + 1)
            skipped += len(line)
            check_skipped(skipped)
        line = text.readline(MAX_RECORD_BYTES + 1)
