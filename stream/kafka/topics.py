"""Creates the four topics, or checks them. A topic that exists changes only in what is asked for."""

from collections.abc import Iterator, Mapping
from math import ceil
from typing import Any, NamedTuple

from kafka.admin import ConfigResource
from kafka.errors import InvalidConfigurationError, PolicyViolationError

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.kafka.brokers import Brokers, Topic
from adwatch.stream.output import print_message

HOUR_MS = 3_600_000
# Raw ads hold personal data: three days outlast a weekend's outage and no more. Enriched ads outlast a weekly backup.
RETENTION_HOURS = {"raw": 72, "enriched": 14 * 24, "alerts": 30 * 24, "dead": 14 * 24}
# Kafka deletes whole segments, so a message outlasts its retention by as long as a segment stays open.
LATE_HOURS = 6
# Room for 150,000 ads a day. A size limit under it would delete messages before their time.
BYTES_AN_HOUR = {"raw": 10_000_000, "enriched": 25_000_000, "alerts": 2_000_000, "dead": 1_000_000}
USUAL_REPLICATION = 3


class Wishes(NamedTuple):
    """What the operator asked for. None leaves a topic as it is, and gives a new one the default."""

    raw_partitions: int | None
    replication: int | None
    retention_hours: Mapping[str, int | None]
    late_hours: int = LATE_HOURS


def set_up_topics(brokers: Brokers, wishes: Wishes) -> list[dict[str, Any]]:
    """Every topic is made before an unsafe one is refused."""
    rows = []
    faults: list[str] = []
    for role, usual_hours in RETENTION_HOURS.items():
        name = getattr(brokers.settings.names, role)
        partitions = wishes.raw_partitions if role == "raw" else None
        hours = wishes.retention_hours[role]
        changes: dict[str, str] = {}
        if (topic := brokers.find_topic(name)) is None:
            _create(brokers, name, partitions or 1, wishes.replication, _retention(hours or usual_hours, wishes))
            status = "created"
        else:
            grows = _grow(brokers, topic, partitions, wishes.replication)
            changes = _change_retention(brokers, name, _retention(hours, wishes)) if hours else {}
            status = "changed" if grows or changes else "ok"
        topic = brokers.topic(name)
        if role == "enriched":
            check_ordered(topic)
        # A broker may tell of the old settings for a moment after a change.
        configs = _configs(brokers, name) | changes
        faults += _faults(name, role, configs, wishes.late_hours)
        if role == "raw" and configs.get("message.timestamp.type") == "CreateTime":
            print_message(
                f"{name} goes by its producers' clocks, and Kafka never deletes a segment with a time in the future."
                " Set its message.timestamp.type to LogAppendTime"
            )
        kept = int(configs["retention.ms"]) / HOUR_MS
        rows.append(
            {
                "topic": name,
                "partitions": max(topic.partitions, partitions or 1),
                "replication": topic.replication,
                "retention_hours": int(kept) if kept == int(kept) else kept,
                "status": status,
            }
        )
    if faults:
        raise AdwatchError(".\n".join(faults))
    return rows


def check_ordered(topic: Topic) -> None:
    if topic.partitions != 1:
        raise AdwatchError(
            f"{topic.name} has {topic.partitions} partitions, and linking needs one order."
            " Delete the topic and run `adwatch topics`"
        )


def _retention(hours: int, wishes: Wishes) -> dict[str, str]:
    segment_ms = min(hours * HOUR_MS // 4, wishes.late_hours * HOUR_MS)
    return {"retention.ms": str(hours * HOUR_MS), "segment.ms": str(segment_ms)}


def _create(brokers: Brokers, name: str, partitions: int, replication: int | None, retention: dict[str, str]) -> None:
    replication = replication or min(USUAL_REPLICATION, len(brokers.ask(brokers.admin.describe_cluster)["brokers"]))
    needed = {"retention.ms": retention["retention.ms"], "cleanup.policy": "delete"}
    wanted = {
        "segment.ms": retention["segment.ms"],
        # Retention and latency both count from arrival, whatever time a producer claims.
        "message.timestamp.type": "LogAppendTime",
        "min.insync.replicas": str(max(1, replication - 1)),
    }

    def request(configs: dict[str, str]) -> dict[str, Any]:
        return {name: {"num_partitions": partitions, "replication_factor": replication, "configs": needed | configs}}

    def is_allowed(configs: dict[str, str]) -> bool:
        try:
            brokers.admin.create_topics(request(configs), validate_only=True)
        except (InvalidConfigurationError, PolicyViolationError):
            return False
        return True

    # A managed service keeps some settings to itself.
    if not brokers.ask(is_allowed, wanted):
        wanted = {key: value for key, value in wanted.items() if brokers.ask(is_allowed, {key: value})}
    brokers.ask(brokers.admin.create_topics, request(wanted), wait_for_metadata=True)


def _grow(brokers: Brokers, topic: Topic, partitions: int | None, replication: int | None) -> bool:
    if replication not in (None, topic.replication):
        raise AdwatchError(
            f"{topic.name} has replication {topic.replication}, not {replication}."
            " Change it with Kafka's kafka-reassign-partitions.sh"
        )
    if partitions and partitions < topic.partitions:
        raise AdwatchError(f"{topic.name} has {topic.partitions} partitions, and Kafka can't remove one")
    if grows := partitions not in (None, topic.partitions):
        brokers.ask(brokers.admin.create_partitions, {topic.name: partitions})
    return grows


def _change_retention(brokers: Brokers, name: str, wanted: dict[str, str]) -> dict[str, str]:
    """Returns the settings that changed. Where the segments' length is refused, it stays as it is."""
    present, changes = _configs(brokers, name), {}
    for key, value in wanted.items():
        if present.get(key) != value:
            resource = ConfigResource("TOPIC", name, {key: value})
            outcomes = brokers.ask(brokers.admin.alter_configs, [resource], raise_on_unknown=False)
            if (outcome := outcomes["topic"][name]) == "OK":
                changes[key] = value
            elif key == "retention.ms":
                raise AdwatchError(f"the retention of {name} can't be changed: {outcome}")
    return changes


def _configs(brokers: Brokers, name: str) -> dict[str, str]:
    keys = ("retention.ms", "retention.bytes", "segment.ms", "cleanup.policy", "message.timestamp.type")
    resource = ConfigResource("TOPIC", name, dict.fromkeys(keys))
    found = brokers.ask(brokers.admin.describe_configs, [resource], config_filter="all")["topic"].get(name)
    if not found:
        raise AdwatchError(f"the settings of {name} can't be read. The user needs the DescribeConfigs right")
    return {key: config["value"] for key, config in found.items()}


def _faults(name: str, role: str, configs: Mapping[str, str], late_hours: int) -> Iterator[str]:
    """How the topic would keep messages for longer than it says, or for less long."""
    if configs["cleanup.policy"] != "delete":
        yield f"{name} is compacted, which would drop unread messages. Set its cleanup.policy to delete"
    if (hours := int(configs["retention.ms"]) / HOUR_MS) < 0:
        yield f"{name} keeps its messages for ever. Bound it with --{role}-hours"
    elif (late := int(configs.get("segment.ms") or 0) / HOUR_MS) > late_hours:
        yield (
            f"{name} keeps a message up to {late:g} hours past its retention, because of its segment.ms. Shorten that"
            f" with --{role}-hours {ceil(hours)}, or where the service allows no change, accept it with"
            f" --late-hours {ceil(late)}"
        )
    if 0 <= (limit := int(configs.get("retention.bytes") or -1)) < (least := round(hours * BYTES_AN_HOUR[role])):
        yield (
            f"{name} deletes messages before their time once it holds {limit:,} bytes. Set its retention.bytes to -1,"
            f" or to {least} or more"
        )
