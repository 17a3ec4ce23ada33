"""Corrections hang on ads. When such an ad leaves its cluster, they pass to the nearest one that stays."""

from collections import defaultdict, deque
from collections.abc import Set

from adwatch.stream.linking.store import IN_LIST, Store, listed

_MERGES = (
    "UPDATE OR IGNORE links SET ad = ?2 WHERE ad = ?1 AND other != ?2 AND kind = 'analyst'",
    "UPDATE OR IGNORE links SET other = ?2 WHERE other = ?1 AND ad != ?2 AND kind = 'analyst'",
)
_RULES = (
    "UPDATE name_rules SET ad = ?2 WHERE ad = ?1",
    "INSERT INTO separations SELECT decision, ?2, other, removed FROM separations WHERE ad = ?1",
    "INSERT INTO separations SELECT decision, ad, ?2, removed FROM separations WHERE other = ?1",
)


def rehang(store: Store, leaving: Set[int]) -> None:
    """Call it while the ads still have their links. A separation is copied, since it still binds the ad that leaves."""
    for ad in leaving & set(store.values("SELECT ad FROM corrected_ads")):
        members = store.values("SELECT number FROM ads WHERE cluster = (SELECT cluster FROM ads WHERE number = ?)", ad)
        staying = set(members) - leaving
        nearest = _nearest(store, ad, leaving & set(members), staying)
        # An ad that only a merge holds in its cluster is all of its side, so that merge has no heir.
        for statement in _MERGES if nearest else ():
            store.db.execute(statement, (ad, nearest))
        for statement in _RULES if staying else ():
            store.db.execute(statement, (ad, nearest or min(staying)))


def _nearest(store: Store, start: int, leaving: Set[int], staying: Set[int]) -> int | None:
    """The staying ad that the fewest and strongest links lead to, without an analyst's."""
    going = listed(leaving)
    neighbours = defaultdict(list)
    for link in store.stored_links(f"(ad {IN_LIST} OR other {IN_LIST}) ORDER BY strength DESC", going, going):
        if link.kind != "analyst":
            neighbours[link.ad].append(link.other)
            neighbours[link.other].append(link.ad)
    waiting = deque([start])
    while waiting:
        ad = waiting.popleft()
        if ad in staying:
            return ad
        if ad in leaving:
            waiting.extend(neighbours.pop(ad, ()))
    return None
