"""Sends ads to the raw topic, each as soon as it is read."""

import asyncio
import logging
import time
import zlib
from collections.abc import Awaitable, Iterable, Iterator
from contextlib import suppress

import msgspec

from adwatch.schemas.ad import Ad
from adwatch.schemas.errors import AdwatchError
from adwatch.stream.files.batches import as_they_come
from adwatch.stream.kafka.brokers import Brokers
from adwatch.stream.kafka.publisher import Message, Publisher
from adwatch.stream.output import print_message
from adwatch.stream.records.originals import ORIGINAL_HEADER, AdWithOriginal
from adwatch.stream.records.reader import as_record

BATCH_ADS = 500
# A batch goes at most this often unless it is full.
GATHER_SECONDS = 0.02
SLOW_SECONDS = 5
OUTAGE_SECONDS = 120
CLOSE_SECONDS = 1

_encode = msgspec.json.Encoder().encode


def ingest(brokers: Brokers, ads: Iterable[Ad]) -> tuple[int, int]:
    """Returns how many ads it sent, and how many were too large for the topic."""
    topic = brokers.topic(brokers.settings.names.raw)
    # In an outage, it says the same ten times a second.
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
    read = too_large = 0

    def leave_out(index: int) -> None:
        nonlocal too_large
        too_large += 1
        print_message(f"ad {read + index + 1:,} is larger than the max.message.bytes of {topic.name}, and was not sent")

    with asyncio.Runner() as runner:
        runner.run((publisher := Publisher(brokers.settings)).start())
        try:
            for batch in as_they_come(ads, BATCH_ADS, GATHER_SECONDS):
                runner.run(_in_time(publisher.send(topic, list(map(_message, batch)), leave_out)))
                read += len(batch)
        except TimeoutError:
            raise AdwatchError(
                f"Kafka took no ads for {OUTAGE_SECONDS} seconds, after the first {read:,}."
                " Send the feed again when it is back: repeats change nothing"
            ) from None
        finally:
            with suppress(TimeoutError):
                runner.run(asyncio.wait_for(publisher.stop(), CLOSE_SECONDS))
    return read - too_large, too_large


async def _in_time(sending: Awaitable[None]) -> None:
    message = f"Kafka is not taking ads. Waiting for up to {OUTAGE_SECONDS} seconds"
    warning = asyncio.get_running_loop().call_later(SLOW_SECONDS, print_message, message)
    await asyncio.wait_for(sending, OUTAGE_SECONDS)
    warning.cancel()


def _message(ad: Ad) -> Message:
    headers = [(ORIGINAL_HEADER, ad.original)] if isinstance(ad, AdWithOriginal) else []
    return Message(message_key(ad), _encode(as_record(ad)), headers)


def message_key(ad: Ad) -> bytes:
    """One of 4,096 keys, the same for an ad and its edits. An id may be a phone number, and this gives none away."""
    return b"%03x" % (zlib.crc32(f"{ad.source}:{ad.id or ad.text + ad.title}".encode()) & 0xFFF)


def paced(ads: Iterable[Ad], rate: float) -> Iterator[Ad]:
    """At most `rate` ads a second. No more than a second's delay is made up for."""
    due = time.monotonic()
    for ad in ads:
        now = time.monotonic()
        due = max(due, now - 1)
        time.sleep(max(0, due - now))
        due += 1 / rate
        yield ad
