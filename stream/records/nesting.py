"""Spreads a nested record into columns, as a scraper's CSV export would, and opens lists that were printed as text."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from adwatch.stream.records.basic import LITERAL_STARTS
from adwatch.stream.records.decoding import LENIENT_JSON, Record
from adwatch.stream.records.vocabulary import meaning_of, plain_name

# Between the keys of a path. Users see and type a dot, which a key itself may hold.
STEP = "\x1f"
MAX_DEPTH = 8
# A place in a list: `phones/0`, `phones.0.number` or `phones[0]`.
INDEX = re.compile(rf"[./{STEP}\[](\d{{1,4}})\]?(?=$|[./{STEP}\[])")
_LITERAL = re.compile(r"""\[\s*(?:[ub]?['"]|\{|\]$)|\{\s*(?:u?['"]|\}$)|b['"]""")
_CONTAINERS = (dict, list, tuple)
_NAME_KEYS = ("key", "name", "label")

# Python warns of an odd escape in a literal, and quotes it.
warnings.filterwarnings("ignore", module="<unknown>")


def opened(value: Any) -> Any:
    """The list, object or bytes that a string is the JSON or the Python of. Any other value stays as it is."""
    if type(value) is not str or not (text := value.strip()).startswith(LITERAL_STARTS) or not _LITERAL.match(text):
        return value
    for parse in LENIENT_JSON.decode, ast.literal_eval:
        try:
            inner = parse(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        # Python takes a bare comma for a tuple, but prints none so.
        return value if isinstance(inner, tuple) and not text.startswith("(") else inner
    return value


def items_in(value: Any, depth: int = 0) -> list[Any]:
    """The plain values in a list of any depth, printed or not. A printed object stays the text that it is."""
    inner = opened(value)
    if isinstance(inner, list | tuple) and depth < MAX_DEPTH:
        return [item for part in inner for item in items_in(part, depth + 1)]
    if isinstance(inner, bytes):
        return [inner.decode(errors="replace")]
    return [] if value is None or value != value else [value]


def flatten(record: Record, openable: Iterable[str]) -> Record:
    """The record with a column for each value inside those keys' objects. With no object, it is the same record."""
    nested = {
        key
        for key in openable
        if (value.startswith(("{", "[")) if type(value := record[key]) is str else isinstance(value, _CONTAINERS))
    }
    if not nested:
        return record
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if key in nested:
            flat.update(_columns(key, value, 0))
        else:
            flat[key] = value
    return flat


def _columns(path: str, value: Any, depth: int) -> Iterator[tuple[str, Any]]:
    inner = opened(value)
    if inner is not value and _is_text_as_written(path, inner):
        inner = value
    if depth < MAX_DEPTH and isinstance(inner, dict):
        for key, part in inner.items():
            # MongoDB wraps a value in its type, as in {"$date": …}.
            is_type = len(inner) == 1 and str(key).startswith("$")
            yield from _columns(path if is_type else f"{path}{STEP}{key}", part, depth + 1)
    elif depth < MAX_DEPTH and isinstance(inner, list | tuple) and any(isinstance(item, dict) for item in inner):
        for index, item in enumerate(inner):
            name = _attribute_name(item)
            if name and _field_of(path) not in ("phone", "email"):
                yield from _columns(f"{path}{STEP}{name}", item["value"], depth + 1)
            else:
                yield from _columns(f"{path}{STEP}{index}", item, depth + 1)
    else:
        yield path, value


def _attribute_name(item: Any) -> str | None:
    """Sites list the fields of a form as {"key": "age", "value": "23"}."""
    if isinstance(item, dict) and "value" in item:
        return next((item[key] for key in _NAME_KEYS if isinstance(item.get(key), str)), None)
    return None


def _is_text_as_written(path: str, inner: Any) -> bool:
    """A poster may write what looks like an object. It is one only if it has a text of its own."""
    if _field_of(path) not in ("text", "title"):
        return False
    return not isinstance(inner, dict) or all(_field_of(f"{path}{key}") != _field_of(path) for key in inner)


def _field_of(path: str) -> str | None:
    meaning = meaning_of(plain_name(path))
    return meaning.field if meaning else None
