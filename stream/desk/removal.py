"""Takes ads out of the store, with all that was derived from them. Erasure and expiry both come here."""

from collections import Counter
from collections.abc import Collection, Sequence

import msgspec

from adwatch.models.links.evidence import shared_passages
from adwatch.schemas.alert import Alert
from adwatch.schemas.enriched import MaskedText
from adwatch.stream.desk import verdicts
from adwatch.stream.desk.anchors import rehang
from adwatch.stream.linking.alerts import build_alert
from adwatch.stream.linking.cluster import Cluster, resolve_cluster
from adwatch.stream.linking.clusters import Clusters
from adwatch.stream.linking.records import StoredAd
from adwatch.stream.linking.regroup import regroup_clusters
from adwatch.stream.linking.store import IN_LIST, Store, listed

ERASED = "[erased]"


def remove_ads(store: Store, numbers: Collection[int]) -> list[StoredAd]:
    """Call it inside a transaction, and `scrub` after the commit. Returns the versions that it removed."""
    ads = store.stored_ads(f"number {IN_LIST}", listed(numbers))
    if not ads:
        return []
    clusters = Clusters(store)
    before = [clusters.get(number) for number in sorted({ad.cluster for ad in ads})]
    touched = {cluster.number for cluster in before}
    stale = _stale_alerts(store, ads, touched)
    _blot_notes(store, ads, touched)
    lifted = verdicts.lift(store, touched)
    members = {number: store.values("SELECT number FROM ads WHERE cluster = ?", number) for number in lifted}
    rehang(store, {ad.number for ad in ads})
    _delete(store, ads)
    _pass_on_links(store, ads)
    _mend_identifiers(store, ads)
    _drop_orphaned_texts(store, ads)
    after = {cluster.number: cluster for cluster in regroup_clusters(clusters, before)}
    for number, taken in lifted.items():
        parts = store.values(f"SELECT DISTINCT cluster FROM ads WHERE number {IN_LIST}", listed(members[number]))
        verdicts.hand_on(store, taken, [after[part] for part in parts])
    clusters.save()
    verdicts.forget(clusters, ads)
    _rewrite_alerts(clusters, stale)
    _drop_idle_decisions(clusters, {name for ad in ads for name in ad.findings.advertised})
    return ads


def _delete(store: Store, ads: Sequence[StoredAd]) -> None:
    scope = listed(ad.number for ad in ads)
    store.db.execute(f"INSERT OR IGNORE INTO tombstones SELECT version FROM ads WHERE number {IN_LIST}", (scope,))
    store.db.execute(f"DELETE FROM ads WHERE number {IN_LIST}", (scope,))
    store.db.execute(f"DELETE FROM name_rules WHERE ad {IN_LIST}", (scope,))
    store.db.execute(f"DELETE FROM separations WHERE ad {IN_LIST} OR other {IN_LIST}", (scope, scope))


def _pass_on_links(store: Store, ads: Sequence[StoredAd]) -> None:
    """A judged link joins two texts, so it passes to the cluster's next ad of the same text. Other links go."""
    scope, gone = listed(ad.number for ad in ads), {ad.number: ad for ad in ads}

    def heir(number: int) -> int | None:
        if (ad := gone.get(number)) is None:
            return number
        return store.value("SELECT min(number) FROM ads WHERE cluster = ? AND text = ?", ad.cluster, ad.text)

    links = store.stored_links(f"(ad {IN_LIST} OR other {IN_LIST}) AND NOT exact AND token IS NULL", scope, scope)
    store.db.execute(f"DELETE FROM links WHERE ad {IN_LIST} OR other {IN_LIST}", (scope, scope))
    moved = ((link, heir(link.ad), heir(link.other)) for link in links)
    store.add_links([link._replace(ad=ad, other=other) for link, ad, other in moved if ad and other and ad != other])


def _mend_identifiers(store: Store, ads: Sequence[StoredAd]) -> None:
    carried = [(identifier.token, ad.number) for ad in ads for identifier in ad.findings.identifiers]
    store.db.executemany("DELETE FROM carriers WHERE token = ? AND ad = ?", carried)
    lost = Counter(token for token, _ in carried)
    store.db.executemany("UPDATE identifiers SET ads = ads - ?2 WHERE token = ?1", lost.items())
    store.db.execute(f"DELETE FROM identifiers WHERE token {IN_LIST} AND ads <= 0", (listed(lost),))
    # An analyst may have parted the carriers. The anchor stays in the part that it was in.
    store.db.executemany(
        """UPDATE identifiers SET anchor = (
            SELECT ad FROM carriers JOIN ads ON number = ad WHERE token = ?1 ORDER BY cluster != ?3, ad
        ) WHERE token = ?1 AND anchor = ?2""",
        [(identifier.token, ad.number, ad.cluster) for ad in ads for identifier in ad.findings.identifiers],
    )


def _drop_orphaned_texts(store: Store, ads: Sequence[StoredAd]) -> None:
    query = "SELECT value FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM ads WHERE text = value)"
    orphans = listed(store.values(query, listed({ad.text for ad in ads})))
    for statement in (
        f"DELETE FROM texts WHERE number {IN_LIST}",
        f"DELETE FROM sketches WHERE text {IN_LIST}",
        "INSERT OR IGNORE INTO removed_texts SELECT value FROM json_each(?)",
        "INSERT OR IGNORE INTO unscrubbed_texts SELECT value FROM json_each(?)",
    ):
        store.db.execute(statement, (orphans,))


def _blot_notes(store: Store, ads: Sequence[StoredAd], touched: Collection[int]) -> None:
    """Takes what they quote of these ads out of the notes on their clusters."""
    query = f"""
        SELECT DISTINCT decision, cluster FROM verdicts JOIN decisions ON number = decision
        WHERE note != '' AND cluster {IN_LIST}"""
    for decision, cluster in store.db.execute(query, (listed(touched),)).fetchall():
        note = store.value("SELECT note FROM decisions WHERE number = ?", decision)
        bodies = store.bodies(ad.text for ad in ads if ad.cluster == cluster).values()
        for start, end in reversed(shared_passages(note, MaskedText("\n".join(bodies)))[0]):
            note = note[:start] + ERASED + note[end:]
        # A short ad has no passage of six words.
        for line in (line.strip() for body in bodies for line in body.splitlines() if len(line.split()) > 1):
            note = note.replace(line, ERASED)
        store.db.execute("UPDATE decisions SET note = ? WHERE number = ?", (note, decision))


def _stale_alerts(store: Store, ads: Sequence[StoredAd], touched: Collection[int]) -> list[Alert]:
    ids = {ad.id for ad in ads}
    return [
        alert
        for alert in store.unsent_alerts()
        if not ids.isdisjoint(alert.ad_ids) or resolve_cluster(store, alert.cluster_id) in touched
    ]


def _rewrite_alerts(clusters: Clusters, stale: Sequence[Alert]) -> None:
    """An alert that is still to be sent now tells of the ads that remain. It goes if its cluster has no level left."""
    store = clusters.store
    rebuilt: dict[int, Alert] = {}
    for old in stale:
        number = resolve_cluster(store, old.cluster_id)
        cluster = clusters.get(number) if number else Cluster.of(0, [])
        if old.level and not cluster.level:
            store.db.execute("DELETE FROM outbox WHERE alert_id = ?", (old.alert_id,))
            continue
        if cluster.number not in rebuilt:
            rebuilt[cluster.number] = build_alert(store, cluster, old.change)
        kept = {field: getattr(old, field) for field in ("alert_id", "cluster_id", "change", "merged_from")}
        alert = msgspec.json.encode(msgspec.structs.replace(rebuilt[cluster.number], **kept))
        store.db.execute("UPDATE outbox SET alert = ? WHERE alert_id = ?", (alert, old.alert_id))


def _drop_idle_decisions(clusters: Clusters, names: Collection[str]) -> None:
    """A decision goes, with its note, once nothing is left of what it was about."""
    store = clusters.store
    query = f"SELECT rowid, name, same_as, ad FROM name_rules WHERE ad AND (name {IN_LIST} OR same_as {IN_LIST})"
    for row, name, same_as, ad in store.db.execute(query, (listed(names), listed(names))).fetchall():
        if not {name, same_as} <= clusters.get(clusters.number_of(ad)).summary.names.keys():
            store.db.execute("DELETE FROM name_rules WHERE rowid = ?", (row,))
    store.db.execute(
        """DELETE FROM decisions
        WHERE number NOT IN (SELECT decision FROM decided_ads UNION SELECT decision FROM name_rules)
        AND NOT EXISTS (SELECT 1 FROM identifiers WHERE identifiers.token = decisions.token)"""
    )
    store.db.execute("UPDATE verdicts SET replaced_by = NULL WHERE replaced_by NOT IN (SELECT number FROM decisions)")
