"""Questions to the brokers, through kafka-python, with failures as messages that name the cause."""

import time
from collections.abc import Callable, Iterable
from contextlib import closing
from typing import Any, NamedTuple

from kafka import IsolationLevel, KafkaAdminClient, KafkaConsumer, OffsetAndMetadata, TopicPartition
from kafka.admin import OffsetSpec
from kafka.errors import KafkaError, UnknownTopicOrPartitionError, for_code

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.settings import KafkaSettings

CONNECT_SECONDS = 6
REQUEST_SECONDS = 10
# A broker that has just started takes a few seconds to find its leaders and load its groups.
RETRY_SECONDS = 15


class Topic(NamedTuple):
    """`id` tells a topic from an earlier one of the same name. It is empty before Kafka 2.8."""

    name: str
    id: str
    partitions: int
    replication: int


class Brokers:
    def __init__(self, settings: KafkaSettings, admin: KafkaAdminClient) -> None:
        self.settings = settings
        self.admin = admin

    def ask(self, question: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        deadline = time.monotonic() + RETRY_SECONDS
        while True:
            try:
                return question(*arguments, **options)
            except KafkaError as error:
                if not error.retriable or time.monotonic() > deadline:
                    addresses = ",".join(self.settings.addresses)
                    raise AdwatchError(f"Kafka at {addresses} failed: {describe_failure(error)}") from None
            time.sleep(0.2)

    def find_topic(self, name: str) -> Topic | None:
        (found,) = self.ask(self.admin.describe_topics, [name])
        error = for_code(found["error_code"])
        if error is UnknownTopicOrPartitionError:
            return None
        if not found["partitions"]:
            raise AdwatchError(f"the topic {name} can't be used: {describe_failure(error())}")
        replication = len(found["partitions"][0]["replica_nodes"])
        return Topic(name, found.get("topic_id") or "", len(found["partitions"]), replication)

    def topic(self, name: str) -> Topic:
        if (topic := self.find_topic(name)) is None:
            raise AdwatchError(f"the topic {name} doesn't exist. Run `adwatch topics` first")
        return topic

    def beginnings(self, topic: Topic) -> dict[int, int]:
        """The first offset that each partition still holds."""
        return self._offsets(topic, OffsetSpec.EARLIEST)

    def ends(self, topic: Topic) -> dict[int, int]:
        return self._offsets(topic, OffsetSpec.LATEST)

    def readable_ends(self, topic: Topic) -> dict[int, int]:
        """Where each partition ends, or its first open transaction starts."""
        return self._offsets(topic, OffsetSpec.LATEST, IsolationLevel.READ_COMMITTED)

    def committed(self, group: str, topic: Topic) -> dict[int, OffsetAndMetadata]:
        offsets = self.ask(self.admin.list_group_offsets, {group: list(partitions_of(topic))})[group]
        return {place.partition: commit for place, commit in offsets.items() if commit.offset >= 0}

    def members(self, group: str) -> int:
        return len(self.ask(self.admin.describe_groups, [group])[group]["members"])

    def _offsets(
        self, topic: Topic, which: OffsetSpec, isolation: IsolationLevel = IsolationLevel.READ_UNCOMMITTED
    ) -> dict[int, int]:
        offsets = self.ask(self.admin.list_partition_offsets, dict.fromkeys(partitions_of(topic), which), isolation)
        return {place.partition: found.offset for place, found in offsets.items()}


def partitions_of(topic: Topic) -> Iterable[TopicPartition]:
    return (TopicPartition(topic.name, partition) for partition in range(topic.partitions))


def python_client_options(settings: KafkaSettings) -> dict[str, Any]:
    return settings.client_options() | {
        "bootstrap_timeout_ms": CONNECT_SECONDS * 1000,
        "request_timeout_ms": REQUEST_SECONDS * 1000,
        "reconnect_backoff_max_ms": 1000,
    }


def reader_of(brokers: Brokers) -> closing[KafkaConsumer]:
    """A consumer in no group."""
    options = {"enable_auto_commit": False, "auto_offset_reset": "earliest", "allow_auto_create_topics": False}
    return closing(brokers.ask(KafkaConsumer, **python_client_options(brokers.settings), **options))


def describe_failure(error: Exception) -> str:
    """For the errors of both client libraries."""
    if "AuthorizationFailed" in type(error).__name__:
        return f"{error}. The Kafka user lacks a right: docs/kafka.md lists those of each command"
    return str(error)
