"""Reads adwatch's own messages, and describes all four as JSON Schema. Run it to write the schemas' files anew."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from adwatch.schemas.ad import MAX_CHARACTERS, Ad
from adwatch.schemas.alert import Alert
from adwatch.schemas.dead_letter import DeadLetter
from adwatch.schemas.enriched import SCHEMA, EnrichedAd
from adwatch.schemas.errors import AdwatchError, RejectedRecord

MESSAGES = {"ad": Ad, "enriched": EnrichedAd, "alert": Alert, "dead_letter": DeadLetter}

Versioned = TypeVar("Versioned", EnrichedAd, Alert)


def check_schema(number: object) -> None:
    """A newer message is not a bad one: an upgrade can read it, so it must stay unread until then."""
    if type(number) is int and number > SCHEMA:
        raise AdwatchError(f"a message has a newer schema than {SCHEMA}, the last that this adwatch reads. Upgrade it")


def present(value: bytes | None) -> bytes:
    if value is None:
        raise RejectedRecord("null", "the message has no value")
    return value


def decode_message(value: bytes | None, decoder: "msgspec.json.Decoder[Versioned]") -> Versioned:
    """msgspec's own errors may quote a value, so none is passed on."""
    data = present(value)
    try:
        message = decoder.decode(data)
    except (ValueError, RecursionError):
        try:
            record = msgspec.json.decode(data)
        except (ValueError, RecursionError):
            raise RejectedRecord("bad_json", "not valid JSON") from None
        check_schema(record.get("schema") if isinstance(record, Mapping) else None)
        raise RejectedRecord("wrong_type", "a field is missing or has the wrong type") from None
    check_schema(message.schema)
    return message


def json_schema(name: str) -> dict[str, Any]:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(MESSAGES[name])}
    if name == "ad":
        # These rules are the parser's, so the type doesn't show them.
        ad, fields = schema["$defs"]["Ad"], ("text", "title")
        ad["anyOf"] = [{"required": [field], "properties": {field: {"minLength": 1}}} for field in fields]
        for field in fields:
            ad["properties"][field]["maxLength"] = MAX_CHARACTERS
    return schema


def schema_file(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.schema.json")


if __name__ == "__main__":
    for name in MESSAGES:
        schema_file(name).write_bytes(msgspec.json.format(msgspec.json.encode(json_schema(name))) + b"\n")
