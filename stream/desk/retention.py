"""Removes ads that have been kept for as long as the operator allows."""

import time
from contextlib import closing

from adwatch.stream.desk.audit import AuditLog
from adwatch.stream.desk.removal import remove_ads
from adwatch.stream.desk.scrub import scrub
from adwatch.stream.linking.store import Store

DAY_SECONDS = 24 * 3600
# Other writers get their turn after this many ads.
ADS_AT_ONCE = 10_000
# The link worker must not wait for a backup to end. Its next sweep takes up what is left.
PATIENCE_SECONDS = 5


def expire(store: Store, keep_days: float, operator: str = "link worker") -> int:
    """Removes the ads that arrived over `keep_days` ago, unless their cluster is of interest. Returns how many."""
    cutoff, removed = time.time() - keep_days * DAY_SECONDS, 0
    query = """
        SELECT number FROM ads INDEXED BY ads_by_arrival WHERE arrived_at < ?
        AND cluster NOT IN (SELECT cluster FROM standings WHERE verdict = 'of_interest') ORDER BY arrived_at LIMIT ?"""
    while store.value(query, cutoff, 1):
        with store.transaction():
            removed += len(remove_ads(store, store.values(query, cutoff, ADS_AT_ONCE)))
    if removed:
        with closing(AuditLog(store.folder)) as audit:
            audit.record(operator, "expire", ads=removed)
    if removed or store.value("SELECT 1 FROM unscrubbed_texts"):
        scrub(store, PATIENCE_SECONDS)
    return removed
