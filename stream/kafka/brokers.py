"""Questions to the brokers, through kafka-python, with failures as messages that name the cause."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from kafka import KafkaAdminClient, OffsetAndMetadata, TopicPartition
from kafka.admin import OffsetSpec
from kafka.errors import KafkaError, SaslAuthenticationFailedError, UnknownTopicOrPartitionError, for_code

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
                    raise AdwatchError(f"Kafka at {','.join(self.settings.addresses)} failed: {error}") from None
            time.sleep(0.2)

    def find_topic(self, name: str) -> Topic | None:
        (found,) = self.ask(self.admin.describe_topics, [name])
        error = for_code(found["error_code"])
        if error is UnknownTopicOrPartitionError:
            return None
        if not found["partitions"]:
            raise AdwatchError(f"the topic {name} can't be used: {error.__name__}")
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

    def committed(self, group: str, topic: Topic) -> dict[int, OffsetAndMetadata]:
        offsets = self.ask(self.admin.list_group_offsets, {group: list(partitions_of(topic))})[group]
        return {place.partition: commit for place, commit in offsets.items() if commit.offset >= 0}

    def members(self, group: str) -> int:
        return len(self.ask(self.admin.describe_groups, [group])[group]["members"])

    def _offsets(self, topic: Topic, which: OffsetSpec) -> dict[int, int]:
        offsets = self.ask(self.admin.list_partition_offsets, dict.fromkeys(partitions_of(topic), which))
        return {place.partition: found.offset for place, found in offsets.items()}


def partitions_of(topic: Topic) -> Iterable[TopicPartition]:
    return (TopicPartition(topic.name, partition) for partition in range(topic.partitions))


def python_client_options(settings: KafkaSettings) -> dict[str, Any]:
    return settings.client_options() | {
        "bootstrap_timeout_ms": CONNECT_SECONDS * 1000,
        "request_timeout_ms": REQUEST_SECONDS * 1000,
        "reconnect_backoff_max_ms": 1000,
    }


class _LastFailure(logging.Handler):
    """kafka-python reports every failure to connect as a timeout, and gives the real cause only to its log."""

    cause: BaseException | None = None

    def emit(self, record: logging.LogRecord) -> None:
        for argument in record.args or ():
            if isinstance(argument, BaseException):
                self.cause = max(argument, self.cause or argument, key=_how_telling)


def _how_telling(error: BaseException) -> tuple[bool, bool]:
    """A broker hangs up after it refuses a login, and the last attempt always runs out of time."""
    return isinstance(error, SaslAuthenticationFailedError) or "SSL" in str(error), "Timeout" not in repr(error)


@contextmanager
def connect(settings: KafkaSettings) -> Iterator[Brokers]:
    failure = _LastFailure()
    log = logging.getLogger("kafka")
    log.handlers, log.propagate = [failure], False
    try:
        admin = KafkaAdminClient(**python_client_options(settings))
    except KafkaError as error:
        cause = str(failure.cause or error)
        if "socket disconnected" in cause:
            # When a refusal and the hang-up arrive together, kafka-python drops the refusal.
            cause = "the broker hung up, as it does when authentication fails or only one side uses TLS"
        elif "Invalid frame length" in cause:
            cause = "the answer is not Kafka's, as when only one side uses TLS"
        raise AdwatchError(
            f"can't connect to Kafka at {','.join(settings.addresses)}: {cause}."
            " Check that it runs, and ADWATCH_BROKERS and the ADWATCH_TLS and ADWATCH_SASL variables"
        ) from None
    with closing(admin):
        yield Brokers(settings, admin)
