"""Why a cluster's ads are together: the links that connect its people, and what each rests on."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

from adwatch.models.links.evidence import explain
from adwatch.schemas.alert import Link
from adwatch.stream.clusters.cluster import Cluster
from adwatch.stream.clusters.components import components, facts_on
from adwatch.stream.clusters.reading import Clusters
from adwatch.stream.clusters.summary import chances_in, with_added_names
from adwatch.stream.forest import Forest
from adwatch.stream.matching.boilerplate import without_boilerplate
from adwatch.stream.matching.photos import explain_photos
from adwatch.stream.store.records import StoredAd, StoredLink
from adwatch.stream.store.store import Store

# Of a larger cluster, only the ads that tie its names together are read, with its minors and its latest ads.
MAX_TRACED_ADS = 200
TRACED_TIES = 40
TRACED_LATEST = 20


def trace(store: Store, cluster: Cluster, also: Collection[int] = ()) -> tuple[dict[int, StoredAd], list[StoredLink]]:
    """The cluster's ads and links, or in a large cluster a bounded part that reaches its people and the ads `also`."""
    summary = cluster.summary
    if summary.versions <= MAX_TRACED_ADS:
        ads = store.ads.in_clusters([cluster.number])
    else:
        numbers = {end for _, tie in summary.strongest_ties()[:TRACED_TIES] for end in (tie.ad, tie.other)}
        numbers |= {
            *sorted(summary.minors.values())[-TRACED_LATEST:],
            *store.ads.numbers_in(cluster.number, TRACED_LATEST),
        }
        numbers |= {end for link in store.links.touching(also)[:MAX_TRACED_ADS] for end in link[:2]}
        ads = [ad for ad in store.ads.by_number({*numbers, *also}) if ad.cluster == cluster.number]
    links = [link for part in components(facts_on(store, ads)).parts for link in part.links]
    return {ad.number: with_added_names(ad, cluster.decisions) for ad in ads}, links


def publish_links(clusters: Clusters, links: Sequence[StoredLink], ads: Mapping[int, StoredAd]) -> list[Link]:
    """The links as users see them: by ad id, with their evidence."""
    store, language = clusters.store, clusters.judge.language
    texts = store.texts.get(ads[number].text for link in links if not link.token for number in link[:2])
    own = dict(zip(texts, without_boilerplate(store, [text.body for text in texts.values()], language), strict=True))
    published = []
    for link in links:
        earlier, later = (ads[number] for number in sorted(link[:2]))
        if link.kind == "edit" or earlier.origin == later.origin:
            continue
        if link.kind == "image":
            evidence: Sequence[str] = explain_photos(store, earlier, later)
        elif link.token:
            evidence = ["the same text"] if link.kind == "template" else []
        else:
            evidence = explain(own[earlier.text], own[later.text], language)
            if link.kind == "template" and not any(line.startswith("passage") for line in evidence):
                # A vendor's own template is boilerplate too, once it has come under many contacts.
                evidence = explain(texts[earlier.text].body, texts[later.text].body, language)
        published.append(Link(link.kind, (earlier.id, later.id), round(link.strength, 3), list(evidence)))
    return published


def connecting_links(cluster: Cluster, ads: dict[int, StoredAd], links: Sequence[StoredLink]) -> list[StoredLink]:
    """The strongest tree of links that reaches an ad of every person, and at least two different ads."""
    people = cluster.counted
    person_of = {name: person.spellings[0] for person in people for name in person.spellings}
    offered = {
        number: {person_of[name] for name in chances_in(ads[number]) if name in person_of} for number in sorted(ads)
    }
    forest, tree, reached = Forest[int](), [], dict(offered)
    # Among equals, a contact says more to a reader than a text does.
    for link in sorted(links, key=lambda link: (-min(link.strength, 0.99), link.kind == "template", link[:3])):
        one, other = forest.root(link.ad), forest.root(link.other)
        if one != other:
            forest.join(one, other)
            tree.append(link)
            reached[root := min(one, other)] = reached[one] | reached[other]
            if len(reached[root]) == len(people) and ads[link.ad].text != ads[link.other].text:
                tree = [link for link in tree if forest.root(link.ad) == root]
                break
    return sorted(_prune(tree, offered))


def _prune(tree: Sequence[StoredLink], offered: Mapping[int, set[str]]) -> set[StoredLink]:
    """The tree without the ads that add nobody: those at its ends, and those between two links by one token."""
    touching = defaultdict(set)
    for link in tree:
        touching[link.ad].add(link)
        touching[link.other].add(link)
    ads_of = Counter(person for ad in touching for person in offered[ad])
    waiting = sorted(touching)
    while waiting and len(touching) > 2:
        own = list(touching.get(ad := waiting.pop(), ()))
        passes_on = len(own) == 2 and own[0].token is not None and own[0].token == own[1].token
        if (len(own) == 1 or passes_on) and all(ads_of[person] > 1 for person in offered[ad]):
            del touching[ad]
            ads_of.subtract(offered[ad])
            neighbours = [link.ad + link.other - ad for link in own]
            for neighbour, link in zip(neighbours, own, strict=True):
                touching[neighbour].remove(link)
                if passes_on:
                    weakest = min(own, key=lambda link: link.strength)
                    touching[neighbour].add(weakest._replace(ad=max(neighbours), other=min(neighbours)))
            waiting += neighbours
    return set().union(*touching.values())
