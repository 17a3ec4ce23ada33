"""Turns a record, from any file or from Kafka, into an ad. No message here quotes a record."""

import json
import re
import unicodedata
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import lru_cache
from typing import Any

import msgspec

from adwatch.schemas.ad import MAX_CHARACTERS, MAX_RECORD_BYTES, Ad
from adwatch.schemas.dates import Order, parse_date
from adwatch.schemas.errors import RejectedRecord

Record = Mapping[str, Any]

# Each field's names, in order of preference, as `plain_name` spells them.
FIELD_NAMES = {
    "text": ("text", "description", "body"),
    "title": ("title",),
    "id": ("id", "adid", "postid"),
    "posted_at": ("postedat", "date", "timestamp"),
    "city": ("city", "location"),
    "source": ("source", "site"),
    "phone": ("phone",),
    "email": ("email",),
    "image_hashes": ("imagehashes",),
}
FIELD_OF = {name: field for field, names in FIELD_NAMES.items() for name in names}
# Ids, cities and sources are repeated in alerts, which must fit a Kafka message.
MAX_LABEL_CHARACTERS = 1000

# What exports write for "no value". As an id or an image hash, it would tie unrelated ads together.
_NO_VALUE = frozenset({"", "-", "n/a", "#n/a", "nan", "nat", "none", "null", "\\n", "#value!", "#ref!", "#name?"})
_RESPELT_NUMBER = re.compile(r"\d+\.0+|\d\.\d+[eE]\+?\d\d?|\dE\+\d\d?")
_LIST_ITEM = re.compile(r"""[^\s,;|"'\[\]{}]+""")
_decode_json = msgspec.json.Decoder().decode
# Unlike msgspec, it reads what scrapers write: NaN, a raw tab, half of an escaped emoji.
LENIENT_JSON = json.JSONDecoder(strict=False)


def parse_ad(record: Record, order: Order | None = None) -> Ad:
    """The ad in a record. Fields that an ad doesn't have are dropped."""
    fields: dict[str, Any] = {}
    for key, field, read in _plan(tuple(record)):
        value = record[key]
        # NaN, which pandas writes for an empty cell, is the one value that differs from itself.
        if value is not None and value == value and field not in fields and (value := read(value, field)):
            fields[field] = value
    length = len(fields.get("text", "")) + len(fields.get("title", ""))
    if not length:
        raise RejectedRecord("no_text", "the ad has no text, description, body or title")
    if length > MAX_CHARACTERS:
        raise _too_long()
    if "posted_at" in fields:
        fields["posted_at"] = parse_date(fields["posted_at"], order)
    return Ad(**fields)


def decode_record(data: bytes | str) -> Record:
    """One JSON object, within the limit on a record's size."""
    encoded = checked_bytes(data)
    try:
        try:
            record = _decode_json(encoded)
        except msgspec.DecodeError:
            record = LENIENT_JSON.decode(encoded.decode("utf-8-sig"))
    except UnicodeError:
        raise _not_utf8() from None
    except (ValueError, RecursionError):
        raise RejectedRecord("bad_json", "not valid JSON. Each record must be one object, on one line") from None
    if not isinstance(record, dict):
        raise not_an_object()
    return record


def checked_bytes(data: bytes | str) -> bytes:
    """A record's bytes, if there are not too many. In a string, surrogates stand for bytes that were not UTF-8."""
    if isinstance(data, str):
        try:
            data = data.encode()
        except UnicodeError:
            raise _not_utf8() from None
    if len(data) > MAX_RECORD_BYTES and len(data.rstrip(b"\r\n")) > MAX_RECORD_BYTES:
        raise too_large()
    return data


def plain_name(name: object) -> str:
    """A field's name without case, spaces or punctuation: `Posted At` is `posted_at`."""
    return "".join(filter(str.isalnum, str(name).lower()))


def field_value(record: Record, field: str) -> Any:
    """What a record holds for a field of an ad or for a label, as written. None if it holds nothing."""
    for key in _keys_of(field, tuple(record)):
        value = record[key]
        if value is not None and value == value and not (isinstance(value, str) and not value.strip()):
            return value
    return None


def too_large() -> RejectedRecord:
    return RejectedRecord("too_large", f"the record is over the limit of {MAX_RECORD_BYTES // 1024} KiB")


def not_an_object() -> RejectedRecord:
    return RejectedRecord("not_an_object", "the record is not a JSON object")


def _too_long() -> RejectedRecord:
    return RejectedRecord("too_long", f"title and text are over the limit of {MAX_CHARACTERS:,} characters")


def _not_utf8() -> RejectedRecord:
    return RejectedRecord("bad_encoding", "the record is not UTF-8. Save the file as UTF-8")


def _wrong_type(field: str, expected: str) -> RejectedRecord:
    return RejectedRecord("wrong_type", f"{field} must be {expected}")


def _read_text(value: object, field: str) -> str:
    if not isinstance(value, str):
        if field == "title" and type(value) in (int, float):
            return str(value)
        raise _wrong_type(field, "text")
    text = value.strip()
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.isascii():
        return text
    if len(text) > MAX_CHARACTERS:
        raise _too_long()
    try:
        text.encode()
    except UnicodeError:  # Half of an emoji, where a scraper cut the text short.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return unicodedata.normalize("NFC", text)


def _read_label(value: object, field: str) -> str | None:
    if type(value) in (int, float):
        value = repr(value)
    elif not isinstance(value, str):
        raise _wrong_type(field, "text or a number")
    if len(value) > MAX_LABEL_CHARACTERS:
        raise RejectedRecord("too_long", f"{field} is over the limit of {MAX_LABEL_CHARACTERS:,} characters")
    label = _read_text(value, field).replace("\xa0", " ")
    return None if label.lower() in _NO_VALUE else label


def _read_code(value: object, field: str) -> str | None:
    """An id or a phone, which a spreadsheet may have taken for a number."""
    code = _read_label(value, field)
    if not code or not _RESPELT_NUMBER.fullmatch(code):
        return code
    number = Decimal(code)
    if int(number.as_tuple().exponent) > 0:
        raise RejectedRecord(
            "rounded_number", f"a spreadsheet has rounded {field} to a power of ten. Export that column as text"
        )
    return str(int(number)) if number == int(number) else code


def _read_contacts(value: object, field: str) -> str | None:
    values = value if isinstance(value, list | tuple) else [value]
    return ", ".join(filter(None, (_read_code(item, field) for item in values if item is not None)))


def _read_hashes(value: object, field: str) -> tuple[str, ...]:
    if isinstance(value, str):
        value = _LIST_ITEM.findall(value)
    values = value if isinstance(value, list | tuple) else [value]
    return tuple(filter(None, (_read_code(item, field) for item in values if item is not None)))


def _read_date(value: object, field: str) -> object:
    """The date as written. `parse_ad` reads it, since that takes the order of day and month."""
    return _read_label(value, field) if isinstance(value, str) else value


_Reader = Callable[[object, str], object]
_READERS: dict[str, _Reader] = {
    "text": _read_text,
    "title": _read_text,
    "id": _read_code,
    "posted_at": _read_date,
    "city": _read_label,
    "source": _read_label,
    "phone": _read_contacts,
    "email": _read_contacts,
    "image_hashes": _read_hashes,
}


@lru_cache(maxsize=64)
def _keys_of(field: str, keys: tuple[str, ...]) -> list[str]:
    names = FIELD_NAMES.get(field, (plain_name(field),))
    return [key for name in names for key in keys if plain_name(key) == name]


@lru_cache(maxsize=64)
def _plan(keys: tuple[str, ...]) -> list[tuple[str, str, _Reader]]:
    """Which keys hold which fields, preferred names first. A feed's records have few different sets of keys."""
    named = [(key, name) for key in keys if (name := plain_name(key)) in FIELD_OF]
    named.sort(key=lambda pair: list(FIELD_OF).index(pair[1]))
    return [(key, FIELD_OF[name], _READERS[FIELD_OF[name]]) for key, name in named]
