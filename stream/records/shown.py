"""Columns' names as messages show them. A name may be a contact, as in a file with no header or keyed by phone."""

import re
import shlex
from collections.abc import Iterable
from functools import lru_cache

from adwatch.stream.records.nesting import STEP
from adwatch.stream.records.vocabulary import is_made_of, plain_name

_LONGEST = 60
_ONE_WORD = re.compile(r"[^\W\d]*\d{0,3}[^\W\d]*")
_MANY_DIGITS = re.compile(r"\d(?:\D{0,3}\d){4,}")


@lru_cache(maxsize=4096)
def shown(name: str) -> str:
    return ".".join(map(_masked, name.strip().split(STEP))) or "(no name)"


def field_option(field: str, columns: Iterable[str]) -> str:
    """The options that read a field from these columns, ready to paste."""
    return " ".join(f"--field {shlex.quote(f'{field}={shown(name)}')}" for name in columns) or f"--field {field}="


def _masked(key: str) -> str:
    parts = re.split("[./]", key)
    # `location.city` would be masked as a site's name.
    if all(map(_ONE_WORD.fullmatch, parts)) and (len(parts) == 1 or is_made_of(plain_name(parts[0][:_LONGEST]), None)):
        return key[:_LONGEST]
    from adwatch.models.masking.masker import mask_text

    return _MANY_DIGITS.sub("[NUMBER]", mask_text(key[: 10 * _LONGEST]).text)[:_LONGEST]
