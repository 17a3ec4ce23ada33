"""Gathers ads into batches: full ones from a file, and whatever has come from a pipe."""

import signal
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from queue import Empty, Queue
from typing import TypeVar

from adwatch.schemas.ad import Ad

BATCH_ADS = 512
# The models need about 200 bytes for each character of a batch. 512 usual ads have under half as many as this.
BATCH_CHARACTERS = 1_000_000
# How long an ad from a pipe waits for others. It is also how soon Ctrl-C is noticed.
GATHER_SECONDS = 0.2
# After Ctrl-C, room for the queue and for what the pipe itself holds.
_LAST_BATCHES = 8

# An ad, or what ended the reading.
_Arrival = Ad | BaseException
Item = TypeVar("Item")


def in_batches(ads: Iterable[Ad], size: int) -> Iterator[list[Ad]]:
    """Batches of `size` ads, or of fewer where they are long."""
    batch: list[Ad] = []
    characters = 0
    for ad in ads:
        batch.append(ad)
        characters += len(ad.text) + len(ad.title)
        if len(batch) == size or characters >= BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def as_they_come(ads: Iterable[Ad], size: int, seconds: float = GATHER_SECONDS) -> Iterator[list[Ad]]:
    """Batches in which no ad has waited more than `seconds` for the others.

    Reading has a thread of its own, since it may block for hours. Ctrl-C takes effect once the caller has had all that
    was read, and a second one at once.
    """
    queue: Queue[_Arrival] = Queue(2 * size)
    threading.Thread(target=_read_into, args=(queue, iter(ads)), daemon=True).start()
    with _interrupt_deferred() as interrupts:
        while True:
            last = bool(interrupts)
            arrived = gather(queue, _LAST_BATCHES * size, GATHER_SECONDS) if last else gather(queue, size, seconds)
            yield from in_batches((ad for ad in arrived if isinstance(ad, Ad)), size)
            end = arrived[-1] if arrived and isinstance(arrived[-1], BaseException) else None
            if end and not isinstance(end, StopIteration):
                raise end
            if last or (end and interrupts):
                raise KeyboardInterrupt
            if end:
                return


def _read_into(queue: Queue[_Arrival], ads: Iterator[Ad]) -> None:
    try:
        while True:
            queue.put(next(ads))
    except BaseException as end:
        queue.put(end)


def gather(queue: Queue[Item], most: int, seconds: float) -> list[Item]:
    """What comes within `seconds` of the first item, up to an exception. Nothing, if no item comes soon."""
    arrived: list[Item] = []
    try:
        arrived.append(queue.get(timeout=GATHER_SECONDS))
        due = time.monotonic() + seconds
        while len(arrived) < most and not isinstance(arrived[-1], BaseException):
            arrived.append(queue.get(timeout=max(0, due - time.monotonic())))
    except Empty:
        pass
    return arrived


@contextmanager
def _interrupt_deferred() -> Iterator[list[int]]:
    """Notes the first Ctrl-C in the list, unless the program handles that signal in a way of its own."""
    interrupts: list[int] = []

    def note(number: int, frame: object) -> None:
        interrupts.append(number)
        signal.signal(signal.SIGINT, signal.default_int_handler)

    is_main = threading.current_thread() is threading.main_thread()
    if is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, note)
    try:
        yield interrupts
    finally:
        if signal.getsignal(signal.SIGINT) is note:
            signal.signal(signal.SIGINT, signal.default_int_handler)
