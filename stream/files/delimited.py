"""Reads CSV and TSV. A quote that is never closed costs its own row and no other."""

import csv
from collections.abc import Iterator
from itertools import accumulate, chain, islice

from adwatch.schemas.ad import MAX_RECORD_BYTES
from adwatch.schemas.errors import RejectedRecord
from adwatch.stream.files.header import HEADER_SEARCH_ROWS, Header, are_names, best_header, no_header
from adwatch.stream.files.lines import Entry, check_empty, check_skipped
from adwatch.stream.records.columns import MAX_COLUMNS
from adwatch.stream.records.decoding import checked_bytes, too_large
from adwatch.stream.records.reader import RecordReader

# The tab is first so that, in a file of one column, commas stay in the text.
SEPARATORS = "\t,;|"
_LONGEST_HEADER = 20_000
_ROWS_COMPARED = 10
# The share of lines after a stray quote that have the header's number of cells.
_STRAY_QUOTE_ROWS = 0.9
# Passing over a line takes as long as passing over this many characters.
_LINE_COST = 100

Row = tuple[int, list[str] | RejectedRecord]

csv.field_size_limit(2 * MAX_RECORD_BYTES)


def read_delimited(lines: Iterator[str], reader: RecordReader) -> Iterator[Entry]:
    top = list(islice(lines, HEADER_SEARCH_ROWS))
    if not "".join(top).strip():
        return
    rows = (
        next(csv.reader([line[:_LONGEST_HEADER]], delimiter=separator, skipinitialspace=True))
        for line in top
        for separator in SEPARATORS
    )
    index, header = best_header(rows, reader)
    at, separator = index // len(SEPARATORS) + 1, SEPARATORS[index % len(SEPARATORS)]
    if not header.names_text and (bare := _without_header(top)):
        at, (separator, width) = 0, bare
        header = Header([f"column{number}" for number in range(1, width + 1)], reader)
    entries = header.if_of_ads(
        _entries(header, _Rows(chain(top[at:], lines), at + 1, separator, len(header.cells)), at)
    )
    if entries is None:
        raise no_header()
    yield from entries


def _without_header(top: list[str]) -> tuple[str, int] | None:
    """The separator and the width of a table whose first row is like the others, and holds no names."""
    lines = [line for line, size in zip(top, accumulate(map(len, top)), strict=True) if size <= MAX_RECORD_BYTES]
    for separator in SEPARATORS:
        # The last row may go on in later lines.
        rows = [row for row in csv.reader(lines, delimiter=separator, skipinitialspace=True) if row][:_ROWS_COMPARED]
        widths = set(map(len, rows[:-1] or rows))
        if len(rows) > 1 and len(widths) == 1 and 1 < len(rows[0]) <= MAX_COLUMNS and not any(map(are_names, rows)):
            return separator, len(rows[0])
    return None


def _entries(header: Header, rows: "_Rows", last: int) -> Iterator[Entry]:
    for number, row in rows:
        record = row if isinstance(row, RejectedRecord) else header.record(row)
        if record is None:
            check_empty(number - last)
        else:
            last = number
            yield number, record


class _Rows:
    """Each row's cells, with the line that it starts on."""

    def __init__(self, lines: Iterator[str], first: int, separator: str, width: int) -> None:
        self._lines, self._number, self._separator, self._width = lines, first, separator, width
        self._taken: list[str] = []

    def __iter__(self) -> Iterator[Row]:
        reader = self._reader(self._supply([]))
        while True:
            try:
                cells = next(reader, None)
                if cells is None:
                    return
                if self._swallowed_rows():
                    raise csv.Error
            except csv.Error:
                if self._is_oversized_cell():
                    yield self._skip_cell()
                    reader = self._reader(self._supply([]))
                    continue
                # The last line may open a row of several lines. Those before it were inside the quote, so don't.
                taken, self._taken = self._taken, []
                alone, again = (taken[:-1], taken[-1:]) if len(taken) > 1 else (taken, [])
                for line in alone:
                    yield self._row(self._read_alone(line), [line])
                reader = self._reader(self._supply(again))
            else:
                taken, self._taken = self._taken, []
                yield self._row(cells, taken)

    def _reader(self, lines: Iterator[str]) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self._separator, skipinitialspace=True, strict=True)

    def _supply(self, again: list[str]) -> Iterator[str]:
        size = 0
        for line in chain(again, self._lines):
            size = size + len(line) if self._taken else len(line)
            self._taken.append(line)
            if size > MAX_RECORD_BYTES + 1:
                raise csv.Error
            yield line

    def _is_oversized_cell(self) -> bool:
        """Whether a quote has run past the limit over lines of text, and not over rows as a stray quote does."""
        if sum(map(len, self._taken)) <= MAX_RECORD_BYTES + 1 or len(self._taken) == 1:
            return False
        rows = sum(line.count(self._separator) == self._width - 1 > 0 for line in self._taken[1:-1])
        return rows <= _STRAY_QUOTE_ROWS * (len(self._taken) - 2)

    def _skip_cell(self) -> Row:
        """Passes over the rest of the row, whose lines would otherwise be read as ads."""
        first, taken, self._taken = self._number, self._taken, []
        self._number += len(taken)
        quotes, skipped = sum(line.count('"') for line in taken), 0
        # The end of a line that is itself over the limit, and so any quote there, was never read.
        line = taken[-1]
        while quotes % 2 and len(line) <= MAX_RECORD_BYTES and (line := next(self._lines, "")):
            self._number += 1
            quotes += line.count('"')
            skipped += len(line) + _LINE_COST
            check_skipped(skipped)
        return first, RejectedRecord("too_large", f"{too_large()}, and runs to line {self._number - 1}")

    def _swallowed_rows(self) -> bool:
        """Whether two stray quotes have paired up across lines that are each a whole row of a TSV file."""
        return len(self._taken) > 1 and all(map(self._is_plain_row, self._taken))

    def _is_plain_row(self, line: str) -> bool:
        return self._separator == "\t" and line.count("\t") == self._width - 1 > 0

    def _read_alone(self, line: str) -> list[str] | RejectedRecord:
        try:
            return next(self._reader(iter([line])))
        except csv.Error:
            if self._is_plain_row(line):  # Many programs write TSV with no quoting at all.
                return line.rstrip("\n").split("\t")
            return RejectedRecord("bad_quote", f"a quote is misplaced or not closed, or {too_large()}")

    def _row(self, cells: list[str] | RejectedRecord, lines: list[str]) -> Row:
        number = self._number
        self._number += len(lines)
        try:
            checked_bytes("".join(lines))
        except RejectedRecord as rejection:
            return number, rejection
        return number, cells
