"""The link worker: enriched ads in, alerts out. The store, not Kafka, says how far it has read."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import get_args

import msgspec
from aiokafka import ConsumerRecord

from adwatch.schemas.alert import Level, LinkKind
from adwatch.schemas.enriched import EnrichedAd
from adwatch.schemas.errors import AdwatchError, RejectedRecord
from adwatch.schemas.messages import decode_message
from adwatch.stream.kafka.brokers import Brokers
from adwatch.stream.kafka.topics import check_ordered
from adwatch.stream.kafka.transport import MessageBatch
from adwatch.stream.kafka.worker import Worker, WorkerOptions, decode_each
from adwatch.stream.metrics import LinkMetrics, start_at_zero
from adwatch.stream.monitor import Monitor
from adwatch.stream.notifying import Notifier, NotifySettings

log = logging.getLogger("adwatch")

# An analyst's decision may put an alert in the outbox at any time.
OUTBOX_SECONDS = 1
GAUGE_SECONDS = 5
EXPIRY_SECONDS = 3600

_DECODER = msgspec.json.Decoder(EnrichedAd)


class LinkWorker(Worker):
    metrics: LinkMetrics

    def __init__(
        self,
        brokers: Brokers,
        monitor: Monitor,
        keep_days: int | None,
        options: WorkerOptions,
        notify: NotifySettings | None = None,
    ) -> None:
        names = brokers.settings.names
        self.source, self.target = brokers.topic(names.enriched), brokers.topic(names.alerts)
        self.group = names.link_group
        self.metrics = LinkMetrics()
        super().__init__(brokers, monitor.key.fingerprint, options)
        self._monitor, self._store, self._linker, self._keep_days = monitor, monitor.store, monitor.linker, keep_days
        # With the id in its name, a position never applies to a topic that was deleted and made again.
        self._position_name = f"{self.source.name}/{self.source.id}"
        self._links_counted = Counter(self._linker.links_made)
        self._sending = asyncio.Lock()
        start_at_zero(self.metrics.links, get_args(LinkKind))
        start_at_zero(self.metrics.alerts, (*get_args(Level), "none"))
        check_ordered(self.source)
        self._wait_until_alone()
        self._notifier = notify and Notifier(notify, self._store, monitor.key, log.warning)

    async def process(self, batch: MessageBatch) -> None:
        decoded, rejected = await self.compute("decode", decode_each, batch.records, _decode)
        await self.reject(batch.records, rejected)
        ads = list(decoded.values())
        positions = {self._position_name: batch.ends[0]} if self.may_commit() else None
        alerts = await self.compute("link", self._monitor.link, ads, positions)
        if alerts:
            await self._send_outbox()
        self._count(ads, len(alerts))

    async def saved_positions(self, partitions: set[int]) -> Mapping[int, int | None]:
        if partitions:
            return {0: await self.compute("store", self._store.position, self._position_name)}
        # A lone worker is given nothing too, for a moment, by a broker that has just started.
        if await asyncio.to_thread(self.brokers.members, self.group) > 1:
            raise self._not_alone()
        return {}

    async def run_chores(self) -> None:
        await asyncio.gather(
            _every(OUTBOX_SECONDS, self._send_outbox),
            _every(GAUGE_SECONDS, self._measure),
            _every(EXPIRY_SECONDS, self._expire),
        )

    async def _send_outbox(self) -> None:
        """An alert leaves the outbox only once Kafka has it. After a crash between the two, it is sent again."""
        async with self._sending:
            if alerts := await self.compute("store", self._store.outbox.unsent):
                await self.send([(alert.cluster_id.encode(), msgspec.json.encode(alert)) for alert in alerts])
                await self.compute("store", self._store.outbox.mark_sent, alerts)
                for alert in alerts:
                    self.metrics.alerts.labels(alert.level or "none").inc()

    async def _measure(self) -> None:
        values = await self.compute("store", self._gauges)
        for name, gauge in self.metrics.gauges.items():
            gauge.set(values[name])

    def _gauges(self) -> dict[str, int]:
        return {
            "ads": self._store.ads.count(),
            "index_size": self._linker.indexed_texts,
            "largest_cluster": self._store.clusters.largest(),
            "hubs": len(self._store.identifiers.hubs()),
            "undelivered_notices": self._notifier.undelivered() if self._notifier else 0,
        }

    async def _expire(self) -> None:
        if self._keep_days is None:
            return
        from adwatch.stream.desk.retention import expire

        if removed := await self.compute(
            "expire", expire, self._store, self._monitor.audit, "link worker", self._keep_days
        ):
            self.metrics.expired.inc(removed)
            log.info("removed %d ads that were older than %d days", removed, self._keep_days)

    def _count(self, ads: Sequence[EnrichedAd], alerts: int) -> None:
        self.metrics.ads_out.inc(len(ads))
        for kind, made in (self._linker.links_made - self._links_counted).items():
            self.metrics.links.labels(kind).inc(made)
            self._links_counted[kind] += made
        if alerts and (arrivals := [ad.received_at for ad in ads if ad.received_at is not msgspec.UNSET]):
            latency = max(0, time.time() - min(arrivals).timestamp())
            for _ in range(alerts):
                self.metrics.latency.observe(latency)

    def _wait_until_alone(self) -> None:
        """A worker that was killed stays in the group until its session ends. One that stays longer is alive."""
        deadline = time.monotonic() + 1.5 * self.options.session_seconds + 1
        while self.brokers.members(self.group):
            if time.monotonic() > deadline:
                raise self._not_alone()
            time.sleep(0.2)

    def _not_alone(self) -> AdwatchError:
        return AdwatchError(f"another link worker is reading {self.source.name}, and only one may. Stop it first")


async def _every(seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
    while True:
        await chore()
        await asyncio.sleep(seconds)


def _decode(record: ConsumerRecord) -> EnrichedAd:
    ad = decode_message(record.value, _DECODER)
    if msgspec.UNSET in (ad.key_fingerprint, ad.style_fingerprint, ad.vector):
        raise RejectedRecord("wrong_type", "the ad lacks its vector or a fingerprint, so no enrich worker sent it")
    return ad
