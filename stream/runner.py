"""Enriches a feed of files, on the spare cores where it is large."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache
from multiprocessing.connection import wait
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from adwatch.models.masking.key import Key
from adwatch.schemas.ad import Ad
from adwatch.schemas.enriched import EnrichedAd
from adwatch.stream.files.feed import Feed
from adwatch.stream.garbage import collect_garbage_seldom
from adwatch.stream.halving import MOST_IN_A_ROW, Rejected

if TYPE_CHECKING:
    from adwatch.stream.enrich import Enricher

# Below this size, starting a process costs more time than it saves.
PARALLEL_BYTES = 4_000_000
# Linking is one process, and keeps up with no more enriching ones than this.
MAX_WORKERS = 4

Settings = tuple[Key, str, Path | None, str | None]
# The ads come back as MessagePack, which takes a third of the time that pickling them does.
Outcome = tuple[bytes, Rejected]
_decode = msgspec.msgpack.Decoder(dict[int, EnrichedAd]).decode
_settings: Settings


@contextmanager
def enriching(
    feed: Feed, key: Key, region: str, models: Path | None, seal_to: str | None = None
) -> Iterator[Iterator[dict[int, EnrichedAd]]]:
    """The feed's numbered batches, enriched and in order. A large feed is spread over the spare cores."""
    workers = min(len(os.sched_getaffinity(0)) - 1, MAX_WORKERS)
    if workers < 1 or (feed.total_bytes or 0) < PARALLEL_BYTES:
        from adwatch.stream.enrich import Enricher, enrich_batches

        yield enrich_batches(Enricher(key, region, models, seal_to), feed)
        return
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(workers, context, _start_worker, ((key, region, models, seal_to),)) as pool:
        # An empty batch starts a worker, which then loads its models while this process loads its own.
        yield _in_order(pool, feed, deque([pool.submit(_enrich, {})]), ahead=2 * workers + 2)


def _in_order(
    pool: ProcessPoolExecutor, feed: Feed, pending: deque[Future[Outcome]], ahead: int
) -> Iterator[dict[int, EnrichedAd]]:
    def oldest() -> dict[int, EnrichedAd]:
        enriched, rejected = pending.popleft().result()
        feed.reject_failed(rejected)
        return _decode(enriched)

    for batch in feed.numbered():
        pending.append(pool.submit(_enrich, batch))
        if len(pending) > ahead:
            yield oldest()
    while pending:
        yield oldest()


def _start_worker(settings: Settings) -> None:
    global _settings
    _settings = settings
    collect_garbage_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    wait([parent.sentinel])
    os._exit(1)


@cache
def _enricher() -> "Enricher":
    from adwatch.stream.enrich import Enricher

    return Enricher(*_settings)


def _enrich(ads: dict[int, Ad]) -> Outcome:
    from adwatch.stream.enrich import enrich_each

    rejected: Rejected = {}
    return msgspec.msgpack.encode(enrich_each(_enricher(), ads, rejected, MOST_IN_A_ROW)), rejected
