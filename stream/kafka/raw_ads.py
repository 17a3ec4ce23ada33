"""Reads the messages of the raw topic as a file's records are read. What is dropped or unread is logged and counted."""

import logging
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from aiokafka import ConsumerRecord

from adwatch.schemas.ad import Ad
from adwatch.schemas.errors import RejectedRecord
from adwatch.schemas.messages import present
from adwatch.stream.kafka.worker import Rejected, decode_each
from adwatch.stream.metrics import EnrichMetrics, start_at_zero
from adwatch.stream.records.columns import FIELDS
from adwatch.stream.records.decoding import decode_record
from adwatch.stream.records.guard import Guard
from adwatch.stream.records.originals import ORIGINAL_HEADER, with_original
from adwatch.stream.records.reader import RecordReader

log = logging.getLogger("adwatch")

# After the first, one in this many ads that lack a field for the same cause is logged.
LOG_EVERY = 1000


def sent_at(message: ConsumerRecord) -> datetime | None:
    """None where its producer gave no time, or one that can't be."""
    try:
        return datetime.fromtimestamp(message.timestamp / 1000, UTC) if message.timestamp > 0 else None
    except (ValueError, OverflowError, OSError):
        return None


class RawAds:
    """`on_empty` is told the unmasked source of each record that is rejected for having no text."""

    def __init__(
        self,
        reader: RecordReader,
        metrics: EnrichMetrics,
        on_empty: Callable[[str | None], None] = lambda source: None,
        keeps_originals: bool = False,
    ) -> None:
        self._on_empty, self._keeps_originals = on_empty, keeps_originals
        self._reader = reader
        self._guard = Guard(reader, lambda line: log.info("%s: %s", self._place(), line))
        self._metrics = metrics
        self._unread: dict[tuple[str, str], int] = {}
        reader.on_unread = self._keep_without
        start_at_zero(metrics.incomplete, (field for field in FIELDS if field in Ad.__struct_fields__))

    def read(self, messages: Sequence[ConsumerRecord]) -> tuple[dict[int, Ad], Rejected]:
        """Each message's ad, and why the rest have none, both by index."""
        records, rejected = decode_each(messages, lambda message: decode_record(present(message.value)))
        plans = {index: self._reader.plan(tuple(record)) for index, record in records.items()}
        for index, record in records.items():
            self._reader.note_age(record, plans[index])
        ads = {}
        for index, record in records.items():
            self._message = messages[index]
            # Relative dates count from the message's time, so that it reads the same after a restart.
            now = sent_at(self._message)
            try:
                ads[index] = self._guard.read(record, plans[index], now and now.replace(microsecond=0))
                if self._keeps_originals:
                    ads[index] = with_original(ads[index], record, dict(self._message.headers).get(ORIGINAL_HEADER))
            except RejectedRecord as rejection:
                rejected[index] = rejection
                if rejection.cause == "no_text":
                    self._on_empty(self._reader.row(record, plans[index]).first("source"))
        return ads, rejected

    def _place(self) -> str:
        return f"{self._message.topic}[{self._message.partition}] offset {self._message.offset}"

    def _keep_without(self, field: str, why: RejectedRecord) -> None:
        self._metrics.incomplete.labels(field).inc()
        before = self._unread.get((field, why.cause), 0)
        self._unread[field, why.cause] = before + 1
        if before % LOG_EVERY == 0:
            log.warning("%s: kept without %s (%d so far): %s", self._place(), field, before + 1, why)
