"""All that an analyst is shown of one cluster. Read it inside one snapshot of the store."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import msgspec

from adwatch.models.links.evidence import Span, shared_passages
from adwatch.models.links.sketch import without_boilerplate
from adwatch.schemas.alert import Link
from adwatch.schemas.enriched import PLACEHOLDER, Identifier, MaskedText, join_body
from adwatch.stream.desk.history import Decision, decisions_on
from adwatch.stream.desk.verdicts import Standing, standings_of
from adwatch.stream.linking.alerts import connecting_links, publish_links, trace
from adwatch.stream.linking.clusters import Clusters
from adwatch.stream.linking.records import StoredAd, StoredLink
from adwatch.stream.linking.store import IN_LIST, Store, listed

FOCUS_LINKS = 50


class Text(NamedTuple):
    title: MaskedText
    text: MaskedText

    @property
    def body(self) -> MaskedText:
        return join_body(self.title, self.text)


class Post(msgspec.Struct, gc=False):
    """The little that is read of every ad of a cluster, which may have tens of thousands."""

    number: int
    text: int
    city: str | None
    posted_at: float | None
    arrived_at: float
    under_18: bool


class _Advertised(msgspec.Struct, array_like=True, gc=False):
    """The start of `Findings`."""

    identifiers: msgspec.Raw
    names: msgspec.Raw
    advertised: list[str]


_decode_advertised = msgspec.msgpack.Decoder(_Advertised).decode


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


def read_texts(store: Store, numbers: Iterable[int]) -> dict[int, Text]:
    rows = store.db.execute(f"SELECT number, title, text FROM texts WHERE number {IN_LIST}", (listed(numbers),))
    return {number: Text(title, text) for number, title, text in rows}


def time_of(ad: StoredAd | Post) -> float:
    return ad.arrived_at if ad.posted_at is None else ad.posted_at


class Case:
    """`focus` is an ad whose links are to be shown. It is ignored unless the cluster has it."""

    def __init__(self, store: Store, number: int, focus: int | None = None) -> None:
        self.store = store
        self.cluster = Clusters(store).counted(number)
        self.kind, self.kind_reason, self.priority = self.cluster.assess()
        self.people = self.cluster.persons()
        self.focus = next(iter(store.stored_ads("number = ? AND cluster = ?", focus, number)), None)
        # By text: its ads, so that reposts fold into their first, and the places in `people` of those whom it offers.
        self.copies: dict[int, list[Post]] = {}
        self.offered: dict[int, list[int]] = {}
        places = {name: place for place, person in enumerate(self.cluster.people) for name in person}
        query = """
            SELECT findings, number, text, city, posted_at, arrived_at, under_18 FROM ads WHERE cluster = ?
            ORDER BY text, number"""
        for row in store.db.execute(query, (number,)):
            post = Post(*row[1:])
            if post.text in self.copies:
                self.copies[post.text].append(post)
            else:
                self.copies[post.text] = [post]
                names = _decode_advertised(row[0]).advertised
                self.offered[post.text] = sorted({places[name] for name in names if name in places})

    def read(self, posts: Iterable[Post]) -> list[StoredAd]:
        return self.store.stored_ads(f"number {IN_LIST} ORDER BY number", listed(post.number for post in posts))

    def links_by(self, identifier: Identifier) -> bool:
        """Whether it links ads by itself. A hub or a site's front page doesn't."""
        status = self.store.value("SELECT status FROM identifiers WHERE token = ?", identifier.token)
        return status == "restored" or (status == "linking" and not identifier.public)

    def carriers(self, identifier: Identifier) -> int:
        query = "SELECT count(*) FROM carriers CROSS JOIN ads ON number = ad WHERE token = ? AND cluster = ?"
        return self.store.value(query, identifier.token, self.cluster.number)

    @property
    def under_18_id(self) -> str | None:
        return self.store.value("SELECT id FROM ads WHERE number = ?", self.cluster.summary.under_18_ad)

    @cached_property
    def standing(self) -> Standing | None:
        return standings_of(self.store, [self.cluster]).get(self.cluster.number)

    @cached_property
    def decisions(self) -> list[Decision]:
        return decisions_on(self.store, self.cluster.number, self.cluster.summary.names)

    @cached_property
    def linked(self) -> Linked:
        """Of a large cluster, only the part that an alert would trace, and the neighbours of the ad in focus."""
        ads, links = trace(self.store, self.cluster)
        ordered = connecting_links(self.cluster, ads, links) + sorted(links, key=lambda link: link.strength)
        if self.focus:
            own = listed(post.number for post in self.copies[self.focus.text])
            condition = f"(ad {IN_LIST}) != (other {IN_LIST}) AND (ad {IN_LIST} OR other {IN_LIST}) ORDER BY exact"
            around = self.store.stored_links(f"{condition} LIMIT {FOCUS_LINKS}", own, own, own, own)
            ends = listed(end for link in around for end in (link.ad, link.other))
            found = self.store.stored_ads(f"number {IN_LIST} AND +cluster = ?", ends, self.cluster.number)
            ads |= {ad.number: ad for ad in found}
            ordered = [link for link in around if link.ad in ads and link.other in ads] + ordered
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
        return [self._pair(list(between.values())) for between in chosen.values()]

    def _pair(self, links: list[StoredLink]) -> Pair:
        ads = self.linked.ads
        earlier, later = (ads[number] for number in sorted((links[0].ad, links[0].other)))
        texts = read_texts(self.store, (earlier.text, later.text))
        one, other = texts[earlier.text], texts[later.text]
        published = [
            (shown, None if link.kind == "analyst" else link.token)
            for link in links
            for shown in publish_links(self.store, [link], ads)
        ]
        # A site's footer is no evidence, so it is not highlighted.
        own, others = without_boilerplate([one.body, other.body], self.store.boilerplate())
        passages = _passages(one.body, others), _passages(other.body, own)
        return Pair((earlier, later), (one, other), passages, published)


def _passages(text: MaskedText, other: MaskedText) -> list[Span]:
    """A placeholder counts as three words, but two ads that both end in one share nothing."""
    spans = shared_passages(text, other)[0]
    return [(start, end) for start, end in spans if len(PLACEHOLDER.sub("", text[start:end]).split()) > 2]
