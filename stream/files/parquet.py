"""Reads a Parquet file, a few rows at a time."""

from collections.abc import Iterator
from typing import IO, Any

from adwatch.stream.files.lines import Entry, UnreadableFile
from adwatch.stream.files.objects import plain_value

_ROWS_AT_ONCE = 256


def read_parquet(file: IO[bytes]) -> Iterator[Entry]:
    try:
        import pyarrow.parquet
    except ModuleNotFoundError:
        raise UnreadableFile("this is a Parquet file. Install adwatch with its extra: adwatch[parquet]") from None
    try:
        batches = pyarrow.parquet.ParquetFile(file).iter_batches(_ROWS_AT_ONCE, use_threads=False)
        rows = (row for batch in batches for row in _rows(batch))
        for number, row in enumerate(rows, 1):
            yield f"row {number}", plain_value(row)
    except (pyarrow.ArrowException, OSError, ValueError, KeyError, OverflowError):  # Their messages may quote a cell.
        raise UnreadableFile("not a Parquet file, or a damaged one") from None


def _rows(batch: Any) -> list[dict[str, Any]]:
    import pyarrow

    # Python's own dates stop at microseconds.
    fields = [
        field.with_type(pyarrow.timestamp("us", field.type.tz)) if pyarrow.types.is_timestamp(field.type) else field
        for field in batch.schema
    ]
    return batch.cast(pyarrow.schema(fields), safe=False).to_pylist(maps_as_pydicts="lossy")
