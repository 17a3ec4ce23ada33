"""Reads records so that no text and no contact is dropped in silence."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime

from adwatch.schemas.ad import Ad
from adwatch.schemas.errors import RejectedRecord, UnreadField
from adwatch.stream.records.columns import MAX_COLUMNS, Plan
from adwatch.stream.records.decoding import Record
from adwatch.stream.records.reader import RecordReader
from adwatch.stream.records.survey import Survey, list_columns

# A column is left alone once this many of its values have raised no doubt.
TRUSTED_AFTER = 200


class Guard:
    """Watches the columns that a survey of `sample` did not see, which on Kafka is all of them.

    A record whose text is in a dropped column is rejected. One with contacts in a dropped column is kept, and the
    reader's `on_unread` is told. `note` is told of each new dropped column.
    """

    def __init__(self, reader: RecordReader, note: Callable[[str], None], sample: Sequence[Record] = ()) -> None:
        self.reader = reader
        self._note = note
        self._named = {key for record in sample for key in record}
        self._trusted = {key for record in sample for key, value in record.items() if value}
        self._harmless: Counter[str] = Counter()

    def read(self, record: Record, plan: Plan, now: datetime | None = None) -> Ad:
        if not plan.dropped <= self._trusted and (new := [key for key in plan.dropped - self._trusted if record[key]]):
            return self._read_in_doubt(record, plan, now, new)
        return self.reader.read(record, plan, now)

    def _read_in_doubt(self, record: Record, plan: Plan, now: datetime | None, new: list[str]) -> Ad:
        survey = Survey(self.reader, [record], known=record.keys() - new)
        self._name_new_columns(survey.dropped, new)
        doubts = survey.doubts()
        for doubt in doubts:
            if doubt.field == "text" and not doubt.taken and "text" not in self.reader.row(record, plan).plan.columns:
                raise RejectedRecord("no_text", str(doubt))
        ad = self.reader.read(record, plan, now)
        for doubt in doubts:
            self.reader.on_unread(doubt.field, UnreadField("dropped_column", str(doubt)))
        if not doubts:
            self._harmless.update(key for key in new if key in self._named)
            self._trusted.update(key for key in new if self._harmless[key] >= TRUSTED_AFTER)
        return ad

    def _name_new_columns(self, dropped: list[str], new: list[str]) -> None:
        # Keys that never repeat must not fill memory or the log.
        unnamed = tuple(key for key in new if key not in self._named) if len(self._named) < MAX_COLUMNS else ()
        self._named.update(unnamed)
        if names := [name for name in dropped if name.startswith(unnamed)]:
            self._note(f"dropped {list_columns(names)}")
