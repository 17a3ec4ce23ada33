"""Where a worker goes on from, and the note that goes with each commit."""

import logging
from collections.abc import Mapping
from contextlib import suppress

import msgspec

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.kafka.brokers import Brokers, Topic
from adwatch.stream.metrics import WorkerMetrics

log = logging.getLogger("adwatch")


class Note(msgspec.Struct, frozen=True):
    """A commit's metadata: the id of the topic that the offset belongs to, and the fingerprint of the worker's key."""

    topic_id: str
    key: str


def _read_note(metadata: str | None) -> Note | None:
    """None for an offset that an operator set."""
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(metadata or "", type=Note)
    return None


def _own_commits(brokers: Brokers, group: str, topic: Topic) -> dict[int, tuple[int, Note | None]]:
    """A group's commits, without any that a running worker carried over from a deleted topic of the same name."""
    commits = {p: (found.offset, _read_note(found.metadata)) for p, found in brokers.committed(group, topic).items()}
    return {p: (offset, note) for p, (offset, note) in commits.items() if note is None or note.topic_id == topic.id}


def committed_positions(brokers: Brokers, group: str, topic: Topic) -> dict[int, int]:
    return {partition: offset for partition, (offset, _) in _own_commits(brokers, group, topic).items()}


def check_key(brokers: Brokers, fingerprint: str) -> None:
    """Refuses a key other than the one that this deployment's workers have used."""
    names = brokers.settings.names
    for group, topic in (names.link_group, names.enriched), (names.enrich_group, names.raw):
        for _, note in _own_commits(brokers, group, brokers.topic(topic)).values():
            if note and note.key != fingerprint:
                raise AdwatchError(
                    f"ADWATCH_KEY is not the key that {group} has used (fingerprint {note.key}, not {fingerprint}), so"
                    " no contact would match. Set it to that key, or start afresh under a new ADWATCH_TOPIC_PREFIX"
                )


def resume(brokers: Brokers, topic: Topic, saved: Mapping[int, int | None], metrics: WorkerMetrics) -> dict[int, int]:
    """The saved positions, moved inside what the topic holds. In doubt it reads again, since repeats change nothing."""
    beginnings, ends = brokers.beginnings(topic), brokers.ends(topic)
    positions = {}
    for partition, position in saved.items():
        positions[partition] = first = beginnings[partition]
        if position is None:
            continue
        if position > ends[partition]:
            log.warning("%s[%d] ends before offset %d, so it is read from its start", topic.name, partition, position)
        elif position < first:
            metrics.missed.inc(first - position)
            log.error(
                "%s[%d]: offsets %d to %d were deleted before they were read. Ingest those ads again",
                *(topic.name, partition, position, first - 1),
            )
        else:
            positions[partition] = position
    return positions
