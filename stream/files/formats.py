"""Opens a file and hands it to the reader for its format."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from adwatch.schemas.errors import RejectedRecord
from adwatch.stream.files.compressed import Unpacked
from adwatch.stream.files.delimited import read_delimited
from adwatch.stream.files.json_array import read_json_array
from adwatch.stream.files.lines import Entry, UnreadableFile, bounded_lines, read_json_lines

_GZIP, _ZIP, _OLD_EXCEL = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_UNPACKED_AT_ONCE = 64 * 1024
_TABLE_SUFFIXES = {".csv", ".tsv", ".tab"}
_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
_ARRAY_OF_OBJECTS = re.compile(r"\s*\[\s*(\{|\]\s*$)")
_LATER_ARRAY = re.compile(r"^\[\s*\{", re.MULTILINE)
_OBJECT_OVER_LINES = re.compile(r'\s*\{\s*\n\s*"')


def as_text(file: IO[bytes]) -> io.TextIOWrapper:
    """Bytes that are not UTF-8 become surrogates, so that only their own record is rejected."""
    return io.TextIOWrapper(file, encoding="utf-8-sig", errors="surrogateescape")


def read_entries(file: io.BufferedReader, path: Path) -> Iterator[Entry]:
    """The records in an open file. Its first bytes count for more than its name, which is often wrong."""
    start = file.peek()
    if start.startswith(_OLD_EXCEL):
        raise UnreadableFile("this is an old or a password-protected Excel file. Save it as plain xlsx or CSV")
    if start.startswith(_ZIP):
        from adwatch.stream.files.workbook import read_workbook

        yield from read_workbook(file)
        return
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if not start.startswith(_GZIP):
        yield from _read_text(file, suffix)
        return
    unpacked = Unpacked(file)
    for place, record in _read_text(io.BufferedReader(unpacked, _UNPACKED_AT_ONCE), suffix):
        unpacked.records += not isinstance(record, RejectedRecord)
        yield place, record


def _read_text(file: io.BufferedReader, suffix: str) -> Iterator[Entry]:
    start = file.peek().decode("utf-8-sig", "replace").lstrip()
    with as_text(file) as text:
        if _ARRAY_OF_OBJECTS.match(start) or (suffix == ".json" and start.startswith("[")):
            yield from read_json_array(text)
        elif _OBJECT_OVER_LINES.match(start):
            raise UnreadableFile("this is a JSON object over several lines. Give an array of ads, or one ad a line")
        elif suffix == ".json" and not start.startswith("{") and _LATER_ARRAY.search(start):
            raise UnreadableFile("there is text before the JSON array, such as a comment. Remove it")
        elif suffix in _JSON_SUFFIXES or (start.startswith("{") and suffix not in _TABLE_SUFFIXES):
            yield from read_json_lines(bounded_lines(text))
        else:
            yield from read_delimited(bounded_lines(text))
