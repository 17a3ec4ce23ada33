"""All that an analyst is shown of one cluster. Read it inside one snapshot of the store."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from adwatch.models.links.evidence import Span, shared_passages
from adwatch.models.masking.wordlists import is_ordinary
from adwatch.models.words import fold
from adwatch.schemas.alert import Link
from adwatch.schemas.enriched import PLACEHOLDER, Identifier, MaskedText
from adwatch.stream.clusters.cluster import Cluster
from adwatch.stream.clusters.components import SEPARATIONS
from adwatch.stream.clusters.evidence import connecting_links, publish_links, trace
from adwatch.stream.clusters.listing import related_to
from adwatch.stream.clusters.reading import Clusters
from adwatch.stream.desk.history import Described, decisions_on
from adwatch.stream.matching.boilerplate import without_boilerplate
from adwatch.stream.matching.shared import links_by
from adwatch.stream.store.ads import Post
from adwatch.stream.store.records import Shared, StoredAd, StoredLink, Text
from adwatch.stream.store.store import Store
from adwatch.stream.store.watches import StoredWatch

FOCUS_COPIES = 20
SHOWN_RELATED = 5
SHOWN_PARTS = 12
MARKED_ADS = 1000
# So many of the latest texts that offer nobody are read for the names of the cluster's people.
NAMELESS_TEXTS = 300


class Linked(NamedTuple):
    """Links between different texts, with their ads: first those that connect the people, then the weakest."""

    ads: dict[int, StoredAd]
    links: list[StoredLink]


class Pair(NamedTuple):
    """Two linked ads, each with its text and the passages that it shares, and every link between their texts."""

    ads: tuple[StoredAd, StoredAd]
    texts: tuple[Text, Text]
    passages: tuple[list[Span], list[Span]]
    links: list[tuple[Link, str | None]]


class Related(NamedTuple):
    """A cluster that may be the same vendor's. The pair has this cluster's ad first."""

    cluster: Cluster
    pair: Pair


def time_of(ad: StoredAd | Post) -> float:
    return ad.arrived_at if ad.posted_at is None else ad.posted_at


def priority_of(cluster: Cluster) -> float:
    """The one figure that the desk shows. Where there is no alert to rank, it is that of the highest ad."""
    return cluster.assess().priority if cluster.level else cluster.summary.score


class Case:
    """`focus` is an ad whose links are to be shown. It is ignored unless the cluster has it.

    `people` has the likely people and then the names in doubt, of which there are `in_doubt`.
    """

    def __init__(self, store: Store, number: int, focus: int | None = None) -> None:
        self.store, self._clusters = store, Clusters(store)
        self.cluster = self._clusters.get(number)
        self.kind_reason, self.priority = self.cluster.assess()[1], priority_of(self.cluster)
        doubtful = self.cluster.people(in_doubt=True)
        self.people, self.in_doubt = self.cluster.people() + doubtful, len(doubtful)
        self.focus = next((ad for ad in store.ads.by_number([focus or 0]) if ad.cluster == number), None)
        # By text: its ads, so that reposts fold into their first, and the places in `people` of those whom it offers.
        self.copies: dict[int, list[Post]] = {}
        for post in store.ads.posts(number):
            self.copies.setdefault(post.text, []).append(post)
        places = {name: place for place, person in enumerate(self.people) for name in (person.name, *person.aliases)}
        offered: dict[int, set[int]] = {text: set() for text in self.copies}
        added = [one for one in self.cluster.decisions if one.kind == "name"]
        by_analysts = [(ad.text, one.subject or "") for one in added if (ad := store.ads.get(int(one.other or 0)))]
        for text, name in store.ads.names_by_text(number) + by_analysts:
            offered[text].update([places[name]] if name in places else [])
        # By text: the names that the tagger missed, as written there.
        self.missed: dict[int, list[str]] = {}
        unread = [text for text, own in offered.items() if not own][-NAMELESS_TEXTS:] + [
            text for text, _ in by_analysts
        ]
        named = {name: place for name, place in places.items() if not self.is_in_doubt(place)}
        for text, written, place in _mentions(store.texts.get(unread), named):
            offered[text].add(place)
            self.missed.setdefault(text, []).append(written)
        self.offered = {text: sorted(own) for text, own in offered.items()}

    def is_in_doubt(self, place: int) -> bool:
        return place >= len(self.people) - self.in_doubt

    def read(self, posts: Iterable[Post]) -> list[StoredAd]:
        return self.store.ads.by_number(post.number for post in posts)

    def links_by(self, identifier: Identifier) -> bool:
        """Whether it links ads by itself."""
        sharing = self.store.identifiers.get(identifier.token)
        return bool(sharing and links_by(Shared(identifier.token, identifier.type, identifier.public), sharing))

    def carriers(self, identifier: Identifier) -> int:
        return self.store.identifiers.count_in(identifier.token, self.cluster.number)

    @property
    def under_18_ids(self) -> list[str]:
        return self.store.ads.ids_of(self.cluster.summary.minors.values())

    @cached_property
    def decisions(self) -> list[Described]:
        return decisions_on(self._clusters, self.cluster)

    @cached_property
    def watches(self) -> list[tuple[StoredWatch, StoredAd]]:
        """Those that its ads have matched, each with the latest such ad, the latest first."""
        latest = dict(sorted(self.cluster.summary.watches.items(), key=lambda hit: -hit[1])[:SHOWN_RELATED])
        ads = {ad.number: ad for ad in self.store.ads.by_number(latest.values())}
        watches = {watch.number: watch for watch in self.store.watches.get(latest)}
        return [(watches[watch], ads[ad]) for watch, ad in latest.items()]

    @cached_property
    def watched(self) -> set[int]:
        """The latest ads that have matched those."""
        return {ad for watch, _ in self.watches for ad in self.store.watches.matched_by(watch.number, MARKED_ADS)}

    @cached_property
    def parted(self) -> list[Cluster]:
        """The clusters that its latest removals and cuts have parted from it, the largest first."""
        separations = [one.number for one in self.cluster.decisions if one.kind in SEPARATIONS][-SHOWN_RELATED:]
        numbers = self.store.decisions.clusters_under(separations) - {self.cluster.number}
        return sorted(map(self._clusters.get, sorted(numbers)), key=lambda part: -part.summary.ads)[:SHOWN_PARTS]

    @cached_property
    def related(self) -> list[Related]:
        related = []
        for number, link in list(related_to(self.store, self.cluster).items())[:SHOWN_RELATED]:
            own, other = sorted(self.store.ads.by_number(link[:2]), key=lambda ad: ad.cluster == number)
            related.append(Related(self._clusters.get(number), self._pair(own, other, [link])))
        return related

    @cached_property
    def linked(self) -> Linked:
        """Of a large cluster, only the part that an alert would trace, and the neighbours of the ad in focus."""
        focused = [post.number for post in self.copies[self.focus.text][:FOCUS_COPIES]] if self.focus else []
        ads, links = trace(self.store, self.cluster, focused)
        ordered = [link for link in links if link.ad in focused or link.other in focused]
        ordered += connecting_links(self.cluster, ads, links) + sorted(links, key=lambda link: link.strength)
        telling = (link for link in ordered if link.kind != "edit" and ads[link.ad].text != ads[link.other].text)
        return Linked(ads, list(dict.fromkeys(telling)))

    def pairs(self, most: int) -> list[Pair]:
        """The pairs that say most about the cluster, or those that link the text in focus to others."""
        ads, links = self.linked
        chosen: dict[frozenset[int], dict[object, StoredLink]] = {}
        for link in links:
            texts = frozenset((ads[link.ad].text, ads[link.other].text))
            if (self.focus is None or self.focus.text in texts) and (texts in chosen or len(chosen) < most):
                chosen.setdefault(texts, {}).setdefault((link.kind, link.token), link)
        between = [list(links.values()) for links in chosen.values()]
        return [self._pair(ads[min(links[0][:2])], ads[max(links[0][:2])], links) for links in between]

    def _pair(self, left: StoredAd, right: StoredAd, links: list[StoredLink]) -> Pair:
        texts = self.store.texts.get((left.text, right.text))
        one, other = texts[left.text], texts[right.text]
        ads = self.linked.ads | {left.number: left, right.number: right}
        published = [
            (shown, None if link.kind in ("analyst", "template") else link.token)
            for link in links
            for shown in publish_links(self._clusters, [link], ads)
        ]
        # A site's footer is no evidence, so it is not highlighted.
        own, others = without_boilerplate(self.store, [one.body, other.body], self._clusters.judge.language)
        return Pair((left, right), (one, other), (_passages(one.body, others), _passages(other.body, own)), published)


def _mentions(texts: Mapping[int, Text], places: Mapping[str, int]) -> Iterator[tuple[int, str, int]]:
    """Where the texts have one of these names. In lower case, a name that is also a word is taken for the word."""
    if not (texts and places):
        return
    plain = {fold(name): place for name, place in places.items()}
    names = re.compile(rf"(?<![^\W_])(?:{'|'.join(map(re.escape, sorted(plain, reverse=True)))})(?![^\W_])")
    for number, text in texts.items():
        for found in names.finditer(fold(text.body)):
            written = text.body[found.start() : found.end()]
            if not (written.islower() and is_ordinary(written)):
                yield number, written, plain[found[0]]


def _passages(text: MaskedText, other: MaskedText) -> list[Span]:
    """A placeholder counts as three words, but two ads that both end in one share nothing."""
    spans = shared_passages(text, other)[0]
    return [(start, end) for start, end in spans if len(PLACEHOLDER.sub("", text[start:end]).split()) > 2]
