"""Where a worker goes on from, and the note that goes with each commit."""

import logging
from collections.abc import Mapping
from contextlib import suppress

import msgspec
from kafka import TopicPartition

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.kafka.brokers import Brokers, Topic, reader_of
from adwatch.stream.metrics import WorkerMetrics

log = logging.getLogger("adwatch")

POSITION_HEADER = "adwatch-raw-positions"
# So many of the latest enriched ads hold a batch of each of ten busy workers.
HEADERS_SOUGHT_IN = 5000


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


def position_header(topic: Topic, positions: Mapping[int, int]) -> tuple[str, bytes]:
    """Goes on the last enriched ad of a batch, where it outlasts the group's offsets."""
    return POSITION_HEADER, msgspec.json.encode((topic.id, positions))


def enrich_positions(brokers: Brokers, partitions: set[int]) -> dict[int, int | None]:
    """Kafka forgets an idle group's offsets, by default after a week. The worker then reads all that is left, and the
    enriched ads tell whether what is gone had been read."""
    names = brokers.settings.names
    raw = brokers.topic(names.raw)
    positions, beginnings = committed_positions(brokers, names.enrich_group, raw), brokers.beginnings(raw)
    if in_doubt := {partition for partition in partitions - positions.keys() if beginnings[partition]}:
        with suppress(AdwatchError):  # The user may lack the right to read the enriched ads.
            noted = _positions_in_headers(brokers, raw)
            positions |= {p: min(noted[p], beginnings[p]) for p in in_doubt & noted.keys()}
    return {partition: positions.get(partition) for partition in partitions}


def _positions_in_headers(brokers: Brokers, raw: Topic) -> dict[int, int]:
    enriched = brokers.topic(brokers.settings.names.enriched)
    place, end = TopicPartition(enriched.name, 0), brokers.ends(enriched)[0]
    positions: dict[int, int] = {}
    with reader_of(brokers) as consumer:
        consumer.assign([place])
        consumer.seek(place, max(brokers.beginnings(enriched)[0], end - HEADERS_SOUGHT_IN))
        while brokers.ask(consumer.position, place) < end:
            for record in brokers.ask(consumer.poll, timeout_ms=1000).get(place, ()):
                with suppress(msgspec.DecodeError):
                    header = dict(record.headers).get(POSITION_HEADER) or b""
                    topic_id, noted = msgspec.json.decode(header, type=tuple[str, dict[int, int]])
                    positions |= noted if topic_id == raw.id else {}
    return positions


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
            if first:
                metrics.missed.inc(first)
                log.error(
                    "%s[%d]: offsets 0 to %d are deleted, and there is no record that they were read. Unless they were,"
                    " ingest those ads again",
                    *(topic.name, partition, first - 1),
                )
        elif position > ends[partition]:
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
