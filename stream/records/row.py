"""One flat record, read field by field."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from adwatch.schemas.ad import MAX_PICTURES
from adwatch.schemas.dates import Order, parse_date
from adwatch.schemas.errors import RejectedRecord, UnreadField
from adwatch.stream.records.basic import LITERAL_STARTS
from adwatch.stream.records.columns import Column, Plan
from adwatch.stream.records.decoding import Record
from adwatch.stream.records.fields import READERS
from adwatch.stream.records.nesting import items_in
from adwatch.stream.records.scalars import MAX_LABEL_CHARACTERS
from adwatch.stream.records.vocabulary import listed, plain_name, words_in

# What stands between several columns that the user chose for one field.
_JOINTS = {"text": "\n", "title": " ", "city": ", "}


class Row:
    """It notes which columns gave a value to which fields, and why any could not."""

    __slots__ = ("plan", "record", "unread", "used")

    def __init__(self, record: Record, plan: Plan) -> None:
        self.record = record
        self.plan = plan
        self.used: list[tuple[str, str]] = []
        self.unread: dict[str, RejectedRecord] = {}

    def values(self, field: str) -> Iterator[tuple[Column, Any]]:
        """What each of the field's columns holds, the best column first."""
        for column in self.plan.columns.get(field, ()):
            if value := self._read(field, column):
                yield column, value

    def first(self, field: str) -> Any:
        """The best column's value."""
        columns = self.plan.columns.get(field, ())
        if len(columns) > 1 and not columns[0].meaning and field in _JOINTS:
            return _JOINTS[field].join(value for _, value in self.values(field))
        for column in columns:
            if value := self._read(field, column):
                return value
        return None

    def joined(self, *fields: str) -> str | None:
        """Every different contact in the fields' columns, as far as there is room."""
        found = [contacts for field in fields for _, contacts in self.values(field)]
        # One column's repeats stay, as they do in the basic reading.
        text = ", ".join(found[0] if len(found) == 1 else dict.fromkeys(one for many in found for one in many))
        if len(text) > MAX_LABEL_CHARACTERS:
            self.unread[fields[0]] = UnreadField("too_long", f"it was cut at {MAX_LABEL_CHARACTERS:,} characters")
            text = text[: MAX_LABEL_CHARACTERS + 1].rpartition(",")[0]
        return text or None

    def images(self) -> tuple[str, ...]:
        """Those of every column, since a scraper may give both a picture's address and its file."""
        images = tuple(dict.fromkeys(image for _, found in self.values("images") for image in found))
        if len(images) > MAX_PICTURES:
            self.unread["images"] = UnreadField("too_many", f"only an ad's first {MAX_PICTURES} pictures are read")
        return images[:MAX_PICTURES]

    def coordinates(self) -> tuple[float, float] | tuple[None, None]:
        pair = (self.first("latitude") or []) + (self.first("longitude") or []) or self.first("coordinates") or []
        # Sites write 0, 0 for nowhere.
        return (pair[0], pair[1]) if len(pair) == 2 and any(pair) else (None, None)

    def scraped_at(self, order: Order | None) -> datetime | None:
        for _, written in self.values("scraped_at"):
            with suppress(RejectedRecord):
                return parse_date(written, order)
        return None

    def is_of_a_thing(self) -> bool:
        """Whether the record's other columns show that it sells a vehicle, an animal or the like."""
        for key in self.plan.thing_keys:
            if plain_name(str(self.record[key])) not in ("", "none", "nan", "null", "na"):
                return True
        return "category" in self.plan.columns and any(
            not listed("words", "thing_categories").isdisjoint(words_in(name)) for _, name in self.values("category")
        )

    def _read(self, field: str, column: Column) -> Any:
        value = self.record[column.keys[0]]
        if len(column.keys) == 1 and type(value) is str and not value.lstrip().startswith(LITERAL_STARTS):
            written = [value]
        elif not (written := items_in([self.record[key] for key in column.keys])):
            return None
        try:
            value = READERS[field](written, field, column)
        except RejectedRecord as why:
            self.unread.setdefault(field, why)
            return None
        if value:
            self.used.append((field, column.name))
        return value
