"""Opens a file and hands it to the reader for its format."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO

from adwatch.schemas.ad import MAX_RECORD_BYTES
from adwatch.schemas.errors import AdwatchError, RejectedRecord
from adwatch.stream.files.compressed import Unpacked
from adwatch.stream.files.delimited import read_delimited
from adwatch.stream.files.json_values import read_json_lines, read_json_values
from adwatch.stream.files.lines import Entry, UnreadableFile, bounded_lines
from adwatch.stream.files.parquet import read_parquet
from adwatch.stream.records.reader import RecordReader

_GZIP, _ZIP, _OLD_EXCEL, _PARQUET = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1\x15"
_UNPACKED_AT_ONCE = 64 * 1024
_TABLE_SUFFIXES = {".csv", ".tsv", ".tab"}
_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
_ARRAY_OF_OBJECTS = re.compile(r"\s*\[[\s\[\]]*(\{|\]\s*$)")
_LATER_JSON = re.compile(r"^(?:\[\s*\{|\{\s*$)", re.MULTILINE)
_BLANK_LINES = 50
_NESTED = re.compile(r'":\s*(?:\[\s*)?[\[{]')


def check_encoding(name: str) -> str:
    """The codec's own name. UTF-8 may have a byte-order mark."""
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except LookupError:
        raise AdwatchError(f"--encoding {name}: no such encoding. Some usual ones: utf-8, cp1252, utf-16") from None
    codec = codecs.lookup(name).name
    return "utf-8-sig" if codec == "utf-8" else codec


def read_entries(file: io.BufferedReader, path: Path, reader: RecordReader, encoding: str) -> Iterator[Entry]:
    """The records in an open file. Its first bytes count for more than its name, which is often wrong."""
    start = file.peek()
    if start.startswith(_OLD_EXCEL):
        raise UnreadableFile("this is an old or a password-protected Excel file. Save it as plain xlsx or CSV")
    if start.startswith(_ZIP):
        from adwatch.stream.files.workbook import read_workbook

        return read_workbook(file, reader)
    if start.startswith(_PARQUET):
        return read_parquet(file)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if start.startswith(_GZIP):
        return _read_packed(file, suffix, reader, encoding)
    return _read_text(file, suffix, reader, encoding)


def _read_packed(file: IO[bytes], suffix: str, reader: RecordReader, encoding: str) -> Iterator[Entry]:
    unpacked = Unpacked(file)
    for place, record in _read_text(io.BufferedReader(unpacked, _UNPACKED_AT_ONCE), suffix, reader, encoding):
        unpacked.records += not isinstance(record, RejectedRecord)
        yield place, record


def _read_text(file: io.BufferedReader, suffix: str, reader: RecordReader, encoding: str) -> Iterator[Entry]:
    if encoding == "utf-8-sig" and file.peek().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise UnreadableFile("this is not UTF-8. Pass --encoding utf-16")
    start = file.peek().decode(encoding, "replace").lstrip()
    # Bytes that can't be decoded become surrogates, so that only their own record is rejected.
    with io.TextIOWrapper(file, encoding, errors="surrogateescape") as text:
        try:
            if _ARRAY_OF_OBJECTS.match(start) or (suffix == ".json" and start.startswith("[")):
                yield from read_json_values(text, reader.is_ad)
            elif suffix == ".json" and not start.startswith("{") and _LATER_JSON.search(start):
                raise UnreadableFile("there is text before the JSON, such as a comment. Remove it")
            elif suffix in _JSON_SUFFIXES or (start.startswith("{") and suffix not in _TABLE_SUFFIXES):
                yield from _read_objects(text, reader)
            else:
                yield from read_delimited(bounded_lines(text), reader)
        except UnicodeError:
            raise UnreadableFile(f"the text is not {encoding}. Name its encoding with --encoding") from None


def _read_objects(text: IO[str], reader: RecordReader) -> Iterator[Entry]:
    """JSON Lines, unless the first object goes on past its line, or past the limit on a record."""
    top = [text.readline(MAX_RECORD_BYTES + 1)]
    while top[-1].isspace() and len(top) < _BLANK_LINES:
        top.append(text.readline(MAX_RECORD_BYTES + 1))
    first = top[-1].strip()
    is_long = len(top[-1]) > MAX_RECORD_BYTES and _NESTED.search(first)
    is_open = first.endswith(("{", "[", ",")) and first.count("{") > first.count("}")
    if first.startswith("{") and (is_long or is_open):
        return read_json_values(text, reader.is_ad, "".join(top))
    return read_json_lines(chain(top[:-1], bounded_lines(text, top[-1])), reader.is_ad)
