"""Erases the ads that have a contact or an id."""

from typing import Literal, NamedTuple

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.desk.audit import AuditLog
from adwatch.stream.desk.removal import remove_ads
from adwatch.stream.desk.search import Search
from adwatch.stream.linking.store import IN_LIST, Store, listed

By = Literal["contact", "id"]


class Erased(NamedTuple):
    """`same_text` counts the ads that stay and have an erased ad's text, but not its contact or id."""

    ad_ids: list[str]
    same_text: int


def ids_to_erase(store: Store, search: Search, by: By | None) -> list[str]:
    """Erasure can't be undone, so a value that could mean two things is refused."""

    def ids(way: By) -> list[str]:
        ads = [ad for hits in search.only(way) for ad in hits.ads] if by in (None, way) else []
        return store.values(f"SELECT DISTINCT id FROM ads WHERE number {IN_LIST} ORDER BY number", listed(ads))

    by_contact, by_id = ids("contact"), ids("id")
    if by_contact and not set(by_id) <= set(by_contact):
        raise AdwatchError("that is one ad's id and another's contact. Say which with --by id or --by contact")
    if not by_contact and len(by_id) > 1:
        raise AdwatchError(f"{len(by_id)} sources have an ad with that id. Give it as source:id")
    return by_contact or by_id


def erase(store: Store, audit: AuditLog, operator: str, search: Search, by: By | None = None) -> Erased:
    """Removes every version of the ads. Follow it with `scrub_fully`, which clears the files."""
    with store.transaction():
        ids, tokens = ids_to_erase(store, search, by), search.tokens()
        removed = remove_ads(store, store.values(f"SELECT number FROM ads WHERE id {IN_LIST}", listed(ids)))
        audit.record(operator, "erase", ads=len(ids), tokens=tokens)
        query = f"SELECT count(DISTINCT id) FROM ads WHERE text {IN_LIST}"
        return Erased(ids, store.value(query, listed({ad.text for ad in removed})))
