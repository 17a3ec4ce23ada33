"""Writes a cluster up as an alert."""

from collections.abc import Sequence

from msgspec.structs import replace

from adwatch.schemas.alert import Alert, Change, WatchMatch
from adwatch.stream.clusters.cluster import Cluster
from adwatch.stream.clusters.evidence import connecting_links, publish_links, trace
from adwatch.stream.clusters.reading import Clusters
from adwatch.stream.clusters.summary import MAX_NAMES, Summary
from adwatch.stream.store.records import as_time

# These caps keep an alert well inside Kafka's default limit of 1 MB.
MAX_AD_IDS = 200
MAX_PEOPLE = 100
MAX_CITIES = 50
MAX_LINKS = 40
MAX_WATCHES = 20

UNDER_18_REASON = "an advertised person's stated age is under 18"
LIMIT_REASON = f"the cluster has reached the limit of {MAX_NAMES:,} names, so further ones raise no alert"


def build_alert(clusters: Clusters, cluster: Cluster, change: Change, merged_from: Sequence[str]) -> Alert:
    """The alert for the cluster's present revision."""
    summary = cluster.summary
    hits = dict(sorted(summary.watches.items(), key=lambda hit: (-hit[1], hit[0]))[:MAX_WATCHES])
    ads, links = trace(clusters.store, cluster, set(hits.values()))
    needed = connecting_links(cluster, ads, links)[:MAX_LINKS]
    kind, kind_reason, priority = cluster.assess()
    cited = {number for link in needed for number in link[:2]} | {*summary.minors.values(), *hits.values()}
    listed = sorted(ads.values(), key=lambda ad: (ad.number not in cited, -ad.number))[:MAX_AD_IDS]
    watches = {watch.number: watch for watch in clusters.store.watches.get(hits)} if hits else {}
    return Alert(
        alert_id=f"{cluster.id}-{cluster.revision}",
        cluster_id=cluster.id,
        level=cluster.level,
        change=change,
        merged_from=list(merged_from[:MAX_AD_IDS]),
        confidence=cluster.confidence,
        people=cluster.people()[:MAX_PEOPLE],
        unnamed_people=cluster.unnamed_people,
        names_in_doubt=cluster.people(in_doubt=True)[:MAX_PEOPLE],
        ad_count=summary.ads,
        ad_ids=list(dict.fromkeys(ad.id for ad in sorted(listed, key=lambda ad: ad.number))),
        cities=cluster.cities()[:MAX_CITIES],
        first_seen=as_time(summary.seen.first),
        last_seen=as_time(summary.seen.last),
        priority=priority,
        reasons=[UNDER_18_REASON] * bool(summary.minors)
        + [LIMIT_REASON] * summary.has_too_many_names
        + summary.reasons,
        kind=kind,
        kind_reason=kind_reason,
        links=publish_links(clusters, needed, ads),
        watches=[WatchMatch(one, watches[one].kind, watches[one].label, ads[ad].id) for one, ad in hits.items()],
    )


def up_to_date(clusters: Clusters, alert: Alert) -> Alert | None:
    """The same alert, telling of its cluster as it now stands. None if it had a level, and the cluster has lost it."""
    number = clusters.store.clusters.resolve(alert.cluster_id)
    cluster = clusters.get(number) if number else Cluster(0, Summary())
    if alert.level and not cluster.level:
        return None
    if not alert.level and cluster.level:
        # The cluster has risen again since it was withdrawn, and another alert tells of that.
        cluster = Cluster(0, Summary())
    fresh = build_alert(clusters, cluster, alert.change, alert.merged_from)
    return replace(fresh, alert_id=alert.alert_id, cluster_id=alert.cluster_id)
