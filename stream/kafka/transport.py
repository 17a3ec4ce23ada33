"""Faust, made to pass whole fetches to an agent, and to commit only what the agent has finished.

Faust spends about 250 µs on each event, and acknowledges events even when an agent fails. Here one event is one
fetch, and each fetch starts where the last finished one ended, so whatever Faust drops in a rebalance is read again.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import faust
from aiokafka import AIOKafkaConsumer, ConsumerRecord, OffsetAndMetadata, TopicPartition
from aiokafka.errors import IllegalStateError, KafkaError
from faust.app import base
from faust.transport.drivers import aiokafka as driver
from faust.types import TP, ConsumerMessage

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.kafka.brokers import Topic, describe_failure
from adwatch.stream.settings import KafkaSettings

log = logging.getLogger("adwatch")

BATCH_MESSAGES = 500
FETCH_BYTES = 4 * 2**20
# After a batch that is not full, the next one gathers for this long. A batch has a fixed cost of some milliseconds.
GATHER_SECONDS = 0.05
COMMIT_SECONDS = 5
# A broker that has just started may tell of no partitions, and a group then shares out none until it asks again.
METADATA_SECONDS = 5
# A worker keeps its place in the group while it writes a large store afresh. The watchdog ends one that has stalled.
POLL_GAP_SECONDS = 86_400

Result = TypeVar("Result")


@dataclass(repr=False)
class MessageBatch:
    """Messages, and the offset after them in each partition. It has no repr, since Faust logs its events."""

    records: list[ConsumerRecord]
    ends: dict[int, int]
    positions: dict[int, int]


class Recipient(Protocol):
    """What the consumer needs of the worker that it reads for."""

    source: Topic
    note: str

    async def saved_positions(self, partitions: set[int]) -> Mapping[int, int | None]: ...

    async def within_topic(self, positions: Mapping[int, int | None]) -> dict[int, int]: ...

    def may_commit(self) -> bool: ...

    def fail(self, error: BaseException) -> None: ...


class _CommittedOnly(driver.AIOKafkaConsumerThread):
    """Skips the messages of aborted transactions. Faust offers that only with transactions of its own."""

    def _create_worker_consumer(self, transport: Any) -> AIOKafkaConsumer:
        consumer = super()._create_worker_consumer(transport)
        consumer._isolation_level = "read_committed"
        return consumer


class BatchConsumer(driver.Consumer):
    def __init__(self, recipient: Recipient, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._recipient = recipient
        # The offset after the last finished message of each partition, and the rebalance that they date from.
        self._positions: dict[int, int] = {}
        self._positions_from = -1
        self._committed: dict[int, int] = {}
        self._busy = asyncio.Lock()
        self._wanted = asyncio.Event()
        self._gather = False

    @property
    def positions(self) -> dict[int, int] | None:
        """A copy for any thread, or None until the worker has its place in the group."""
        return dict(self._positions) if self._positions_from == self.app.rebalancing_count else None

    @asynccontextmanager
    async def working_on(self, batch: MessageBatch) -> AsyncIterator[None]:
        """Leaving it without an exception is the only acknowledgement."""
        async with self._busy:
            yield
            batch.positions.update(batch.ends)
        self._wanted.set()

    async def finish(self) -> None:
        """Lets the batch in hand finish, commits it, and starts no other."""
        await self._busy.acquire()
        await self._commit_positions()

    async def leave_group(self) -> None:
        await self._in_client_thread(self._client.stop())

    async def getmany(self, timeout: float) -> AsyncIterator[tuple[TP, ConsumerMessage]]:
        try:
            batch = await self._next_batch(timeout)
        except Exception as error:
            self._recipient.fail(error)
            await self.wait_until_stopped()
            return
        if batch:
            self._wanted.clear()
            place = TP(self._recipient.source.name, next(iter(batch.ends)))
            generation = self.app.consumer_generation_id
            # Faust drops an event whose offset is below the last one's, so all have the same.
            value: Any = batch
            event = ConsumerMessage(*place, 0, 0, 0, None, None, value, None, 1, 1, place, generation_id=generation)
            yield place, event

    async def seek_to_committed(self) -> dict[TP, int]:
        """Faust calls this after each rebalance, in which it may have dropped a batch. Each fetch seeks for itself."""
        self._wanted.set()
        return {}

    async def force_commit(self, *arguments: Any, **options: Any) -> bool:
        """Faust calls this on its commit timer."""
        try:
            await self._in_client_thread(self._check_membership())
        except KafkaError as error:
            self._recipient.fail(
                AdwatchError(f"can't join the consumer group {self.app.conf.id}: {describe_failure(error)}")
            )
        return self.positions is not None and await self._commit_positions()

    async def on_partitions_revoked(self, revoked: set[TP]) -> None:
        async with self._busy:
            await self._commit_positions()
            self._positions, self._committed = {}, {}
        await super().on_partitions_revoked(revoked)

    def verify_event_path(self, now: float, tp: TP) -> None:
        """The worker's watchdog does this job."""

    def _new_consumer_thread(self) -> _CommittedOnly:
        return _CommittedOnly(self, loop=self.loop, beacon=self.beacon)

    @property
    def _client(self) -> AIOKafkaConsumer:
        return self._thread._ensure_consumer()

    def _in_client_thread(self, work: Coroutine[Any, Any, Result]) -> Awaitable[Result]:
        return asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, self._thread.thread_loop))

    async def _check_membership(self) -> None:
        """aiokafka keeps a broker's refusal for the next fetch, and Faust makes none until it has joined."""
        self._client._coordinator.check_errors()

    async def _next_batch(self, timeout: float) -> MessageBatch | None:
        if self.assignment():
            await self._wanted.wait()
        if self._gather or self.app.rebalancing:
            await asyncio.sleep(GATHER_SECONDS)
        rebalance = self.app.rebalancing_count
        if self.app.rebalancing or not self.flow_active:
            self._gather = True
            return None
        if self._positions_from != rebalance:
            saved = await self._recipient.saved_positions({place.partition for place in self.assignment()})
            positions = await self._recipient.within_topic(saved)
            if self.app.rebalancing_count != rebalance:
                return None
            self._positions, self._positions_from = positions, rebalance
            # The first commit tells other workers of this one's key.
            await self._commit_positions()
        positions = self._positions
        records, ends = await self._in_client_thread(self._fetch(dict(positions), timeout))
        self._gather = len(records) < BATCH_MESSAGES
        if self.app.rebalancing_count != rebalance or not ends:
            return None
        if any(end < positions[partition] for partition, end in ends.items()) or _skips(records, positions):
            # The client has reset its position, or the topic has gaps, as transactions leave.
            moved = await self._recipient.within_topic(dict(positions))
            if moved != positions:
                positions.update(moved)
                return None
        return MessageBatch(records, ends, positions)

    async def _fetch(self, starts: dict[int, int], timeout: float) -> tuple[list[ConsumerRecord], dict[int, int]]:
        client = self._client
        places = {TopicPartition(self._recipient.source.name, partition): start for partition, start in starts.items()}
        try:
            for place, start in places.items():
                if await client.position(place) != start:
                    client.seek(place, start)
            fetched = await client.getmany(timeout_ms=timeout * 1000, max_records=BATCH_MESSAGES)
            ends = {place.partition: end for place in places if (end := await client.position(place)) != places[place]}
        except IllegalStateError:  # A rebalance took a partition away.
            return [], {}
        return [record for place in places for record in fetched.get(place, ())], ends

    async def _commit_positions(self) -> bool:
        positions = dict(self._positions)
        if positions == self._committed or not self._recipient.may_commit():
            return False
        offsets = {
            TopicPartition(self._recipient.source.name, partition): OffsetAndMetadata(offset, self._recipient.note)
            for partition, offset in positions.items()
        }
        try:
            await asyncio.wait_for(self._in_client_thread(self._client.commit(offsets)), COMMIT_SECONDS)
        except (KafkaError, TimeoutError) as error:
            log.warning("a commit failed (%s), so some messages may be read twice", type(error).__name__)
            return False
        self._committed = positions
        return True


def _skips(records: list[ConsumerRecord], positions: dict[int, int]) -> bool:
    firsts = {record.partition: record.offset for record in reversed(records)}
    return any(offset != positions[partition] for partition, offset in firsts.items())


class _WholeBatches(faust.Schema):
    def loads_value(self, app: Any, message: Any, **options: Any) -> MessageBatch:
        return message.value


class BatchApp(faust.App):
    """An app of one agent. It has no tables, web server, producer or folder."""

    consumer: BatchConsumer

    class BootStrategy(base.BootStrategy):
        enable_kafka_producer = False

    def __init__(self, settings: KafkaSettings, group: str, recipient: Recipient, session_seconds: int) -> None:
        self._recipient = recipient
        super().__init__(
            group,
            broker=[f"kafka://{broker}" for broker in settings.addresses],
            broker_credentials=_credentials(settings),
            broker_client_id="adwatch",
            broker_commit_interval=1,
            broker_max_poll_interval=POLL_GAP_SECONDS,
            broker_session_timeout=session_seconds,
            broker_heartbeat_interval=session_seconds / 10,
            broker_request_timeout=max(90, 2 * session_seconds),
            consumer_auto_offset_reset="earliest",
            consumer_max_fetch_size=FETCH_BYTES,
            consumer_metadata_max_age_ms=METADATA_SECONDS * 1000,
            # Or Faust would obey BROKER_URL and other variables that are meant for other programs.
            env_prefix="ADWATCH_FAUST_",
            key_serializer="raw",
            stream_recovery_delay=0,
            stream_wait_empty=False,
            table_standby_replicas=0,
            topic_allow_declare=False,
            topic_disable_leader=True,
            web_enabled=False,
        )

    def add_agent(self, work: Callable[[MessageBatch], Awaitable[None]]) -> None:
        async def agent(batches: faust.StreamT[MessageBatch]) -> None:
            async for batch in batches:
                try:
                    async with self.consumer.working_on(batch):
                        await work(batch)
                except Exception as error:
                    # Faust would log the error's text, which may quote an ad, and start the agent again.
                    self._recipient.fail(error)
                    await self.wait_until_stopped()

        self.agent(self.topic(self._recipient.source.name, schema=_WholeBatches(), acks=False), name=self.conf.id)(
            agent
        )

    def _new_consumer(self) -> BatchConsumer:
        return BatchConsumer(
            self._recipient,
            self.transport,
            callback=self.topics.on_message,
            on_partitions_revoked=self._on_partitions_revoked,
            on_partitions_assigned=self._on_partitions_assigned,
            loop=self.loop,
            beacon=self.beacon,
        )

    def _create_directories(self) -> None:
        pass


def _credentials(settings: KafkaSettings) -> faust.SASLCredentials | faust.SSLCredentials | None:
    if settings.sasl:
        return faust.SASLCredentials(**settings.sasl._asdict(), ssl_context=settings.tls)
    return faust.SSLCredentials(settings.tls) if settings.tls else None
