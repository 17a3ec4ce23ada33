"""The enrich worker: raw ads in, enriched ads out. It holds no state, so any number may run."""

import asyncio
from collections.abc import Mapping, Sequence

import msgspec
from aiokafka import ConsumerRecord

from adwatch.schemas.enriched import EnrichedAd
from adwatch.schemas.errors import RejectedRecord
from adwatch.stream.enrich import Enricher, enrich_each
from adwatch.stream.kafka.brokers import Brokers
from adwatch.stream.kafka.feed_counts import FeedCounts
from adwatch.stream.kafka.positions import check_key, enrich_positions, position_header
from adwatch.stream.kafka.publisher import Message
from adwatch.stream.kafka.raw_ads import RawAds, sent_at
from adwatch.stream.kafka.topics import check_ordered
from adwatch.stream.kafka.transport import MessageBatch
from adwatch.stream.kafka.worker import Worker, WorkerOptions
from adwatch.stream.metrics import EnrichMetrics
from adwatch.stream.records.reader import RecordReader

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
        self._counts = FeedCounts(self.metrics, enricher.masker)
        self._raw_ads = RawAds(reader, self.metrics, self._counts.add_empty, keeps_originals=bool(enricher.sealer))
        check_ordered(self.target)
        check_key(brokers, enricher.key.fingerprint)

    async def process(self, batch: MessageBatch) -> None:
        ads, rejected = await self.compute("decode", self._raw_ads.read, batch.records)
        enriched = await self.compute("enrich", enrich_each, self._enricher, ads, rejected)
        messages = await self.compute("encode", _as_messages, batch.records, enriched)
        await self.reject(batch.records, rejected)
        if messages:
            messages[-1] = messages[-1]._replace(headers=[position_header(self.source, batch.positions | batch.ends)])
        indexes = list(enriched)

        def leave_out(at: int) -> None:
            del enriched[indexes[at]]
            reason = f"once enriched, the ad is larger than the max.message.bytes of {self.target.name}"
            rejected[indexes[at]] = RejectedRecord("too_large", reason)

        await self.send(messages, leave_out)
        await self.reject(batch.records, rejected)
        await self.compute("count", self._counts.add, enriched.values())

    async def saved_positions(self, partitions: set[int]) -> Mapping[int, int | None]:
        return await asyncio.to_thread(enrich_positions, self.brokers, partitions)


def _as_messages(records: Sequence[ConsumerRecord], ads: Mapping[int, EnrichedAd]) -> list[Message]:
    for index, ad in ads.items():
        ad.received_at = sent_at(records[index]) or msgspec.UNSET
    return [Message(ad.id.encode(), _encode(ad)) for ad in ads.values()]
