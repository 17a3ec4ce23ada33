"""What training and evaluation read from a record beside its ad."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from adwatch.schemas.errors import RejectedRecord
from adwatch.stream.records.basic import BASIC_FIELDS, basic_steps
from adwatch.stream.records.decoding import Record
from adwatch.stream.records.scalars import read_text
from adwatch.stream.records.vocabulary import plain_name

_plain = lru_cache(maxsize=4096)(plain_name)


def label_in(record: Record, label: str) -> Any:
    """What a record holds under a label's name, as written. None if it holds nothing."""
    names = BASIC_FIELDS[label][1] if label in BASIC_FIELDS else (_plain(label),)
    for value in (value for name in names for key, value in record.items() if _plain(key) == name):
        if value is not None and value == value and not (isinstance(value, str) and not value.strip()):
            return value
    return None


def without_labels(record: Record, labels: Sequence[str]) -> Record:
    """A label such as `seller_id` is the answer, so it may not also link the ads as their account."""
    names = set(map(_plain, labels))
    return {key: value for key, value in record.items() if _plain(key) not in names or basic_steps([key])}


def as_written(record: Record, text: str) -> str:
    """The string that a text was read from, with its own spaces and line breaks."""
    for value in record.values():
        if isinstance(value, str) and text and value != text and len(value) >= len(text):
            with suppress(UnicodeError, RejectedRecord):
                if value.encode() and read_text(value, "text") == text:
                    return value
    return text
