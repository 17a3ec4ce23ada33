"""The contacts that were set aside because many unrelated posters use them."""

from typing import NamedTuple

from adwatch.schemas.enriched import IdentifierType
from adwatch.stream.linking.store import Store

PAGE_HUBS = 50


class Hub(NamedTuple):
    """`decision` is the one that restored it. `sample` is the latest text that came with it."""

    token: str
    type: IdentifierType
    ads: int
    posters: int | None
    decision: int | None
    sample: str


def list_hubs(store: Store, page: int) -> list[Hub]:
    """One page of hubs, the most used first, and the first of the next page if there is one."""
    query = """
        SELECT token, type, ads, posters, (SELECT number FROM decisions WHERE token = hub.token), (
            SELECT coalesce(nullif(texts.text, ''), title) FROM ads JOIN texts ON texts.number = ads.text
            WHERE ads.number = (SELECT max(ad) FROM carriers WHERE token = hub.token)
        ) FROM (SELECT * FROM identifiers WHERE status != 'linking' ORDER BY ads DESC, token LIMIT ? OFFSET ?) hub"""
    return list(map(Hub._make, store.db.execute(query, (PAGE_HUBS + 1, (page - 1) * PAGE_HUBS))))
