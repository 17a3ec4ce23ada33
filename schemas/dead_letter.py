"""A message that a worker could not use."""

import msgspec

from adwatch.schemas.enriched import SCHEMA

# Every cause for which a worker rejects a message.
CAUSES = (
    "null",
    "bad_json",
    "bad_encoding",
    "not_an_object",
    "too_large",
    "too_long",
    "no_text",
    "wrong_type",
    "failed",
)


class DeadLetter(msgspec.Struct, kw_only=True):
    """Where an unusable message is, and why. It holds none of the message, which may have personal data.

    `cause` is a fixed word, `reason` says it in a sentence, and `size` is the message's length in bytes.
    """

    schema: int = SCHEMA
    cause: str
    reason: str
    topic: str
    partition: int
    offset: int
    size: int
