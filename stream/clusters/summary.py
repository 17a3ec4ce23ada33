"""What is known of a cluster's ads. Summaries add up in any order, so a large cluster is never read again."""

from collections.abc import Iterable
from itertools import combinations, pairwise
from typing import Self

import msgspec
from msgspec.structs import replace

from adwatch.models.links.sketch import is_contact
from adwatch.schemas.enriched import IdentifierType, Place
from adwatch.stream.forest import Forest
from adwatch.stream.store.records import DAY_SECONDS, Decision, StoredAd, StoredLink
from adwatch.stream.store.watches import WatchHit

# Bounds on a summary's size. A cluster that reaches one has long been a lead.
MAX_NAMES = 1000
MAX_MINORS = 1000
MAX_PAIRS = 5000
MAX_PLACES = 200
MAX_CONTACTS = 1000
# Of each name, so many readings by the tagger, places, ages, photos and contacts are kept.
KEPT_OF_A_NAME = 8
# Copies are counted by the half day, over the latest so many half days that had any.
COPY_SECONDS = DAY_SECONDS // 2
KEPT_HALF_DAYS = 28

# An ad with no name stands in the summary by each age that it states, after this mark, or else as NOBODY.
UNNAMED = "#"
# With no age either, an ad of high priority and several pictures stands by the start of its least picture's token. Two
# characters of it bound their number. Sellers of goods also have other pictures in each ad, but a low priority.
ALBUM = UNNAMED + "album "
ALBUM_PRIORITY = 0.5
ALBUM_PICTURES = 2
NOBODY = ""


def _fewest(one: list[str], other: list[str]) -> list[str]:
    return sorted({*one, *other})[:KEPT_OF_A_NAME] if other else one


class Period(msgspec.Struct, array_like=True, gc=False):
    first: float | None = None
    last: float | None = None

    def cover(self, other: "Period") -> None:
        if other.first is not None and other.last is not None:
            self.first = other.first if self.first is None else min(self.first, other.first)
            self.last = other.last if self.last is None else max(self.last, other.last)


class NameUse(msgspec.Struct, array_like=True, gc=False):
    """How one spelling is used. `texts` leaves out reposts, and `score` is the highest priority of its ads.

    `readings` has the tagger's chance in each of its oldest texts, by number. `days` are whole days since 1970.
    `ages`, `photos` and `contacts` are of the ads that offer nobody else.
    """

    first_ad: int
    texts: int
    score: float
    readings: list[tuple[int, float]]
    days: Period
    places: list[str]
    ages: list[str]
    photos: list[str]
    contacts: list[str]

    def as_counted(self) -> tuple[object, ...]:
        """All that the count of people reads of it."""
        return (
            self.first_ad,
            self.texts.bit_length(),
            self.readings,
            self.days.first,
            self.days.last,
            self.ages,
            self.photos,
            self.contacts,
        )

    def add(self, other: "NameUse") -> None:
        self.first_ad = min(self.first_ad, other.first_ad)
        self.texts += other.texts
        self.score = max(self.score, other.score)
        if other.readings != self.readings:
            self.readings = list(dict(sorted([*self.readings, *other.readings])).items())[:KEPT_OF_A_NAME]
        self.days.cover(other.days)
        self.places, self.ages = _fewest(self.places, other.places), _fewest(self.ages, other.ages)
        self.photos, self.contacts = _fewest(self.photos, other.photos), _fewest(self.contacts, other.contacts)


class Visited(msgspec.Struct, array_like=True, gc=False):
    """A place, as its oldest ad spells it."""

    first_ad: int
    name: str
    place: Place | None
    ads: int = 1


class Tie(msgspec.Struct, array_like=True, gc=False):
    """The strongest link between the ads of two names, and its two ads."""

    strength: float
    ad: int
    other: int


class Summary(msgspec.Struct, omit_defaults=True, gc=False):
    """`versions` counts rows, `ads` counts an edited ad once, and `texts` leaves out reposts.

    `score` and `reasons` are those of the ad `best`. Pairs of names have a line break between them, and `together` has
    those that one ad offers side by side. `minors` has the first ad of each minor, and `copies` the places where texts
    were copied in each half day. `contacts` are by token, and `watches` has the latest ad that matched each watch.
    """

    oldest: int = 0
    oldest_version: str = ""
    versions: int = 0
    ads: int = 0
    texts: int = 0
    best: int = 0
    score: float = 0.0
    reasons: list[str] = []
    posted: Period = msgspec.field(default_factory=Period)
    arrived: Period = msgspec.field(default_factory=Period)
    names: dict[str, NameUse] = {}
    together: set[str] = set()
    ties: dict[str, Tie] = {}
    places: dict[str, Visited] = {}
    minors: dict[str, int] = {}
    copies: dict[int, set[str]] = {}
    has_too_many_names: bool = False
    contacts: dict[str, IdentifierType] = {}
    watches: dict[int, int] = {}

    @property
    def seen(self) -> Period:
        """The dates to show. Arrival stands in where no ad has a date, and decides nothing."""
        return self.arrived if self.posted.first is None else self.posted

    @property
    def watched(self) -> int:
        """Its latest ad that matched a watch, or 0."""
        return max(self.watches.values(), default=0)

    @classmethod
    def of(cls, ad: StoredAd) -> Self:
        findings, number = ad.findings, ad.number
        summary = cls(
            *(number, ad.version, 1, int(ad.origin == number), int(ad.original), number, ad.priority, findings.reasons),
            posted=Period(ad.posted_at, ad.posted_at),
            arrived=Period(ad.arrived_at, ad.arrived_at),
        )
        summary.contacts = {one.token: one.type for one in findings.identifiers if is_contact(one)}
        if where := ad.where:
            summary.places[where] = Visited(number, ad.city_name, ad.place)
        if ad.under_18:
            summary.minors[minor_in(ad)] = number
        chances = chances_in(ad)
        day = ad.time // DAY_SECONDS or None
        photos = (_pictures_in(ad) or _pictures_in(ad, by_address=True))[:KEPT_OF_A_NAME]
        contacts = sorted(summary.contacts)[:KEPT_OF_A_NAME]
        alone = len(findings.advertised or chances) == 1
        for name, chance in chances.items():
            own = (sorted(findings.ages)[:KEPT_OF_A_NAME], photos, contacts) if alone else ([], [], [])
            places = [where] if where else []
            use = NameUse(number, int(ad.original), ad.priority, [(ad.text, chance)], Period(day, day), places, *own)
            summary.names[name] = use
        if len(chances) > 1:
            summary.together = set(map("\n".join, combinations(sorted(findings.advertised)[:100], 2)))
            summary.ties = {"\n".join(pair): Tie(1.0, number, number) for pair in pairwise(sorted(chances))}
        return summary

    @classmethod
    def of_all(cls, ads: Iterable[StoredAd], links: Iterable[StoredLink] = ()) -> Self:
        summary, by_number = cls(), {ad.number: ad for ad in ads}
        for ad in by_number.values():
            summary.add(cls.of(ad))
        for link in links:
            summary.add_link(link, by_number[link.ad], by_number[link.other])
        summary.ads = len({ad.origin for ad in by_number.values()})
        return summary

    def add(self, other: "Summary") -> bool:
        """Takes in another summary, which is spent by that. Says whether the people may have changed."""
        if not self.versions or other.oldest < self.oldest:
            self.oldest, self.oldest_version = other.oldest, other.oldest_version
        if not self.versions or (other.score, -other.best) > (self.score, -self.best):
            self.best, self.score, self.reasons = other.best, other.score, other.reasons
        self.versions += other.versions
        self.ads += other.ads
        doubled = (self.texts + other.texts).bit_length() > self.texts.bit_length()
        self.texts += other.texts
        self.posted.cover(other.posted)
        self.arrived.cover(other.arrived)
        for where, visited in other.places.items():
            if own := self.places.get(where):
                own.ads += visited.ads
                own.first_ad, own.name = min((own.first_ad, own.name), (visited.first_ad, visited.name))
            elif len(self.places) < MAX_PLACES:
                self.places[where] = visited
        for half_day, places in other.copies.items():
            self._add_copies(half_day, places)
        if len(self.contacts) < MAX_CONTACTS:
            self.contacts |= other.contacts
        if other.watches:
            self.add_hits(WatchHit(ad, watch) for watch, ad in other.watches.items())
        return self._add_people(other) or doubled

    def add_hits(self, hits: Iterable[WatchHit]) -> None:
        for ad, watch in hits:
            self.watches[watch] = max(self.watches.get(watch, 0), ad)

    def _add_people(self, other: "Summary") -> bool:
        sizes = len(self.names), len(self.together), len(self.minors), self.has_too_many_names
        changed = False
        self.has_too_many_names |= other.has_too_many_names
        for name, use in other.names.items():
            if own := self.names.get(name):
                before = own.as_counted()
                own.add(use)
                changed |= own.as_counted() != before
            elif len(self.names) < MAX_NAMES:
                self.names[name] = use
            else:
                self.has_too_many_names = True
        if other.together and len(self.together) < MAX_PAIRS:
            self.together.update(pair for pair in other.together if self.names.keys() >= {*pair.split("\n")})
        for minor, ad in other.minors.items():
            if minor in self.minors or len(self.minors) < MAX_MINORS:
                self.minors[minor] = min(self.minors.get(minor, ad), ad)
        for pair, tie in other.ties.items():
            changed |= self._tie(pair.split("\n"), tie)
        return changed or sizes != (len(self.names), len(self.together), len(self.minors), self.has_too_many_names)

    def add_link(self, link: StoredLink, ad: StoredAd, other: StoredAd) -> bool:
        """For a link between two of its ads. Says whether the people may have changed."""
        if link.kind == "template":
            for copy in (ad, other):
                if copy.time and copy.where:
                    self._add_copies(copy.time // COPY_SECONDS, {copy.where})
        names = [first_name_in(ad), first_name_in(other)]
        return names[0] != names[1] and self._tie(names, Tie(link.strength, link.ad, link.other))

    def _add_copies(self, half_day: int, places: set[str]) -> None:
        self.copies.setdefault(half_day, set()).update(places & self.places.keys())
        if len(self.copies) > KEPT_HALF_DAYS:
            del self.copies[min(self.copies)]

    def _tie(self, names: Iterable[str], tie: Tie) -> bool:
        one, other = sorted(name if name in self.names else NOBODY for name in names)
        own = self.ties.get(pair := f"{one}\n{other}")
        if one == other or (own and own.strength >= tie.strength):
            return False
        self.ties[pair] = tie
        if len(self.ties) > 4 * len(self.names) + 16:
            self.ties = dict(self.strongest_ties())
        return True

    def strongest_ties(self) -> list[tuple[str, Tie]]:
        """Those that connect the names as strongly as they can be, the strongest first."""
        forest, needed = Forest[str](), []
        for pair, tie in sorted(self.ties.items(), key=lambda item: -item[1].strength):
            one, other = pair.split("\n")
            if forest.root(one) != forest.root(other):
                forest.join(one, other)
                needed.append((pair, tie))
        return needed


def with_added_names(ad: StoredAd, decisions: Iterable[Decision]) -> StoredAd:
    """The ad as if the tagger had been sure of the names that analysts have added to it."""
    added = [one.subject or "" for one in decisions if one.kind == "name" and one.other == str(ad.number)]
    if not added:
        return ad
    found = ad.findings
    advertised, chances = list(dict.fromkeys(found.advertised + added)), found.name_chances | dict.fromkeys(added, 1.0)
    return replace(ad, findings=replace(found, advertised=advertised, name_chances=chances))


def chances_in(ad: StoredAd) -> dict[str, float]:
    findings = ad.findings
    if findings.advertised:
        return findings.name_chances
    if findings.ages:
        return findings.name_chances | {UNNAMED + age: 1.0 for age in findings.ages}
    if ad.priority >= ALBUM_PRIORITY and not findings.name_chances and len(own := _pictures_in(ad)) >= ALBUM_PICTURES:
        return {ALBUM + own[0][:2]: 1.0}
    return findings.name_chances


def _pictures_in(ad: StoredAd, by_address: bool = False) -> list[str]:
    """Addresses say less: a site gives a picture a new one each time that it is uploaded."""
    return sorted(one.token for one in ad.findings.identifiers if one.type == "image" and one.by_address == by_address)


def first_name_in(ad: StoredAd) -> str:
    """The name that stands for an ad in ties."""
    return min(chances_in(ad), default=NOBODY)


def minor_in(ad: StoredAd) -> str:
    """The same for ads that may state one minor: by name and age, or with no name, by text and age."""
    return " ".join([*(sorted(ad.findings.advertised) or [str(ad.text)]), *sorted(ad.findings.ages)])
