"""The ads of several files as one stream. A bad record is reported, and the rest go on."""

import io
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from adwatch.schemas.ad import Ad
from adwatch.schemas.dates import AmbiguousDate, Order, shown_order
from adwatch.schemas.errors import AdwatchError, RejectedRecord
from adwatch.schemas.parsing import Record, field_value, parse_ad
from adwatch.stream.files.batches import as_they_come, in_batches
from adwatch.stream.files.formats import as_text, read_entries
from adwatch.stream.files.lines import Entry, UnreadableFile, bounded_lines, read_json_lines

STANDARD_INPUT = Path("-")
# Past this many, a file may not have more bad records than bytes. Only a compressed bomb does.
MANY_REJECTED = 10_000


class Feed:
    """Checks that every file can be read before it gives any ad. `report` gets one line for each rejected record."""

    def __init__(
        self,
        files: Sequence[Path],
        date_order: Order | None,
        report: Callable[[str], None],
        *,
        fields: Iterable[tuple[str, str]] = (),
        encoding: str = "utf-8",
    ) -> None:
        self.files = files
        self.accepted = 0
        self.rejected = 0
        self._date_order = date_order
        self._report = report
        self.name = ""
        self._place: int | str = 0
        self._open_file: io.BufferedReader | None = None
        self._finished_bytes = 0
        for path in files:
            _check_readable(path)
        self.total_bytes = sum(path.stat().st_size for path in files) if all(map(_is_stored, files)) else None

    def __iter__(self) -> Iterator[Ad]:
        return (ad for ad, _ in self._read_files())

    def batches(self, size: int) -> Iterator[list[Ad]]:
        """At most `size` ads at a time. Those of a pipe don't wait for a batch to fill."""
        return as_they_come(self, size) if self.total_bytes is None else in_batches(self, size)

    def from_records(self, records: Iterable[Record | Ad]) -> Iterator[Ad]:
        """The ads in a program's own records."""
        entries = (
            (f"record {number}", msgspec.structs.asdict(record) if isinstance(record, Ad) else record)
            for number, record in enumerate(records, 1)
        )
        return (ad for ad, _ in self._parse("the records", entries, lambda: None))

    def labelled(self, *fields: str) -> Iterator[tuple[Ad, dict[str, Any]]]:
        """Each ad with those fields of its record, None where one is missing.

        Title and text stay exactly as written, since labels may hold offsets into them.
        """
        for ad, record in self._read_files():
            written = {field: str(field_value(record, field) or "") for field in ("title", "text")}
            with suppress(UnicodeError):
                "".join(written.values()).encode()
                ad = msgspec.structs.replace(ad, **written)
            yield ad, {field: field_value(record, field) for field in fields}

    def from_lines(self, name: str, lines: Iterable[str] | Iterable[bytes]) -> Iterator[Ad]:
        """The ads in JSON Lines from elsewhere, such as a growing file, each as soon as its line arrives."""
        return (ad for ad, _ in self._parse(name, read_json_lines(lines), lambda: None))

    def reject(self, rejection: RejectedRecord) -> None:
        """Reports the record that was read last."""
        self.rejected += 1
        place = f"line {self._place}" if isinstance(self._place, int) else self._place
        self._report(f"{self.name}, {place}: {rejection}")

    @property
    def bytes_read(self) -> int:
        file = self._open_file
        return self._finished_bytes + (file.tell() if file and not file.closed else 0)

    def _read_files(self) -> Iterator[tuple[Ad, Record]]:
        self._finished_bytes = 0
        for path in self.files:
            if path == STANDARD_INPUT:
                text = as_text(open(sys.stdin.fileno(), "rb", closefd=False))  # noqa: SIM115
                yield from self._parse("standard input", read_json_lines(bounded_lines(text)), lambda: None)
                continue
            with path.open("rb") as file:
                self._open_file = file if file.seekable() else None
                yield from self._parse(str(path), read_entries(file, path), cache(lambda path=path: _order_in(path)))
            self._finished_bytes += path.stat().st_size

    def _parse(
        self, name: str, entries: Iterator[Entry], order_in_file: Callable[[], Order | None]
    ) -> Iterator[tuple[Ad, Record]]:
        self.name, self._place, order = name, "start", self._date_order
        rejected_before = self.rejected
        try:
            for self._place, record in entries:
                if self.rejected - rejected_before >= MANY_REJECTED:
                    self._check_for_bomb(self.rejected - rejected_before)
                if isinstance(record, RejectedRecord):
                    self.reject(record)
                    continue
                try:
                    try:
                        ad = parse_ad(record, order)
                    except AmbiguousDate:
                        order = order_in_file()
                        ad = parse_ad(record, order)
                except RejectedRecord as rejection:
                    self.reject(rejection)
                else:
                    self.accepted += 1
                    yield ad, record
        except UnreadableFile as error:
            self.reject(RejectedRecord("unreadable", f"nothing after this could be read: {error}"))

    def _check_for_bomb(self, rejected: int) -> None:
        file = self._open_file
        if file and not file.closed and rejected > file.tell():
            raise UnreadableFile("the file unpacks to more bad records than it has bytes")


def _is_stored(path: Path) -> bool:
    """Whether the file can be read twice, as a pipe can't."""
    return path != STANDARD_INPUT and path.is_file()


def _check_readable(path: Path) -> None:
    if path == STANDARD_INPUT or path.is_fifo() or path.is_char_device():
        return
    try:
        with path.open("rb") as file:
            next(read_entries(file, path), None)
    except OSError as error:
        raise AdwatchError(f"{path}: {error.strerror}") from None
    except UnreadableFile as error:
        raise AdwatchError(f"{path}: {error}") from None


def _order_in(path: Path) -> Order | None:
    """The order of day and month, if some date in the file proves it and none proves the other."""
    orders = set()
    if _is_stored(path):
        with path.open("rb") as file, suppress(UnreadableFile):
            for _, record in read_entries(file, path):
                if not isinstance(record, RejectedRecord):
                    orders.add(shown_order(field_value(record, "posted_at")))
    orders.discard(None)
    return orders.pop() if len(orders) == 1 else None
