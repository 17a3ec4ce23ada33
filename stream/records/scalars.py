"""Reads one text, label or code. Versions of stored ads rest on these results, so none may change."""

import re
import unicodedata
from decimal import Decimal

from adwatch.schemas.ad import MAX_CHARACTERS
from adwatch.schemas.errors import RejectedRecord, UnreadField

# Ids, cities and sources are repeated in alerts, which must fit a Kafka message.
MAX_LABEL_CHARACTERS = 1000

# What exports write for "no value". As an id or an image hash, it would tie unrelated ads together.
_NO_VALUE = frozenset({"", "-", "n/a", "#n/a", "nan", "nat", "none", "null", "\\n", "#value!", "#ref!", "#name?"})
_RESPELT_NUMBER = re.compile(r"\d+\.0+|\d\.\d+[eE]\+?\d\d?|\dE\+\d\d?")
_LIST_ITEM = re.compile(r"""[^\s,;|"'\[\]{}]+""")


def read_text(value: object, field: str) -> str:
    if not isinstance(value, str):
        if field == "title" and type(value) in (int, float):
            return str(value)
        raise wrong_type(field, "text")
    text = value.strip()
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.isascii():
        return text
    if len(text) > MAX_CHARACTERS:
        raise too_long()
    try:
        text.encode()
    except UnicodeError:  # Half of an emoji, where a scraper cut the text short.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return unicodedata.normalize("NFC", text)


def read_label(value: object, field: str) -> str | None:
    if not isinstance(value, str):
        if type(value) not in (int, float):
            raise wrong_type(field, "text or a number")
        value = repr(value)
    if len(value) > MAX_LABEL_CHARACTERS:
        raise UnreadField("too_long", f"{field} is over the limit of {MAX_LABEL_CHARACTERS:,} characters")
    is_simple = value.isascii() and "\r" not in value
    label = value.strip() if is_simple else read_text(value, field).replace("\xa0", " ")
    return None if label.lower() in _NO_VALUE else label


def read_code(value: object, field: str) -> str | None:
    """An id or a phone, which a spreadsheet may have taken for a number."""
    code = read_label(value, field)
    if not code or not ("." in code or "E" in code) or not _RESPELT_NUMBER.fullmatch(code):
        return code
    number = Decimal(code)
    if int(number.as_tuple().exponent) > 0:
        raise UnreadField(
            "rounded_number", f"a spreadsheet has rounded {field} to a power of ten. Export that column as text"
        )
    return str(int(number)) if number == int(number) else code


def read_codes(value: object, field: str) -> tuple[str, ...]:
    values = value if isinstance(value, list | tuple) else [value]
    return tuple(filter(None, (read_code(item, field) for item in values if item is not None)))


def read_contacts(value: object, field: str) -> str:
    return ", ".join(read_codes(value, field))


def read_hashes(value: object, field: str) -> tuple[str, ...]:
    return read_codes(_LIST_ITEM.findall(value) if isinstance(value, str) else value, field)


def too_long() -> RejectedRecord:
    return RejectedRecord("too_long", f"title and text are over the limit of {MAX_CHARACTERS:,} characters")


def wrong_type(field: str, expected: str) -> RejectedRecord:
    return RejectedRecord("wrong_type", f"{field} must be {expected}")
