"""Unpacks gzip for as long as records come of it, so that a small file can't keep a reader busy for hours."""

import gzip
import io
import zlib
from typing import IO, Any

from adwatch.schemas.ad import MAX_RECORD_BYTES
from adwatch.stream.files.lines import MAX_SKIPPED_CHARACTERS, UnreadableFile

# Oversized records are passed over at any length while they unpack no further than real data does.
USUAL_EXPANSION = 20


class Unpacked(io.RawIOBase):
    """The reader counts each whole record in `records`, which allows that many more bytes."""

    def __init__(self, file: IO[bytes]) -> None:
        self.records = 0
        self._file = file
        self._gzip = gzip.GzipFile(fileobj=file)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        packed = self._file.tell() if self._file.seekable() else 0
        if self._gzip.tell() > MAX_SKIPPED_CHARACTERS + USUAL_EXPANSION * packed + MAX_RECORD_BYTES * self.records:
            raise UnreadableFile(f"the gzip data unpacks to over {MAX_SKIPPED_CHARACTERS >> 20} MiB that holds no ads")
        try:
            # One read at a time, or a damaged end would take good records with it.
            return self._gzip.readinto1(buffer)
        except (gzip.BadGzipFile, zlib.error, EOFError):
            raise UnreadableFile("the gzip data is damaged or cut short") from None
