"""Removes ads that have been kept for as long as the operator allows."""

import time

from adwatch.stream.desk.removal import remove_ads
from adwatch.stream.store.audit import AuditLog
from adwatch.stream.store.records import DAY_SECONDS
from adwatch.stream.store.scrub import PATIENCE_SECONDS, has_unscrubbed, scrub
from adwatch.stream.store.store import Store

# Other writers get their turn after this many ads.
ADS_AT_ONCE = 20_000


def expire(store: Store, audit: AuditLog, operator: str, keep_days: float) -> int:
    """Removes the ads that arrived over `keep_days` ago, unless their cluster is of interest. Returns how many."""
    cutoff, removed = time.time() - keep_days * DAY_SECONDS, 0
    while store.ads.arrived_before(cutoff, 1):
        with store.transaction():
            remove_ads(store, ads := store.ads.by_number(store.ads.arrived_before(cutoff, ADS_AT_ONCE)))
        removed += len(ads)
    if removed:
        audit.record(operator, "expire", ads=removed)
    if removed or has_unscrubbed(store):
        scrub(store, PATIENCE_SECONDS)
    return removed
