"""Which field a column's name means, by the `columns.toml` of every language."""

import re
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

from adwatch.models.languages import tables

# For each field, the groups of qualifiers that its names may have around them, and the fields whose names may too.
_QUALIFIERS = {
    "text": (["text"], ["text"]),
    "title": (["title"], []),
    "id": ([], []),
    "posted_at": (["date"], []),
    "scraped_at": (["date"], []),
    "city": (["place", "poster"], ["city"]),
    "state": (["place", "poster"], ["city"]),
    "country": (["place", "poster"], ["city"]),
    "latitude": (["place"], ["city", "coordinates"]),
    "longitude": (["place"], ["city", "coordinates"]),
    "coordinates": (["place"], ["city", "coordinates"]),
    "source": (["source"], []),
    "phone": (["contact", "poster"], ["phone"]),
    "email": (["contact", "poster"], ["email"]),
    "handle": (["contact", "poster", "url"], ["url"]),
    "image_hashes": ([], []),
    "images": (["images"], ["images"]),
    "url": (["url"], ["url"]),
    "account": (["poster"], []),
    "age": (["person", "poster"], []),
    "category": (["place"], []),
}
# Contacts may be spread over `phone1`, `phone2` and so on, and every such column is read.
CONTACT_FIELDS = ("phone", "email", "handle")
LONGEST_NAME = 100
_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\dA-Z_]*")


class Meaning(NamedTuple):
    """Of two columns for one field, the one whose meaning sorts first is the better."""

    last_resort: bool
    position: int
    qualifier_letters: int
    field: str
    name: str


def plain_name(name: str) -> str:
    """A name without case, accents, spaces or punctuation: `Posted At` is `posted_at`."""
    if name.isascii() and name.isalnum():
        return name.lower()
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.lower())))


def words_in(text: str) -> list[str]:
    """The plain words of a name or a short value, in any of the ways that programs join them."""
    return [plain_name(word) for word in _WORD.findall(text[: 2 * LONGEST_NAME])]


@cache
def languages() -> dict[str, dict[str, dict[str, list[str]]]]:
    return tables("columns.toml")


@cache
def listed(table: str, key: str) -> frozenset[str]:
    """One list of every language, in plain spelling."""
    return frozenset(plain_name(word) for data in languages().values() for word in data.get(table, {}).get(key, ()))


@lru_cache(maxsize=8192)
def meaning_of(name: str) -> Meaning | None:
    """The field that a plain name means: one of the field's names, with nothing but its qualifiers around it."""
    if len(name) > LONGEST_NAME:
        return None
    bare = "".join(filter(str.isalpha, name))
    found = [
        meaning._replace(qualifier_letters=len(bare) - (end - start))
        for start in range(len(bare))
        if is_made_of(bare[:start], None)
        for end in range(start + 1, len(bare) + 1)
        for meaning in _meanings().get(bare[start:end], ())
        if bare == name or meaning.field in (*CONTACT_FIELDS, "images")
        if is_made_of(bare[:start], meaning.field) and is_made_of(bare[end:], meaning.field)
    ]
    # `data` is a date in Portuguese and a wrapper in English, so it yields to any other name beside it.
    named = [meaning for meaning in found if meaning.name not in listed("qualifiers", "any")] or found
    best = min(named, default=None)
    # `location.address` is a street, though `address.city` is a city.
    if best and best.field == "city" and bare.endswith(tuple(listed("words", "street"))):
        return None
    # `seller` may be an account, but `seller.info` is none.
    return None if best and best.field == "account" and best.position >= 0 and not bare.endswith(best.name) else best


@lru_cache(maxsize=65536)
def is_made_of(letters: str, field: str | None) -> bool:
    """Whether the letters are a run of the field's qualifiers. With no field, of any word that may lead to one."""
    words = _qualifiers(field)
    return not letters or any(
        letters[:end] in words and is_made_of(letters[end:], field) for end in range(1, len(letters) + 1)
    )


@cache
def _qualifiers(field: str | None) -> frozenset[str]:
    if field is None:
        return frozenset(_meanings()).union(*map(_qualifiers, _QUALIFIERS))
    groups, fields = _QUALIFIERS[field]
    return listed("qualifiers", "any").union(
        *(listed("qualifiers", group) for group in groups),
        *(listed(table, other) for table in ("fields", "last_resort") for other in fields),
    )


@cache
def _meanings() -> dict[str, list[Meaning]]:
    meanings = defaultdict(list)
    for data, table in product(languages().values(), ("fields", "last_resort")):
        for field, names in data.get(table, {}).items():
            for position, name in enumerate(map(plain_name, names)):
                meanings[name].append(Meaning(table == "last_resort", position, 0, field, name))
    # A poster's id or page is an account, and a surer one than any name.
    for position, field in (-2, "id"), (-1, "url"):
        for poster, key in product(listed("qualifiers", "poster"), listed("fields", field)):
            for name in poster + key, key + poster, f"{key}de{poster}", f"{key}del{poster}", f"{key}do{poster}":
                meanings[name].append(Meaning(False, position, 0, "account", name))
    return dict(meanings)
