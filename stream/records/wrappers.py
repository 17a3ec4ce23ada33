"""Finds the ads inside a JSON value that holds many: a page of results, a map from ids, or a data frame's columns."""

from collections.abc import Callable, Iterator
from typing import Any

from adwatch.stream.records.columns import names_other_things
from adwatch.stream.records.decoding import Record
from adwatch.stream.records.nesting import MAX_DEPTH
from adwatch.stream.records.vocabulary import listed, meaning_of, plain_name

# Lists are judged by their first few items.
_LOOKED_AT = 5


def wrapped_records(record: Record, is_ad: Callable[[Record], bool]) -> list[Any] | None:
    """The records in a wrapper, or None if this is no wrapper. `is_ad` tells whether a record has a text or title."""
    if rows := _table_rows(record):
        return rows
    if is_ad(record) and not _is_keyed_by_ids(record):  # An export may have a title and a description of its own.
        lists = [value for key, value in record.items() if _names_a_list(key) and _holds_ads(value, is_ad)]
        return [item for value in lists for item in value] if lists and "id" not in record else None
    lists = list(_lists_of_ads("", record, is_ad, 0))
    # An ad whose text has an unknown name may list things that have titles, but they are a small part of it.
    is_wrapper = any(_names_a_list(key) for key, _ in lists) or 2 * len(str(lists)) > len(str(record))
    found = [item for _, items in lists for item in items]
    return found if lists and is_wrapper and (found or "id" not in record) else None


def _lists_of_ads(key: str, value: Any, is_ad: Callable[[Record], bool], depth: int) -> Iterator[tuple[str, list[Any]]]:
    if depth > MAX_DEPTH or not isinstance(value, dict | list) or names_other_things(key):
        return
    items = list(value.values()) if isinstance(value, dict) else value
    if (isinstance(value, list) or _is_keyed_by_ids(value)) and _holds_ads(items, is_ad):
        yield key, items
        return
    pairs = value.items() if isinstance(value, dict) else (("", item) for item in value)
    inner = [found for name, item in pairs for found in _lists_of_ads(name, item, is_ad, depth + 1)]
    yield from inner
    if not inner and isinstance(value, list) and _names_a_list(key) and all(isinstance(item, dict) for item in value):
        yield key, value


def _holds_ads(value: Any, is_ad: Callable[[Record], bool]) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) and is_ad(item) for item in value[:_LOOKED_AT])


def _is_keyed_by_ids(record: Record) -> bool:
    if not all(isinstance(value, dict) and not meaning_of(plain_name(key)) for key, value in record.items()):
        return False
    return len(record) > _LOOKED_AT or all("/" in key or any(map(str.isdigit, key)) for key in record)


def _names_a_list(key: str) -> bool:
    return plain_name(key) in listed("words", "lists")


def _table_rows(record: Record) -> list[Record] | None:
    """The rows of a table as pandas writes it: by columns, or as the columns' names and lists of cells."""
    names, rows = record.get("columns"), record.get("data")
    if isinstance(names, list) and isinstance(rows, list) and all(isinstance(row, list) for row in rows):
        return [dict(zip(map(str, names), row, strict=False)) for row in rows]
    columns = list(record.values())
    if columns and all(isinstance(column, dict) and column.keys() == columns[0].keys() for column in columns):
        indexes = columns[0] if all(map(str.isdigit, columns[0])) else ()
        return [{name: column[index] for name, column in record.items()} for index in indexes]
    # One ad's values may be lists too, but seldom all of one length.
    if len(columns) > 1 and all(isinstance(column, list) and len(column) == len(columns[0]) > 2 for column in columns):
        return (
            None
            if isinstance(columns[0][0], dict)
            else [dict(zip(record, row, strict=True)) for row in zip(*columns, strict=True)]
        )
    return None
