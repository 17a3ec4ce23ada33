"""A worker's process: its log, which never holds a message's content, and its exit."""

import asyncio
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager

from aiokafka.errors import KafkaError

from adwatch.schemas.errors import AdwatchError, describe_bug
from adwatch.stream.kafka.brokers import describe_failure

log = logging.getLogger("adwatch")


class _NoRepeats(logging.Filter):
    """In an outage, the Kafka client says the same ten times a second."""

    def __init__(self) -> None:
        self._said_at: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        line = record.pathname, record.lineno
        if record.name != log.name and record.created < self._said_at.get(line, 0) + 30:
            return False
        self._said_at[line] = record.created
        return True


@contextmanager
def worker_process() -> Iterator[None]:
    """Sets up a worker's log, and ends the process afterwards, without waiting for Faust's threads."""
    handler = logging.StreamHandler()
    handler.addFilter(_NoRepeats())
    # At lower levels, the libraries log messages' values.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], format="%(asctime)s %(name)s: %(message)s")
    log.setLevel(logging.INFO)
    logging.getLogger("mode.timers").setLevel(logging.ERROR)
    status = 1
    try:
        yield
        status = 0
    except (AdwatchError, OSError, KafkaError) as error:
        log.error("%s", describe_failure(error))
    except (Exception, asyncio.CancelledError) as error:
        log.error("stopped by %s", describe_bug(error))
    finally:
        os._exit(status)
