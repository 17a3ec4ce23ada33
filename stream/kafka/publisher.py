"""Sends messages in order, once each, and returns only when Kafka has them all."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaError, MessageSizeTooLargeError, RecordListTooLargeError
from aiokafka.partitioner import murmur2

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.kafka.brokers import Topic, describe_failure
from adwatch.stream.settings import KafkaSettings

# Under the 1 MiB that a broker takes by default. It is halved for a topic that takes less.
BATCH_BYTES = 1_000_000


class Message(NamedTuple):
    key: bytes
    value: bytes
    headers: Sequence[tuple[str, bytes]] = ()


# Told the index of a message that is too large for its topic. It gives a smaller one to send instead, or None.
OnTooLarge = Callable[[int], Message | None]


class Publisher:
    """Fills Kafka's record batches itself: a future for each message would cost more than the rest of sending.

    It learns a topic's size limit from the broker's refusals, which takes no right and follows a change.
    """

    def __init__(self, settings: KafkaSettings) -> None:
        self._settings = settings
        self._batch_bytes: dict[str, int] = defaultdict(lambda: BATCH_BYTES)

    async def start(self) -> None:
        self._producer = AIOKafkaProducer(
            **self._settings.client_options(), enable_idempotence=True, max_batch_size=BATCH_BYTES
        )
        try:
            await self._producer.start()
        except KafkaError as error:
            await self.stop()
            raise AdwatchError(f"can't send to Kafka: {describe_failure(error)}") from None

    async def stop(self) -> None:
        await self._producer.stop()

    async def send(self, topic: Topic, messages: Sequence[Message], on_too_large: OnTooLarge | None = None) -> None:
        """Waits out a broker's outage, however long: the caller bounds that."""
        messages = list(messages)
        try:
            for partition, unsent in _by_partition(topic, messages).items():
                while unsent:
                    if sent := await self._send_some(topic.name, partition, [messages[index] for index in unsent]):
                        del unsent[:sent]
                    elif on_too_large is None:
                        raise too_small(topic)
                    elif smaller := on_too_large(unsent[0]):
                        messages[unsent[0]] = smaller
                    else:
                        del unsent[0]
        except KafkaError as error:
            raise AdwatchError(f"can't send to {topic.name}: {describe_failure(error)}") from None

    async def _send_some(self, topic: str, partition: int, messages: Sequence[Message]) -> int:
        """Sends one batch of the first messages, and returns how many. 0 says that the first is too large alone."""
        most = len(messages)
        while most:
            batch = self._producer.create_batch()
            for key, value, headers in messages[:most]:
                # An empty batch takes a message of any size.
                if batch.record_count() and batch.size() + len(value) > self._batch_bytes[topic]:
                    break
                if batch.append(timestamp=None, key=key, value=value, headers=list(headers)) is None:
                    break
            count, size = batch.record_count(), batch.size()
            try:
                await (await self._producer.send_batch(batch, topic, partition=partition))
                return count
            except (MessageSizeTooLargeError, RecordListTooLargeError):
                most = count // 2
                if most:
                    self._batch_bytes[topic] = size // 2
            # The refused batch has left a gap in the producer's sequence numbers, for which the next would be refused.
            await self.stop()
            await self.start()
        return 0


def too_small(topic: Topic) -> AdwatchError:
    return AdwatchError(f"{topic.name} takes only tiny messages. Raise its max.message.bytes")


def _by_partition(topic: Topic, messages: Sequence[Message]) -> dict[int, list[int]]:
    """The indexes of each partition's messages."""
    if topic.partitions == 1:
        return {0: list(range(len(messages)))}
    shares: dict[int, list[int]] = defaultdict(list)
    for index, message in enumerate(messages):
        # As Kafka's own producers choose.
        shares[(murmur2(message.key) & 0x7FFFFFFF) % topic.partitions].append(index)
    return shares
