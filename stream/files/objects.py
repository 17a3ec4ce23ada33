"""Reads records that a program holds in memory, such as the rows of a data frame."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from decimal import Decimal
from typing import Any

from adwatch.schemas.ad import Ad
from adwatch.schemas.errors import AdwatchError, RejectedRecord
from adwatch.stream.files.lines import Entry
from adwatch.stream.records.nesting import MAX_DEPTH
from adwatch.stream.records.reader import as_record

_PLAIN = (str, int, float, bool, bytes, type(None))


def entries_of(records: Iterable[Mapping[str, Any] | Ad]) -> Iterator[Entry]:
    # Each of these can be iterated over, and would give letters or the names of columns.
    if isinstance(records, str | bytes | Mapping | Ad) or hasattr(records, "columns"):
        raise AdwatchError('give a list of records. For a pandas data frame, that is frame.to_dict("records")')
    return ((f"record {number}", _record(record)) for number, record in enumerate(records, 1))


def _record(record: object) -> dict[str, Any] | RejectedRecord:
    if isinstance(record, Ad):
        return as_record(record)
    if isinstance(record, Mapping):
        return plain_value(record)
    return RejectedRecord("not_an_object", "the record is neither a mapping nor an Ad")


def plain_value(value: Any, depth: int = 0) -> Any:
    """The value as JSON would hold it, or as a date, whatever library it is from."""
    if type(value) in _PLAIN or depth > MAX_DEPTH:
        return value
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, date):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain_value(inner, depth + 1) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [plain_value(item, depth + 1) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(str, value))
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars
        return plain_value(value.tolist(), depth + 1)
    return format(value, "f") if isinstance(value, Decimal) else str(value)
