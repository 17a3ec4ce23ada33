"""Takes the first records of a file or a pipe, and decides from them how the whole is to be read."""

import threading
from collections.abc import Iterator
from itertools import chain, islice
from queue import Queue
from typing import NamedTuple

from adwatch.schemas.dates import Order
from adwatch.schemas.errors import AdwatchError
from adwatch.stream.files.batches import gather
from adwatch.stream.files.lines import Entry, UnreadableFile
from adwatch.stream.records.columns import Chosen
from adwatch.stream.records.decoding import Record
from adwatch.stream.records.reader import RecordReader
from adwatch.stream.records.survey import Survey

# Enough to show a column that one ad in fifty fills. The guard watches the rest.
SAMPLE_RECORDS = 250
# How long a pipe's first record waits for others to be judged with.
PIPE_SECONDS = 0.2


class Sample(NamedTuple):
    """What the first records show. It holds none of them, since a run may have thousands of files.

    `chosen` has only the choices that apply to this file, and `found` each chosen field and column that it has.
    """

    chosen: Chosen
    found: frozenset[tuple[str, str]]
    false_ids: frozenset[str]
    survey: Survey

    @classmethod
    def of(cls, records: list[Record], chosen: Chosen) -> "Sample":
        pairs = ((field, column) for field, columns in chosen.items() for column in columns)
        found = frozenset(pair for pair in pairs if _has(records, *pair))
        if chosen and records:
            # A choice may be meant for another of the run's files. It yields only where the field has a usual name.
            yielding = Survey(RecordReader(), records).taken.keys() - {field for field, _ in found}
            chosen = {field: columns for field, columns in chosen.items() if not columns or field not in yielding}
        survey = Survey(_with_ages(RecordReader(chosen), records), records)
        if false_ids := frozenset(survey.false_ids()):
            survey = Survey(_with_ages(RecordReader(chosen, refused=false_ids), records), records)
        return cls(chosen, found, false_ids, survey)

    def reader(self, records: list[Record], order: Order | None) -> RecordReader:
        """A reader that has noted the sample's records."""
        return _with_ages(RecordReader(self.chosen, order, refused=self.false_ids), records)

    def check(self, name: str) -> None:
        if doubts := self.survey.doubts():
            raise AdwatchError(f"{name}: {'. Also, '.join(map(str, doubts[:5]))}")


def first_entries(entries: Iterator[Entry]) -> tuple[list[Entry], Iterator[Entry]]:
    """The sample, and then the rest. Damage after the first record is met again there, in its place."""
    top: list[Entry] = []
    try:
        top.extend(islice(entries, SAMPLE_RECORDS))
    except UnreadableFile as error:
        if not top:
            raise
        return top, _ended_by(error)
    return top, entries


def first_arrivals(entries: Iterator[Entry]) -> tuple[list[Entry], Iterator[Entry]]:
    """The same for a pipe, whose sample is what comes soon after its first record."""
    queue: Queue[Entry | BaseException] = Queue()

    def read_sample() -> None:
        try:
            for entry in islice(entries, SAMPLE_RECORDS):
                queue.put(entry)
            queue.put(StopIteration())
        except BaseException as error:
            queue.put(error)

    def later(arrivals: Iterator[Entry | BaseException]) -> Iterator[Entry]:
        while not isinstance(arrival := next(arrivals), BaseException):
            yield arrival
        if not isinstance(arrival, StopIteration):
            raise arrival
        yield from entries

    threading.Thread(target=read_sample, daemon=True).start()
    while not (arrived := gather(queue, SAMPLE_RECORDS, PIPE_SECONDS)):
        pass
    if isinstance(arrived[0], UnreadableFile):
        raise arrived[0]
    top = [entry for entry in arrived if not isinstance(entry, BaseException)]
    return top, later(chain(arrived[len(top) :], iter(queue.get, None)))


def _with_ages(reader: RecordReader, records: list[Record]) -> RecordReader:
    for record in records:
        reader.note_age(record, reader.plan(tuple(record)))
    return reader


def _has(records: list[Record], field: str, column: str) -> bool:
    reader = RecordReader({field: [column]})
    found = (reader.row(record).plan.columns.get(field) for record in records)
    return any(columns and not columns[0].meaning for columns in found)


def _ended_by(error: BaseException) -> Iterator[Entry]:
    yield from ()
    raise error
