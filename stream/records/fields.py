"""Reads each field from the values of one column. An empty result lets the field's next column speak."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

from adwatch.schemas.errors import UnreadField
from adwatch.stream.records.columns import Column
from adwatch.stream.records.scalars import (
    MAX_LABEL_CHARACTERS,
    read_code,
    read_codes,
    read_hashes,
    read_label,
    read_text,
    wrong_type,
)
from adwatch.stream.records.vocabulary import listed, plain_name, words_in

ADDRESS = re.compile(r"(?:https?:)?//|www\.|/\w", re.IGNORECASE)
# Unlike `Maria` or `Juan P.`, which strangers share, `mia_24` is one account's name.
_USER_NAME = re.compile(r"(?=.*(?:\d|\w[_.@-]\w))\S+")
_NO_ACCOUNT = re.compile(r"-\d+|[0\W]+")
_HANDLE = re.compile(r"@?[^\W\d][\w.]{2,}")
_DEGREES = re.compile(r"-?\d{1,3}\.\d+")
_AS_TYPED = str.maketrans(",−", ".-", "°")
_TITLE_WORDS = 3
# A file's name may hold a space, and an address a comma.
_BETWEEN_IMAGES = re.compile(
    r"[|\n]|(?:(?<=\.jpg|\.png|\.gif)|(?<=\.jpeg|\.webp))[,;\s]|[,;\s](?=https?://|data:)", re.IGNORECASE
)
_FILE_OR_ADDRESS = re.compile(r"\.[a-z]{3,4}$|\w/\w", re.IGNORECASE)

FieldReader = Callable[[list[Any], str, Column], Any]


def _text(values: list[Any], field: str, column: Column) -> str:
    if column.meaning and column.meaning.last_resort:
        values = [value for value in values if isinstance(value, str) and not ADDRESS.match(value)]
    parts = [read_text(str(value) if type(value) in (int, float) else value, field) for value in values]
    text = ("\n" if field == "text" else " ").join(filter(None, parts))
    # `name` is the title of a product, but the name of a poster.
    is_name = field == "title" and column.meaning and column.meaning.last_resort and len(text.split()) < _TITLE_WORDS
    return "" if is_name else text


def _first_label(values: list[Any], field: str, column: Column) -> str | None:
    for value in values:
        if label := read_label(value, field):
            return label
    return None


def _id(values: list[Any], field: str, column: Column) -> str | None:
    return next(iter(read_codes(values, field)), None)


def _city(values: list[Any], field: str, column: Column) -> str | None:
    if len(values) > 1 and all(isinstance(value, int | float) for value in values):
        raise wrong_type(field, "a name")
    return read_label(", ".join(filter(None, (read_label(value, field) for value in values))), field)


def _place_name(values: list[Any], field: str, column: Column) -> str | None:
    name = _first_label(values, field, column)
    return name if name and any(map(str.isalpha, name)) else None


def _state(values: list[Any], field: str, column: Column) -> str | None:
    name = _place_name(values, field, column)
    is_condition = (
        name and column.meaning and len(name) > 2 and listed("words", "conditions").issuperset(words_in(name))
    )
    return None if is_condition else name


def _contacts(values: list[Any], field: str, column: Column) -> list[str]:
    # `whatsapp: true` says only that the phone has it.
    return list(read_codes([value for value in values if not isinstance(value, bool)], field))


def _handles(values: list[Any], field: str, column: Column) -> list[str]:
    """Each with its network's name before it, as an ad would write it."""
    assert column.meaning
    return [
        f"{column.meaning.name}: @{value.lstrip('@')}" if _HANDLE.fullmatch(value) else value
        for value in _contacts(values, field, column)
        if plain_name(value) not in listed("words", "nobody") and len(value) > 2
    ]


def _hashes(values: list[Any], field: str, column: Column) -> tuple[str, ...]:
    return read_hashes(values[0] if len(values) == 1 else values, field)


def _images(values: list[Any], field: str, column: Column) -> list[str]:
    """Files and addresses. A count, a word such as `yes` and a picture that is written into the cell are neither."""
    cells = (value for value in values if isinstance(value, str) and not value.lstrip().startswith("data:"))
    names = (name.strip(" \t\r,;'\"[]") for cell in cells for name in _BETWEEN_IMAGES.split(cell))
    return [name for name in names if len(name) <= MAX_LABEL_CHARACTERS and _names_an_image(name, column)]


def _names_an_image(name: str, column: Column) -> bool:
    return bool(_FILE_OR_ADDRESS.search(name) if column.meaning else name) and bool(read_label(name, "images"))


def _url(values: list[Any], field: str, column: Column) -> str | None:
    url = _first_label(values, field, column)
    is_address = url and (ADDRESS.match(url) or not column.meaning or ("." in url and " " not in url))
    return url if is_address else None


def _account(values: list[Any], field: str, column: Column) -> str | None:
    account = read_code(values[0], field)
    if not account or _NO_ACCOUNT.fullmatch(account) or plain_name(account) in listed("words", "nobody"):
        return None
    is_sure = not column.meaning or column.meaning.position < 0 or column.name == "account"
    return account if is_sure or _USER_NAME.fullmatch(account) else None


def _degrees(values: list[Any], field: str, column: Column) -> list[float]:
    """In a list, since 0 is a value."""
    written = _first_label(values, field, column)
    try:
        degrees = [float(unicodedata.normalize("NFKC", written).translate(_AS_TYPED))] if written else []
        if all(abs(value) <= (90 if field == "latitude" else 180) for value in degrees):
            return degrees
    except ValueError:
        pass
    raise UnreadField("wrong_type", f"{field} must be in degrees")


def _pair_of_degrees(values: list[Any], field: str, column: Column) -> list[float]:
    """Latitude, then longitude. GeoJSON, which holds a list of numbers under `coordinates`, has them the other way."""
    pair = [float(number) for value in values for number in _DEGREES.findall(str(value)[:100])]
    is_list = len(values) == 2 or str(values[0]).startswith("[")
    if is_list and plain_name(column.name).endswith("coordinates"):
        pair.reverse()
    return pair if len(pair) == 2 and abs(pair[0]) <= 90 and abs(pair[1]) <= 180 else []


def _written_date(values: list[Any], field: str, column: Column) -> object:
    return _first_label(values, field, column) if isinstance(values[0], str) else values[0]


READERS: dict[str, FieldReader] = {
    "text": _text,
    "title": _text,
    "id": _id,
    "posted_at": _written_date,
    "scraped_at": _written_date,
    "city": _city,
    "state": _state,
    "country": _place_name,
    "source": _first_label,
    "phone": _contacts,
    "email": _contacts,
    "handle": _handles,
    "image_hashes": _hashes,
    "images": _images,
    "url": _url,
    "account": _account,
    "age": _first_label,
    "category": _city,
    "latitude": _degrees,
    "longitude": _degrees,
    "coordinates": _pair_of_degrees,
}
