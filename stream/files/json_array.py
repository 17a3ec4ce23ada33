"""Reads a JSON array record by record, in bounded memory, and goes on after a broken record."""

import re
from collections.abc import Iterator
from typing import IO

from adwatch.schemas.ad import MAX_RECORD_BYTES
from adwatch.schemas.errors import RejectedRecord
from adwatch.schemas.parsing import LENIENT_JSON, Record, checked_bytes, field_value, not_an_object, too_large
from adwatch.stream.files.lines import Entry, check_skipped

_NEXT_VALUE = re.compile(r"[^ \t\n,\]]")
# Inside a string, a quote would be escaped.
_NEXT_OBJECT = re.compile(r'[,\n]\s{0,200}(?=\{\s{0,200}")')
_LONGEST_MATCH = 500


class _Window:
    """The part of the text around `at`, with more than a record's limit ahead unless the file ends sooner."""

    def __init__(self, file: IO[str]) -> None:
        self._file = file
        self.text = ""
        self.at = 0
        self.line = 1
        self.ended = False
        self.move(0)

    def move(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = to
        if not self.ended and len(self.text) - to <= MAX_RECORD_BYTES + _LONGEST_MATCH:
            more = self._file.read(2 * MAX_RECORD_BYTES)
            self.text, self.at, self.ended = self.text[to:] + more, 0, len(more) < 2 * MAX_RECORD_BYTES

    def find(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        skipped = 0
        while not (found := pattern.search(self.text, self.at)) and not self.ended:
            skipped += len(self.text) - self.at
            check_skipped(skipped)
            self.move(len(self.text) - _LONGEST_MATCH)
        return found

    def take_record(self) -> Record | RejectedRecord | None:
        """The value that starts here, or None if it is broken or doesn't end within the window."""
        try:
            value, end = LENIENT_JSON.raw_decode(self.text, self.at)
        except (ValueError, RecursionError):
            return None
        source = self.text[self.at : end]
        self.move(end)
        try:
            checked_bytes(source)
        except RejectedRecord as rejection:
            return rejection
        return value if isinstance(value, dict) else not_an_object()


def read_json_array(file: IO[str]) -> Iterator[Entry]:
    window = _Window(file)
    window.move(window.text.index("[") + 1)
    number = 0
    while start := window.find(_NEXT_VALUE):
        window.move(start.start())
        number += 1
        place = f"record {number}, line {window.line}"
        record = window.take_record()
        if record is None:
            yield place, RejectedRecord("bad_json", f"not valid JSON, or {too_large()}")
            _skip_broken_record(window)
        else:
            yield place, record
    if not window.text.rstrip().endswith("]") and window.text.strip():
        yield window.line, RejectedRecord("cut_short", "the array is not closed: the file may have been cut short")


def _skip_broken_record(window: _Window) -> None:
    """Moves to the next object, passing over those that are whole but hold no text: they are parts of this record."""
    while start := window.find(_NEXT_OBJECT):
        window.move(start.end())
        try:
            part, _ = LENIENT_JSON.raw_decode(window.text, window.at)
        except (ValueError, RecursionError):
            return
        if field_value(part, "text") or field_value(part, "title"):
            return
    window.move(len(window.text))
