"""Reads JSON Lines, arrays, and objects over several lines, record by record. It goes on after a broken record."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any

from adwatch.schemas.ad import MAX_RECORD_BYTES
from adwatch.schemas.errors import RejectedRecord
from adwatch.stream.files.lines import Entry, UnreadableFile, check_empty, check_skipped
from adwatch.stream.records.decoding import LENIENT_JSON, Record, checked_bytes, decode_record, not_an_object, too_large
from adwatch.stream.records.wrappers import wrapped_records

# An object that wraps a file's ads is held in memory, at about five times its size.
MAX_WRAPPER_CHARACTERS = 128 * 1024 * 1024

# Brackets are passed over, so that arrays may follow or hold one another, as a scraper's later runs leave them.
_NEXT_VALUE = re.compile(r"[^ \t\n,\[\]]")
# Inside a string, a quote would be escaped.
_NEXT_OBJECT = re.compile(r'[,\n\[]\s{0,200}(?=\{\s{0,200}")')
_LONGEST_MATCH = 500
# The surrogates that stand for no undecoded byte.
_HALF_AN_EMOJI = re.compile("[\ud800-\udc7f\udd00-\udfff]")

IsAd = Callable[[Record], bool]


class _Window:
    """The part of the text around `at`, with more than a record's limit ahead unless the file ends sooner."""

    def __init__(self, file: IO[str], start: str) -> None:
        self._file = file
        self.text = start
        self.at = 0
        self.line = 1
        self.ended = False
        self.move(0)

    def move(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = to
        if not self.ended and len(self.text) - to <= MAX_RECORD_BYTES + _LONGEST_MATCH:
            self._read(2 * MAX_RECORD_BYTES)

    def find(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        skipped = 0
        while not (found := pattern.search(self.text, self.at)) and not self.ended:
            skipped += len(self.text) - self.at
            check_skipped(skipped)
            self.move(len(self.text) - _LONGEST_MATCH)
        return found

    def take_value(self, may_grow: bool) -> tuple[Any, str] | None:
        """The value that starts here, and its text. None if it is broken or doesn't end within the window."""
        while True:
            try:
                value, end = LENIENT_JSON.raw_decode(self.text, self.at)
                break
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or error.pos > len(self.text) - _LONGEST_MATCH
                if not (may_grow and is_cut) or self.ended:
                    return None
            except (ValueError, RecursionError):
                return None
            size = len(self.text) - self.at
            if size >= MAX_WRAPPER_CHARACTERS:
                raise UnreadableFile(
                    f"a JSON object is over the limit of {MAX_WRAPPER_CHARACTERS >> 20} MiB. "
                    "Give an array of ads, or one ad a line"
                )
            self._read(min(3 * size, MAX_WRAPPER_CHARACTERS - size))
        source = self.text[self.at : end]
        self.move(end)
        return value, source

    def _read(self, characters: int) -> None:
        more = self._file.read(characters)
        self.text, self.at, self.ended = self.text[self.at :] + more, 0, len(more) < characters


def read_json_values(file: IO[str], is_ad: IsAd, start: str = "") -> Iterator[Entry]:
    """`start` is the text that has been read from the file already."""
    window = _Window(file, start)
    is_array = window.text.lstrip().startswith("[")
    number = 0
    while found := window.find(_NEXT_VALUE):
        window.move(found.start())
        number += 1
        place = f"record {number}, line {window.line}"
        taken = window.take_value(may_grow=not is_array)
        if taken is None:
            yield place, RejectedRecord("bad_json", f"not valid JSON, or {too_large()}")
            _skip_broken_record(window, is_ad)
            continue
        value, source = taken
        is_usual = type(value) is dict and number > 1 and "text" in value
        if is_usual and len(source) <= MAX_RECORD_BYTES and source.isascii():
            yield place, value
        elif isinstance(value, dict) and (inner := _unwrap(value, is_ad, is_first=number == 1)) is not None:
            yield from _inner_entries(place, inner)
        else:
            yield place, _checked(value, source)
    if is_array and not window.text.rstrip().endswith("]") and window.text.strip():
        yield window.line, RejectedRecord("cut_short", "the array is not closed: the file may have been cut short")


def read_json_lines(lines: Iterable[str], is_ad: IsAd) -> Iterator[Entry]:
    """The record on each line that isn't blank, or the many on a page of results, as soon as the line arrives."""
    last = 0
    for number, line in enumerate(lines, 1):
        if (line.isspace() or not line) and len(line) <= MAX_RECORD_BYTES:
            check_empty(number - last)
            continue
        try:
            record = decode_record(line)
        except RejectedRecord as rejection:
            yield number, rejection
        else:
            if (last and "text" in record) or (inner := _unwrap(record, is_ad, is_first=not last)) is None:
                yield number, record
            else:
                yield from _inner_entries(f"line {number}", inner)
        last = number


def _unwrap(record: Record, is_ad: IsAd, is_first: bool) -> list[Any] | None:
    """The records in a wrapper. Only a file's first value may have a text of its own and still be one."""
    if not is_first and (type(record.get("title")) is str or is_ad(record)):
        return None
    return wrapped_records(record, is_ad)


def _inner_entries(place: str, values: list[Any]) -> Iterator[Entry]:
    for number, value in enumerate(values, 1):
        source = _HALF_AN_EMOJI.sub("?", json.dumps(value, ensure_ascii=False))
        yield f"{place}, ad {number}", _checked(value, source)


def _checked(value: Any, source: str) -> Record | RejectedRecord:
    try:
        checked_bytes(source)
    except RejectedRecord as rejection:
        return rejection
    return value if isinstance(value, dict) else not_an_object()


def _skip_broken_record(window: _Window, is_ad: IsAd) -> None:
    """Moves to the next object, passing over those that are whole but hold no text: they are parts of this record."""
    while start := window.find(_NEXT_OBJECT):
        window.move(start.end())
        try:
            part, _ = LENIENT_JSON.raw_decode(window.text, window.at)
        except (ValueError, RecursionError):
            return
        if is_ad(part):
            return
    window.move(len(window.text))
