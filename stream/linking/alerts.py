"""Writes a cluster up as an alert, with the links that connect its people."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from adwatch.models.links.evidence import explain
from adwatch.models.links.sketch import without_boilerplate
from adwatch.schemas.alert import Alert, Change, Link
from adwatch.stream.linking.cluster import Cluster, load_cluster, resolve_cluster
from adwatch.stream.linking.forest import Forest
from adwatch.stream.linking.records import StoredAd, StoredLink, as_time
from adwatch.stream.linking.store import IN_LIST, Store, listed

# These caps keep an alert well inside Kafka's default limit of 1 MB.
MAX_AD_IDS = 200
MAX_PEOPLE = 100
MAX_CITIES = 50
MAX_LINKS = 40
# In a larger cluster, links are traced back from its people and its latest ads only.
MAX_TRACED_ADS = 300

UNDER_18_REASON = "an advertised person's stated age is under 18"


def build_alert(store: Store, cluster: Cluster, change: Change) -> Alert:
    """The alert for the cluster's present revision. It also sets the cluster's weakest needed link."""
    summary = cluster.summary
    ads, links = trace(store, cluster)
    needed = connecting_links(cluster, ads, links)
    cluster.weakest_link = min((link.strength for link in needed), default=1.0)
    kind, kind_reason, priority = cluster.assess()
    cited = {number for link in needed[:MAX_LINKS] for number in (link.ad, link.other)} | {summary.under_18_ad}
    listed_ads = sorted(ads.values(), key=lambda ad: (ad.number not in cited, -ad.number))[:MAX_AD_IDS]
    return Alert(
        alert_id=f"{cluster.id}-{cluster.revision}",
        cluster_id=cluster.id,
        level=cluster.level,
        change=change,
        merged_from=cluster.merged_from[:MAX_AD_IDS],
        people=cluster.persons()[:MAX_PEOPLE],
        ad_count=summary.ads,
        ad_ids=list(dict.fromkeys(ad.id for ad in sorted(listed_ads, key=lambda ad: ad.number))),
        cities=cluster.cities()[:MAX_CITIES],
        first_seen=as_time(summary.seen.first),
        last_seen=as_time(summary.seen.last),
        priority=priority,
        reasons=[UNDER_18_REASON] * (cluster.level == "urgent") + summary.reasons,
        kind=kind,
        kind_reason=kind_reason,
        links=publish_links(store, needed[:MAX_LINKS], ads),
    )


def up_to_date(store: Store, alert: Alert) -> Alert:
    """The alert with its cluster as it now stands: ads that joined since then raised none of their own."""
    # A withdrawn cluster may since have become part of another, which has its own alert.
    number = resolve_cluster(store, alert.cluster_id) if alert.level else None
    return alert if number is None else build_alert(store, load_cluster(store, number), alert.change)


def publish_links(store: Store, links: Sequence[StoredLink], ads: dict[int, StoredAd]) -> list[Link]:
    """The links as users see them: by ad id, with their evidence."""
    bodies = store.bodies(ads[number].text for link in links if not link.exact for number in (link.ad, link.other))
    if bodies:
        bodies = dict(zip(bodies, without_boilerplate(list(bodies.values()), store.boilerplate()), strict=True))
    published = []
    for link in links:
        earlier, later = (ads[number] for number in sorted((link.ad, link.other)))
        if link.kind == "edit" or earlier.id == later.id:
            continue
        if link.exact or link.kind == "analyst":
            evidence = ["the same text"] if link.kind == "template" else []
        else:
            evidence = list(explain(bodies[earlier.text], bodies[later.text]))
        published.append(Link(link.kind, (earlier.id, later.id), round(link.strength, 3), evidence))
    return published


def trace(store: Store, cluster: Cluster) -> tuple[dict[int, StoredAd], list[StoredLink]]:
    """The cluster's ads and links, or in a large cluster a bounded part that reaches its people."""
    summary = cluster.summary
    if summary.versions <= MAX_TRACED_ADS:
        found = store.stored_ads("cluster = ?", cluster.number)
    else:
        seeds = [summary.names[person[0]].first_ad for person in cluster.people[:MAX_LINKS]]
        seeds += [summary.under_18_ad] if summary.under_18_ad else []
        seeds += store.values("SELECT number FROM ads WHERE cluster = ? ORDER BY text DESC LIMIT 20", cluster.number)
        reached = store.values(
            f"""WITH RECURSIVE reached (number) AS (
                SELECT value FROM json_each(?) UNION SELECT other FROM reached JOIN links ON ad = number
                LIMIT {MAX_TRACED_ADS}) SELECT number FROM reached""",
            listed(seeds),
        )
        found = [ad for ad in store.stored_ads(f"number {IN_LIST}", listed(reached)) if ad.cluster == cluster.number]
    ads = {ad.number: ad for ad in found}
    return ads, [link for link in store.stored_links(f"ad {IN_LIST}", listed(ads)) if link.other in ads]


def connecting_links(cluster: Cluster, ads: dict[int, StoredAd], links: Sequence[StoredLink]) -> list[StoredLink]:
    """The strongest tree of links that reaches an ad of every person, and at least two different ads."""
    person_of = {name: person[0] for person in cluster.people for name in person}
    offered = {
        number: {person_of[name] for name in ads[number].findings.advertised if name in person_of}
        for number in sorted(ads)
    }
    forest, tree = Forest(), []
    reached = dict(offered)
    core = offered
    # Among equals, a contact says more to a reader than a text does.
    for link in sorted(links, key=lambda link: (-min(link.strength, 0.99), not link.exact, link.ad, link.other)):
        one, other = forest.root(link.ad), forest.root(link.other)
        if one == other:
            continue
        forest.join(one, other)
        tree.append(link)
        root = min(one, other)
        reached[root] = reached[one] | reached[other]
        if len(reached[root]) == len(cluster.people) and ads[link.ad].text != ads[link.other].text:
            core = {number: people for number, people in offered.items() if forest.root(number) == root}
            break
    ends = set({person: number for number, people in reversed(core.items()) for person in people}.values())
    if len(ends) < 2 and tree:
        ends |= {tree[-1].ad, tree[-1].other}
    return sorted(_prune(tree, ends))


def _prune(tree: Sequence[StoredLink], ends: Collection[int]) -> set[StoredLink]:
    """The tree without the branches that lead to none of `ends`."""
    touching = defaultdict(set)
    for link in tree:
        touching[link.ad].add(link)
        touching[link.other].add(link)
    leaves = list(touching)
    while leaves:
        leaf = leaves.pop()
        if len(touching[leaf]) == 1 and leaf not in ends:
            link = touching[leaf].pop()
            neighbour = link.ad + link.other - leaf
            touching[neighbour].discard(link)
            leaves.append(neighbour)
    return set().union(*touching.values())
