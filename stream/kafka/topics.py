"""Creates the four topics, or checks them. A topic that exists changes only in what is asked for."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from kafka.admin import ConfigResource

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.kafka.brokers import Brokers, Topic

HOUR_MS = 3_600_000
# Raw ads hold personal data: three days outlast a weekend's outage and no more. Enriched ads outlast a weekly backup.
RETENTION_HOURS = {"raw": 72, "enriched": 14 * 24, "alerts": 30 * 24, "dead": 14 * 24}
USUAL_REPLICATION = 3


class Wishes(NamedTuple):
    """What the operator asked for. None leaves a topic as it is, and gives a new one the default."""

    raw_partitions: int | None
    replication: int | None
    retention_hours: Mapping[str, int | None]


def set_up_topics(brokers: Brokers, wishes: Wishes) -> Iterator[dict[str, Any]]:
    for role, usual_hours in RETENTION_HOURS.items():
        name = getattr(brokers.settings.names, role)
        partitions = wishes.raw_partitions if role == "raw" else None
        hours = wishes.retention_hours[role]
        if (topic := brokers.find_topic(name)) is None:
            _create(brokers, name, partitions or 1, wishes.replication, hours or usual_hours)
            status = "created"
        else:
            status = "changed" if _change(brokers, topic, partitions, wishes.replication, hours) else "ok"
        topic = brokers.topic(name)
        if role == "enriched":
            check_ordered(topic)
        kept = _checked_retention(brokers, name, role, hours)
        yield {
            "topic": name,
            "partitions": max(topic.partitions, partitions or 1),
            "replication": topic.replication,
            "retention_hours": kept,
            "status": status,
        }


def check_ordered(topic: Topic) -> None:
    if topic.partitions != 1:
        raise AdwatchError(
            f"{topic.name} has {topic.partitions} partitions, and linking needs one order."
            " Delete the topic and run `adwatch topics`"
        )


def _retention(hours: int) -> dict[str, str]:
    # Kafka deletes whole segments, and by default fills one for a week.
    return {"retention.ms": str(hours * HOUR_MS), "segment.ms": str(min(hours * HOUR_MS // 4, 6 * HOUR_MS))}


def _create(brokers: Brokers, name: str, partitions: int, replication: int | None, hours: int) -> None:
    replication = replication or min(USUAL_REPLICATION, len(brokers.ask(brokers.admin.describe_cluster)["brokers"]))
    configs = _retention(hours) | {
        "cleanup.policy": "delete",
        # Retention and latency both count from arrival, whatever time a producer claims.
        "message.timestamp.type": "LogAppendTime",
        "min.insync.replicas": str(max(1, replication - 1)),
    }
    topic = {"num_partitions": partitions, "replication_factor": replication, "configs": configs}
    brokers.ask(brokers.admin.create_topics, {name: topic}, wait_for_metadata=True)


def _change(brokers: Brokers, topic: Topic, partitions: int | None, replication: int | None, hours: int | None) -> bool:
    if replication not in (None, topic.replication):
        raise AdwatchError(
            f"{topic.name} has replication {topic.replication}, not {replication}."
            " Change it with Kafka's kafka-reassign-partitions.sh"
        )
    if partitions and partitions < topic.partitions:
        raise AdwatchError(f"{topic.name} has {topic.partitions} partitions, and Kafka can't remove one")
    if grows := partitions not in (None, topic.partitions):
        brokers.ask(brokers.admin.create_partitions, {topic.name: partitions})
    if not hours or _configs(brokers, topic.name)["retention.ms"] == str(hours * HOUR_MS):
        return grows
    resource = ConfigResource("TOPIC", topic.name, _retention(hours))
    if (outcome := brokers.ask(brokers.admin.alter_configs, [resource])["topic"][topic.name]) != "OK":
        raise AdwatchError(f"the retention of {topic.name} can't be changed: {outcome}")
    return True


def _configs(brokers: Brokers, name: str) -> dict[str, str]:
    resource = ConfigResource("TOPIC", name, dict.fromkeys(("retention.ms", "cleanup.policy")))
    found = brokers.ask(brokers.admin.describe_configs, [resource], config_filter="all")["topic"].get(name)
    if not found:
        raise AdwatchError(f"the settings of {name} can't be read. The user needs the DescribeConfigs right")
    return {key: config["value"] for key, config in found.items()}


def _checked_retention(brokers: Brokers, name: str, role: str, just_set: int | None) -> float:
    """The hours that a topic keeps. A broker may tell of the old retention for a moment after a change."""
    configs = _configs(brokers, name)
    if configs["cleanup.policy"] != "delete":
        raise AdwatchError(f"{name} is compacted, which would drop unread messages. Set its cleanup.policy to delete")
    hours = just_set or int(configs["retention.ms"]) / HOUR_MS
    if hours < 0:
        raise AdwatchError(f"{name} keeps its messages for ever. Bound it with --{role}-hours")
    return int(hours) if hours == int(hours) else hours
