"""Sends ads to the raw topic, each as soon as it is read."""

import asyncio
import logging
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress

import msgspec

from adwatch.schemas.ad import Ad
from adwatch.schemas.errors import AdwatchError
from adwatch.stream.files.batches import as_they_come
from adwatch.stream.kafka.brokers import Brokers, Topic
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


def ingest(brokers: Brokers, ads: Iterable[Ad]) -> int:
    """Sends every ad, and returns how many there were."""
    topic = brokers.topic(brokers.settings.names.raw)
    # In an outage, it says the same ten times a second.
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
    sent = 0
    with asyncio.Runner() as runner:
        publisher = runner.run(Publisher.start(brokers.settings))
        try:
            for batch in as_they_come(ads, BATCH_ADS, GATHER_SECONDS):
                runner.run(_send(publisher, topic, list(map(_message, batch))))
                sent += len(batch)
        except TimeoutError:
            raise AdwatchError(
                f"Kafka took no ads for {OUTAGE_SECONDS} seconds, after the first {sent:,}."
                " Send the feed again when it is back: repeats change nothing"
            ) from None
        finally:
            with suppress(TimeoutError):
                runner.run(asyncio.wait_for(publisher.stop(), CLOSE_SECONDS))
    return sent


async def _send(publisher: Publisher, topic: Topic, batch: list[Message]) -> None:
    message = f"Kafka is not taking ads. Waiting for up to {OUTAGE_SECONDS} seconds"
    warning = asyncio.get_running_loop().call_later(SLOW_SECONDS, print_message, message)
    await asyncio.wait_for(publisher.send(topic, batch), OUTAGE_SECONDS)
    warning.cancel()


def _message(ad: Ad) -> Message:
    key, value = message_key(ad), _encode(as_record(ad))
    return (key, value, (ORIGINAL_HEADER, ad.original)) if isinstance(ad, AdWithOriginal) else (key, value)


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
