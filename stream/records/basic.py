"""The basic reading of a record: nine fields, each a plain value under one of a few English names.

Most records need no more, and this is quick. It is also all that adwatch read when it wrote stores of format 1. Those
know each ad, and each erased one, by a digest of this reading, so it may not change.
"""

from collections.abc import Callable, Iterable
from datetime import datetime
from operator import attrgetter
from typing import Any

from adwatch.schemas.ad import MAX_CHARACTERS, Ad, FormerReading
from adwatch.schemas.dates import Order, parse_basic_date
from adwatch.schemas.errors import RejectedRecord
from adwatch.stream.records.decoding import Record
from adwatch.stream.records.scalars import read_code, read_contacts, read_hashes, read_label, read_text

ValueReader = Callable[[object, str], object]
BasicStep = tuple[str, str, ValueReader]


def _written_date(value: object, field: str) -> object:
    return read_label(value, field) if isinstance(value, str) else value


# Each field's reader, and its names in order of preference.
BASIC_FIELDS: dict[str, tuple[ValueReader, tuple[str, ...]]] = {
    "text": (read_text, ("text", "description", "body")),
    "title": (read_text, ("title",)),
    "id": (read_code, ("id", "adid", "postid")),
    "posted_at": (_written_date, ("postedat", "date", "timestamp")),
    "city": (read_label, ("city", "location")),
    "source": (read_label, ("source", "site")),
    "phone": (read_contacts, ("phone",)),
    "email": (read_contacts, ("email",)),
    "image_hashes": (read_hashes, ("imagehashes",)),
}
_STEP_OF = {name: (field, read) for field, (read, names) in BASIC_FIELDS.items() for name in names}
_basic_values = attrgetter(*BASIC_FIELDS)
_RANK = {name: rank for rank, name in enumerate(_STEP_OF)}
# How a list, an object or bytes start, where a program has printed one into a cell.
LITERAL_STARTS = ("[", "{", "b'", 'b"')
_NOT_BASIC = (*LITERAL_STARTS, "http")


def basic_steps(keys: Iterable[str]) -> list[BasicStep]:
    """Each key that holds a field, preferred names first."""
    named = [(key, name) for key in keys if (name := "".join(filter(str.isalnum, key.lower()))) in _STEP_OF]
    return [(key, *_STEP_OF[name]) for key, name in sorted(named, key=lambda pair: _RANK[pair[1]])]


def read_basic(record: Record, steps: list[BasicStep], order: Order | None) -> tuple[Ad | None, bool]:
    """The ad, unless some value needs more than this reading, and whether a fuller one would find the same values."""
    fields: dict[str, Any] = {}
    is_whole = True
    try:
        for key, field, read in steps:
            value = record[key]
            # NaN, which pandas writes for an empty cell, is the one value that differs from itself.
            if value is not None and value == value and field not in fields and (value := read(value, field)):
                fields[field] = value
                if type(value) is str and value.startswith(_NOT_BASIC):
                    is_whole = False
        if not 0 < len(fields.get("text", "")) + len(fields.get("title", "")) <= MAX_CHARACTERS:
            return None, False
        if "posted_at" in fields:
            fields["posted_at"], is_as_meant = parse_basic_date(fields["posted_at"], order)
            is_whole &= is_as_meant
    except RejectedRecord:
        return None, False
    return Ad(**fields), is_whole


def differences(basic: Ad, ad: Ad) -> FormerReading:
    """What the basic reading holds wherever a fuller one differs."""
    before, now = _basic_values(basic), _basic_values(ad)
    if before == now:
        return ()
    return tuple(
        (field, value.isoformat() if isinstance(value, datetime) else "" if value is None else value)
        for field, value, other in zip(BASIC_FIELDS, before, now, strict=True)
        if value != other
    )
