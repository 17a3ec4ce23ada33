"""Reads the ads on every sheet of an xlsx workbook."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from datetime import date
from itertools import chain, islice
from typing import IO, Any

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from adwatch.schemas.ad import MAX_RECORD_BYTES
from adwatch.stream.files.header import HEADER_SEARCH_ROWS, Header, best_header, is_empty, no_header
from adwatch.stream.files.lines import Entry, UnreadableFile, check_empty
from adwatch.stream.records.columns import MAX_COLUMNS
from adwatch.stream.records.decoding import too_large
from adwatch.stream.records.reader import RecordReader

# A workbook's strings are all held in memory. This is room for about 300,000 ads.
MAX_UNPACKED_BYTES = 256 * 1024 * 1024
# Real workbooks unpack to between 3 and 30 times their size. Small ones are let through at any ratio.
MAX_EXPANSION = 200
_SMALL_BYTES = 16 * 1024 * 1024

# They concern styles and extensions, and may quote a cell.
warnings.filterwarnings("ignore", module="openpyxl")


def read_workbook(file: IO[bytes], reader: RecordReader) -> Iterator[Entry]:
    try:
        _check_size(file)
        with closing(load_workbook(file, read_only=True, data_only=True, keep_links=False)) as workbook:
            if not workbook.worksheets:
                raise UnreadableFile(
                    "this is a Strict Open XML workbook, or has no sheets. Save it as plain xlsx or CSV"
                )
            has_header = []
            for number, sheet in enumerate(workbook.worksheets, 1):
                sheet.reset_dimensions()  # Some programs state a wrong size, and rows beyond it would be dropped.
                rows = (list(map(_cell, row[:MAX_COLUMNS])) for row in sheet.iter_rows(values_only=True))
                top = list(islice(rows, HEADER_SEARCH_ROWS))
                if not all(map(is_empty, top)):
                    index, header = best_header(top, reader)
                    entries = _read_rows(number, header, index + 1, chain(top[index + 1 :], rows))
                    # A sheet of notes may hold sentences too, so only a lone sheet is judged by its cells.
                    found = header.if_of_ads(entries) if header.names_text or len(workbook.worksheets) == 1 else None
                    has_header.append(found is not None)
                    yield from found or ()
            if has_header and not any(has_header):
                raise no_header()
    except UnreadableFile:
        raise
    except Exception:  # openpyxl has no error of its own for a damaged file, and its messages may quote a cell.
        raise UnreadableFile("not an xlsx workbook, or a damaged one. Save it again as xlsx or CSV") from None


def _check_size(file: IO[bytes]) -> None:
    """zipfile never unpacks more than a part's stated size, so the stated sizes can be trusted."""
    with zipfile.ZipFile(file) as archive:
        unpacked = sum(part.file_size for part in archive.infolist())
        packed = sum(part.compress_size for part in archive.infolist())
    if unpacked > min(MAX_UNPACKED_BYTES, max(_SMALL_BYTES, MAX_EXPANSION * packed)):
        raise UnreadableFile(
            f"the workbook unpacks to {unpacked >> 20:,} MiB, over the limit of {MAX_UNPACKED_BYTES >> 20} MiB "
            f"or {MAX_EXPANSION} times its size. Save it as CSV"
        )


def _read_rows(sheet: int, header: Header, last: int, rows: Iterator[list[Any]]) -> Iterator[Entry]:
    width = len(header.cells)
    for number, row in enumerate(rows, last + 1):
        record = header.record(row[:width] + [""] * (width - len(row))) if row else None
        if record is None:
            check_empty(number - last)
            continue
        last = number
        size = sum(len(str(cell).encode(errors="replace")) for cell in row)
        yield f"sheet {sheet}, row {number}", too_large() if size > MAX_RECORD_BYTES else record


def _cell(value: object) -> object:
    """A date, or the text that a CSV file would hold."""
    if value is None:
        return ""
    if isinstance(value, str):
        return unescape(value)
    return value if isinstance(value, date) else str(value)
