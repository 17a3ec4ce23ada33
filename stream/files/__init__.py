"""Ads from files and from a program's own records.

What a command says on standard error goes to the `adwatch` logger here. What stops a command raises `AdwatchError`.
"""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from adwatch.schemas.ad import Ad
from adwatch.schemas.dates import Order
from adwatch.stream.files.feed import Feed
from adwatch.stream.files.pictures import Pictures

__all__ = ["as_ads", "feed_of_records", "read"]

log = logging.getLogger("adwatch")


def read(
    path: str | os.PathLike[str],
    *,
    fields: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
    date_order: str | None = None,
) -> Iterator[Ad]:
    """The ads of a file. `fields` gives a field's column, as in `{"text": "posting_body"}`, or "" for none."""
    return iter(_feed([Path(path)], fields, encoding, date_order))


def as_ads(
    records: Iterable[Mapping[str, Any] | Ad], *, fields: Mapping[str, str] | None = None, date_order: str | None = None
) -> Iterator[Ad]:
    """The ads in mappings, such as the rows of a data frame, read as a file's records are."""
    return _feed([], fields, "utf-8", date_order).from_records(records)


def feed_of_records(pictures: Pictures | None = None) -> Feed:
    """A feed with no files, for a program's own records."""
    return _feed([], None, "utf-8", None, pictures)


def _feed(
    files: list[Path],
    fields: Mapping[str, str] | None,
    encoding: str,
    date_order: str | None,
    pictures: Pictures | None = None,
) -> Feed:
    order = Order(date_order) if date_order else None
    return Feed(
        files, order, log.warning, fields=(fields or {}).items(), encoding=encoding, note=log.info, pictures=pictures
    )
