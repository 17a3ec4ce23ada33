"""Bytes to a record, within the limit on its size."""

import json
from collections.abc import Mapping
from typing import Any

import msgspec

from adwatch.schemas.ad import MAX_RECORD_BYTES
from adwatch.schemas.errors import RejectedRecord

Record = Mapping[str, Any]

ENCODING_ADVICE = "Save the file as UTF-8, or name its encoding, as in --encoding cp1252"
_decode_json = msgspec.json.Decoder().decode
# Unlike msgspec, it reads what scrapers write: NaN, a raw tab, half of an escaped emoji.
LENIENT_JSON = json.JSONDecoder(strict=False)


def decode_record(data: bytes | str) -> Record:
    """One JSON object."""
    if len(data) > MAX_RECORD_BYTES or not data.isascii():
        data = checked_bytes(data)
    try:
        try:
            record = _decode_json(data)
        except msgspec.DecodeError:
            # Scrapers that write an array by hand leave a comma after each line.
            record = LENIENT_JSON.decode(checked_bytes(data).decode("utf-8-sig").rstrip().removesuffix(","))
    except UnicodeError:
        raise bad_encoding() from None
    except (ValueError, RecursionError):
        raise RejectedRecord("bad_json", "not valid JSON. Each record must be one object, on one line") from None
    if not isinstance(record, dict):
        raise not_an_object()
    return record


def checked_bytes(data: bytes | str) -> bytes:
    """A record's bytes, if there are not too many. In a string, surrogates stand for bytes that were not decoded."""
    if isinstance(data, str):
        try:
            data = data.encode()
        except UnicodeError:
            raise bad_encoding() from None
    if len(data) > MAX_RECORD_BYTES and len(data.rstrip(b"\r\n")) > MAX_RECORD_BYTES:
        raise too_large()
    return data


def too_large() -> RejectedRecord:
    return RejectedRecord("too_large", f"the record is over the limit of {MAX_RECORD_BYTES // 1024} KiB")


def not_an_object() -> RejectedRecord:
    return RejectedRecord("not_an_object", "the record is not a JSON object")


def bad_encoding() -> RejectedRecord:
    return RejectedRecord("bad_encoding", f"the record is not UTF-8. {ENCODING_ADVICE}")
