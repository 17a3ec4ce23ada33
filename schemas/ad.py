"""An ad as it arrives, contacts and all."""

import re
from datetime import datetime
from typing import Literal

import msgspec

from adwatch.schemas.row import Row

MAX_CHARACTERS = 20_000
MAX_RECORD_BYTES = 256 * 1024
# The hashes of so many files take over half of a record's bytes.
MAX_PICTURES = 36
# An entry of `images` that starts like this is an address, and any other is a file.
PICTURE_ADDRESS = re.compile(r"(?:[a-z][a-z\d]+:)?//|(?=www\.[^/]+/)", re.IGNORECASE)

SuppliedKind = Literal["phash", "pdq"]

# Fields by name, with a date in ISO form and "" for no value.
FormerReading = tuple[tuple[str, str | tuple[str, ...]], ...]


class Ad(msgspec.Struct, Row, frozen=True, omit_defaults=True, gc=False):
    """A classified ad before masking. It holds personal data.

    `age` is a person's. `date_is_estimate` marks a date such as "2 hours ago", which was counted from the time of
    scraping or of reading. `former_reading` has the fields that were read otherwise for stores of format 1.
    `photo_hashes` has the hashes of each of `images`, in base64, or "". `hash_kind` says what `image_hashes` are.
    """

    text: str = ""
    title: str = ""
    id: str | None = None
    posted_at: datetime | None = None
    city: str | None = None
    source: str | None = None
    phone: str | None = None
    email: str | None = None
    image_hashes: tuple[str, ...] = ()
    url: str | None = None
    account: str | None = None
    age: int | None = None
    country: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    images: tuple[str, ...] = ()
    photo_hashes: tuple[str, ...] = ()
    hash_kind: SuppliedKind | None = None
    date_is_estimate: bool = False
    former_reading: FormerReading = ()

    def __repr__(self) -> str:
        # Keeps raw contacts out of logs and tracebacks.
        return "Ad(…)"
