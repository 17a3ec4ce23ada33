"""Turns records into ads. A field that can't be read is left out and reported, and only a bad text costs the ad."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache, partial
from typing import Any

import msgspec

from adwatch.schemas.ad import MAX_CHARACTERS, Ad, FormerReading
from adwatch.schemas.dates import AmbiguousDate, Order, parse_date
from adwatch.schemas.errors import RejectedRecord, UnreadField
from adwatch.stream.records.ages import ADULT, OLDEST, YOUNGEST, AgeColumn, years_in
from adwatch.stream.records.basic import differences, read_basic
from adwatch.stream.records.columns import PERSON_AGE, Chosen, Column, Plan, make_plan
from adwatch.stream.records.decoding import Record
from adwatch.stream.records.fields import READERS
from adwatch.stream.records.nesting import flatten, items_in
from adwatch.stream.records.scalars import MAX_LABEL_CHARACTERS, too_long
from adwatch.stream.records.shown import field_option, shown
from adwatch.stream.records.vocabulary import listed, plain_name, words_in
from adwatch.stream.records.worded_dates import read_date

# A feed's records have few different sets of keys, and few sources.
_REMEMBERED = 1024
_LABELS = ("id", "city", "source", "country", "url", "account", "image_hashes")
_STATE_CODE_LETTERS = 3

# Told of each field that an ad is kept without, and why.
OnUnread = Callable[[str, RejectedRecord], None]


class RecordReader:
    """Reads the records of one file or topic.

    `find_order` is asked once, at the first date whose day and month are in doubt. `refused` names columns that no
    field may take by name alone.
    """

    def __init__(
        self,
        chosen: Chosen | None = None,
        order: Order | None = None,
        on_unread: OnUnread = lambda field, why: None,
        find_order: Callable[[], Order | None] | None = None,
        refused: frozenset[str] = frozenset(),
    ) -> None:
        self.chosen = chosen or {}
        self.plan = lru_cache(_REMEMBERED)(partial(make_plan, chosen=self.chosen, refused=refused))
        self.order = order
        self.on_unread = on_unread
        self.find_order = find_order
        self._age_column = lru_cache(_REMEMBERED)(lambda name, source: AgeColumn())

    def read(self, record: Record, plan: Plan, now: datetime | None = None) -> Ad:
        """Relative dates count from the record's own time of scraping, else from `now`, else from the present."""
        basic, is_whole = read_basic(record, plan.basic, self.order)
        if basic and is_whole and plan.is_basic:
            return basic
        order, row = self.order, self.row(record, plan)
        fields = self._fields(row, now)
        if self.order != order:
            basic, _ = read_basic(record, plan.basic, self.order)
        former = _former_reading(record) or (differences(basic, fields) if basic else ())
        return Ad(**fields, former_reading=former)

    def row(self, record: Record, plan: Plan | None = None) -> "Row":
        """The record in columns. Without its plan, dropped objects are opened too."""
        flat = flatten(record, plan.openable if plan else None)
        return Row(flat, self.plan(tuple(flat)))

    def is_ad(self, record: Record) -> bool:
        plan = self.plan(tuple(record))
        return bool(self.row(record, plan).plan.has_body)

    def note_age(self, record: Record, plan: Plan) -> None:
        """Adds to what is known of the record's `age` column. The more records are noted before reading, the better."""
        if plan.is_basic:
            return
        row = self.row(record, plan)
        for column, written in row.values("age"):
            if not _is_of_a_person(column) and not row.is_of_a_thing():
                self._age_column(column.name, row.first("source")).add(written)

    def _fields(self, row: "Row", now: datetime | None) -> dict[str, Any]:
        fields = {"text": row.first("text") or "", "title": row.first("title") or ""}
        why = row.unread.get("text") or row.unread.get("title")
        if why and (why.cause == "too_long" or not (fields["text"] or fields["title"])):
            raise why
        if not (length := len(fields["text"]) + len(fields["title"])):
            raise RejectedRecord("no_text", "the ad has no text, description, body or title")
        if length > MAX_CHARACTERS:
            raise too_long()
        columns = row.plan.columns
        fields |= {field: value for field in _LABELS if field in columns and (value := row.first(field))}
        if "url" not in fields and fields.get("id", "").startswith(("http://", "https://")):
            fields["url"] = fields["id"]
        fields["city"] = _with_state(fields.get("city"), [state for _, state in row.values("state")])
        fields["phone"], fields["email"] = row.joined("phone", "handle"), row.joined("email")
        fields["latitude"], fields["longitude"] = row.coordinates()
        fields["posted_at"], fields["date_is_estimate"] = self._date(row, now)
        fields["age"] = self._age(row, fields.get("source"))
        for field, why in row.unread.items():
            if field in Ad.__struct_fields__ and (not fields.get(field) or field in ("phone", "email")):
                self.on_unread(field, why)
        return fields

    def _date(self, row: "Row", now: datetime | None) -> tuple[datetime | None, bool]:
        for _, written in row.values("posted_at"):
            now = row.scraped_at(self.order) or now or datetime.now(UTC).replace(microsecond=0)
            try:
                try:
                    moment, is_estimate = read_date(written, self.order, now)
                except AmbiguousDate:
                    if not self.find_order:
                        raise
                    self.order, self.find_order = self.find_order(), None
                    moment, is_estimate = read_date(written, self.order, now)
                return moment, is_estimate or row.record.get("date_is_estimate") is True
            except RejectedRecord as why:
                row.unread.setdefault("posted_at", why)
                if isinstance(why, AmbiguousDate):  # An option mends it, so no lesser column stands in.
                    break
        return None, False

    def _age(self, row: "Row", source: str | None) -> int | None:
        for column, written in sorted(row.values("age"), key=lambda pair: not _is_of_a_person(pair[0])):
            years = years_in(written)
            if not years or years > OLDEST:
                continue
            if _is_of_a_person(column):
                return years
            if years < YOUNGEST or row.is_of_a_thing():
                continue
            if self._age_column(column.name, source).is_of_people:
                return years
            if years < ADULT:
                row.unread["age"] = UnreadField(
                    "not_of_people",
                    f"the column {shown(column.name)} holds numbers that are no people's ages, such as days. "
                    f"If they are people's, pass {field_option('age', [column.name])}",
                )
        return None


class Row:
    """One flat record with its plan. It notes which columns gave a value, and why any could not."""

    def __init__(self, record: Record, plan: Plan) -> None:
        self.record = record
        self.plan = plan
        self.used: dict[str, list[str]] = defaultdict(list)
        self.unread: dict[str, RejectedRecord] = {}

    def values(self, field: str) -> Iterator[tuple[Column, Any]]:
        """What each of the field's columns holds, the best column first."""
        for column in self.plan.columns.get(field, ()):
            written = [item for key in column.keys for item in items_in(self.record[key])]
            try:
                value = READERS[field](written, field, column) if written else None
            except RejectedRecord as why:
                self.unread.setdefault(field, why)
                continue
            if value:
                self.used[field].append(column.name)
                yield column, value

    def first(self, field: str) -> Any:
        """The best column's value. Several columns that the user chose for one text are joined."""
        columns = self.plan.columns.get(field, ())
        if len(columns) > 1 and not columns[0].meaning and field in ("text", "title", "city"):
            return {"text": "\n", "title": " ", "city": ", "}[field].join(value for _, value in self.values(field))
        return next(self.values(field), (None, None))[1] if columns else None

    def joined(self, *fields: str) -> str | None:
        """Every different contact in the fields' columns, as far as there is room."""
        contacts = [contact for field in fields for _, found in self.values(field) for contact in found]
        # One column's repeats stay, as they do in the basic reading.
        if sum(len(self.used[field]) for field in fields) > 1:
            contacts = list(dict.fromkeys(contacts))
        text = ", ".join(contacts)
        if len(text) > MAX_LABEL_CHARACTERS:
            self.unread[fields[0]] = UnreadField("too_long", f"it was cut at {MAX_LABEL_CHARACTERS:,} characters")
            text = text[: MAX_LABEL_CHARACTERS + 1].rpartition(",")[0]
        return text or None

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
        if any(plain_name(self.record[key]) not in ("", "none", "nan", "null", "na") for key in self.plan.thing_keys):
            return True
        things = listed("words", "thing_categories")
        return any(not things.isdisjoint(words_in(category)) for _, category in self.values("category"))


def parse_ad(record: Record, order: Order | None = None) -> Ad:
    """The ad in one record, judged alone."""
    reader = RecordReader(order=order)
    return reader.read(record, reader.plan(tuple(record)))


def as_record(ad: Ad) -> dict[str, Any]:
    """A record that reads as this very ad, whatever other records come with it."""
    record = msgspec.to_builtins(ad)
    if ad.age is not None and ad.age < ADULT:
        record[PERSON_AGE] = ad.age
    return record


def _former_reading(record: Record) -> FormerReading:
    with suppress(msgspec.ValidationError):
        return msgspec.convert(record.get("former_reading", ()), FormerReading)
    return ()


def _is_of_a_person(column: Column) -> bool:
    return not column.meaning or any(word in plain_name(column.name) for word in listed("qualifiers", "person"))


def _with_state(city: str | None, states: list[str]) -> str | None:
    """`Reno, NV`. With no city, a province stands for it, and so does a site's region within a state."""
    if not city and states:
        city = next((name for name in states if len(name) > _STATE_CODE_LETTERS), None)
        states = [name for name in states if len(name) <= _STATE_CODE_LETTERS]
    if not city or not states or "," in city:
        return city
    joined, state = f"{city}, {states[0]}", words_in(states[0])
    is_repeat = words_in(city) == state or (len(states[0]) == 2 and words_in(city)[-1:] == state)
    return city if is_repeat or len(joined) > MAX_LABEL_CHARACTERS else joined
