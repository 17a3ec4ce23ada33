"""The enrich worker: raw ads in, enriched ads out. It holds no state, so any number may run."""

import asyncio
import logging
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

import msgspec
from aiokafka import ConsumerRecord

from adwatch.schemas.ad import Ad
from adwatch.schemas.enriched import EnrichedAd
from adwatch.schemas.errors import AdwatchError, RejectedRecord, describe_bug
from adwatch.stream.enrich import Enricher
from adwatch.stream.kafka.brokers import Brokers
from adwatch.stream.kafka.positions import check_key, committed_positions
from adwatch.stream.kafka.publisher import MAX_MESSAGE_BYTES, Message
from adwatch.stream.kafka.raw_ads import RawAds
from adwatch.stream.kafka.topics import check_ordered
from adwatch.stream.kafka.transport import MessageBatch
from adwatch.stream.kafka.worker import Rejected, Worker, WorkerOptions
from adwatch.stream.metrics import EnrichMetrics
from adwatch.stream.records.reader import RecordReader

log = logging.getLogger("adwatch")

_encode = msgspec.json.Encoder().encode


class EnrichWorker(Worker):
    metrics: EnrichMetrics

    def __init__(self, brokers: Brokers, enricher: Enricher, reader: RecordReader, options: WorkerOptions) -> None:
        names = brokers.settings.names
        self.source, self.target = brokers.topic(names.raw), brokers.topic(names.enriched)
        self.group = names.enrich_group
        self.metrics = EnrichMetrics()
        super().__init__(brokers, enricher.key.fingerprint, options)
        self._enricher = enricher
        self._raw_ads = RawAds(reader, self.metrics, keeps_originals=bool(enricher.sealer))
        check_ordered(self.target)
        check_key(brokers, enricher.key.fingerprint)

    async def process(self, batch: MessageBatch) -> None:
        ads, rejected = await self.compute("decode", self._raw_ads.read, batch.records)
        enriched = await self.compute("enrich", enrich_each, self._enricher, ads, rejected)
        messages = await self.compute("encode", self._encode, batch.records, enriched, rejected)
        await self.reject(batch.records, rejected)
        await self.send(messages)
        self.metrics.ads_out.inc(len(messages))

    async def saved_positions(self, partitions: set[int]) -> Mapping[int, int | None]:
        def look_up() -> dict[int, int]:
            return committed_positions(self.brokers, self.group, self.brokers.topic(self.source.name))

        committed = await asyncio.to_thread(look_up)
        return {partition: committed.get(partition) for partition in partitions}

    def _encode(
        self, records: Sequence[ConsumerRecord], ads: Mapping[int, EnrichedAd], rejected: Rejected
    ) -> list[Message]:
        messages: list[Message] = []
        with_contact = with_name = 0
        for index, ad in ads.items():
            ad.received_at = datetime.fromtimestamp(records[index].timestamp / 1000, UTC)
            key, value = ad.id.encode(), _encode(ad)
            if len(key) + len(value) > MAX_MESSAGE_BYTES:
                rejected[index] = RejectedRecord("too_large", "once enriched, the ad is too large for a Kafka message")
                continue
            messages.append((key, value))
            with_contact += bool(ad.identifiers) and any(found.type != "image" for found in ad.identifiers)
            with_name += bool(ad.names)
        self.metrics.with_contact.inc(with_contact)
        self.metrics.with_name.inc(with_name)
        return messages


def enrich_each(enricher: Enricher, ads: Mapping[int, Ad], rejected: Rejected) -> dict[int, EnrichedAd]:
    """An ad that breaks a model is found by halving and rejected, or it would stop the worker at every start."""
    try:
        return dict(zip(ads, enricher.enrich(list(ads.values())), strict=True)) if ads else {}
    except (AdwatchError, MemoryError, OSError):
        raise
    except Exception as error:
        if len(ads) == 1:
            log.error("an ad could not be enriched: %s", describe_bug(error))
            rejected[next(iter(ads))] = RejectedRecord("failed", f"enriching raised {type(error).__name__}")
            return {}
    items = list(ads.items())
    half = len(items) // 2
    return enrich_each(enricher, dict(items[:half]), rejected) | enrich_each(enricher, dict(items[half:]), rejected)
