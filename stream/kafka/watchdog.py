"""Measures a worker's lag from a thread and a connection of its own, and ends a worker that has stalled."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.kafka.brokers import Brokers, Topic
from adwatch.stream.metrics import WorkerMetrics

log = logging.getLogger("adwatch")

POLL_SECONDS = 1
# Without progress or an answer from the broker for this long, a worker is not ready.
READY_SECONDS = 15


class Watchdog:
    def __init__(
        self, brokers: Brokers, group: str, topics: list[Topic], metrics: WorkerMetrics, limit_seconds: float
    ) -> None:
        """The worker reads the first of `topics` in `group`, and writes the rest."""
        self._brokers = brokers
        self._group = group
        self._topics = topics
        self._metrics = metrics
        self._limit_seconds = limit_seconds
        self._well_at = self._answered_at = time.monotonic()
        self._joined = self._paused = False
        self._trouble = "the worker has not joined its group"
        metrics.stalled_seconds.set_function(self.stalled_seconds)

    def stalled_seconds(self) -> float:
        return 0 if self._paused else time.monotonic() - self._well_at

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For upkeep of the store, which takes as long as the store is large, and during which no message is read."""
        self._paused = True
        try:
            yield
        finally:
            self._well_at, self._paused = time.monotonic(), False

    def is_healthy(self) -> bool:
        return self.stalled_seconds() < self._limit_seconds / 2

    def is_ready(self) -> bool:
        return self._joined and self.stalled_seconds() < READY_SECONDS

    def start(self, positions: Callable[[], dict[int, int] | None], fail: Callable[[BaseException], None]) -> None:
        def measure() -> None:
            try:
                self._measure(positions)
            except Exception as error:
                fail(error)

        self._well_at = self._answered_at = time.monotonic()
        threading.Thread(target=measure, daemon=True).start()
        threading.Thread(target=self._end_when_stalled, daemon=True).start()

    def _measure(self, positions: Callable[[], dict[int, int] | None]) -> None:
        before = None
        while True:
            time.sleep(POLL_SECONDS if self._joined else POLL_SECONDS / 10)
            try:
                now = [self._brokers.find_topic(topic.name) for topic in self._topics]
                reached = positions()
                ends = self._brokers.readable_ends(now[0]) if now[0] else {}
                # Only beside another worker is one with no partitions a spare.
                if reached == {} and self._brokers.members(self._group) < 2:
                    reached = None
            except AdwatchError as error:
                log.warning("%s", error)
                continue
            for topic, found in zip(self._topics, now, strict=True):
                if found is None or found.id != topic.id:
                    raise AdwatchError(f"{topic.name} was deleted. Run `adwatch topics` and start again")
            self._answered_at = time.monotonic()
            self._joined = reached is not None
            if reached is None:
                self._trouble = "the worker has no place in its group"
                continue
            lag = sum(max(0, ends.get(partition, 0) - position) for partition, position in reached.items())
            self._metrics.lag.set(lag)
            self._trouble = f"{lag:,} messages are waiting"
            if not lag or reached != before:
                self._well_at = time.monotonic()
            before = reached

    def _end_when_stalled(self) -> None:
        while (left := self._limit_seconds - self.stalled_seconds()) > 0:
            time.sleep(left)
        silent = time.monotonic() - self._answered_at > self._limit_seconds / 2
        trouble = "Kafka doesn't answer" if silent else self._trouble
        log.error("no progress for %d seconds, and %s. Exiting, to be restarted", self._limit_seconds, trouble)
        # Whatever has stalled may hold a lock that an orderly exit needs. A worker is safe to kill at any moment.
        os._exit(1)
