"""Reads the alerts topic from its start, in no consumer group."""

from collections.abc import Iterator

import msgspec

from adwatch.schemas.alert import Alert
from adwatch.schemas.errors import AdwatchError, RejectedRecord
from adwatch.schemas.messages import decode_message
from adwatch.stream.kafka.brokers import Brokers, partitions_of, reader_of
from adwatch.stream.output import print_message

_DECODER = msgspec.json.Decoder(Alert)


def read_alerts(brokers: Brokers, follow: bool) -> Iterator[list[Alert]]:
    """Alerts as they are fetched, repeats included, up to the topic's present end or for ever."""
    topic = brokers.topic(brokers.settings.names.alerts)
    ends = brokers.ends(topic)
    with reader_of(brokers) as consumer:
        consumer.assign(list(partitions_of(topic)))
        positions = brokers.beginnings(topic)
        while follow or any(positions[partition] < end for partition, end in ends.items()):
            fetched = brokers.ask(consumer.poll, timeout_ms=1000)
            if not fetched and not follow and brokers.topic(topic.name).id != topic.id:
                raise AdwatchError(f"{topic.name} was deleted while it was being read")
            alerts = []
            for place, records in fetched.items():
                positions[place.partition] = records[-1].offset + 1
                for record in records:
                    try:
                        alerts.append(decode_message(record.value, _DECODER))
                    except RejectedRecord as rejection:
                        print_message(f"{topic.name}, offset {record.offset}: {rejection}")
            yield alerts
