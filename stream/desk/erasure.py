"""Erases the ads that have a contact, an id or a picture."""

from typing import Literal

import msgspec

from adwatch.schemas.errors import AdwatchError
from adwatch.schemas.row import Row
from adwatch.stream.desk.picture_search import PictureSearch
from adwatch.stream.desk.removal import remove_ads
from adwatch.stream.desk.search import Search
from adwatch.stream.intake import content_digest
from adwatch.stream.matching.photos import tokens_as_given
from adwatch.stream.store.audit import AuditLog
from adwatch.stream.store.records import StoredAd
from adwatch.stream.store.store import Store
from adwatch.stream.store.texts import digest_of

By = Literal["contact", "id", "picture"]


class Erased(msgspec.Struct, Row):
    """`same_text` counts the ads that stay and have an erased ad's text, but not its contact or id."""

    ad_ids: list[str]
    same_text: int


def ads_to_erase(store: Store, search: Search | PictureSearch, by: By | None) -> list[StoredAd]:
    """Every version of each. Erasure can't be undone, so a value that could mean two things is refused."""

    def found(way: By) -> list[StoredAd]:
        return store.ads.all_versions(ad for hits in search.only(way) for ad in hits.ads) if by in (None, way) else []

    if isinstance(search, PictureSearch):
        return found("picture")
    by_contact, by_id = found("contact"), found("id")
    if by_contact and not {ad.number for ad in by_id} <= {ad.number for ad in by_contact}:
        raise AdwatchError("that is one ad's id and another's contact. Say which with --by id or --by contact")
    if not by_contact and (sources := len({ad.id for ad in by_id})) > 1:
        raise AdwatchError(f"{sources} sources have an ad with that id. Give it as source:id")
    return by_contact or by_id


def ids_of(ads: list[StoredAd]) -> list[str]:
    return list({ad.origin: ad.id for ad in ads}.values())


def erase(store: Store, audit: AuditLog, operator: str, search: Search | PictureSearch, by: By | None = None) -> Erased:
    """Follow it with `scrub_fully`, which clears the files."""
    with store.transaction():
        ads, tokens = ads_to_erase(store, search, by), search.tokens()
        texts = store.texts.get(ad.text for ad in ads)
        contents = [content_digest(ad, digest_of(*texts[ad.text]), tokens_as_given(store, ad)) for ad in ads]
        store.ads.bury(contents)
        remove_ads(store, ads)
        audit.record(
            operator, "erase", ads=len(ids_of(ads)), tokens=tokens, erased=contents + [ad.version for ad in ads]
        )
        return Erased(ids_of(ads), store.ads.count_with_texts(texts))
