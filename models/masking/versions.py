"""The keyed digests by which a store knows that it has had an ad before."""

from datetime import datetime
from typing import Any

from adwatch.models.masking.key import Key
from adwatch.schemas.ad import Ad

# In the order of the digest.
_FIRST_FIELDS = ("title", "text", "id", "source", "city", "phone", "email", "posted_at")


def version(key: Key, ad: Ad) -> str:
    """A digest of all that the ad says. A date that was counted from the time of reading is no part of it."""
    posted_at = ad.posted_at.isoformat() if ad.posted_at and not ad.date_is_estimate else ""
    first = (ad.title, ad.text, ad.id or "", ad.source or "", ad.city or "", ad.phone or "", ad.email or "", posted_at)
    if not _has_later_fields(ad):
        return key.digest("ad", *first, *ad.image_hashes)
    later = ("" if value is None else str(value) for value in _later_fields(ad))
    return key.digest("whole ad", *first, *later, *ad.image_hashes)


def former_version(key: Key, ad: Ad) -> str | None:
    """The version that a store of format 1 has for the ad's record, if that is another."""
    if not ad.former_reading and not _has_later_fields(ad):
        return None
    former: dict[str, Any] = {field: getattr(ad, field) for field in (*_FIRST_FIELDS, "image_hashes")}
    former.update({"posted_at": None} if ad.date_is_estimate else {})
    former.update(ad.former_reading)
    first = (former[field] or "" for field in _FIRST_FIELDS)
    parts = (value.isoformat() if isinstance(value, datetime) else str(value) for value in first)
    return key.digest("ad", *parts, *former["image_hashes"])


def _later_fields(ad: Ad) -> tuple[object, ...]:
    """Pictures count by their names, so it makes no difference where their files were hashed, or whether."""
    images = "\n".join(ad.images) or None
    return None if ad.url == ad.id else ad.url, ad.account, ad.age, ad.country, ad.latitude, ad.longitude, images


def _has_later_fields(ad: Ad) -> bool:
    return _later_fields(ad) != (None, None, None, None, None, None, None)
