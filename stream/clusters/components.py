"""Which ads belong together, given their links and what analysts have decided. It writes nothing."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from adwatch.models.links.judge import JOINING
from adwatch.stream.forest import Forest
from adwatch.stream.matching.shared import STRENGTHS, link_between, links_by, shared_by
from adwatch.stream.store.decisions import Covered
from adwatch.stream.store.records import Decision, Shared, Sharing, StoredAd, StoredLink
from adwatch.stream.store.store import Store

SEPARATIONS = ("remove", "cut")


class Facts(NamedTuple):
    """Some ads in order of arrival, with all that bears on how they group."""

    ads: list[StoredAd]
    links: list[StoredLink]
    carriers: dict[Shared, list[StoredAd]]
    sharing: dict[str, Sharing]
    decisions: dict[int, Decision]
    covered: list[Covered]


class Part(NamedTuple):
    """The ads of one cluster, the links among them and the decisions on them. It is `removed` if an analyst took one of
    its ads out of another cluster."""

    ads: list[StoredAd]
    links: list[StoredLink]
    decisions: list[Decision]
    removed: bool


class Components(NamedTuple):
    """`silences` are the doubtful links by contacts that were long unused."""

    parts: list[Part]
    silences: list[StoredLink]


def facts_on(store: Store, ads: list[StoredAd]) -> Facts:
    numbers = {ad.number for ad in ads}
    held = defaultdict(list)
    for ad in ads:
        for shared in shared_by(ad):
            held[shared.token].append((shared, ad))
    sharing = store.identifiers.sharing(token for token, uses in held.items() if len(uses) > 1)
    carriers = {
        held[token][0][0]._replace(public=False): [ad for shared, ad in held[token] if links_by(shared, state)]
        for token, state in sorted(sharing.items())
    }
    links = [link for link in store.links.made_by(numbers) if link.other in numbers and link.strength >= JOINING]
    covered = store.decisions.covering(numbers)
    decisions = store.decisions.get({row.decision for row in covered}) if covered else []
    return Facts(ads, links, carriers, sharing, {decision.number: decision for decision in decisions}, covered)


def reach(store: Store, clusters: Iterable[int]) -> tuple[set[int], list[StoredAd]]:
    """These clusters and all that any chain of links leads to from them, and their ads."""
    reached: set[int] = set()
    ads: list[StoredAd] = []
    tokens: set[str] = set()
    waiting = set(clusters)
    while waiting:
        reached |= waiting
        found = store.ads.in_clusters(waiting)
        ads += found
        numbers = {ad.number for ad in found}
        new_tokens = {shared.token for ad in found for shared in shared_by(ad)} - tokens
        tokens |= new_tokens
        ends = {end for link in store.links.touching(numbers) if link.strength >= JOINING for end in link[:2]}
        decisions = store.decisions.get({row.decision for row in store.decisions.covering(numbers)})
        waiting = store.identifiers.clusters_linked_by(new_tokens) | store.ads.clusters_of(ends - numbers)
        waiting |= store.decisions.clusters_under(decision.number for decision in decisions if decision.kind == "merge")
        waiting -= reached
    return reached, sorted(ads, key=lambda ad: ad.number)


def components(facts: Facts) -> Components:
    """Links are followed from the strongest down, and none is followed across a separation.

    A removed ad takes its versions and reposts along. Its other links come last, so they can't pull the rest away.
    """
    labels, removals = defaultdict(set), defaultdict[int, int](int)
    for ad, number, side in facts.covered:
        if (kind := facts.decisions[number].kind) in SEPARATIONS:
            labels[ad].add(number if side else -number)
            if kind == "remove" and not side:
                removals[ad] = max(removals[ad], number)
    # An ad that is removed leaves the earlier decisions on its cluster behind, but for those that keep it apart.
    covered = [
        row
        for row in facts.covered
        if removals.get(row.ad, 0) <= row.decision or facts.decisions[row.decision].kind in SEPARATIONS
    ]
    joiner = _Joiner(facts, Forest(labels))
    own = [shared for shared in facts.carriers if shared.type in ("edit", "template")]
    others = sorted(facts.carriers.keys() - own, key=lambda shared: (-STRENGTHS[shared.type], shared.token))
    scored = sorted([*facts.links, *_merges(facts, covered)], key=lambda link: (-link.strength, link[:3]))
    joiner.follow(own, [])
    root = joiner.forest.root
    removed = {root(ad) for ad in removals}
    leaving = {ad.number for ad in facts.ads if root(ad.number) in removed} if removed else set()
    joiner.follow(others, scored, leaving)
    if leaving:
        joiner.follow(others, scored)

    removed = {root(ad) for ad in removals}
    parts: dict[int, Part] = {}
    for member in facts.ads:
        if (first := root(member.number)) not in parts:
            parts[first] = Part([], [], [], first in removed)
        parts[first].ads.append(member)
    for link in joiner.followed:
        parts[root(link.ad)].links.append(link)
    for first, number in sorted({(root(row.ad), row.decision) for row in covered}):
        parts[first].decisions.append(facts.decisions[number])
    return Components(list(parts.values()), joiner.silences)


def _merges(facts: Facts, covered: Sequence[Covered]) -> list[StoredLink]:
    """An analyst's merge links the oldest ad of each side."""
    ends: dict[int, dict[int, int]] = defaultdict(dict)
    for ad, number, side in sorted(covered):
        if facts.decisions[number].kind == "merge":
            ends[number].setdefault(side, ad)
    return [
        StoredLink(max(sides.values()), min(sides.values()), "analyst", 1.0, str(number))
        for number, sides in ends.items()
        if len(sides) == 2
    ]


class _Joiner:
    def __init__(self, facts: Facts, forest: Forest[int]) -> None:
        self._facts, self.forest = facts, forest
        self.followed: dict[StoredLink, None] = {}
        self.silences: list[StoredLink] = []

    def follow(self, things: Iterable[Shared], links: Iterable[StoredLink], left_out: Collection[int] = ()) -> None:
        for shared in things:
            self._chain(shared, [ad for ad in self._facts.carriers[shared] if ad.number not in left_out])
        for link in links:
            if link.ad not in left_out and link.other not in left_out and self.forest.join(link.ad, link.other):
                self.followed[link] = None

    def _chain(self, shared: Shared, carriers: Sequence[StoredAd]) -> None:
        """Links each carrier to the latest one before it, by date, that it may join."""
        undated = self._facts.sharing[shared.token].undated
        latest: list[StoredAd] = []
        for ad in sorted(carriers, key=lambda ad: ad.time):
            for earlier in reversed(latest):
                link = link_between(ad, earlier, shared, undated)
                if link.strength < JOINING:
                    self.silences.append(link)
                    latest.clear()
                    break
                if self.forest.join(link.ad, link.other):
                    self.followed[link] = None
                    latest.remove(earlier)
                    break
            latest.append(ad)
