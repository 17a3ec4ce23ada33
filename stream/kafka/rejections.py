"""Turns unusable messages into dead letters, and stops a worker whose feed is mostly unusable."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence

import msgspec
from aiokafka import ConsumerRecord

from adwatch.schemas.dead_letter import DeadLetter
from adwatch.schemas.errors import AdwatchError, RejectedRecord
from adwatch.stream.kafka.publisher import Message

log = logging.getLogger("adwatch")

# A few stray messages at the end of a feed are committed, so that they don't stand as lag.
STRAYS = 5


class Rejections:
    """Keeps a debt that each rejected message raises and each good one lowers, so it grows only when most are bad.

    While there is a debt, nothing is committed. A restart thus meets the same messages again, and no number of
    restarts drains a broken feed. With no limit there is no debt: the operator has asked for the feed to be drained.
    """

    def __init__(self, limit: int | None) -> None:
        self._limit = limit
        self._debt = 0
        self._any_good = False
        # The latest batch, the debt and `_any_good` before it, and the indexes that have their letter.
        self._batch: Sequence[ConsumerRecord] = ()
        self._before = 0, False
        self._lettered: set[int] = set()

    @property
    def may_commit(self) -> bool:
        return self._debt <= (STRAYS if self._any_good else 0)

    def judge(self, records: Sequence[ConsumerRecord], rejected: Mapping[int, RejectedRecord]) -> list[DeadLetter]:
        """The dead letters for a batch. `rejected` is by index in `records`.

        A batch is judged again when more of it has been rejected, and then gives only the new letters.
        """
        if records is not self._batch:
            self._batch, self._before, self._lettered = records, (self._debt, self._any_good), set()
        self._debt, self._any_good = self._before
        letters = [_dead_letter(records[index], rejected[index]) for index in sorted(rejected.keys() - self._lettered)]
        self._lettered.update(rejected)
        if self._limit is not None:
            for index in range(len(records)):
                self._debt = self._debt + 1 if index in rejected else max(0, self._debt - 1)
            self._any_good |= len(rejected) < len(records)
            if letters and self._debt >= self._limit:
                raise _mostly_rejected(letters)
        for letter in letters:
            log.warning("rejected %s", _describe(letter))
        return letters


def _mostly_rejected(letters: Sequence[DeadLetter]) -> AdwatchError:
    ((cause, _),) = Counter(letter.cause for letter in letters).most_common(1)
    example = next(letter for letter in letters if letter.cause == cause)
    return AdwatchError(
        f"most messages are being rejected, such as {_describe(example)}. They are not committed."
        " Mend their producer, then run once with --drain-rejected to pass them to the dead-letter topic"
    )


def _describe(letter: DeadLetter) -> str:
    return f"{letter.topic}[{letter.partition}] offset {letter.offset}: {letter.reason}"


def _dead_letter(record: ConsumerRecord, rejection: RejectedRecord) -> DeadLetter:
    return DeadLetter(
        cause=rejection.cause,
        reason=str(rejection),
        topic=record.topic,
        partition=record.partition,
        offset=record.offset,
        size=len(record.value or b""),
    )


def as_message(letter: DeadLetter) -> Message:
    return Message(f"{letter.topic}:{letter.partition}:{letter.offset}".encode(), msgspec.json.encode(letter))
