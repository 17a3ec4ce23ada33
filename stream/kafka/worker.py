"""What both workers do around their own step: read, send dead letters, commit, report, stop."""

import asyncio
import gc
import logging
import signal
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

import msgspec
from aiokafka import ConsumerRecord

from adwatch.schemas.dead_letter import CAUSES
from adwatch.schemas.errors import AdwatchError, RejectedRecord
from adwatch.stream.halving import Rejected
from adwatch.stream.kafka.brokers import Brokers, Topic
from adwatch.stream.kafka.positions import Note, resume
from adwatch.stream.kafka.publisher import Message, OnTooLarge, Publisher
from adwatch.stream.kafka.rejections import Rejections, as_message
from adwatch.stream.kafka.transport import BatchApp, MessageBatch
from adwatch.stream.kafka.watchdog import Watchdog
from adwatch.stream.metrics import WorkerMetrics, serve, start_at_zero

log = logging.getLogger("adwatch")

# Both are spent within the ten seconds that Docker gives a container to stop.
FINISH_SECONDS = 6
LEAVE_SECONDS = 2

Result = TypeVar("Result")


class WorkerOptions(NamedTuple):
    metrics_host: str
    metrics_port: int
    stall_seconds: int
    session_seconds: int
    max_rejected: int | None


class Worker(ABC):
    """One Faust agent, from `source` to `target`. Any failure ends the process, for a supervisor to start again."""

    source: Topic
    target: Topic
    group: str
    metrics: WorkerMetrics

    def __init__(self, brokers: Brokers, key_fingerprint: str, options: WorkerOptions) -> None:
        self.brokers = brokers
        self.options = options
        self.note = msgspec.json.encode(Note(self.source.id, key_fingerprint)).decode()
        self._dead = brokers.topic(brokers.settings.names.dead)
        self._rejections = Rejections(options.max_rejected)
        self._thread = ThreadPoolExecutor(1)
        self._failure: BaseException | None = None
        self._publisher = Publisher(brokers.settings)
        topics = [self.source, self.target, self._dead]
        self.watchdog = Watchdog(brokers, self.group, topics, self.metrics, options.stall_seconds)
        start_at_zero(self.metrics.rejected, CAUSES)

    @abstractmethod
    async def process(self, batch: MessageBatch) -> None:
        """Returns only when all that comes of the batch is safe in Kafka or in the store."""

    @abstractmethod
    async def saved_positions(self, partitions: set[int]) -> Mapping[int, int | None]: ...

    async def run_chores(self) -> None:
        """Runs beside the agent."""
        await asyncio.Event().wait()

    async def within_topic(self, positions: Mapping[int, int | None]) -> dict[int, int]:
        def look_up() -> dict[int, int]:
            # A topic may have gained partitions.
            return resume(self.brokers, self.brokers.topic(self.source.name), positions, self.metrics)

        return await asyncio.to_thread(look_up)

    def may_commit(self) -> bool:
        return self._rejections.may_commit

    async def compute(self, stage: str, work: Callable[..., Result], *arguments: Any) -> Result:
        """Runs on the worker's one thread for models and the store, so that Kafka is served meanwhile."""

        def timed() -> Result:
            with self.metrics.stage_seconds.labels(stage).time():
                return work(*arguments)

        return await self._loop.run_in_executor(self._thread, timed)

    async def send(self, messages: Sequence[Message], on_too_large: OnTooLarge) -> None:
        with self.metrics.stage_seconds.labels("send").time():
            await self._publisher.send(self.target, messages, on_too_large)

    async def reject(self, records: Sequence[ConsumerRecord], rejected: Rejected) -> None:
        """Call it for every batch, before any of it is sent or stored, and again if more is rejected."""
        letters = self._rejections.judge(records, rejected)
        await self._publisher.send(self._dead, list(map(as_message, letters)))
        for letter in letters:
            self.metrics.rejected.labels(letter.cause).inc()

    def fail(self, error: BaseException) -> None:
        """Stops the worker, from any thread."""
        self._failure = self._failure or error
        self._loop.call_soon_threadsafe(self._stop.set)

    def run(self) -> None:
        """Until a signal or a failure. Faust's threads outlive it, so call it within `worker_process`."""
        self._loop = asyncio.new_event_loop()
        asyncio.set_event_loop(self._loop)
        self._stop = asyncio.Event()
        for number in signal.SIGINT, signal.SIGTERM:
            self._loop.add_signal_handler(number, self._stop.set)
        try:
            self._loop.run_until_complete(self._run())
        finally:
            self._thread.shutdown(cancel_futures=True)

    async def _take(self, batch: MessageBatch) -> None:
        self.metrics.ads_in.inc(len(batch.records))
        await self.process(batch)

    async def _run(self) -> None:
        options, watchdog = self.options, self.watchdog
        checks = {"/health": watchdog.is_healthy, "/ready": watchdog.is_ready}
        port = serve(self.metrics, options.metrics_host, options.metrics_port, checks)
        await self._publisher.start()
        app = BatchApp(self.brokers.settings, self.group, self, options.session_seconds)
        app.add_agent(self._take)
        consumer = app.consumer
        watchdog.start(lambda: consumer.positions, self.fail)
        # The models and libraries are a million objects that no collection needs to visit.
        gc.freeze()
        log.info("reading %s, with metrics at http://%s:%d/metrics", self.source.name, options.metrics_host, port)

        self._tasks = [asyncio.create_task(work) for work in (_run_app(app), self.run_chores())]
        for task in self._tasks:
            task.add_done_callback(lambda ended: self.fail(ended.exception() or AdwatchError("Faust stopped")))
        await self._stop.wait()
        if not self._failure:
            with suppress(TimeoutError):
                await asyncio.wait_for(consumer.finish(), FINISH_SECONDS)
        failure = self._failure
        # Leaving spares the next worker the wait for this one's session to end. It fails where Faust never started or
        # Kafka is down, and that is no failure of the work.
        with suppress(Exception, asyncio.CancelledError):
            await asyncio.wait_for(consumer.leave_group(), LEAVE_SECONDS)
        if failure:
            raise failure


async def _run_app(app: BatchApp) -> None:
    await app.start()
    await app.wait_until_stopped()
    if app.crash_reason:
        raise app.crash_reason


def decode_each(
    records: Sequence[ConsumerRecord], decode: Callable[[ConsumerRecord], Result]
) -> tuple[dict[int, Result], Rejected]:
    """What each record holds, and why the rest are unusable, both by index."""
    decoded, rejected = {}, {}
    for index, record in enumerate(records):
        try:
            decoded[index] = decode(record)
        except RejectedRecord as rejection:
            rejected[index] = rejection
        except AdwatchError as error:
            raise AdwatchError(f"{record.topic}[{record.partition}] offset {record.offset}: {error}") from None
    return decoded, rejected
