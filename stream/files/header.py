"""Finds a table's header below any title rows, and turns the rows under it into records."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from adwatch.schemas.errors import RejectedRecord
from adwatch.stream.files.lines import Entry, UnreadableFile
from adwatch.stream.records.columns import MAX_COLUMNS
from adwatch.stream.records.decoding import ENCODING_ADVICE, Record
from adwatch.stream.records.reader import RecordReader
from adwatch.stream.records.survey import Survey
from adwatch.stream.records.vocabulary import LONGEST_NAME

HEADER_SEARCH_ROWS = 50
_NAME = re.compile(rf"[^\0]{{1,{LONGEST_NAME}}}")
# What a program or a person would call a column, and a row of ads would not consist of.
_LIKE_A_NAME = re.compile(r"(?!.*\d{3})[_#$]*[^\W\d][\w./\[\]()-]{0,60}(?: [\w()-]{1,20}){0,2}")
_UNDECODED = re.compile("[\udc80-\udcff]")


def no_header() -> UnreadableFile:
    return UnreadableFile(
        f"none of the first {HEADER_SEARCH_ROWS} rows names a text, description, body or title column. "
        f"Name it with --field text=COLUMN, or add a header row. {ENCODING_ADVICE}"
    )


class Header:
    """A row, read as the names of columns."""

    def __init__(self, cells: Sequence[object], reader: RecordReader) -> None:
        self.cells = cells
        self._reader = reader
        names = [str(cell).strip() if _NAME.fullmatch(str(cell)) else "" for cell in cells[:MAX_COLUMNS]]
        # A repeated name stays a key of its own, and still reads as that name.
        repeats: Counter[str] = Counter()
        self._keys = []
        for name in names:
            self._keys.append(name + " " * repeats[name])
            repeats[name] += 1
        plan = reader.plan(tuple(self._keys))
        self.names_text = plan.has_body
        named = sum(bool(_LIKE_A_NAME.fullmatch(name)) for name in names)
        self._is_all_names = are_names(names)
        # "Title: March export" above the table names a field too, but fewer than the real header does.
        self.likeness = (len(plan.columns) + self.names_text, "text" in plan.columns, self._is_all_names * named, named)
        needed = {key for key, _, _ in plan.basic}
        needed.update(column.keys[0] for field in ("text", "title") for column in plan.columns.get(field, ())[:1])
        self._needed = max((at + 1 for at, key in enumerate(self._keys) if key in needed), default=0)

    def record(self, cells: Sequence[object]) -> Record | RejectedRecord | None:
        """None for an empty row, or for the header again where two exports were joined."""
        if cells == self.cells or is_empty(cells):
            return None
        width = len(self.cells)
        if len(cells) < self._needed or (len(cells) > width and not is_empty(cells[width:])):
            return RejectedRecord(
                "bad_row",
                f"the row has {len(cells)} cells and the header has {width}. "
                "Put quotes around text that holds a separator or a line break",
            )
        return dict(zip(self._keys, cells, strict=False))

    def if_of_ads(self, entries: Iterator[Entry]) -> Iterator[Entry] | None:
        """The entries under this header, if it names their text or one of its columns looks like it."""
        if any(map(_UNDECODED.search, self._keys)):
            raise UnreadableFile(f"the header is not UTF-8. {ENCODING_ADVICE}")
        if self.names_text:
            return entries
        if not self._is_all_names:
            return None
        top = list(islice(entries, HEADER_SEARCH_ROWS))
        survey = Survey(self._reader, (record for _, record in top if not isinstance(record, RejectedRecord)))
        has_text = "text" in survey.taken or any(doubt.field == "text" for doubt in survey.doubts())
        return chain(top, entries) if has_text else None


def best_header(rows: Iterable[Sequence[object]], reader: RecordReader) -> tuple[int, Header]:
    """The first of the rows that are most like a header, and its index."""
    return max(enumerate(Header(row, reader) for row in rows), key=lambda found: found[1].likeness)


def are_names(cells: Iterable[str]) -> bool:
    return all(_LIKE_A_NAME.fullmatch(cell.strip()) for cell in cells if cell.strip())


def is_empty(cells: Sequence[object]) -> bool:
    for cell in cells:  # noqa: SIM110 (a generator would double the time for a usual row)
        if str(cell).strip():
            return False
    return True
