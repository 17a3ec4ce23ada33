"""An ad as it arrives, contacts and all."""

from datetime import datetime

import msgspec

from adwatch.schemas.row import Row

MAX_CHARACTERS = 20_000
MAX_RECORD_BYTES = 256 * 1024

# Fields by name, with a date in ISO form and "" for no value.
FormerReading = tuple[tuple[str, str | tuple[str, ...]], ...]


class Ad(msgspec.Struct, Row, frozen=True, omit_defaults=True, gc=False):
    """A classified ad before masking. It holds personal data.

    `age` is a person's. `date_is_estimate` marks a date such as "2 hours ago", which was counted from the time of
    scraping or of reading. `former_reading` has the fields that were read otherwise for stores of format 1.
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
    date_is_estimate: bool = False
    former_reading: FormerReading = ()

    def __repr__(self) -> str:
        # Keeps raw contacts out of logs and tracebacks.
        return "Ad(…)"
