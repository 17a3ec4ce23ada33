"""The ads of several files as one stream. A bad record is reported, and the rest go on."""

import io
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any

import msgspec

from adwatch.schemas.ad import Ad
from adwatch.schemas.dates import Order, shown_order
from adwatch.schemas.errors import AdwatchError, RejectedRecord
from adwatch.stream.files.batches import BATCH_ADS, as_they_come, in_batches
from adwatch.stream.files.formats import check_encoding, read_entries
from adwatch.stream.files.json_values import read_json_lines
from adwatch.stream.files.lines import Entry, UnreadableFile
from adwatch.stream.files.objects import entries_of
from adwatch.stream.files.pictures import Pictures
from adwatch.stream.files.sample import Sample, first_arrivals, first_entries
from adwatch.stream.records.columns import choose
from adwatch.stream.records.decoding import Record
from adwatch.stream.records.guard import Guard
from adwatch.stream.records.labels import as_written, label_in, without_labels
from adwatch.stream.records.originals import with_original
from adwatch.stream.records.reader import RecordReader
from adwatch.stream.records.survey import list_columns
from adwatch.stream.records.worded_dates import without_date_words
from adwatch.stream.sealing import seal_to

STANDARD_INPUT = Path("-")
# Past this many, a file may not have more bad records than bytes. Only a compressed bomb does.
MANY_REJECTED = 10_000
# More ads than are ever between their reading and their linking.
_KEPT_PLACES = 32 * BATCH_ADS
# The causes of an unread field that an option would mend.
_MENDABLE = ("ambiguous_date", "dropped_column")


class Feed:
    """Looks at the start of every file before it gives any ad, and raises if one can't be read or would lose its text.

    `report` gets a line for each rejected record, and for fields that could not be read. `note` gets the columns taken
    and dropped. `fields` pairs a field with the column that it is to be read from. With `checked` off, a dropped
    column that looks like the text or like contacts stops nothing. Where originals are sealed, each ad has its record.
    `pictures` hashes the files that ads name.
    """

    def __init__(
        self,
        files: Sequence[Path],
        date_order: Order | None,
        report: Callable[[str], None],
        *,
        fields: Iterable[tuple[str, str]] = (),
        encoding: str = "utf-8",
        note: Callable[[str], None] = lambda line: None,
        checked: bool = True,
        pictures: Pictures | None = None,
    ) -> None:
        self.files = files
        self.accepted = 0
        self.rejected = 0
        # Ads that lack something which an option would have read.
        self.incomplete = 0
        self.name = ""
        self.encoding = check_encoding(encoding)
        self.samples: dict[str, Sample] = {}
        self._date_order, self._pictures = date_order, pictures
        self._report, self._note, self._checked = report, note, checked
        self._chosen, self._keeps_originals = choose(fields), bool(seal_to())
        self._described: set[str] = set()
        self._finder = RecordReader(self._chosen)
        self._place: int | str = 0
        self._places: dict[int, tuple[str, int | str]] = {}
        self._unread: Counter[str] = Counter()
        self._open_file: io.BufferedReader | None = None
        self._finished_bytes = 0
        for path in filter(lambda path: not _is_pipe(path), files):
            with _named_errors(str(path)), path.open("rb") as file:
                top, _ = first_entries(self._entries(file, path))
            self.samples[str(path)] = Sample.of(list(_good_records(top)), self._chosen)
        self.total_bytes = None if any(map(_is_pipe, files)) else sum(path.stat().st_size for path in files)
        if self.total_bytes is not None:
            self._check_chosen()
        for name in self.samples:
            self._check_dropped(name)

    def __iter__(self) -> Iterator[Ad]:
        return (ad for ad, _ in self._read_files())

    def batches(self, size: int) -> Iterator[list[Ad]]:
        """At most `size` ads at a time. Those of a pipe don't wait for a batch to fill."""
        return as_they_come(self, size) if self.total_bytes is None else in_batches(self, size)

    def numbered(self, records: Iterable[Record | Ad] | None = None) -> Iterator[dict[int, Ad]]:
        """Batches of the files' ads, or of a program's own records, with numbers for `reject_failed`."""
        numbers = count(self.accepted)
        for batch in self.batches(BATCH_ADS) if records is None else in_batches(self.from_records(records), BATCH_ADS):
            yield {next(numbers): ad for ad in batch}

    def labelled(self, *labels: str) -> Iterator[tuple[Ad, dict[str, Any]]]:
        """Each ad with those values of its record, None where one is missing.

        Title and text stay exactly as written, since labels may hold offsets into them.
        """
        for ad, record in self._read_files(labels):
            written = {field: as_written(record, getattr(ad, field)) for field in ("title", "text")}
            yield msgspec.structs.replace(ad, **written), {label: label_in(record, label) for label in labels}

    def from_lines(self, name: str, lines: Iterable[bytes]) -> Iterator[Ad]:
        """The ads in JSON Lines from elsewhere, such as a growing file, each as soon as its line arrives."""
        text = (line.decode(self.encoding, "surrogateescape") for line in lines)
        yield from (ad for ad, _ in self._read(name, read_json_lines(text, self._finder.is_ad)))

    def from_records(self, records: Iterable[Record | Ad]) -> Iterator[Ad]:
        """The ads in a program's own records."""
        again = (lambda: _good_records(entries_of(records))) if isinstance(records, Sequence) else None
        return (ad for ad, _ in self._read("the records", entries_of(records), first_entries, again))

    def reject(self, rejection: RejectedRecord) -> None:
        """Reports the record that was read last."""
        self.rejected += 1
        self._report_here(str(rejection))

    def reject_failed(self, failed: Mapping[int, RejectedRecord]) -> None:
        """Reports ads that were read, and on which the work then failed."""
        for number, rejection in failed.items():
            self.rejected += 1
            self._report(f"{_written(*self._places[number % _KEPT_PLACES])}: {rejection}")

    @property
    def bytes_read(self) -> int:
        file = self._open_file
        return self._finished_bytes + (file.tell() if file and not file.closed else 0)

    def _entries(self, file: io.BufferedReader, path: Path) -> Iterator[Entry]:
        return read_entries(file, Path("-.jsonl") if path == STANDARD_INPUT else path, self._finder, self.encoding)

    def _check_dropped(self, name: str) -> None:
        sample = self.samples[name]
        if self._checked:
            sample.check(name)
            if (columns := sample.survey.describe()) and columns not in self._described:
                self._described.add(columns)
                self._note(f"{name}: {columns}")

    def _check_chosen(self) -> None:
        """A mistyped column would lose the field."""
        samples = [sample for sample in self.samples.values() if sample.survey.names]
        for field, column in ((field, column) for field, columns in self._chosen.items() for column in columns):
            if samples and not any((field, column) in sample.found for sample in samples):
                columns = list_columns(samples[0].survey.names)
                raise AdwatchError(f"--field {field}={column}: no such column. The first records have {columns}")

    def _read_files(self, labels: Sequence[str] = ()) -> Iterator[tuple[Ad, Record]]:
        self._finished_bytes = 0
        for path in self.files:
            if _is_pipe(path):
                name = "standard input" if path == STANDARD_INPUT else str(path)
                yield from self._read(name, self._pipe_entries(path), labels=labels)
                continue
            status = path.stat()
            saved_at = datetime.fromtimestamp(int(status.st_mtime), UTC)
            with path.open("rb") as self._open_file:
                entries, again = self._entries(self._open_file, path), partial(self._records_in, path)
                yield from self._read(str(path), entries, first_entries, again, saved_at, labels)
            self._finished_bytes += status.st_size

    def _pipe_entries(self, path: Path) -> Iterator[Entry]:
        is_standard = path == STANDARD_INPUT
        with open(sys.stdin.fileno() if is_standard else path, "rb", closefd=not is_standard) as file:
            yield from self._entries(file, path)

    def _read(
        self,
        name: str,
        entries: Iterator[Entry],
        take_first: Callable[[Iterator[Entry]], tuple[list[Entry], Iterator[Entry]]] = first_arrivals,
        again: Callable[[], Iterable[Record]] | None = None,
        saved_at: datetime | None = None,
        labels: Sequence[str] = (),
    ) -> Iterator[tuple[Ad, Record]]:
        """`again` gives all the records once more, for what the first can't settle. A stored file has `saved_at`."""
        with _named_errors(name):
            top, rest = take_first(entries)
        first = list(_good_records(top))
        if not saved_at:
            self.samples[name] = Sample.of(first, self._chosen)
            if take_first is first_entries:  # A pipe's first records may be too few to show every column.
                self._check_chosen()
            self._check_dropped(name)
        reader = self.samples[name].reader(first, self._date_order)
        reader.find_order = lambda: _order_of(again() if again else first, reader)
        reader.all_records = again
        return self._parse(name, chain(top, rest), reader, first, saved_at, labels)

    def _parse(
        self,
        name: str,
        entries: Iterator[Entry],
        reader: RecordReader,
        sample: list[Record],
        now: datetime | None,
        labels: Sequence[str],
    ) -> Iterator[tuple[Ad, Record]]:
        self.name, self._place, self._unread = name, "start", Counter()
        reader.on_unread = self._keep_without
        guard = Guard(reader, lambda line: self._report_here(line, self._note), sample)
        many_rejected, unnoted_from = self.rejected + MANY_REJECTED, self.accepted + len(sample)
        try:
            for self._place, record in entries:
                if self.rejected >= many_rejected:
                    self._check_for_bomb(self.rejected - many_rejected + MANY_REJECTED)
                if isinstance(record, RejectedRecord):
                    self.reject(record)
                    continue
                unlabelled = without_labels(record, labels) if labels else record
                plan = reader.plan(tuple(unlabelled))
                if plan.may_have_age and self.accepted >= unnoted_from:
                    reader.note_age(unlabelled, plan)
                try:
                    ad = guard.read(unlabelled, plan, now)
                except RejectedRecord as rejection:
                    self.reject(rejection)
                else:
                    if (ad.images or ad.image_hashes) and self._pictures:
                        ad = self._pictures.hashed(ad, self._keep_without)
                    self._places[self.accepted % _KEPT_PLACES] = name, self._place
                    self.accepted += 1
                    yield with_original(ad, record) if self._keeps_originals else ad, record
        except UnreadableFile as error:
            self.reject(RejectedRecord("unreadable", f"nothing after this could be read: {error}"))
        for field, ads in self._unread.items():
            self._report(f"{name}: {ads:,} {'ad was' if ads == 1 else 'ads were'} kept without {field}")

    def _keep_without(self, field: str, why: RejectedRecord) -> None:
        """Only the first of its kind is reported by place, since a whole column is usually alike."""
        self.incomplete += why.cause in _MENDABLE
        kind = f"{field} ({why.cause.replace('_', ' ')})"
        if kind not in self._unread:
            self._report_here(f"kept without {field}: {why}")
        self._unread[kind] += 1

    def _report_here(self, line: str, report: Callable[[str], None] | None = None) -> None:
        (report or self._report)(f"{_written(self.name, self._place)}: {line}")

    def _check_for_bomb(self, rejected: int) -> None:
        file = self._open_file
        if file and not file.closed and rejected > file.tell():
            raise UnreadableFile("the file unpacks to more bad records than it has bytes")

    def _records_in(self, path: Path) -> Iterator[Record]:
        with path.open("rb") as file:
            yield from _good_records(self._entries(file, path))


def _written(name: str, place: int | str) -> str:
    return f"{name}, line {place}" if isinstance(place, int) else f"{name}, {place}"


def _good_records(entries: Iterable[Entry]) -> Iterator[Record]:
    with suppress(UnreadableFile):
        yield from (record for _, record in entries if not isinstance(record, RejectedRecord))


def _order_of(records: Iterable[Record], reader: RecordReader) -> Order | None:
    """The order of day and month, if some date proves it and none proves the other."""
    orders = set()
    for record in records:
        written = reader.row(record, reader.plan(tuple(record))).first("posted_at")
        if isinstance(written, str):
            orders.add(shown_order(written) or shown_order(without_date_words(written)))
    orders.discard(None)
    return orders.pop() if len(orders) == 1 else None


def _is_pipe(path: Path) -> bool:
    return path == STANDARD_INPUT or path.is_fifo() or path.is_char_device()


@contextmanager
def _named_errors(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise AdwatchError(f"{name}: {error.strerror}") from None
    except UnreadableFile as error:
        raise AdwatchError(f"{name}: {error}") from None
