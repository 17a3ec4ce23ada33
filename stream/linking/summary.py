"""What is known of a cluster's ads, kept up ad by ad so that a large cluster is never read again."""

from itertools import combinations

import msgspec

from adwatch.models.links.sketch import has_contact
from adwatch.stream.linking.records import StoredAd

# Bounds on a summary's size. A cluster that reaches one has long been a lead.
MAX_NAMES = 1000
MAX_PAIRS = 5000
MAX_CITIES = 200
MAX_CITIES_OF_A_NAME = 12
# Copies posted within this time of each other count as posted at once.
AT_ONCE_SECONDS = 24 * 3600


class Period(msgspec.Struct, array_like=True):
    first: float | None = None
    last: float | None = None

    def cover(self, time: float) -> None:
        self.first = time if self.first is None else min(self.first, time)
        self.last = time if self.last is None else max(self.last, time)


class NameUse(msgspec.Struct, array_like=True):
    """How one spelling is used. `ads` counts different ads, and `score` is their highest priority."""

    first_ad: int
    ads: int = 0
    score: float = 0.0
    posted: Period = msgspec.field(default_factory=Period)
    cities: list[str] = []


class City(msgspec.Struct, array_like=True):
    name: str
    ads: int = 0


class Summary(msgspec.Struct, omit_defaults=True):
    """`versions` counts rows, `ads` leaves out replaced versions, and `texts` leaves out reposts."""

    versions: int = 0
    ads: int = 0
    texts: int = 0
    oldest: int = 0
    oldest_version: str = ""
    under_18_ad: int | None = None
    has_contact: bool = False
    score: float = 0.0
    reasons: list[str] = []
    names: dict[str, NameUse] = {}
    # Pairs of names that one ad offers side by side, with a line break between the two.
    together: dict[str, bool] = {}
    cities: dict[str, City] = {}
    posted: Period = msgspec.field(default_factory=Period)
    arrived: Period = msgspec.field(default_factory=Period)
    # When a copied text was last posted in each region, and the most regions that were reached at once.
    copies: dict[str, float] = {}
    widest_burst: int = 0

    @property
    def seen(self) -> Period:
        """The dates to show. Arrival stands in where no ad has a date, and decides nothing."""
        return self.arrived if self.posted.first is None else self.posted

    def add(self, ad: StoredAd, repost: bool) -> None:
        """Takes in an ad. `repost` says that the cluster already has its text."""
        if not self.versions or ad.number < self.oldest:
            self.oldest, self.oldest_version = ad.number, ad.version
        self.versions += 1
        self.ads += ad.current
        self.texts += not repost
        self.has_contact = self.has_contact or has_contact(ad.findings.identifiers)
        self.arrived.cover(ad.arrived_at)
        if ad.posted_at is not None:
            self.posted.cover(ad.posted_at)
        if ad.under_18 and self.under_18_ad is None:
            self.under_18_ad = ad.number
        if ad.priority > self.score and not repost:
            self.score, self.reasons = ad.priority, ad.findings.reasons
        place = ad.city.casefold() if ad.city else ""
        if ad.city and (place in self.cities or len(self.cities) < MAX_CITIES):
            self.cities.setdefault(place, City(ad.city)).ads += 1
            if ad.copied and ad.posted_at is not None:
                self._add_copy(place, ad.posted_at)
        if ad.findings.advertised:
            self._add_names(ad, place, repost)

    def _add_copy(self, place: str, time: float) -> None:
        # Neighbouring cities are one region where the feed gives a state after a comma.
        self.copies[place.rpartition(",")[2].strip()] = time
        burst = sum(abs(time - other) <= AT_ONCE_SECONDS for other in self.copies.values())
        self.widest_burst = max(self.widest_burst, burst)

    def _add_names(self, ad: StoredAd, place: str, repost: bool) -> None:
        for name in ad.findings.advertised:
            if name not in self.names:
                if len(self.names) == MAX_NAMES:
                    continue
                self.names[name] = NameUse(ad.number)
            use = self.names[name]
            use.first_ad = min(use.first_ad, ad.number)
            if not repost or not use.ads:
                use.ads += 1
                use.score = max(use.score, ad.priority)
            if ad.posted_at is not None:
                use.posted.cover(ad.posted_at)
            if place and place not in use.cities and len(use.cities) < MAX_CITIES_OF_A_NAME:
                use.cities.append(place)
        for pair in combinations(sorted(ad.findings.advertised), 2):
            if len(self.together) == MAX_PAIRS:
                break
            self.together["\n".join(pair)] = True
