"""Keeps count of identifiers, and stops one from linking once many unrelated posters turn out to use it."""

from adwatch.schemas.enriched import Identifier
from adwatch.stream.linking.clusters import Clusters
from adwatch.stream.linking.memory import TextMemory
from adwatch.stream.linking.posters import AUDIT_USES, AUDITED_TEXTS, Crowd, count_strangers
from adwatch.stream.linking.records import StoredAd
from adwatch.stream.linking.regroup import regroup
from adwatch.stream.linking.store import IN_LIST, listed

# One phone with many names is what we look for, so a phone gets the most benefit of the doubt. A link gets the least,
# since strangers share directories and booking pages as a matter of course.
CROWDS = {"phone": Crowd(40, 12, one_hand=0.05), "url": Crowd(20, 5)}
OTHER_CROWD = Crowd(20, 8)
# An audit looks this many ads back for its texts, since most ads are reposts.
AUDITED_ADS = 20 * AUDITED_TEXTS

# The smallest crowd is smaller than the first of the usual audits, and may never grow to it.
_AUDIT_USES = frozenset([*range(CROWDS["url"].with_own_contact, AUDIT_USES[0]), *AUDIT_USES])


def carry(clusters: Clusters, memory: TextMemory, ad: StoredAd, identifier: Identifier) -> tuple[str, int]:
    """Counts one more carrier, before the ad is linked. Returns the identifier's status and its anchor."""
    [(status, anchor, uses)] = clusters.store.db.execute(
        """INSERT INTO identifiers (token, type, anchor, ads) VALUES (?, ?, ?, 1)
        ON CONFLICT DO UPDATE SET ads = ads + 1 RETURNING status, anchor, ads""",
        (identifier.token, identifier.type, ad.number),
    )
    if status == "linking" and uses in _AUDIT_USES and (posters := _hub_posters(clusters, memory, ad, identifier)):
        _demote(clusters, ad, identifier, posters)
        status = "hub"
    if status == "linking" and anchor != ad.number and not identifier.public:
        [first] = clusters.store.stored_ads("number = ?", anchor)
        # The ads so far gave it only as a front page or a help line, which doesn't link them.
        if identifier not in first.findings.identifiers:
            anchor = ad.number
            clusters.store.db.execute("UPDATE identifiers SET anchor = ? WHERE token = ?", (anchor, identifier.token))
    return status, anchor


def _hub_posters(clusters: Clusters, memory: TextMemory, ad: StoredAd, identifier: Identifier) -> int:
    """How many unrelated posters use the identifier if they make it a hub, or else 0."""
    crowd = CROWDS.get(identifier.type, OTHER_CROWD)
    numbers = clusters.store.values(
        """SELECT max(number) FROM ads WHERE number IN (
            SELECT ad FROM carriers WHERE token = ? AND ad <= ? ORDER BY ad DESC LIMIT ?
        ) GROUP BY text ORDER BY 1 DESC LIMIT ?""",
        *(identifier.token, ad.number, AUDITED_ADS, AUDITED_TEXTS),
    )
    return count_strangers(clusters.store, memory, numbers, crowd)


def _demote(clusters: Clusters, ad: StoredAd, identifier: Identifier, posters: int) -> None:
    store = clusters.store
    store.db.execute("UPDATE identifiers SET status = 'hub', posters = ? WHERE token = ?", (posters, identifier.token))
    carriers = store.values("SELECT ad FROM carriers WHERE token = ? AND ad < ?", identifier.token, ad.number)
    store.db.execute(f"DELETE FROM links WHERE ad {IN_LIST} AND token = ?", (listed(carriers), identifier.token))
    regroup(clusters, carriers)
