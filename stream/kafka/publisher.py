"""Sends messages in order, once each, and returns only when Kafka has them all."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from typing import Self

from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaError
from aiokafka.partitioner import murmur2

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.kafka.brokers import Topic
from adwatch.stream.settings import KafkaSettings

# Under the 1 MiB that a broker takes by default, with room for a key and a batch's header.
MAX_MESSAGE_BYTES = 1_000_000

# A key and a value, and perhaps a header.
Message = tuple[bytes | None, bytes] | tuple[bytes | None, bytes, tuple[str, bytes]]


class Publisher:
    """Fills Kafka's record batches itself: a future for each message would cost more than the rest of sending."""

    def __init__(self, producer: AIOKafkaProducer) -> None:
        self._producer = producer

    @classmethod
    async def start(cls, settings: KafkaSettings) -> Self:
        producer = AIOKafkaProducer(
            **settings.client_options(), enable_idempotence=True, max_batch_size=MAX_MESSAGE_BYTES
        )
        try:
            await producer.start()
        except KafkaError as error:
            await producer.stop()
            raise AdwatchError(f"can't send to Kafka: {error}") from None
        return cls(producer)

    async def stop(self) -> None:
        await self._producer.stop()

    async def send(self, topic: Topic, messages: Sequence[Message]) -> None:
        """Waits out a broker's outage, however long: the caller bounds that."""
        try:
            for partition, share in _by_partition(topic, messages).items():
                await self._send_to(topic.name, partition, share)
        except KafkaError as error:
            raise AdwatchError(f"can't send to {topic.name}: {error}") from None

    async def _send_to(self, topic: str, partition: int, messages: Sequence[Message]) -> None:
        sent = 0
        while sent < len(messages):
            # An empty batch takes a message of any size.
            batch = self._producer.create_batch()
            for key, value, *headers in messages[sent:]:
                if batch.append(timestamp=None, key=key, value=value, headers=headers) is None:
                    break
            sent += batch.record_count()
            acknowledged: asyncio.Future = await self._producer.send_batch(batch, topic, partition=partition)
            await acknowledged


def _by_partition(topic: Topic, messages: Sequence[Message]) -> dict[int, Sequence[Message]]:
    if topic.partitions == 1:
        return {0: messages}
    shares: dict[int, list[Message]] = defaultdict(list)
    for message in messages:
        # As Kafka's own producers choose.
        shares[(murmur2(message[0] or b"") & 0x7FFFFFFF) % topic.partitions].append(message)
    return dict(shares)
