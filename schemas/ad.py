"""An ad as it arrives, contacts and all."""

from datetime import datetime

import msgspec

MAX_CHARACTERS = 20_000
MAX_RECORD_BYTES = 256 * 1024


class Ad(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """A classified ad before masking. It holds personal data."""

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

    def __repr__(self) -> str:
        # Keeps raw contacts out of logs and tracebacks.
        return "Ad(…)"
