"""Works clusters out again from their links, after something that held them together or apart has changed."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial

from adwatch.schemas.enriched import Identifier
from adwatch.stream.linking.cluster import Cluster
from adwatch.stream.linking.clusters import Clusters
from adwatch.stream.linking.exact import distinctive_texts, edit_link, identifier_link, links_as_repost, repost_link
from adwatch.stream.linking.forest import Forest
from adwatch.stream.linking.records import StoredAd, StoredLink
from adwatch.stream.linking.store import IN_LIST, Store, listed

Bond = tuple[Callable[[int, int], StoredLink], list[int]]


def regroup(clusters: Clusters, ads: Iterable[int]) -> list[Cluster]:
    """Regroups the clusters that hold these ads, and alerts on what changes. Returns the clusters that result."""
    numbers = clusters.store.values(f"SELECT DISTINCT cluster FROM ads WHERE number {IN_LIST}", listed(ads))
    return regroup_clusters(clusters, [clusters.get(number) for number in sorted(numbers)])


def regroup_clusters(clusters: Clusters, before: Sequence[Cluster]) -> list[Cluster]:
    """As `regroup`, for clusters that were read before some of their ads were deleted."""
    store = clusters.store
    ads = store.stored_ads(f"cluster {IN_LIST} ORDER BY number", listed(cluster.number for cluster in before))
    forest, weakest = _connect(store, ads)
    parts: dict[int, list[StoredAd]] = defaultdict(list)
    for ad in ads:
        parts[forest.root(ad.number)].append(ad)
    store.db.executemany(
        "UPDATE ads SET cluster = ? WHERE number = ?",
        [(root, ad.number) for root, part in parts.items() for ad in part if ad.cluster != root],
    )

    # An id goes to the part with the cluster's oldest ad.
    heirs = {ad.cluster: forest.root(ad.number) for ad in reversed(ads)}
    earlier = {cluster.number: cluster for cluster in before}
    for cluster in before:
        clusters.drop(cluster)
        if cluster.number not in heirs:
            _close(clusters, cluster)
    after = []
    for root, part in parts.items():
        cluster = clusters.put(Cluster.of(root, part))
        cluster.weakest_link = weakest.get(root, 1.0)
        origins = [earlier[number] for number in dict.fromkeys(ad.cluster for ad in part)]
        sources = [origin for origin in origins if heirs[origin.number] == root]
        clusters.inherit(cluster, sources)
        # It keeps no name of an ad that has left, which may have been erased.
        kept = ([name for name in person if name in cluster.summary.names] for person in cluster.alerted)
        cluster.alerted = [person for person in kept if person]
        cluster.revision = max(origin.revision for origin in origins)
        after.append(cluster)
    for cluster in after:
        clusters.settle(cluster)
    return after


def _close(clusters: Clusters, cluster: Cluster) -> None:
    """Ends a cluster that has no ads left."""
    if cluster.level:
        empty = Cluster.of(cluster.number, [])
        empty.id, empty.revision = cluster.id, cluster.revision
        clusters.alert(empty, None, "withdrawn")
    clusters.store.db.execute("DELETE FROM former_ids WHERE successor = ?", (cluster.id,))


def _connect(store: Store, ads: Sequence[StoredAd]) -> tuple[Forest, dict[int, float]]:
    """Joins the ads by their links, the strongest first, and stores their exact links afresh.

    Also gives the weakest link that each part needs.
    """
    scope = listed(ad.number for ad in ads)
    separations = store.db.execute(
        f"SELECT ad, other, removed FROM separations WHERE ad {IN_LIST}", (scope,)
    ).fetchall()
    forest = Forest((ad, other) for ad, other, _ in separations)
    store.db.execute(f"DELETE FROM links WHERE exact AND ad {IN_LIST}", (scope,))
    members = {ad.number for ad in ads}
    judged = [link for link in store.stored_links(f"ad {IN_LIST}", scope) if link.other in members]
    judged.sort(key=lambda link: -link.strength)
    exact: list[StoredLink] = []
    needed: list[StoredLink] = []

    def join(link: StoredLink) -> bool:
        apart = forest.root(link.ad) != forest.root(link.other)
        joined = forest.join(link.ad, link.other)
        if apart and joined:
            needed.append(link)
        return joined

    def bind(bonds: Iterable[Bond], leaving: Collection[int] = ()) -> None:
        for make_link, carriers in bonds:
            heads: list[int] = []
            for ad in sorted(carriers, key=lambda ad: ad in leaving):
                link = next(filter(join, (make_link(ad, head) for head in heads)), None)
                if link:
                    exact.append(link)
                else:
                    heads.append(ad)

    # A removed ad takes its versions and reposts along. Its other links come last, so they can't pull the rest away.
    bind(_same_ads(store, ads))
    removed = {forest.root(ad) for ad, _, is_removed in separations if is_removed}
    leaving = {ad for ad in members if forest.root(ad) in removed} if removed else set()
    carriers = _carriers(store, ads)
    bonds: list[Bond] = [(partial(identifier_link, kind=i.type, token=i.token), held) for i, held in carriers.items()]
    bind([(make_link, [ad for ad in held if ad not in leaving]) for make_link, held in bonds])
    for link in judged:
        if link.ad not in leaving and link.other not in leaving:
            join(link)
    if leaving:
        bind([bond for bond in bonds if not leaving.isdisjoint(bond[1])], leaving)
        for link in judged:
            join(link)
    store.add_links(exact)

    for identifier, held in carriers.items():
        # New carriers join the part that uses the identifier most.
        main = Counter(forest.root(ad) for ad in sorted(held, key=lambda ad: ad in leaving)).most_common(1)[0][0]
        anchor = next(ad for ad in held if forest.root(ad) == main)
        if store.value("SELECT anchor FROM identifiers WHERE token = ?", identifier.token) in members:
            store.db.execute("UPDATE identifiers SET anchor = ? WHERE token = ?", (anchor, identifier.token))
    return forest, {forest.root(link.ad): link.strength for link in sorted(needed, key=lambda link: -link.strength)}


def _same_ads(store: Store, ads: Sequence[StoredAd]) -> list[Bond]:
    repeated = [text for text, uses in Counter(ad.text for ad in ads).items() if uses > 1]
    distinctive = distinctive_texts(store.bodies(repeated), store.boilerplate()) if repeated else set()
    versions, reposts = defaultdict(list), defaultdict(list)
    for ad in ads:
        versions[ad.id].append(ad.number)
        if links_as_repost(ad, distinctive):
            reposts[ad.text].append(ad.number)
    bonds: list[Bond] = [(edit_link, same) for same in versions.values() if len(same) > 1]
    return bonds + [(repost_link, same) for same in reposts.values() if len(same) > 1]


def _carriers(store: Store, ads: Sequence[StoredAd]) -> dict[Identifier, list[int]]:
    """The ads that carry each identifier that links by itself."""
    statuses = dict(store.db.execute("SELECT token, status FROM identifiers WHERE status != 'linking'"))
    carriers = defaultdict(list)
    for ad in ads:
        for identifier in ad.findings.identifiers:
            status = statuses.get(identifier.token)
            if status == "restored" or not (status or identifier.public):
                carriers[Identifier(identifier.type, identifier.token)].append(ad.number)
    return carriers
