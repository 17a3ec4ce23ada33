"""Turns records into ads. A field that can't be read is left out and reported, and only a bad text costs the ad."""

from collections.abc import Callable, Iterable, Set
from datetime import UTC, datetime
from functools import lru_cache, partial
from typing import Any

import msgspec

from adwatch.schemas.ad import MAX_CHARACTERS, Ad, FormerReading
from adwatch.schemas.dates import AmbiguousDate, Order
from adwatch.schemas.errors import RejectedRecord, UnreadField
from adwatch.stream.records.ages import ADULT, OLDEST, YOUNGEST, AgeColumn, years_in
from adwatch.stream.records.basic import differences, read_basic
from adwatch.stream.records.columns import PERSON_AGE, Chosen, Column, Plan, make_plan
from adwatch.stream.records.decoding import Record
from adwatch.stream.records.nesting import flatten
from adwatch.stream.records.originals import RecordOfAd
from adwatch.stream.records.row import Row
from adwatch.stream.records.scalars import MAX_LABEL_CHARACTERS, too_long
from adwatch.stream.records.shown import field_option, shown
from adwatch.stream.records.vocabulary import listed, plain_name, words_in
from adwatch.stream.records.worded_dates import read_date

# A feed's records have few different sets of keys, and few sources.
_REMEMBERED = 1024
_NO_AD = Ad()
_SIMPLE_FIELDS = ("text", "title", "id", "city", "source", "country", "url", "account", "image_hashes")
_STATE_CODE_LETTERS = 3

# Told of each field that an ad is kept without, and why.
OnUnread = Callable[[str, RejectedRecord], None]


class RecordReader:
    """Reads the records of one file or topic.

    `refused` names columns that no field may take by name alone.
    """

    def __init__(
        self,
        chosen: Chosen | None = None,
        order: Order | None = None,
        on_unread: OnUnread = lambda field, why: None,
        refused: frozenset[str] = frozenset(),
    ) -> None:
        self.chosen = chosen or {}
        self.plan = lru_cache(_REMEMBERED)(partial(make_plan, chosen=self.chosen, refused=refused))
        self.order = order
        self.on_unread = on_unread
        # Asked once, at the first date whose day and month are in doubt.
        self.find_order: Callable[[], Order | None] | None = None
        # Where the records can be read again, this gives them all. They are noted at the first age under 18.
        self.all_records: Callable[[], Iterable[Record]] | None = None
        self._has_noted_all = False
        self._age_column = lru_cache(_REMEMBERED)(lambda name, source: AgeColumn())

    def read(self, record: Record, plan: Plan, now: datetime | None = None) -> Ad:
        """Relative dates count from the record's own time of scraping, else from `now`, else from the present."""
        basic, is_whole = read_basic(record, plan.basic, self.order) if plan.basic else (None, False)
        if basic and is_whole and plan.is_basic:
            return basic
        order, row = self.order, self.row(record, plan)
        if basic and is_whole and plan.basic_fields and row.plan.basic_fields == plan.basic_fields:
            fields = self._fields(row, row.plan.columns.keys() - plan.basic_fields, basic, now)
            ad = msgspec.structs.replace(basic, **fields)
        else:
            ad = Ad(**self._fields(row, row.plan.columns.keys(), _NO_AD, now))
        if "photo_hashes" in record or "hash_kind" in record:
            ad = self._with_hashes(ad, record)
        if "former_reading" in record:
            return _with_own_keys(ad, record)
        if self.order != order:
            basic, _ = read_basic(record, plan.basic, self.order)
        if basic and (former := differences(basic, ad)):
            ad = msgspec.structs.replace(ad, former_reading=former)
        return _with_own_keys(ad, record) if "date_is_estimate" in record else ad

    def _with_hashes(self, ad: Ad, record: Record) -> Ad:
        try:
            given = msgspec.convert({key: record[key] for key in ("photo_hashes", "hash_kind") if record.get(key)}, Ad)
        except msgspec.ValidationError:
            why = "hash_kind must be phash or pdq, and photo_hashes as adwatch wrote them"
            self.on_unread("images", UnreadField("wrong_type", why))
            return ad
        return msgspec.structs.replace(ad, photo_hashes=given.photo_hashes[: len(ad.images)], hash_kind=given.hash_kind)

    def row(self, record: Record, plan: Plan | None = None) -> Row:
        """The record in columns. Without its plan, dropped objects are opened too."""
        flat = flatten(record, plan.openable if plan else record)
        return Row(flat, plan if plan and flat is record else self.plan(tuple(flat)))

    def is_ad(self, record: Record) -> bool:
        plan = self.plan(tuple(record))
        texts = (record[key] for column in plan.columns.get("text", ()) for key in column.keys)
        return any(type(text) is str for text in texts) or self.row(record, plan).plan.has_body

    def note_age(self, record: Record, plan: Plan) -> None:
        """Adds to what is known of the record's `age` column. The more records are noted before reading, the better."""
        if plan.may_have_age and not self._has_noted_all:
            row = self.row(record, plan)
            for column, written in row.values("age"):
                if not _is_of_a_person(column) and not row.is_of_a_thing():
                    self._age_column(column.name, row.first("source")).add(written)

    def _note_all_ages(self) -> None:
        """A file that is sorted by the ads' age starts with numbers that adults could have."""
        if self.all_records and not self._has_noted_all:
            self._age_column.cache_clear()
            for record in self.all_records():
                self.note_age(record, self.plan(tuple(record)))
            self._has_noted_all = True

    def _fields(self, row: Row, wanted: Set[str], known: Ad, now: datetime | None) -> dict[str, Any]:
        """What the columns of the `wanted` fields add to what is `known`."""
        fields = {field: value for field in _SIMPLE_FIELDS if field in wanted and (value := row.first(field))}
        if "text" in wanted or "title" in wanted or known is _NO_AD:
            _check_body(len(fields.get("text", known.text)) + len(fields.get("title", known.title)), row)
        if "id" in fields and "url" not in fields and fields["id"].startswith(("http://", "https://")):
            fields["url"] = fields["id"]
        if "state" in wanted:
            fields["city"] = _with_state(fields.get("city", known.city), [state for _, state in row.values("state")])
        if "phone" in wanted or "handle" in wanted:
            fields["phone"] = row.joined("phone", "handle")
        if "email" in wanted:
            fields["email"] = row.joined("email")
        if "images" in wanted:
            fields["images"] = row.images()
        if "latitude" in wanted or "coordinates" in wanted:
            fields["latitude"], fields["longitude"] = row.coordinates()
        if "posted_at" in wanted:
            fields["posted_at"], fields["date_is_estimate"] = self._date(row, now)
        if "age" in wanted:
            fields["age"] = self.age_in(row, fields.get("source", known.source))
        for field, why in row.unread.items():
            if field in Ad.__struct_fields__ and (not fields.get(field) or field in ("phone", "email", "images")):
                self.on_unread(field, why)
        return fields

    def _date(self, row: Row, now: datetime | None) -> tuple[datetime | None, bool]:
        def present() -> datetime:
            return row.scraped_at(self.order) or now or datetime.now(UTC).replace(microsecond=0)

        for _, written in row.values("posted_at"):
            try:
                try:
                    return read_date(written, self.order, present)
                except AmbiguousDate:
                    if not self.find_order:
                        raise
                    self.order, self.find_order = self.find_order(), None
                    return read_date(written, self.order, present)
            except RejectedRecord as why:
                row.unread.setdefault("posted_at", why)
                if isinstance(why, AmbiguousDate):  # An option mends it, so no lesser column stands in.
                    break
        return None, False

    def age_in(self, row: Row, source: str | None) -> int | None:
        """The age that a form states for a person."""
        stated = [(column, years) for column, written in row.values("age") if (years := years_in(written))]
        for column, years in stated:
            if _is_of_a_person(column) and years <= OLDEST:
                return years
        for column, years in stated:
            if not YOUNGEST <= years <= OLDEST or row.is_of_a_thing():
                continue
            if years < ADULT:
                self._note_all_ages()
            if self._age_column(column.name, source).is_of_people:
                return years
            if years < ADULT:
                row.unread["age"] = UnreadField(
                    "not_of_people",
                    f"the column {shown(column.name)} holds numbers that are no people's ages, such as days. "
                    f"If they are people's, pass {field_option('age', [column.name])}",
                )
        return None


def parse_ad(record: Record, order: Order | None = None) -> Ad:
    """The ad in one record, judged alone."""
    reader = RecordReader(order=order)
    return reader.read(record, reader.plan(tuple(record)))


def as_record(ad: Ad) -> dict[str, Any]:
    """A record that reads as this very ad, whatever other records come with it."""
    record = msgspec.to_builtins(ad, builtin_types=[bytes])
    if original := record.pop("original", None):
        record = RecordOfAd(record)
        record.original = original
    if ad.age is not None and ad.age < ADULT:
        record[PERSON_AGE] = ad.age
    return record


def _check_body(length: int, row: Row) -> None:
    why = row.unread.get("text") or row.unread.get("title")
    if why and (why.cause == "too_long" or not length):
        raise why
    if not length:
        raise RejectedRecord("no_text", "the ad has no text, description, body or title")
    if length > MAX_CHARACTERS:
        raise too_long()


def _with_own_keys(ad: Ad, record: Record) -> Ad:
    """The ad with what `as_record` has passed on from its first reading."""
    try:
        former = msgspec.convert(record.get("former_reading", ad.former_reading), FormerReading)
    except msgspec.ValidationError:
        former = ()
    is_estimate = ad.date_is_estimate or (record.get("date_is_estimate") is True and ad.posted_at is not None)
    return msgspec.structs.replace(ad, former_reading=former, date_is_estimate=is_estimate)


@lru_cache(maxsize=_REMEMBERED)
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
