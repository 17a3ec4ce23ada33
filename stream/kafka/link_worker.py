"""The link worker: enriched ads in, alerts out. The store, not Kafka, says how far it has read."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path
from typing import get_args

import msgspec
from aiokafka import ConsumerRecord

from adwatch.schemas.alert import Alert, Level, LinkKind, Verdict
from adwatch.schemas.enriched import EnrichedAd
from adwatch.schemas.errors import AdwatchError, RejectedRecord
from adwatch.schemas.messages import decode_message
from adwatch.stream.desk.retention import expire
from adwatch.stream.halving import work_on_each
from adwatch.stream.kafka.brokers import Brokers, Topic
from adwatch.stream.kafka.positions import committed_positions, resume
from adwatch.stream.kafka.publisher import Message, too_small
from adwatch.stream.kafka.topics import check_ordered
from adwatch.stream.kafka.transport import MessageBatch
from adwatch.stream.kafka.worker import Worker, WorkerOptions, decode_each
from adwatch.stream.metrics import LinkMetrics, start_at_zero
from adwatch.stream.monitor import Monitor
from adwatch.stream.notifying import Notifier, NotifySettings
from adwatch.stream.store.ads import RunningCount
from adwatch.stream.store.records import DAY_SECONDS
from adwatch.stream.store.scrub import rewrite_if_due
from adwatch.stream.store.store import Store

log = logging.getLogger("adwatch")

# An analyst's decision may put an alert in the outbox at any time.
OUTBOX_SECONDS = 1
GAUGE_SECONDS = 5
EXPIRY_SECONDS = 3600
REVIEWED_DAYS = 30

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
        self._links_counted = Counter(self._linker.links_made)
        self._count_ads = RunningCount(self._store.db)
        self._sending = asyncio.Lock()
        start_at_zero(self.metrics.links, get_args(LinkKind))
        start_at_zero(self.metrics.alerts, (*get_args(Level), "none"))
        check_ordered(self.source)
        self._wait_until_alone()
        self._notifier = notify and Notifier(notify, self._store, monitor.key, log.warning)
        self._position_name = _position_name(self.source)
        if self._store.position(self._position_name) is None:
            # From now on the store, and each backup of it, is known as this topic's.
            start = resume(brokers, self.source, {0: None}, self.metrics)[0]
            with self._store.transaction():
                self._store.set_position(self._position_name, start)

    async def process(self, batch: MessageBatch) -> None:
        decoded, rejected = await self.compute("decode", decode_each, batch.records, _decode)
        await self.reject(batch.records, rejected)
        positions = {self._position_name: batch.ends[0]}

        def link(some: list[EnrichedAd]) -> list[Alert]:
            return self._monitor.link(some, positions if len(some) == len(decoded) and self.may_commit() else None)

        alerts = await self.compute("link", work_on_each, link, decoded, rejected, "linking")
        ads = [ad for index, ad in decoded.items() if index not in rejected]
        if len(ads) < len(decoded):
            await self.reject(batch.records, rejected)
            if self.may_commit():
                await self.compute("store", self._monitor.link, [], positions)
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

                def shorten(at: int) -> Message:
                    if (shorter := _shortened(alerts[at])) == alerts[at]:
                        raise too_small(self.target)
                    alerts[at] = shorter
                    return _as_message(shorter)

                await self.send(list(map(_as_message, alerts)), shorten)
                await self.compute("store", self._store.outbox.mark_sent, alerts)
                for alert in alerts:
                    self.metrics.alerts.labels(alert.level or "none").inc()

    async def _measure(self) -> None:
        values = await self.compute("store", self._gauges)
        for name, gauge in self.metrics.gauges.items():
            gauge.set(values[name])
        since = time.time() - REVIEWED_DAYS * DAY_SECONDS
        verdicts = await self.compute("store", self._store.lists.verdict_counts, since)
        for verdict in get_args(Verdict):
            self.metrics.reviewed.labels(verdict).set(verdicts.get(verdict, 0))

    def _gauges(self) -> dict[str, int]:
        self._store.db.check_in_place()
        return {
            "ads": self._count_ads(),
            "index_size": self._linker.indexed_texts,
            "largest_cluster": self._store.clusters.largest(),
            "hubs": len(self._store.identifiers.hubs()),
            "undelivered_notices": self._notifier.undelivered() if self._notifier else 0,
        }

    async def _expire(self) -> None:
        if self._keep_days is not None:
            await self.compute("expire", self._remove_old_ads, self._keep_days)

    def _remove_old_ads(self, keep_days: int) -> None:
        with self.watchdog.paused():
            if removed := expire(self._store, self._monitor.audit, "link worker", keep_days):
                log.info("removed %d ads that were older than %d days", removed, keep_days)
            try:
                rewrite_if_due(self._store)
                self.metrics.rewrite_failed.set(0)
            except AdwatchError as error:
                # A disk that is too full for a copy may have room for months of ads.
                log.error("%s. The next sweep tries again", error)
                self.metrics.rewrite_failed.set(1)
            self.metrics.expired.inc(removed)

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


def check_store(brokers: Brokers, state: Path) -> None:
    """Refuses a store that lacks what earlier link workers have read, since every lead in it would alert again."""
    names = brokers.settings.names
    source = brokers.topic(names.enriched)
    has_read = any(committed_positions(brokers, names.link_group, source).values())
    if Store.exists(state):
        with Store(state) as store:
            if not has_read or store.position(_position_name(source)) is not None:
                return
        trouble = f"the store in {state} has none of it"
    # Kafka forgets an idle group sooner than its alerts.
    elif has_read or any(brokers.ends(brokers.topic(names.alerts)).values()):
        trouble = f"{state} holds no store"
    else:
        return
    raise AdwatchError(
        f"a link worker has read {source.name} before, and {trouble}. Check --state, or run `adwatch restore`."
        " To read the topic from its start, and have its leads alert again, run once with --start-afresh"
    )


def _position_name(topic: Topic) -> str:
    """With the id in its name, a position never applies to a topic that was deleted and made again."""
    return f"{topic.name}/{topic.id}"


def _as_message(alert: Alert) -> Message:
    return Message(alert.cluster_id.encode(), msgspec.json.encode(alert))


def _shortened(alert: Alert) -> Alert:
    """With half of its ads and links. The analyst's page has them all."""
    ad_ids, links = alert.ad_ids[: len(alert.ad_ids) // 2], alert.links[: len(alert.links) // 2]
    return msgspec.structs.replace(alert, ad_ids=ad_ids, links=links)


async def _every(seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
    while True:
        await chore()
        await asyncio.sleep(seconds)


def _decode(record: ConsumerRecord) -> EnrichedAd:
    ad = decode_message(record.value, _DECODER)
    if msgspec.UNSET in (ad.key_fingerprint, ad.style_fingerprint, ad.vector):
        raise RejectedRecord("wrong_type", "the ad lacks its vector or a fingerprint, so no enrich worker sent it")
    return ad
