"""Finds a table's header below any title rows, and turns the rows under it into records."""

import re
from collections.abc import Sequence

from adwatch.schemas.errors import RejectedRecord
from adwatch.schemas.parsing import FIELD_OF, Record, plain_name
from adwatch.stream.files.lines import UnreadableFile

HEADER_SEARCH_ROWS = 50
# Columns beyond these are dropped.
MAX_COLUMNS = 1000
_NAME = re.compile(r"[^\0]{1,100}")


def no_header() -> UnreadableFile:
    return UnreadableFile(
        f"none of the first {HEADER_SEARCH_ROWS} rows names a text, description, body or title column. "
        "Add a header row, and save text files as UTF-8"
    )


class Header:
    """A row, read as the names of columns."""

    def __init__(self, cells: Sequence[object]) -> None:
        self.cells = cells
        self.names = [plain_name(cell) if _NAME.fullmatch(str(cell)) else "" for cell in cells]
        fields = {FIELD_OF[name] for name in self.names if name in FIELD_OF}
        self.names_text = "text" in fields or "title" in fields
        # "Title: March export" above the table names a field too, but fewer than the real header does.
        self.likeness = (self.names_text, len(fields), "text" in fields, sum(map(bool, self.names)))
        # A repeated name stays a key of its own, and still reads as that name.
        self._keys = [name + " " * self.names[:at].count(name) for at, name in enumerate(self.names[:MAX_COLUMNS])]
        self._needed = max((at + 1 for at, name in enumerate(self.names) if name in FIELD_OF), default=0)

    def record(self, cells: Sequence[object]) -> Record | RejectedRecord | None:
        """None for an empty row, or for the header again where two exports were joined."""
        if cells == self.cells or is_empty(cells):
            return None
        if len(cells) < self._needed or not is_empty(cells[len(self.names) :]):
            return RejectedRecord(
                "bad_row",
                f"the row has {len(cells)} cells and the header has {len(self.names)}. "
                "Put quotes around text that holds a separator or a line break",
            )
        return dict(zip(self._keys, cells, strict=False))


def is_empty(cells: Sequence[object]) -> bool:
    return not any(str(cell).strip() for cell in cells)
